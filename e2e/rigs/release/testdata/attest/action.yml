name: attest
description: Stands in for actions/attest-build-provenance, and notes its subjects.
inputs:
  subject-path: {}
  subject-name: {}
  subject-digest: {}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        GLOBS: ${{ inputs.subject-path }}
        IMAGE: ${{ inputs.subject-name }}@${{ inputs.subject-digest }}
      run: if [ -n "$GLOBS" ]; then sha256sum $GLOBS; else echo "$IMAGE"; fi >>"$SEEN/attested"

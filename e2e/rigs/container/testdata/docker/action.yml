name: docker
description: Stands in for a runner's docker:// step, for which act needs a Docker engine.
inputs:
  github-token: {}
  publish-review: {}
  prompt: {}
  permissions: {}
outputs:
  sarif-file:
    value: ${{ steps.container.outputs.sarif-file }}
  patch-file:
    value: ${{ steps.container.outputs.patch-file }}
runs:
  using: composite
  steps:
    - id: container
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/run.sh"

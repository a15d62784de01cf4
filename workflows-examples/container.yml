# A review from the image, for runners that may pull from a registry but not download
# a release. Linux only. It keeps the findings as SARIF.
name: Review in a container
on: pull_request
permissions: {}
concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number }}
  cancel-in-progress: true
jobs:
  review:
    # Forks and Dependabot get no secrets.
    if: >-
      github.event.pull_request.head.repo.full_name == github.repository &&
      github.event.pull_request.user.login != 'dependabot[bot]'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # to post the review
    steps:
      - id: a3s
        uses: docker://ghcr.io/OWNER/a3s-action@sha256:0000000000000000000000000000000000000000000000000000000000000000 # vX.Y.Z
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # zizmor: ignore[secrets-outside-env]
        with:
          github-token: ${{ github.token }} # an image has no default for it
          publish-review: true
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: sarif
          path: ${{ steps.a3s.outputs.sarif-file }} # relative to the workspace

# Has the agent make a change, and tests it. To take the change:
#   gh run download RUN_ID --name fix && git apply changes.patch
name: Fix, then test
on:
  workflow_dispatch:
    inputs:
      request:
        description: What to fix
        required: true
permissions: {}
jobs:
  # This job has the key, and runs nothing that the model wrote.
  fix:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    outputs:
      changed: ${{ steps.a3s.outputs.patch-file != '' }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: a3s
        uses: OWNER/a3s-action@0000000000000000000000000000000000000000 # vX.Y.Z
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # zizmor: ignore[secrets-outside-env]
        with:
          prompt: ${{ inputs.request }}
          permissions: workspace-write
      - if: steps.a3s.outputs.patch-file != ''
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: fix
          path: ${{ steps.a3s.outputs.patch-file }}

  # This job runs what the model wrote, so give it no secret and save no cache from it.
  test:
    needs: fix
    if: needs.fix.outputs.changed == 'true'
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: fix
          path: ${{ runner.temp }}/fix
      - run: git apply "$RUNNER_TEMP/fix/changes.patch"
      - run: make test # your own tests

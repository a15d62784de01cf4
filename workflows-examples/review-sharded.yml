# Reviews a large pull request in four jobs, and posts one review. The jobs that have
# the model's key can't write, and the job that can write has no key.
name: Sharded review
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
      pull-requests: read
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - id: a3s
        uses: OWNER/a3s-action@0000000000000000000000000000000000000000 # vX.Y.Z
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # zizmor: ignore[secrets-outside-env]
        with:
          task: review
          shard: ${{ matrix.shard }}/4
      # A shard that failed has a file too, so the review can name what nobody read.
      - if: ${{ !cancelled() && steps.a3s.outputs.findings-file != '' }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: findings-${{ matrix.shard }}
          path: ${{ steps.a3s.outputs.findings-file }}
          overwrite: true # for a re-run

  publish:
    needs: review
    if: ${{ !cancelled() && needs.review.result != 'skipped' }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # to post the review
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: findings-*
          path: findings
      - uses: OWNER/a3s-action@0000000000000000000000000000000000000000 # vX.Y.Z
        with:
          task: publish
          findings-path: findings/**/findings.json

# Runs your own prompt on each pull request, and posts nothing: the answer goes to
# the job's summary. Copy the folder a3s, beside this file, to .github/a3s.
name: Code review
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
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: a3s
        uses: OWNER/a3s-action@0000000000000000000000000000000000000000 # vX.Y.Z
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # zizmor: ignore[secrets-outside-env]
        with:
          prompt-file: .github/a3s/code-review.md
          config: .github/a3s/config.acl
          permissions: read-only
          event-context: true # the description, the diff and the comments
      - name: Show the answer
        env:
          ANSWER: ${{ steps.a3s.outputs.safe-markdown-file }}
        run: cat "$ANSWER" >>"$GITHUB_STEP_SUMMARY"

name: An edit from the container
on: pull_request
permissions:
  contents: read
jobs:
  edit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: a3s
        uses: docker://image
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        with:
          github-token: ${{ github.token }}
          prompt: Add a guide.
          permissions: workspace-write
      - env:
          PATCH: ${{ steps.a3s.outputs.patch-file }}
        run: |
          git status --porcelain >"$SEEN/status"
          git apply --reverse "$PATCH"
          test -z "$(git status --porcelain)"

name: A user's job
on: workflow_dispatch
permissions:
  contents: read
jobs:
  ask:
    runs-on: ubuntu-latest
    steps:
      - name: There is no Go, Node or Docker
        run: test -z "$(command -v go node docker)"
      - id: ask
        uses: example/project@v1
        continue-on-error: true
        env:
          OPENAI_API_KEY: ${{ secrets.MODEL_KEY }}
        with:
          prompt: Say hello.
      - env:
          RESULT: ${{ steps.ask.outcome }}|${{ steps.ask.outputs.outcome }}|${{ steps.ask.outputs.final-message }}
        run: printf %s "$RESULT" >"$SEEN/result"

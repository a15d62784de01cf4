name: Prompts
on: workflow_dispatch
permissions:
  contents: read
jobs:
  prompts:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false

      - id: ask
        uses: ./
        env:
          OPENAI_API_KEY: ${{ secrets.MODEL_KEY }}
        with:
          prompt: |
            What does "sample/greeting.txt" say?
            $(touch injected) `touch injected`
      - name: Read the answer
        env:
          OUTCOME: ${{ steps.ask.outputs.outcome }}
          MESSAGE: ${{ steps.ask.outputs.final-message }}
          RESULT_FILE: ${{ steps.ask.outputs.result-file }}
        run: |
          printf '%s|%s' "$OUTCOME" "$MESSAGE" >"$SEEN/ask"
          cp "$RESULT_FILE" "$SEEN/result.json"
          git status --porcelain --ignored >"$SEEN/status"

      - id: edit
        uses: ./
        env:
          OPENAI_API_KEY: ${{ secrets.MODEL_KEY }}
        with:
          prompt: Mend the typo.
          permissions: workspace-write
          working-directory: sample
      - name: Take the edit back by its patch
        env:
          CHANGED: ${{ steps.edit.outputs.changed-files }}
          PATCH_FILE: ${{ steps.edit.outputs.patch-file }}
        run: |
          printf '%s|%s' "$CHANGED" "$(cat sample/greeting.txt)" >"$SEEN/edit"
          git apply --reverse "$PATCH_FILE"
          git diff --exit-code

      - id: refused
        uses: ./
        continue-on-error: true
        env:
          OPENAI_API_KEY: a-key-that-is-wrong
        with:
          prompt: Hello.
      - name: Read the failure
        env:
          STEP: ${{ steps.refused.outcome }}
          OUTCOME: ${{ steps.refused.outputs.outcome }}
        run: printf '%s|%s' "$STEP" "$OUTCOME" >"$SEEN/refused"

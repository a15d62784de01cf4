name: Review
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - id: review
        uses: ./
        env:
          OPENAI_API_KEY: ${{ secrets.MODEL_KEY }}
        with:
          publish-review: true
          review-verify: false
      - name: Read the outputs
        env:
          OUTCOME: ${{ steps.review.outputs.outcome }}
          FINDINGS: ${{ steps.review.outputs.review-findings }}
          SARIF_FILE: ${{ steps.review.outputs.sarif-file }}
        run: |
          printf '%s|%s' "$OUTCOME" "$FINDINGS" >"$SEEN/review"
          cp "$SARIF_FILE" "$SEEN/review.sarif"

# Labels an issue when a maintainer opens it, or adds the label a3s-triage to anybody's.
# A stranger can't start the agent, so can't spend your key.
name: Triage
on:
  issues:
    types: [opened, labeled]
permissions: {}
jobs:
  triage:
    if: github.event.action == 'opened' || github.event.label.name == 'a3s-triage'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      issues: write # to add the label
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: a3s
        uses: OWNER/a3s-action@0000000000000000000000000000000000000000 # vX.Y.Z
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # zizmor: ignore[secrets-outside-env]
        with:
          prompt: Choose the label that fits this issue. Check its claims against the code and the docs.
          event-context: true
          on-unauthorized: skip
          # Whatever the issue says, the answer is one of these labels.
          output-schema: |
            {
              "type": "object",
              "properties": {"label": {"enum": ["bug", "enhancement", "documentation", "question"]}},
              "required": ["label"],
              "additionalProperties": false
            }
      - name: Add the label
        if: steps.a3s.outputs.outcome == 'completed'
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.issue.number }}
          # The runner reads this even when the step is skipped.
          LABEL: ${{ fromJSON(steps.a3s.outputs.structured-output || '{}').label }}
        run: gh api --silent "repos/$GITHUB_REPOSITORY/issues/$NUMBER/labels" --raw-field "labels[]=$LABEL"

# When a maintainer adds the label a3s-address, edits the code as the unresolved review
# threads ask, and pushes one commit. Only the comments of people with write access,
# and the action's own reviews, count. Read the commit before you let CI run it.
name: Address review comments
on:
  pull_request:
    types: [labeled]
permissions: {}
jobs:
  address:
    # Never for a fork: this job checks out the head, and has your secrets.
    if: >-
      github.event.label.name == 'a3s-address' &&
      github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    permissions:
      contents: write # to push
      pull-requests: write # to say what was done
    concurrency: a3s-address-${{ github.event.pull_request.number }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          persist-credentials: false
      - id: a3s
        uses: OWNER/a3s-action@0000000000000000000000000000000000000000 # vX.Y.Z
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # zizmor: ignore[secrets-outside-env]
        with:
          task: address-comments
          permissions: workspace-write
      - name: Push the edits
        if: steps.a3s.outputs.patch-file != ''
        env:
          GH_TOKEN: ${{ github.token }}
          PATCH: ${{ steps.a3s.outputs.patch-file }}
        run: |
          git apply --cached "$PATCH"
          git -c 'user.name=github-actions[bot]' -c 'user.email=41898282+github-actions[bot]@users.noreply.github.com' \
            commit --message 'Address review comments'
          gh auth setup-git
          git push origin "HEAD:refs/heads/$GITHUB_HEAD_REF"
      - name: Say what was done
        if: steps.a3s.outputs.outcome == 'completed'
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          ANSWER: ${{ steps.a3s.outputs.safe-markdown-file }}
        run: gh api --silent "repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments" --field "body=@$ANSWER"

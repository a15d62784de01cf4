# Reviews any pull request, a fork's included, when a maintainer adds the label
# a3s-review or comments "@a3s review". Later pushes wait for the next request.
#
# This job has your secrets. It is safe because it never checks out or runs the
# fork's code: the agent only reads it. Add no step that does.
name: Review on request
on: # zizmor: ignore[dangerous-triggers] nothing of the fork is run
  pull_request_target:
    types: [labeled]
  issue_comment:
    types: [created]
permissions: {}
jobs:
  review:
    if: >-
      github.event.label.name == 'a3s-review' ||
      (github.event.issue.pull_request && contains(github.event.comment.body, '@a3s review'))
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # to post the review
    # It does not cancel, or anybody's comment could end a running review.
    concurrency: a3s-review-${{ github.event.pull_request.number || github.event.issue.number }}
    steps:
      - uses: OWNER/a3s-action@0000000000000000000000000000000000000000 # vX.Y.Z
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # zizmor: ignore[secrets-outside-env]
        with:
          publish-review: true
          on-unauthorized: skip # for anyone without write access

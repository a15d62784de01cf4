# Posts a review of each pull request. A later push costs only the files that it
# changed. No checkout is needed.
name: Review
on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]
permissions: {}
jobs:
  review:
    # A draft waits until it is ready. Forks get no secrets: see review-forks.yml.
    # Nor does Dependabot. To review its pull requests, drop its condition, store
    # the key as a Dependabot secret too, and set allowed-actors: dependabot[bot].
    if: >-
      github.event.pull_request.head.repo.full_name == github.repository &&
      github.event.pull_request.user.login != 'dependabot[bot]' &&
      !github.event.pull_request.draft
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # to post the review
    # One review at a time, so that nothing is posted twice. review-forks.yml shares the group.
    concurrency:
      group: a3s-review-${{ github.event.pull_request.number }}
      cancel-in-progress: true
    steps:
      - uses: OWNER/a3s-action@0000000000000000000000000000000000000000 # vX.Y.Z
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # zizmor: ignore[secrets-outside-env]
        with:
          publish-review: true
          # fail-on: P1 # makes the job a gate

name: set-up
description: Stands in for an action that installs a tool which this machine has.
runs:
  using: composite
  steps:
    - {shell: bash, run: "true"}

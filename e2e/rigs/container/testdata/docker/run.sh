#!/usr/bin/env bash
# Runs $IMAGE_COMMAND in $CONTAINER with a runner's mounts and variables. The job's
# folders belong to another user than the container's root, as on a runner.
set -euo pipefail

cp "$GITHUB_EVENT_PATH" "$RUNNER_TEMP/event.json"
chown -R 1001:1001 "$GITHUB_WORKSPACE"
args=(
  --volume "$GITHUB_WORKSPACE:/github/workspace" --workingdir /github/workspace --env GITHUB_WORKSPACE=/github/workspace
  --volume "$RUNNER_TEMP/event.json:/github/workflow/event.json" --env GITHUB_EVENT_PATH=/github/workflow/event.json
  --volume "$GITHUB_OUTPUT:/github/file_commands/output" --env GITHUB_OUTPUT=/github/file_commands/output
)
if [[ $MOUNTS_TEMP == true ]]; then
  args+=(--volume "$RUNNER_TEMP:/github/runner_temp" --env RUNNER_TEMP=/github/runner_temp)
else # a runner before 2.329 passes the name of a folder that it does not mount
  args+=(--env RUNNER_TEMP=/home/runner/work/_temp)
fi
while IFS= read -r -d '' variable; do
  args+=(--env "$variable")
done < <(env -0 | grep -zE '^(INPUT_|OPENAI_|GITHUB_(ACTIONS|ACTOR|EVENT_NAME|REPOSITORY|[A-Z]+_URL)=)')
buildah run --isolation chroot "${args[@]}" "$CONTAINER" -- "$IMAGE_COMMAND"

find "$GITHUB_WORKSPACE" ! -user 1001 >"$SEEN/not-the-runners"
chown -R 0:0 "$GITHUB_WORKSPACE" # act's later steps are root's

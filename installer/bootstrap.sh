#!/usr/bin/env bash
# Gets the a3s-action binary, and replaces this process with it, so that a
# runner's signals reach it.
set -euo pipefail
trap 'exit 130' INT # or bash goes on once its child is done

# The step's environment holds the token and the provider's key. Our child gets
# only what it needs to find its tools, their caches and the network.
passed=()
for name in PATH HOME TMPDIR XDG_CACHE_HOME XDG_CONFIG_HOME GITHUB_ACTION_PATH \
  RUNNER_OS RUNNER_ARCH RUNNER_TEMP RUNNER_TOOL_CACHE RUNNER_TRACKING_ID \
  HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE \
  GOROOT GOPATH GOENV GOCACHE GOMODCACHE GOPROXY GOSUMDB GONOSUMDB \
  SYSTEMROOT USERPROFILE APPDATA LOCALAPPDATA TEMP TMP PATHEXT; do
  if [[ -n ${!name:-} ]]; then passed+=("$name=${!name}"); fi
done

if ! binary=$(exec -c /usr/bin/env "${passed[@]}" "$BASH" "${GITHUB_ACTION_PATH:?}/installer/get-binary.sh"); then
  echo "outcome=failed" >>"${GITHUB_OUTPUT:-/dev/null}"
  exit 1
fi
# Git's bash for Windows would take an input such as "/review" for a path, and rewrite it.
if [[ $RUNNER_OS == Windows ]]; then export MSYS2_ENV_CONV_EXCL=INPUT_; fi
exec "$binary" "$@"

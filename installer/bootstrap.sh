#!/usr/bin/env bash
# Gets the a3s-action binary, and replaces this process with it, so that a
# runner's signals reach it.
set -euo pipefail

fail() {
  echo "::error::$1"
  echo "outcome=failed" >>"${GITHUB_OUTPUT:-/dev/null}"
  exit 1
}

# The step's environment holds the token and the provider's key. Our children
# get only what they need to find their tools, their caches and the network.
passed=()
for name in PATH HOME TMPDIR XDG_CACHE_HOME XDG_CONFIG_HOME RUNNER_TRACKING_ID \
  HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy SSL_CERT_FILE SSL_CERT_DIR \
  GOROOT GOPATH GOENV GOCACHE GOMODCACHE GOPROXY GOSUMDB GONOSUMDB \
  SYSTEMROOT USERPROFILE APPDATA LOCALAPPDATA TEMP TMP PATHEXT; do
  if [[ -n ${!name:-} ]]; then passed+=("$name=${!name}"); fi
done
without_secrets() { (exec -c /usr/bin/env "${passed[@]}" "$@"); }

# find_go prints the job's Go, or else one from the runner's tool cache.
find_go() {
  command -v go && return
  local candidate found=
  for candidate in "${RUNNER_TOOL_CACHE:-/nonexistent}"/go/*/*/bin/go; do
    if [[ -x $candidate ]]; then found=$candidate; fi
  done
  [[ -n $found ]] && echo "$found"
}

# build compiles the action's source, in $1, to $2. Whatever the job has set up
# for its own builds, this one is static, for this machine, and with the Go
# that go.mod names.
build() {
  local go
  go=$(find_go) || fail "This copy of a3s-action must be built, and the runner has no Go. Add actions/setup-go before this step."
  local settings=(GOTOOLCHAIN=auto GOWORK=off GO111MODULE=on GOFLAGS=-mod=readonly CGO_ENABLED=0)
  settings+=("GOOS=$(without_secrets "${settings[@]}" "$go" -C "$1" env GOHOSTOS)")
  settings+=("GOARCH=$(without_secrets "${settings[@]}" "$go" -C "$1" env GOHOSTARCH)")
  echo "Building a3s-action from source."
  without_secrets "${settings[@]}" "$go" -C "$1" build -trimpath -buildvcs=false -ldflags='-s -w' -o "$2" ./cmd/a3s-action ||
    fail "a3s-action did not build. It needs Go 1.21 or later, which fetches the rest, and a module proxy."
}

binary=${RUNNER_TEMP:?}/a3s-action-bin/a3s-action
if [[ ${RUNNER_OS:-} == Windows ]]; then binary+=.exe; fi
build "${GITHUB_ACTION_PATH:?}" "$binary"
exec "$binary"

# shellcheck shell=bash
# Sourced by .ci/run and by each script in .ci/rigs. Leaves the shell in the
# repository's root, with functions that install tools at pinned versions.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export TOOLS="${A3S_CI_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/a3s-action-ci}"
mkdir -p "$TOOLS"

# conda_tool NAME=VERSION... installs conda-forge packages once, and puts their
# programs first on PATH. It sets TOOL_PREFIX to their folder.
conda_tool() {
  TOOL_PREFIX="$TOOLS/$(printf '%s' "$*" | tr -c 'A-Za-z0-9.' '-')"
  if [ ! -e "$TOOL_PREFIX/.installed" ]; then
    if ! command -v micromamba >/dev/null; then
      echo "micromamba is needed to install $*: see CONTRIBUTING.md" >&2
      return 1
    fi
    rm -rf "$TOOL_PREFIX"
    micromamba create --yes --quiet --prefix "$TOOL_PREFIX" --override-channels --channel conda-forge "$@"
    touch "$TOOL_PREFIX/.installed"
  fi
  export PATH="$TOOL_PREFIX/bin:$PATH"
}

# apt_tool PACKAGE... installs the Debian packages that are missing. The
# distribution's release decides their versions.
apt_tool() {
  local package missing=()
  for package in "$@"; do
    [ "$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  as_root apt-get update --quiet
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet --no-install-recommends "${missing[@]}"
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

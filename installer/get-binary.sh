#!/usr/bin/env bash
# Prints the path of an a3s-action binary: the release that release.pin names,
# or else a build of the source beside it. It keeps to macOS's bash 3.2.
set -euo pipefail
exec 3>&1 >&2 # only the path goes to our caller

pin=${GITHUB_ACTION_PATH:?}/installer/release.pin
program=a3s-action version=0.0.0-dev
if [[ ${RUNNER_OS:?} == Windows ]]; then program+=.exe; fi

fail() {
  echo "::error::$1"
  exit 1
}

# read_pin sets version, url, archive and expected: its hash, if it was released.
read_pin() {
  local key value format='' processor=$RUNNER_ARCH system=$RUNNER_OS
  case $processor in
  X64 | amd64) processor=x86_64 ;;
  ARM64 | arm64) processor=aarch64 ;;
  esac
  case $system in
  Linux) system=unknown-linux-gnu.tar.gz ;;
  macOS) system=apple-darwin.tar.gz ;;
  Windows) system=pc-windows-msvc.zip ;;
  esac
  url='' archive='' expected=''
  while IFS=$' \r' read -r key value _; do
    case $key in
    format) format=$value ;;
    version) version=$value archive=a3s-action-v$value-$processor-$system ;;
    url) url=$value ;;
    *) if [[ $value == "$archive" ]]; then expected=$key; fi ;;
    esac
  done <"$pin"
  [[ $format == 1 && -n $archive && -n $url ]] || fail "installer/release.pin is damaged. Use a release's own commit."
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi
}

# verify checks our private copy, which nothing can change before it is unpacked.
verify() {
  local actual
  actual=$(sha256 <"$archive")
  [[ ${actual%% *} == "$expected" ]] && return
  rm -f "$archive" "$cached"
  fail "$archive from $1 has the SHA-256 ${actual%% *}, not the pinned $expected. It was deleted, and nothing was run. Run again; if it stays so, something is changing the file."
}

download() {
  curl --fail --silent --show-error --location --retry 2 --connect-timeout 10 --speed-limit 1024 --speed-time 20 \
    --max-filesize 100M --output "$archive" "$url/$archive"
}

use_release() {
  local cache=${RUNNER_TOOL_CACHE:-$RUNNER_TEMP}/a3s-action folder
  cached=$cache/$expected-$archive
  folder=$(mktemp -d "$RUNNER_TEMP/a3s-action-bin.XXXXXX")
  cd "$folder"
  if cp "$cached" "$archive" 2>/dev/null; then
    verify "the tool cache"
    echo "Using $archive from the tool cache."
  elif download || download; then # curl itself does not retry a broken connection
    verify "$url"
    echo "Downloaded and verified $archive."
    # The rename shows other jobs all of the file or none. A read-only cache only costs time.
    { mkdir -p "$cache" && cp "$archive" "$cached.${folder##*.}" && mv -f "$cached.${folder##*.}" "$cached"; } || true
  else
    echo "::warning::Could not download $url/$archive. Building the same version from source, which is slower."
    build
    return
  fi
  case $archive in
  *.zip) unzip -q "$archive" "$program" ;;
  *) tar -xzf "$archive" "$program" ;;
  esac || fail "Could not unpack $archive."
  rm "$archive"
  echo "$folder/$program" >&3
}

# find_go prints the job's Go, or else one from the runner's tool cache.
find_go() {
  command -v go && return
  local candidate found=
  for candidate in "${RUNNER_TOOL_CACHE:-/nonexistent}"/go/*/*/bin/go; do
    if [[ -x $candidate ]]; then found=$candidate; fi
  done
  [[ -n $found ]] && echo "$found"
}

# Whatever the job has set up for its own builds, this one is static, for this
# machine, and with the Go that go.mod asks for.
build() {
  local go binary=$RUNNER_TEMP/a3s-action-bin/$program
  go=$(find_go) || fail "a3s-action has to be built, and the runner has no Go. Add actions/setup-go before this step, or use a release's commit on a runner that has curl and can reach the release."
  cd "$GITHUB_ACTION_PATH"
  export GOTOOLCHAIN=auto GOWORK=off GO111MODULE=on GOFLAGS=-mod=readonly CGO_ENABLED=0
  GOOS=$("$go" env GOHOSTOS) GOARCH=$("$go" env GOHOSTARCH) \
    "$go" build -trimpath -buildvcs=false -ldflags="-s -w -X a3s-action/internal/version.release=$version" -o "$binary" ./cmd/a3s-action ||
    fail "a3s-action did not build. It needs Go 1.21 or later, which fetches the rest, and a module proxy."
  echo "$binary" >&3
}

if [[ ! -e $pin ]]; then
  echo "::notice::Building a3s-action from source. To start in about a second, use the commit of a release's tag."
  build
  exit
fi
read_pin
if [[ -n $expected ]]; then
  use_release
else
  echo "::notice::The release has no $archive. Building it from source."
  build
fi

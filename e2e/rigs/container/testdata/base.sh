#!/usr/bin/env bash
# Makes the image localhost/base, which stands in for Alpine: busybox, and an apk
# that has this machine's git and certificates to install.
set -euo pipefail

container=$(buildah from scratch)
root=$(buildah mount "$container")
mkdir -p "$root"/{bin,etc,root,packages/git,packages/ca-certificates}
mkdir -m 1777 "$root/tmp"
cp /bin/busybox "$root/bin"
chroot "$root" /bin/busybox --install -s /bin

ldd /usr/bin/git | grep -o '/[^ ]*' | xargs cp --parents --dereference --target-directory "$root/packages/git" /usr/bin/git
cp --parents /etc/ssl/certs/ca-certificates.crt "$root/packages/ca-certificates"
cat >"$root/bin/apk" <<'APK'
#!/bin/sh -e
[ "$1 $2" = "add --no-cache" ]
shift 2
for name; do cp -R "/packages/$name/." /; done
APK
chmod +x "$root/bin/apk"

buildah config --env PATH=/usr/local/go/bin:/usr/local/bin:/usr/bin:/bin --env HOME=/root "$container"
buildah commit --quiet --rm "$container" localhost/base

#!/usr/bin/env bash
# Packs the program twice, examines the packages, and takes them through lifecycle.sh. make check-dist runs it.
set -euo pipefail

program=$1 release=$2
command -v lintian >/dev/null || { echo "Install lintian." >&2 && exit 1; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

echo "== build"
for revision in 1 2; do REVISION=$revision DEB_COMPRESSION=gzip deploy/dist.sh "$program" "$work/$revision" "$release"; done
(cd "$work/1" && sha256sum --check SHA256SUMS)
tar -C "$work" --strip-components=1 -xf "$work"/1/*.tar.gz
"$work/tributary" version
lintian --allow-root --fail-on error,warning "$work"/1/*.deb
deploy/debian/lifecycle.sh "$work"/1/*.deb "$work"/2/*.deb

#!/usr/bin/env bash
# Packs a built program as a tarball and, where dpkg is at hand, a .deb. make dist runs it from the top of the repository.
set -euo pipefail
umask 022

program=$1 out=$2 release=$3
revision=${REVISION:-1}
maintainer=${MAINTAINER:-Tributary packaging <packaging@tributary.invalid>}
export SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$out"
made=()

# put MODE TARGET writes standard input to a file, and makes its folder.
put() {
  mkdir -p "$(dirname "$2")"
  cat >"$2"
  chmod "$1" "$2"
}

put_manual() {
  local page
  while read -r page; do put 644 "$1/$page" <"$page"; done < <(find README.md docs -type f)
}

tarball() {
  local name top shell
  name=tributary-$release-$("${GO:-go}" env GOOS)-$("${GO:-go}" env GOARCH)
  top=$stage/$name
  put 755 "$top/tributary" <"$program"
  put 644 "$top/THIRD-PARTY-NOTICES" <"$stage/notices"
  put 644 "$top/systemd/tributary.service" <deploy/debian/tributary.service
  put 644 "$top/systemd/tributary.env" <deploy/debian/tributary.env
  for shell in bash zsh fish; do "$program" completion $shell | put 644 "$top/completion/tributary.$shell"; done
  put_manual "$top"
  tar -C "$stage" --owner=0 --group=0 --numeric-owner --sort=name --mtime="@$SOURCE_DATE_EPOCH" -c "$name" | gzip -n >"$out/$name.tar.gz"
  made+=("$name.tar.gz")
}

# libraries names the packages, with their least versions, that hold the symbols that the program uses.
libraries() {
  put 644 "$stage/debian/control" <<<"Source: tributary"
  (cd "$stage" && dpkg-shlibdeps -O "$1") | sed 's/^shlibs:Depends=//'
}

deb() {
  local root=$stage/root version=$release-$revision architecture depends script
  local doc=$root/usr/share/doc/tributary
  architecture=$(dpkg --print-architecture)
  put 755 "$root/usr/bin/tributary" <"$program"
  put 644 "$root/lib/systemd/system/tributary.service" <deploy/debian/tributary.service
  put 640 "$root/etc/tributary/tributary.env" <deploy/debian/tributary.env
  "$program" completion bash | put 644 "$root/usr/share/bash-completion/completions/tributary"
  "$program" completion zsh | put 644 "$root/usr/share/zsh/vendor-completions/_tributary"
  "$program" completion fish | put 644 "$root/usr/share/fish/vendor_completions.d/tributary.fish"
  put 644 "$root/usr/share/lintian/overrides/tributary" <deploy/debian/lintian-overrides
  put 644 "$doc/copyright" <deploy/debian/copyright
  gzip -9n <"$stage/notices" | put 644 "$doc/THIRD-PARTY-NOTICES.gz"
  printf 'tributary (%s) unstable; urgency=medium\n\n  * Release %s of Tributary.\n\n -- %s  %s\n' \
    "$version" "$release" "$maintainer" "$(date -uR -d "@$SOURCE_DATE_EPOCH")" | gzip -9n | put 644 "$doc/changelog.Debian.gz"
  put_manual "$doc"

  (cd "$root" && find lib usr -type f -print0 | sort -z | xargs -0 md5sum) | put 644 "$root/DEBIAN/md5sums"
  put 644 "$root/DEBIAN/conffiles" <<<"/etc/tributary/tributary.env"
  for script in postinst prerm postrm; do put 755 "$root/DEBIAN/$script" <deploy/debian/$script; done
  depends=$(libraries "$root/usr/bin/tributary")
  VERSION=$version ARCHITECTURE=$architecture MAINTAINER=$maintainer LIBRARIES=$depends SIZE=$(du -sk --apparent-size "$root" | cut -f1) \
    perl -pe 's/@(\w+)@/$ENV{$1}/g' deploy/debian/control | put 644 "$root/DEBIAN/control"
  dpkg-deb --root-owner-group -Z"${DEB_COMPRESSION:-xz}" --build "$root" "$out/tributary_${version}_$architecture.deb" >/dev/null
  made+=("tributary_${version}_$architecture.deb")
}

deploy/notices/collect.sh >"$stage/notices"
tarball
if command -v dpkg-shlibdeps >/dev/null; then deb; else echo "No .deb is made: that needs Debian's dpkg-dev." >&2; fi
(cd "$out" && sha256sum "${made[@]}" >SHA256SUMS)
for file in "${made[@]}" SHA256SUMS; do echo "$out/$file"; done

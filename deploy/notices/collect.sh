#!/usr/bin/env bash
# Prints the licences of all that is linked into the program. It fails if a module has none.
set -euo pipefail
cd "$(dirname "$0")/../.."
go=${GO:-go}

show() {
  printf '\n================================================================================\n%s\n\n' "$1"
  cat "$2"
}

licences_in() {
  find "$1" -maxdepth 1 -type f \( -iname '*licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' -o -iname 'patents*' \) ! -name '*.go' | sort
}

echo "Tributary includes the following work of others, unchanged. The source of each Go module is"
echo "published under the path and version given here, and \`go mod download PATH@VERSION\` fetches it."

# Some distributions keep Go's licence beside its root, and others only with their documents.
root=$("$go" env GOROOT)
for file in "$root/LICENSE" "$root/../LICENSE" /usr/share/doc/golang-*-go/copyright /usr/share/licenses/go*/LICENSE; do
  [[ -f $file ]] && break
done
show "The Go runtime and standard library" "$file"

packages=$("$go" list -deps -f '{{if and .Module (not .Module.Main)}}{{.Module.Path}}@{{.Module.Version}}|{{.Module.Dir}}|{{.Dir}}{{end}}' ./cmd/tributary)
# A folder between a package and the top of its module may have a licence of its own.
while IFS='|' read -r module top folder; do
  while [[ $folder == "$top"* ]]; do
    echo "$module|$top|$folder"
    folder=${folder%/*}
  done
done <<<"$packages" | sort -u | while IFS='|' read -r module top folder; do
  found=$(licences_in "$folder")
  if [[ -n $found ]]; then
    while read -r file; do show "$module: ${file#"$top"/}" "$file"; done <<<"$found"
  elif [[ $folder == "$top" ]]; then
    echo "$module has no licence file." >&2
    exit 1
  fi
done

# What is embedded in Tributary's own packages keeps its licence beside it.
"$go" list -deps -f '{{if and .Module .Module.Main .EmbedFiles}}{{.Dir}}{{end}}' ./cmd/tributary | while read -r folder; do
  find "$folder" -type f -iname '*licen[cs]e*' ! -name '*.go' | sort | while read -r file; do show "${file#"$PWD"/}" "$file"; done
done

# The C and C++ inside two modules, which do not carry these texts as files.
for file in deploy/notices/*.txt; do show "Within $(basename "$file" .txt)" "$file"; done

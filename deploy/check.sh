#!/usr/bin/env bash
# Checks what needs other programs or a long build: go install from a clone, completion in real shells,
# and the Compose and Kubernetes files as their own tools read them. make check-deploy runs it.
set -euo pipefail
cd "$(dirname "$0")/.."

compose=(docker compose)
docker compose version &>/dev/null || compose=(docker-compose)
for tool in git zsh fish script kubectl "${compose[0]}"; do
  command -v "$tool" >/dev/null || { echo "Install $tool." >&2 && exit 1; }
done
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

echo "== go install from a clone"
git clone --quiet "file://$PWD" "$work/clone"
(cd "$work/clone" && GOBIN=$work/bin go install -buildvcs=true ./cmd/tributary)
export PATH=$work/bin:$PATH
tributary version | tee "$work/version"
grep -qx "commit: $(git rev-parse --short=12 HEAD)" "$work/version"

echo "== Compose and Kubernetes"
"${compose[@]}" -f deploy/compose.yaml config --quiet
kubectl kustomize deploy/kubernetes >/dev/null

deploy/completion-check.sh
echo "== passed"

#!/usr/bin/env bash
# Types at bash, zsh and fish on a terminal, and checks what Tab makes of each line. It uses the tributary on the PATH.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
touch "my rows.csv"

# completes SHELL TYPED WANTED: after Tab, Ctrl-A goes back to make the line write out its words.
completes() {
  local shell setup got
  case $1 in
  bash) shell="bash --norc" setup='source <(tributary completion bash)' ;;
  zsh) shell="zsh -f" setup='bindkey -e; autoload compinit; compinit -uD; source <(tributary completion zsh)' ;;
  fish) shell="fish --no-config" setup='tributary completion fish | source' ;;
  esac
  rm -f .ready .words
  {
    printf '%s; touch .ready\n' "$setup"
    timeout 20 sh -c 'until [ -e .ready ]; do sleep 0.1; done'
    printf '%s\t\001echo >.words \nexit\n' "$2"
  } | HOME=$work TERM=xterm timeout 30 script -qec "$shell" /dev/null >/dev/null
  got=$(cat .words)
  [[ $got == "$3" ]] || { echo "$1 makes \"$got\" of \"$2\"" >&2 && exit 1; }
}

for shell in bash zsh fish; do
  echo "== completion in $shell"
  completes $shell "tributary ser" "tributary serve"
  completes $shell "tributary serve --adv" "tributary serve --advertise"
  completes $shell "tributary serve --copies of" "tributary serve --copies off"
  completes $shell "tributary serve --copies=of" "tributary serve --copies=off"
  completes $shell "tributary load my" "tributary load my rows.csv"
  completes $shell "tributary serve --script my" "tributary serve --script my rows.csv"
  completes $shell "tributary serve --script=my" "tributary serve --script=my rows.csv"
done

#!/usr/bin/env bash
# Installs, runs, upgrades, removes and purges the .deb on this machine, and leaves nothing of it behind.
# It needs nothing but the two packages, so it can be copied to a spare machine.
set -euo pipefail

old=$1 new=$2
port=${CHECK_PORT:-32900}
settings=/etc/tributary/tributary.env state=/var/lib/tributary unit=/lib/systemd/system/tributary.service

fail() {
  echo "$*" >&2
  exit 1
}

((EUID == 0)) || fail "This check installs a package, so it needs root."
for tool in systemd-analyze curl pgrep; do command -v $tool >/dev/null || fail "Install $tool."; done
if dpkg -s tributary &>/dev/null || getent passwd tributary >/dev/null || [[ -e $state || -e /etc/tributary ]]; then
  fail "This machine has Tributary's package, user, settings or data, which the check would remove. Use another."
fi

node=
clean_up() {
  set +e
  trap - ERR
  [[ -z $node ]] || stop
  dpkg --purge tributary &>/dev/null
  userdel tributary 2>/dev/null
  rm -rf $state
}
trap clean_up EXIT
trap 'echo "Line $LINENO failed: $BASH_COMMAND" >&2' ERR
set -E

has_systemd() { [[ -d /run/systemd/system ]]; }
healthy() { curl -fsS --noproxy '*' --retry 30 --retry-delay 1 --retry-all-errors -o /dev/null "http://127.0.0.1:$((port + 1))/healthz" 2>/dev/null; }
sql() { tributary shell "127.0.0.1:$port" --history '' -c "$1"; }

start() {
  if has_systemd; then
    systemctl enable --now tributary
  else
    echo "systemd is not running, so the unit's command runs as its user, without its sandbox."
    read -ra command < <(sed -n 's/^ExecStart=//p' $unit)
    env -i --chdir=$state "$(command -v setpriv)" --reuid=tributary --regid=tributary --clear-groups "${command[@]}" &
    node=$!
  fi
  healthy
}

stop() {
  kill "$node"
  wait "$node"
  node=
}

echo "== install"
dpkg --install "$old"
[[ -z $(systemd-analyze verify $unit 2>&1 | tee /dev/stderr) ]]
[[ $(stat -c '%U:%G %a' $settings) == "root:tributary 640" && $(stat -c '%U %a' $state) == "tributary 700" ]]
printf 'TRIBUTARY_%s=127.0.0.1:%d\n' PG "$port" HTTP $((port + 1)) PEER $((port + 2)) >>$settings
start
sql "create table kept (n int); insert into kept values (40000), (2)"

echo "== upgrade"
if has_systemd; then before=$(systemctl show -P MainPID tributary); else stop; fi
dpkg --install "$new"
[[ $(stat -c '%U:%G %a' $settings) == "root:tributary 640" ]]
if has_systemd; then [[ $(systemctl show -P MainPID tributary) != "$before" ]]; else start; fi
healthy
[[ $(sql "select sum(n) from kept") == *40002* ]]

echo "== remove and purge"
has_systemd || stop
dpkg --remove tributary
[[ -e $settings && ! -e /usr/bin/tributary && -z $(pgrep -u tributary || true) ]]
dpkg --purge tributary
[[ ! -e /etc/tributary && -e $state/data/ledger.db ]]

echo "== install again"
dpkg --install "$new"
printf 'TRIBUTARY_%s=127.0.0.1:%d\n' PG "$port" HTTP $((port + 1)) PEER $((port + 2)) >>$settings
start
[[ $(sql "select sum(n) from kept") == *40002* ]]
echo "== passed"

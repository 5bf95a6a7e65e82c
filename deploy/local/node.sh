#!/bin/sh
# Runs the nodes of make up, make down and make logs in the background, from the top of the repository.
set -eu

action=$1
type=${2:-}
types="master operator query publisher"
program=${PROGRAM:-bin/tributary}
nodes=${NODES:-tributary-nodes}

fail() {
	echo "$*" >&2
	exit 1
}

check_type() {
	for known in $types; do
		[ "$type" != "$known" ] || return 0
	done
	choices="TYPE=master, TYPE=operator, TYPE=query or TYPE=publisher"
	[ -n "$type" ] || fail "Say which node: add $choices."
	fail "There is no node of type \"$type\": use $choices."
}

# After a reboot the recorded number may be another program's, so the command line must match too.
running() {
	pid=$(cat "$nodes/$type.pid" 2>/dev/null) && ps -ww -o args= -p "$pid" | grep -qF -- " serve --role=$type --env-file="
}

# ask prints the status of /healthz, which is 000 if nothing answers.
ask() {
	curl --silent --noproxy '*' --max-time 3 --output /dev/null --write-out '%{http_code}' "http://$http/healthz" || true
}

up() {
	file=${ENV_FILE:-deploy/local/$type.env}
	log=$nodes/$type.log
	[ -r "$file" ] || fail "Cannot read the env file $file."
	command -v curl >/dev/null || fail "Install curl, which tells when the node is ready."
	if running; then
		echo "The $type node is already running, as process $pid. To restart it: make down up TYPE=$type"
		return
	fi
	http=${TRIBUTARY_HTTP:-$(sed -n "s/^ *\(export *\)\{0,1\}TRIBUTARY_HTTP *= *[\"']\{0,1\}\([^\"' ]*\).*/\2/p" "$file" | tail -n 1)}
	http=${http:-127.0.0.1:32149}
	case $http in :*) http=127.0.0.1$http ;; esac
	[ "$(ask)" = 000 ] || fail "Another program answers at $http: stop it, or change the ports in $file."

	mkdir -p "$nodes"
	touch "$log"
	earlier=$(wc -l <"$log")
	# A session of its own keeps a later Ctrl-C in this terminal from reaching the node.
	$(command -v setsid || echo nohup) "$program" serve --role="$type" --env-file="$file" </dev/null >>"$log" 2>&1 &
	pid=$!
	echo "$pid" >"$nodes/$type.pid"
	deadline=$(($(date +%s) + 60))
	until [ "$(ask)" = 200 ]; do
		if ! kill -0 "$pid" 2>/dev/null; then
			rm "$nodes/$type.pid"
			tail -n "+$((earlier + 1))" "$log" >&2
			fail "The $type node did not start. Its settings are in $file."
		fi
		[ "$(date +%s)" -lt "$deadline" ] || fail "The $type node runs but is not ready after a minute. See: make logs TYPE=$type"
		sleep 0.05
	done
	echo "The $type node is up, at http://$http. See its log with make logs TYPE=$type, and stop it with make down TYPE=$type."
}

down() {
	if running; then
		kill "$pid"
		deadline=$(($(date +%s) + 60))
		while running; do
			[ "$(date +%s)" -lt "$deadline" ] || fail "The $type node, process $pid, has not stopped after a minute. Another make down ends it at once."
			sleep 0.05
		done
		echo "The $type node has stopped. Its data is kept."
	else
		echo "The $type node is not running."
	fi
	rm -f "$nodes/$type.pid"
}

if [ "$action" = down ] && [ -z "$type" ]; then
	# Those that send work go first, so that what they have under way can finish.
	for type in publisher query operator master; do down; done
	exit
fi
check_type
case $action in
check) ;;
up) up ;;
down) down ;;
logs)
	[ -e "$nodes/$type.log" ] || fail "The $type node has no log yet. Start it with: make up TYPE=$type"
	# Only a terminal follows the log, so that a pipe comes to an end.
	if [ -t 1 ]; then tail -n 100 -f "$nodes/$type.log"; else cat "$nodes/$type.log"; fi
	;;
*) fail "usage: $0 check|up|down|logs TYPE" ;;
esac

# What the scripts of the scratch services share. Each defines `launch` and `answers`,
# sets `url` and `signal`, then calls `main`.
#
#   start [PORT]   start it on loopback, wait until it answers, print its URL
#   stop  [PORT]   stop it; its data stays for the next start
#   wipe  [PORT]   stop it and delete its data
#   pid   [PORT]   print its process id
set -euo pipefail

name=$(basename "$0")
action=${1:-}
port=${2:-$default_port}
scratch=${SERVICES_SCRATCH:-/tmp/inkseek-services-$(id -u)}
run=$scratch/$name-$port

# PostgreSQL and OpenSearch refuse to run as root.
unprivileged=()
[ "$(id -u)" = 0 ] && unprivileged=(setpriv --reuid=nobody --regid=nogroup --clear-groups)

fail() {
  echo "$name: $*" >&2
  exit 1
}

# Run the server in the background, as the owner of its folder.
detach() {
  setsid "${unprivileged[@]}" "$@" >"$run/log" 2>&1 </dev/null &
  echo $! >"$run/pid"
}

# Its log, still open, proves that the id has not passed to another process since.
running() {
  [ -f "$run/pid" ] || return 1
  [ "$("${unprivileged[@]}" readlink "/proc/$(cat "$run/pid")/fd/2")" = "$(realpath "$run/log")" ]
}

own_folder() {
  [ "$(id -u)" != 0 ] || chown -R nobody:nogroup "$run"
}

listening() {
  (exec 3<>"/dev/tcp/127.0.0.1/$port") 2>/dev/null
}

start() {
  if ! running; then
    listening && fail "port $port is taken"
    mkdir -p "$run"
    own_folder
    cd "$run"
    launch
  fi
  local deadline=$((SECONDS + 300))
  until answers >/dev/null 2>&1; do
    if ((SECONDS > deadline)) || ! kill -0 "$(cat "$run/pid")" 2>/dev/null; then
      tail -20 "$run/log" >&2
      fail "did not start on port $port"
    fi
    sleep 0.2
  done
  echo "$url"
}

stop() {
  if running; then
    kill -"$1" "$(cat "$run/pid")"
    kill -CONT "$(cat "$run/pid")" 2>/dev/null || true # a fault test may have frozen it
    while running || listening; do sleep 0.1; done # a dying process may close its log before its port
  fi
  rm -f "$run/pid"
}

main() {
  case $action in
    start) start ;;
    stop) stop "$signal" ;;
    wipe) stop "$abrupt_signal" && rm -rf "$run" ;;
    pid) running && cat "$run/pid" ;;
    *) fail "usage: $0 start|stop|wipe|pid [PORT]" ;;
  esac
}

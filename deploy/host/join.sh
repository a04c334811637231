#!/usr/bin/env bash
# Starts the adapter on this machine, for the Tonttu whose /hosts add gave the code.
#   deploy/host/join.sh CODE [PORT]
#   deploy/host/join.sh               build and start it again, after `git pull` or a change in .env
source "$(dirname "$0")/../lib/common.sh"
for library in dotenv docker answers actions changes disks generated host; do source "deploy/lib/$library.sh"; done

code=${1:-} port=${2:-}
[[ $port =~ ^([0-9]{1,5})?$ && $# -le 2 ]] || fail "Usage: deploy/host/join.sh CODE [PORT], as /hosts add gave it."
require_docker
[ -n "$code" ] || docker volume inspect tonttu-host_state >/dev/null 2>&1 ||
  fail "Give the code: send /hosts add NAME to Tonttu, and run the command that it answers with."

adopt_environment
settle_socket
settle_actions
settle_changes
settle_forge_proxy
[ -z "$port" ] || save_setting HOST_PUBLISH "$port"
printf 'services:\n  adapter:\n%s\n' "$(adapter_surroundings)" >deploy/host/compose.generated.yaml
use_host_stack $(hosts_change_files)

build
find_socket_group || fail "The socket proxy did not start, for the reason above."
[ -z "$code" ] || docker compose --progress quiet run --rm -T adapter tonttu-adapter --join "$code" </dev/null
step "Starting"
remove_unwanted_write_proxy
has_forge || docker compose --profile forge rm --stop --force forge-proxy >/dev/null 2>&1
with_progress docker compose up --detach --force-recreate || fail "The adapter did not start, for the reason above."
await_health adapter
echo "The adapter is running. Tonttu tells you in the chat when it has found it, and /hosts shows how it stands."

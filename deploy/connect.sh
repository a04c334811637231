#!/usr/bin/env bash
# `make connect`: ask for a service's address and key, test them from the backend, and only then save them.
#   deploy/connect.sh n8n | portainer [URL | bundled]
source "$(dirname "$0")/lib/common.sh"
for library in dotenv docker answers generated n8n services; do source "deploy/lib/$library.sh"; done

service=${1:-} && service=${service,,}
url=$(trim "${2:-}")

apply() {
  local output
  output=$(deploy/configure.sh 2>&1 && read_settings && remove_unwanted_services && docker compose up --detach 2>&1) </dev/null ||
    { tail -n 15 <<<"$output" >&2 && return 1; }
}

ask_address() {
  local guess
  guess=$(noticed_address "$service") || true
  ! wants_profile "$service" || guess=bundled
  has_terminal || fail "Give its address as URL=..., or URL=bundled to run one in this stack."
  read -rp "Its address, or 'bundled' to run one in this stack [${guess:-bundled}]: " url
  url=$(trim "${url:-${guess:-bundled}}")
}

# Until the token has been tested, a failure puts these settings back.
keep_until_tested() {
  local name undo=''
  for name; do undo+="save_setting $name $(printf %q "$(setting "$name")"); "; done
  trap "${undo}apply" EXIT
}

start_bundled_n8n() {
  keep_in_list COMPOSE_PROFILES , n8n true
  apply
  note "n8n is starting at http://$(docker compose port n8n 5678), on this host. Make its owner there."
  url=http://n8n:5678
}

start_n8n() {
  keep_until_tested N8N_NETWORK N8N_ADDRESS
  save_setting N8N_NETWORK ''
  if [ "$url" = bundled ]; then
    start_bundled_n8n
  elif aim_n8n_relay "$url"; then
    apply
    url=$N8N_RELAY
  fi
  note "In n8n, open Settings, then Instance-level MCP. Switch it on, and copy the access token."
}

start_portainer() {
  # The bundled one stays, so that its owner can finish setting it up and then try again.
  [ "$url" = bundled ] || keep_until_tested PORTAINER_URL
  save_setting PORTAINER_URL "$url"
  apply
  await_health portainer-mcp
  [ "$url" != bundled ] ||
    note "Portainer is at http://$(docker compose port portainer 9000), on this host. Make its admin within 5 minutes."
  note "In Portainer, open My account, and add an access token."
}

save() {
  save_secret "${service}_token" "$1"
  local file
  file=$(realpath config/mcp.json)
  [ ! -e "$file" ] && install -m 644 /dev/null "$file.new" || cp -p "$file" "$file.new"
  printf '%s\n' "$2" >"$file.new"
  mv "$file.new" "$file"
}

[[ $service =~ ^(n8n|portainer)$ ]] || fail "Name the service: make connect SERVICE=n8n, or SERVICE=portainer."
[ -e compose.generated.yaml ] || fail "Tonttu is not set up in this folder: run 'make up' first."
forget_environment
require_docker
is_running backend || fail "Tonttu is not running: start it with 'make up'."
[ -n "$url" ] || ask_address
[[ $url == bundled || $url == *://* ]] || url=http://$url

step "Connecting $service"
"start_$service"
read -rsp "The token (it will not show): " key || true
note ""
key=$(trim "$key") && key=${key#[Bb]earer } && key=${key//[\"\']/}
config=$(docker compose exec -T backend tonttu connect "$service" "$(seen_from_container "$url")" --for-stack <<<"$key")
trap - EXIT
save "$key" "$config"
apply
docker compose --progress quiet restart backend
await_health backend
echo "It is connected, in config/mcp.json."

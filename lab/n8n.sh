#!/usr/bin/env bash
# A real n8n on a loopback port, with an empty database, an owner, and MCP switched on.
#   eval "$(lab/n8n.sh up)"  start it, and export TONTTU_TEST_N8N_URL, _TOKEN, _EMAIL, _PASSWORD, _NODE and _PROGRAM
#   lab/n8n.sh install       only fetch it, which takes five minutes and 3 GB the first time
#   lab/n8n.sh down          stop it, and delete its database
set -euo pipefail
source "$(dirname "$0")/common.sh"
VERSION=2.41.1
NODE=$CACHE/node24
PROGRAM=$CACHE/n8n-$VERSION
DATA=$LAB_DIR/n8n
EMAIL=owner@lab.test
PASSWORD=Lab-owner-1
# The name that Node gives its process.
PROCESS=MainThread

build() {
  command -v micromamba >/dev/null || { echo "The lab needs micromamba, to fetch Node 24." && return 1; }
  [ -e "$NODE/bin/node" ] || micromamba create -qy -p "$NODE" -c conda-forge nodejs=24
  mkdir -p "$PROGRAM"
  cd "$PROGRAM"
  export PATH=$NODE/bin:$PATH
  npm init -y >/dev/null
  npm install "n8n@$VERSION" --ignore-scripts --no-audit --no-fund --loglevel=error
  # The one module to compile. Conda's Node keeps its headers where node-gyp does not look.
  CPLUS_INCLUDE_PATH=$NODE/include npm_config_nodedir=$NODE npm_config_build_from_source=true \
    JOBS=2 npm rebuild sqlite3
  touch "$PROGRAM.installed"
}

serve() {
  local port offline=() feature
  port=$(free_port)
  echo "http://127.0.0.1:$port" >"$DATA/url"
  for feature in DIAGNOSTICS VERSION_NOTIFICATIONS VERSION_NOTIFICATIONS_WHATS_NEW TEMPLATES DYNAMIC_BANNERS \
    PERSONALIZATION HIRING_BANNER LICENSE_AUTO_RENEW COMMUNITY_PACKAGES VERIFIED_PACKAGES AI_GATEWAY \
    MCP_COMMUNITY_NODE_DISCOVERY; do
    offline+=("N8N_${feature}_ENABLED=false")
  done
  # Production mode, as in n8n's image, is what turns the rate limit on. The tests together outrun its default.
  env -i PATH="$NODE/bin:$PATH" HOME="$DATA" NODE_ENV=production N8N_USER_FOLDER="$DATA" "${offline[@]}" \
    N8N_LISTEN_ADDRESS=127.0.0.1 N8N_HOST=127.0.0.1 N8N_PORT="$port" N8N_RUNNERS_BROKER_PORT="$(free_port)" \
    N8N_MCP_SERVER_RATE_LIMIT=1000 \
    N8N_SECURE_COOKIE=false N8N_DISABLED_MODULES=mcp-registry,community-packages,instance-ai \
    setsid node "$PROGRAM/node_modules/n8n/bin/n8n" start >"$DATA/log" 2>&1 </dev/null &
  echo $! >"$DATA/pid"
}

editor() {
  curl -fsS --noproxy '*' -b "$DATA/cookies" -c "$DATA/cookies" -H 'Content-Type: application/json' \
    -X "$1" -d "$3" "$(cat "$DATA/url")/rest/$2"
}

is_ready() { curl -fsS --noproxy '*' "$(cat "$DATA/url")/healthz/readiness"; }

set_up() {
  wait_for is_ready 2>/dev/null || wait_for is_ready
  editor POST owner/setup \
    '{"email": "'$EMAIL'", "password": "'$PASSWORD'", "firstName": "Lab", "lastName": "Owner"}' >/dev/null
  editor PATCH mcp/settings '{"mcpAccessEnabled": true}' >/dev/null
  editor POST mcp/api-key/rotate '{}' |
    python3 -c 'import json, sys; print(json.load(sys.stdin)["data"]["apiKey"])' >"$DATA/token"
}

down() {
  stop_process "$DATA/pid" $PROCESS
  rm -rf "$DATA"
}

up() {
  once "$PROGRAM.installed" build
  if ! is_running "$DATA/pid" $PROCESS || [ ! -s "$DATA/token" ]; then
    down
    mkdir -p "$DATA"
    serve
    set_up
  fi
  echo "export TONTTU_TEST_N8N_URL=$(cat "$DATA/url") TONTTU_TEST_N8N_TOKEN=$(cat "$DATA/token")"
  echo "export TONTTU_TEST_N8N_EMAIL=$EMAIL TONTTU_TEST_N8N_PASSWORD=$PASSWORD"
  echo "export TONTTU_TEST_N8N_NODE=$NODE TONTTU_TEST_N8N_PROGRAM=$PROGRAM"
}

case ${1:-} in
  up) up ;;
  install) once "$PROGRAM.installed" build ;;
  down) down ;;
  *) echo "usage: $0 up | install | down" >&2 && exit 2 ;;
esac

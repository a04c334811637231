#!/usr/bin/env bash
# `make up`: configure, build, start, pull the model, wait for health and print the pairing link.
source "$(dirname "$0")/lib/common.sh"
for library in dotenv docker answers actions n8n services certificate joining web; do source "deploy/lib/$library.sh"; done

start() {
  step "Starting"
  wants_bundled_ollama || docker compose --profile ollama rm --stop --force ollama egress-proxy >/dev/null 2>&1
  remove_unwanted_services
  remove_unwanted_write_proxy
  find_socket_group && find_web_subnet && with_progress docker compose up --detach ||
    fail "The stack did not start, for the reason above. docs/install.md lists the usual cures."
  await_health adapter
  ! wants_bundled_ollama || await_health ollama
  ! wants_profile voice || await_health voice
}

pull_model() {
  wants_model && is_running backend || return 0
  step "Fetching the model"
  in_backend tonttu pull
}

[ -e compose.generated.yaml ] && offer=mention || offer=ask
deploy/configure.sh
forget_environment
read_settings
build
start
pull_model && pulled=yes || pulled=no
step "Checking health"
await_health backend
offer_connections $offer
in_backend tonttu pair --if-unpaired

echo "Tonttu is running. 'make chat' talks to it here, and 'make doctor' checks every part."
announce_web
[ "$pulled" = yes ] ||
  note "The model is not ready, for the reason above. Commands and diagnoses work without it, and 'make up' tries again."

#!/usr/bin/env bash
# The first half of `make up`: write .env, secrets/ and compose.generated.yaml. Starts nothing.
source "$(dirname "$0")/lib/common.sh"
for library in dotenv docker answers actions voice changes disks generated n8n services ports certificate joining web; do source "deploy/lib/$library.sh"; done

require_docker
for path in . .env secrets compose.generated.yaml; do
  [ ! -e "$path" ] || [ -w "$path" ] ||
    fail "You may not write $(realpath "$path"): run 'sudo chown -R $(id -un) ${PWD@Q}', or use sudo."
done
[ ! -f .env ] || tr -d '\0' <.env | cmp -s - .env || fail ".env is saved as UTF-16: save it as UTF-8."

adopt_environment
settle_socket
settle_secrets
settle_model
settle_actions
settle_voice
settle_services
settle_web
settle_changes
settle_forge_proxy
mkdir -p config
chmod a+rx config
generated_compose_file >compose.generated.yaml

# Naming the files in .env makes a plain `docker compose` in this folder see the same stack.
keep_in_list COMPOSE_FILE : compose.yaml true
keep_in_list COMPOSE_FILE : compose.generated.yaml true
list_change_files
keep_in_list COMPOSE_FILE : compose.override.yaml test -e compose.override.yaml
docker compose config --quiet || fail "Compose cannot read its settings, for the reason above: check .env and compose.override.yaml."

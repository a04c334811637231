#!/usr/bin/env bash
# `make test-services`: set up the real programs that the slow tests need, test, and stop them.
# Arguments go to pytest. With no Docker engine to be reached, it starts the lab's, which needs root.
set -euo pipefail
cd "$(dirname "$0")/.."
export TONTTU_LAB=${TONTTU_LAB:-services} TONTTU_TEST_REQUIRE=1
PACKAGES=(haproxy libportaudio2 pebble)
started=()

start() {
  local exports
  started+=("$1")
  exports=$("lab/$1.sh" up)
  eval "$exports"
}

trap 'for part in "${started[@]}"; do "lab/$part.sh" down; done' EXIT

if ! docker info >/dev/null 2>&1; then
  start engine
  lab/images.sh busybox stand-ins
  export TONTTU_TEST_STACK=stand-ins
fi
export TONTTU_TEST_STACK=${TONTTU_TEST_STACK:-pinned}
dpkg -s "${PACKAGES[@]}" >/dev/null 2>&1 || apt-get install -qy --no-install-recommends "${PACKAGES[@]}"
exports=$(lab/portainer-mcp.sh)
eval "$exports"
exports=$(lab/python.sh)
eval "$exports"
lab/chromium.sh
start n8n
start postgres
if [ -z "${TONTTU_TEST_OLLAMA_URL:-}" ]; then
  start model
  exports=$(lab/model.sh embeddings)
  eval "$exports"
fi
start gitea
.venv/bin/pytest -m services "$@"

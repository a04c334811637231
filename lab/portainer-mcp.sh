#!/usr/bin/env bash
# Portainer's real MCP server, in an environment of its own since it needs another version of `mcp`.
#   eval "$(lab/portainer-mcp.sh)"  install it, and export TONTTU_TEST_PORTAINER_MCP, its program
set -euo pipefail
source "$(dirname "$0")/common.sh"
LOCK=$(dirname "$0")/../requirements/portainer-mcp.txt
VENV=$CACHE/portainer-mcp-$(sha256sum <"$LOCK" | cut -c 1-12)

install() {
  python3 -m venv --clear "$VENV"
  "$VENV/bin/pip" install --quiet --no-deps --require-hashes -r "$LOCK"
  touch "$VENV.installed"
}

once "$VENV.installed" install
echo "export TONTTU_TEST_PORTAINER_MCP=${VENV@Q}/bin/mcp-portainer"

#!/usr/bin/env bash
# Build the lab's images from Debian's packages, for an engine that cannot pull. Needs root.
#   lab/images.sh [busybox] [base]
#   lab/images.sh servers            the base and bench/servers.txt, for the benchmark's cases that ask for it
#   lab/images.sh stand-ins          also what replaces each image that compose.yaml pins
#   TONTTU_VOICE=on lab/images.sh stand-ins    with the wheels that the voice image needs
set -euo pipefail
source "$(dirname "$0")/common.sh"
PROGRAMS=nginx-light,postgresql,redis-server,mosquitto,mosquitto-clients,nodejs,curl,haproxy,sqlite3
PROGRAMS+=,python3,python3-venv,python3-psycopg2,python3-redis,ca-certificates
LOCKS=("$(dirname "$0")"/../requirements/{backend,adapter,portainer-mcp}.txt)
[ "${TONTTU_VOICE:-}" != on ] || LOCKS+=("$(dirname "$0")/../requirements/voice.txt")
SEARCH_PATH='ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin'

busybox() {
  local root
  root=$(mktemp -d)
  chmod 755 "$root"
  mkdir -m 1777 "$root/tmp"
  mkdir "$root/bin" "$root/etc"
  cp /bin/busybox "$root/bin/"
  chroot "$root" /bin/busybox --install -s /bin
  tar -C "$root" -c . | docker import -c "$SEARCH_PATH" -c 'CMD ["sh"]' - tonttu-lab/busybox
  rm -r "$root"
}

bootstrap() {
  mmdebstrap --variant=apt --include="$2" bookworm "$CACHE/$1.part.tar" /etc/apt/sources.list.d/debian.sources
  mv "$CACHE/$1.part.tar" "$CACHE/$1.tar"
}

debian() {
  once "$CACHE/$1.tar" bootstrap "$1" "$2"
  docker import -c "$SEARCH_PATH" "$CACHE/$1.tar" "tonttu-lab/$1"
}

base() {
  debian base "$PROGRAMS"
}

servers() {
  debian servers "$PROGRAMS,$(paste -sd , "$(dirname "$0")/../bench/servers.txt")"
}

load() {
  docker image inspect "tonttu-lab/$1" >/dev/null 2>&1 || "$1"
}

fetch_wheels() {
  local lock download=(python3 -m pip download --quiet --only-binary :all: --python-version 3.11 --dest "$1.part")
  for lock in "${LOCKS[@]}"; do "${download[@]}" --no-deps -r "$lock"; done
  "${download[@]}" hatchling
  mv "$1.part" "$1"
}

stand_ins() {
  local wheels context=$LAB_DIR/stand-ins name
  wheels=$CACHE/wheels-$(cat "${LOCKS[@]}" | sha256sum | cut -c 1-12)
  once "$wheels" fetch_wheels "$wheels"
  fetch_tools
  load base
  rm -rf "$context"
  mkdir -p "$context"
  cp -al "$wheels" "$context/wheels"
  cp -al "$CACHE/tools" "$context/tools"
  cp "$(command -v rg)" "$("$(dirname "$0")/traefik.sh")" "$(command -v git)" "$(command -v bwrap)" "$(dirname "$0")/../tests/support/"{portainer_stub,serving}.py "$context"
  cp "$(git --exec-path)/git-remote-http" /usr/lib/*/libcurl-gnutls.so.4 "$context"
  for name in python haproxy ollama traefik n8n portainer; do
    DOCKER_BUILDKIT=0 docker build --quiet --tag "tonttu-lab/$name" \
      --file "$(dirname "$0")/stand-ins/$name.Dockerfile" "$context"
  done
  # What runs on the stand-ins also needs `docker compose`.
  mkdir -p /usr/local/lib/docker/cli-plugins
  docker compose version >/dev/null 2>&1 || ln -sf "$CACHE/tools/bin/docker-compose" /usr/local/lib/docker/cli-plugins/
}

[ $# -gt 0 ] || set -- busybox base
for image; do
  if [ "$image" = stand-ins ]; then stand_ins; else load "$image"; fi
done

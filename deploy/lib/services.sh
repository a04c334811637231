# n8n and Portainer: which of their containers run, and what the backend needs to reach them.

BUNDLED_PORTAINER=http://portainer:9000
URL_PARTS='^(https?)://([A-Za-z0-9._-]+)(:([0-9]+))?(/[A-Za-z0-9._/-]*)?(#.*)?$'

wants_profile() { [[ ,$(setting COMPOSE_PROFILES), == *,$1,* ]]; }
wants_portainer() { [ -n "$(setting PORTAINER_URL)" ]; }
wants_bundled_portainer() { [ "$(setting PORTAINER_URL)" = bundled ]; }

settle_services() {
  ! wants_portainer || wants_bundled_portainer || [[ $(setting PORTAINER_URL) =~ $URL_PARTS ]] ||
    fail "PORTAINER_URL should look like https://192.168.1.20:9443, or be the word bundled."
  keep_in_list COMPOSE_PROFILES , joined-n8n has_n8n_network
  keep_in_list COMPOSE_PROFILES , portainer-mcp wants_portainer
  keep_in_list COMPOSE_PROFILES , portainer wants_bundled_portainer
  ! wants_portainer || [ -s secrets/portainer_mcp_token ] || save_secret portainer_mcp_token "$(random_token)"
}

# Compose leaves a service running when its profile is switched off.
remove_unwanted_services() {
  local unwanted=()
  wants_profile n8n || unwanted+=(n8n)
  wants_profile joined-n8n || unwanted+=(n8n-relay)
  wants_profile voice || unwanted+=(voice voice-proxy)
  wants_profile forge || unwanted+=(forge-proxy)
  wants_profile traefik || unwanted+=(traefik)
  wants_profile joined-traefik || unwanted+=(tonttu-relay)
  wants_portainer || unwanted+=(portainer-mcp portainer-relay)
  wants_bundled_portainer || unwanted+=(portainer portainer-socket-proxy)
  [ ${#unwanted[@]} -eq 0 ] || docker compose --profile '*' rm --stop --force "${unwanted[@]}" >/dev/null 2>&1
}

# Only what is in use, since Docker has room for about 30 networks and refuses a secret with no file.
backend_links() {
  local name networks=() secrets=()
  ! { wants_profile n8n || wants_profile joined-n8n; } || networks+=(backend-n8n)
  ! wants_profile voice || networks+=(backend-voice)
  ! wants_web || networks+=(backend-web)
  ! wants_portainer || networks+=(backend-portainer)
  for name in n8n_token portainer_token portainer_mcp_token; do
    [ ! -e "secrets/$name" ] || secrets+=("$name")
  done
  [ ${#networks[@]} -eq 0 ] || (IFS=, && echo "    networks: [${networks[*]}]")
  [ ${#secrets[@]} -eq 0 ] || (IFS=, && echo "    secrets: [${secrets[*]}]")
}

relay_section() {
  local url port=80
  wants_portainer || return 0
  wants_bundled_portainer && url=$BUNDLED_PORTAINER || url=$(seen_from_container "$(setting PORTAINER_URL)")
  [[ $url =~ $URL_PARTS ]]
  [ "${BASH_REMATCH[1]}" = http ] || port=443
  echo "  portainer-relay:"
  echo "    environment:"
  echo "      PORTAINER_SCHEME: ${BASH_REMATCH[1]}"
  echo "      PORTAINER_HOST: \"${BASH_REMATCH[2]}\""
  echo "      PORTAINER_PORT: \"${BASH_REMATCH[4]:-$port}\""
  echo "      PORTAINER_PATH: \"${BASH_REMATCH[5]%/}\""
}

# The likely address of a running n8n or Portainer of the owner's own. Fails if there is none.
noticed_address() {
  local ports pair pairs=(http:5678) image='n8n'
  [ "$1" = n8n ] || pairs=(http:9000 https:9443) image='portainer(-[ce]e)?'
  ports=$(docker ps --no-trunc --format '{{.Image}} {{.Ports}}' | grep -E "^([^ ]*/)?$image[:@ ]") || return 1
  for pair in "${pairs[@]}"; do
    if [[ $ports =~ ([0-9.]+):([0-9]+)-\>${pair#*:}/ ]]; then
      echo "${pair%:*}://${BASH_REMATCH[1]/#0.0.0.0/localhost}:${BASH_REMATCH[2]}"
      return
    fi
  done
  [ "$1" != n8n ] || owners_n8ns | sed -nE '1s#^([^ ]+).*#http://\1:5678#p'
}

offer_connections() {
  local service answer
  for service in n8n portainer; do
    ! grep -qsi "$service" config/mcp.json && noticed_address "$service" >/dev/null || continue
    if [ "$1" = ask ] && has_terminal && read -rp "${service/#p/P} runs here. Connect it? [no] " answer; then
      [[ $answer == [Yy]* ]] && deploy/connect.sh "$service" && continue
    fi
    echo "${service/#p/P} runs here: 'make connect SERVICE=$service' connects it."
  done
}

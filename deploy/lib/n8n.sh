# An n8n container of the owner's that publishes no port which the stack can reach. A relay then joins its network.

N8N_RELAY=http://n8n-relay:8470

# Lines of "NAME SERVICE PORTS".
owners_n8ns() {
  docker ps --no-trunc --format '{{.Image}} {{.Label "tonttu.own-stack"}} {{.Names}} {{.Label "com.docker.compose.service"}} {{.Ports}}' |
    sed -nE 's#^([^ ]*/)?n8n([:@][^ ]*)?  ##p'
}

# Prints the name and inner port of the one that an address means by its name, or by a port on the loopback.
n8n_behind() {
  local host port name rest
  [[ $1 =~ ^http://([^/:]+)(:([0-9]+))? ]] || return 1
  host=${BASH_REMATCH[1]} port=${BASH_REMATCH[3]}
  while read -r name rest; do
    if [[ $host == "$name" || $host == "${rest%% *}" ]]; then
      echo "$name ${port:-5678}" && return
    elif [[ $host =~ ^(localhost|127\.0\.0\.1)$ && $rest =~ 127\.0\.0\.1:${port:-80}-\>([0-9]+) ]]; then
      echo "$name ${BASH_REMATCH[1]}" && return
    fi
  done < <(owners_n8ns)
  return 1
}

# Docker's default network knows no names.
named_network_of() {
  docker inspect -f '{{range $name, $_ := .NetworkSettings.Networks}}{{println $name}}{{end}}' "$1" |
    grep -vxE 'bridge|host|none|' | sed -n 1p
}

# aim_n8n_relay URL: fails if that address needs no relay.
aim_n8n_relay() {
  local name port network
  read -r name port < <(n8n_behind "$1") || return 1
  network=$(named_network_of "$name") ||
    fail "The stack cannot reach $name there: publish its port on more than 127.0.0.1, or put it on a network of its own."
  save_setting N8N_NETWORK "$network"
  save_setting N8N_ADDRESS "$name.$network:$port"
  note "A relay joins the network $network, and passes Tonttu to $name alone."
}

has_n8n_network() {
  local network
  network=$(setting N8N_NETWORK)
  [ -n "$network" ] || return 1
  docker network inspect "$network" &>/dev/null && return
  note "n8n is out of reach, since Docker has no network $network: start n8n, and run 'make up' again."
  return 1
}

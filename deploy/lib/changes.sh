# What the adapter needs for changes by pull request, which it gets only where the manifest allows them.

manifest_allows() {
  local folder
  folder=$(repo_folder 2>/dev/null)
  [ -n "$folder" ] && grep -qsE "\"$1\"[[:space:]]*:[[:space:]]*true" "$folder/tonttu.identity.json"
}

# Prints the host and port at which the manifest's repo.url is reached over HTTP. Fails if it is no forge's.
forge_place() {
  local text url field='"repo"[[:space:]]*:[[:space:]]*\{[^}]*"url"[[:space:]]*:[[:space:]]*"([^"]*)"'
  manifest_allows edit_via_pr && text=$(<"$(repo_folder)/tonttu.identity.json") && [[ $text =~ $field ]] || return 1
  url=${BASH_REMATCH[1]//\\/}
  if [[ ${url,,} =~ ^http(s?)://([a-z0-9._-]+)(:([0-9]+))?/ ]]; then
    local usual=${BASH_REMATCH[1]:+443}
    echo "${BASH_REMATCH[2]} ${BASH_REMATCH[4]:-${usual:-80}}"
  elif [[ ${url,,} =~ ^(ssh://)?([^@/:]+@)?([a-z0-9._-]+)(:[^/]|:/[^/]|/) && $url == *:* ]]; then
    echo "${BASH_REMATCH[3]} 443"
  else
    return 1
  fi
}

has_forge() { forge_place >/dev/null; }

settle_forge_proxy() {
  local host port
  keep_in_list COMPOSE_PROFILES , forge has_forge
  read -r host port < <(forge_place) || return 0
  save_setting FORGE_HOST "$host"
  save_setting FORGE_PORT "$port"
  save_setting FORGE_ADDRESS "$(seen_from_container "$host")"
}

settle_forge_token() {
  local token file
  token=$(setting TONTTU_ADAPTER_FORGE_TOKEN) file=$(setting TONTTU_ADAPTER_FORGE_TOKEN_FILE)
  [ -z "$file" ] || [ -r "$file" ] || fail "TONTTU_ADAPTER_FORGE_TOKEN_FILE names $file, which cannot be read."
  save_secret forge_token "$(trim "${token:-$(cat "${file:-/dev/null}")}")"
}

# The folder is mounted, and not the socket, which is made anew each time that the runner starts.
settle_runner() {
  local socket
  socket=$(setting TONTTU_ADAPTER_RUNNER_SOCKET)
  socket=${socket:-$HOME/.local/state/tonttu-runner/door/runner.sock}
  socket=${socket/#\~/$HOME}
  [ -d "${socket%/*}" ] || install -d -m 750 "${socket%/*}"
  save_setting RUNNER_FOLDER "${socket%/*}"
  save_setting RUNNER_SOCKET_NAME "${socket##*/}"
  save_setting RUNNER_GID "$(stat -c %g "${socket%/*}")"
}

settle_changes() {
  ! manifest_allows edit_via_pr || settle_forge_token
  ! manifest_allows deploy || settle_runner
}

is_wanted_for_changes() {
  case $1 in
    forge | room) manifest_allows edit_via_pr ;;
    proxy) has_forge ;;
    runner) manifest_allows deploy ;;
    sandbox) manifest_allows edit_via_pr && [[ $(setting CHECKS_SANDBOX) = [Oo][Nn] ]] ;;
  esac
}

list_change_files() {
  local part
  for part in forge room proxy runner sandbox; do
    keep_in_list COMPOSE_FILE : "deploy/changes/$part.yaml" is_wanted_for_changes "$part"
  done
}

hosts_change_files() {
  local part
  for part in forge proxy runner sandbox; do
    ! is_wanted_for_changes "$part" || echo "deploy/changes/$part.yaml"
  done
}

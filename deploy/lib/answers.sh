# The owner's answers, taken from the environment, .env, a question or a default, in that order.

adopt_environment() {
  local name
  [ -e .env ] || install -m 600 .env.example .env
  read_settings
  for name in $(example_names); do
    [ -z "${!name:-}" ] || save_setting "$name" "${!name}"
  done
  forget_environment
}

# Compose mounts a secret with its mode on the host, so the folder guards it and the file is readable.
save_secret() {
  install -d -m 700 secrets
  printf '%s' "$2" | cmp -s - "secrets/$1" || printf '%s' "$2" >"secrets/$1"
  chmod 644 "secrets/$1"
}

random_token() { od -An -N32 -tx1 /dev/urandom | tr -d ' \n'; }
is_token() { [[ $1 =~ ^([0-9]+:[A-Za-z0-9_-]+)?$ ]]; }

ask_token() {
  local token
  note "Send /newbot to @BotFather in Telegram, and paste the token it gives you (it will not show)."
  while read -rsp "Bot token, or Enter to go without Telegram: " token && note "" && ! is_token "$token"; do
    note "That is not a bot token, which looks like 123456:ABC-def."
  done
  printf '%s' "$token"
}

settle_secrets() {
  local token file=${TONTTU_TELEGRAM_TOKEN_FILE:-$(setting TONTTU_TELEGRAM_TOKEN_FILE)}
  [ -z "$file" ] || [ -r "$file" ] || fail "TONTTU_TELEGRAM_TOKEN_FILE names $file, which cannot be read."
  token=${TONTTU_TELEGRAM_TOKEN:-$(setting TONTTU_TELEGRAM_TOKEN)}
  token=$(trim "${token:-$(cat "${file:-secrets/telegram_token}" 2>/dev/null)}")
  if [ -z "$token" ] && has_terminal; then
    token=$(ask_token)
  fi
  is_token "$token" || fail "The bot token should look like 123456:ABC-def: copy it again from @BotFather."
  save_secret telegram_token "$token"
  [ -s secrets/adapter_token ] || save_secret adapter_token "$(random_token)"
  settle_heartbeat
}

settle_heartbeat() {
  local url file
  url=$(setting TONTTU_HEARTBEAT_URL) file=$(setting TONTTU_HEARTBEAT_URL_FILE)
  [ -z "$file" ] || [ -r "$file" ] || fail "TONTTU_HEARTBEAT_URL_FILE names $file, which cannot be read."
  url=$(trim "${url:-$(cat "${file:-/dev/null}")}")
  [[ -z $url || $url == http?(s)://?* ]] || fail "TONTTU_HEARTBEAT_URL should start with https:// or http://."
  save_secret heartbeat_token "$(seen_from_container "$url")"
}

ask_model() {
  local answer
  note "Tonttu can run its own Ollama (about 8 GB to download), use one that you have, or go without a model."
  while read -rp "Enter for its own, the URL of yours, or 'none': " answer; do
    case ${answer,,} in
      "") return ;;
      none | no) save_setting TONTTU_MODEL none && return ;;
      http://?* | https://?*) save_setting TONTTU_OLLAMA_URL "$answer" && return ;;
      *) note "A URL looks like http://192.168.1.20:11434." ;;
    esac
  done
}

wants_model() { [[ $(setting TONTTU_MODEL) != [Nn][Oo][Nn][Ee] ]]; }

lists_ollama_model() {
  local entry name
  [ -n "$(setting TONTTU_MODEL_URL)" ] || return 0
  for entry in TONTTU_MODEL_{2..9}; do
    name=$(setting "$entry")
    [[ -z $name || ${name,,} = none || -n $(setting "${entry}_URL") ]] || return 0
  done
  return 1
}

wants_bundled_ollama() { wants_model && lists_ollama_model && [ -z "$(setting TONTTU_OLLAMA_URL)" ]; }

settle_model() {
  if [ ! -e compose.generated.yaml ] && [ -z "$(setting TONTTU_MODEL)$(setting TONTTU_OLLAMA_URL)" ] && has_terminal; then
    ask_model
  fi
  keep_in_list COMPOSE_PROFILES , ollama wants_bundled_ollama
  if wants_bundled_ollama && [ -z "$(setting OLLAMA_MEMORY)" ]; then
    local megabytes=$(($(docker info -f '{{.MemTotal}}') * 7 / 10 / 1024 / 1024))
    save_setting OLLAMA_MEMORY "$((megabytes < 8192 ? megabytes : 8192))m"
  fi
}

settle_socket() {
  local endpoint
  [ -z "$(setting DOCKER_SOCKET)" ] || return 0
  endpoint=${DOCKER_HOST:-$(docker context inspect -f '{{.Endpoints.docker.Host}}')}
  [[ $endpoint == unix://* ]] || fail "Docker is at $endpoint, not on a local socket: run 'make up' on that machine."
  save_setting DOCKER_SOCKET "${endpoint#unix://}"
}

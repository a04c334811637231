# Compose is the one reader of .env. Changes go in one line at a time, so that the owner's edits stay.

example_names() { sed -n 's/^#\([A-Z0-9_]*\)=.*/\1/p' .env.example; }

# Compose prefers the environment to .env, and a variable left from another project would aim it at that one.
forget_environment() { unset $(example_names) DOCKER_GID WEB_SUBNET N8N_NETWORK N8N_ADDRESS "${!FORGE_@}" "${!COMPOSE_@}"; }

declare -A settings=()
settings_text=

dotenv_text() { [ ! -e .env ] || echo "$(<.env)"; }

# Compose prints the file's settings as those of a made-up service, as JSON with one on each line.
settings_by_compose() (
  forget_environment
  docker compose -f - config --format json <<<'{name: settings, services: {reader: {image: none, env_file: .env}}}'
)

# Does nothing while the file is as it was last read.
read_settings() {
  local json line value
  # With only CR for line ends, Compose silently takes the whole file for one line, or one comment.
  ! LC_ALL=C grep -qsaE $'\r.|^\xff\xfe' .env || fail "Compose cannot read .env: save it as UTF-8, with LF or CRLF line ends."
  [ "$(dotenv_text)" != "$settings_text" ] || return 0
  settings=() settings_text=$(dotenv_text)
  [ -n "$settings_text" ] || return 0
  json=$(settings_by_compose 2>&1) || fail "Compose cannot read .env: mend the line that it names. (${json##*$'\n'})"
  while read -r line; do
    [[ $line =~ ^\"([A-Z0-9_]+)\":\ \"(.*)\",?$ ]] || continue
    value=${BASH_REMATCH[2]//'\"'/'"'}
    printf -v "settings[${BASH_REMATCH[1]}]" %b "${value//'$$'/'$'}"
  done <<<"$json"
}

# A subshell forgets what it has read, so a script that needs many settings calls read_settings first.
setting() {
  read_settings
  printf '%s' "${settings[$1]:-}"
}

save_setting() {
  local name=$1 value=$2 pattern line lines=() saved=
  read_settings
  [ "${settings[$name]:-}" != "$value" ] || return 0
  [[ $value != *[\'[:cntrl:]]* ]] || fail "$name holds a quote or a line break: write it in .env yourself."
  # Single quotes keep Compose from expanding a $ or cutting at a #.
  [[ $value != *[^[:alnum:]_.,:/@-]* ]] || value="'$value'"
  pattern=$'^(\xef\xbb\xbf)?[[:space:]]*(export[[:space:]]+)?'$name'[[:space:]]*[=:]'
  while IFS= read -r line || [ -n "$line" ]; do
    if [[ $line =~ $pattern ]]; then
      line=$name=$value saved=yes
    fi
    lines+=("$line")
  done <.env
  [ -n "$saved" ] || lines+=("$name=$value")
  # Written beside it and renamed, so that a full disk cannot empty the file.
  local file
  file=$(realpath .env)
  cp -p "$file" "$file.new"
  printf '%s\n' "${lines[@]}" >"$file.new"
  mv "$file.new" "$file"
  # Compose need not be asked again, unless another setting is made of this one.
  grep -qE "[$][{]?$name" .env || settings[$name]=$2 settings_text=$(dotenv_text)
  read_settings
}

# keep_in_list NAME SEPARATOR ITEM TEST...: list ITEM if TEST passes, else drop it. Other items stay.
keep_in_list() {
  local name=$1 separator=$2 item=$3 list
  list=$separator$(setting "$name")$separator
  if ! "${@:4}"; then
    list=${list//"$separator$item$separator"/$separator}
  elif [[ $list != *"$separator$item$separator"* ]]; then
    list+=$item
  fi
  list=${list#"$separator"} && list=${list#"$separator"}
  save_setting "$name" "${list%"$separator"}"
}

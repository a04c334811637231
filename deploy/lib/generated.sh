# Prints compose.generated.yaml: the part of the stack that depends on this host.

json_string() {
  local text=${1//'\'/'\\'}
  printf '"%s"' "${text//'"'/'\"'}"
}

# A JSON string is a YAML string too, but Compose would expand a $ in it.
yaml_string() { json_string "${1//'$'/'$$'}"; }

time_zone() {
  local zone link
  zone=$(setting TZ)
  link=$(readlink /etc/localtime) || true
  [ -n "$zone" ] || [[ $link != */zoneinfo/* ]] || zone=${link##*/zoneinfo/}
  printf '%s' "${zone:-$(cat /etc/timezone 2>/dev/null || echo UTC)}"
}

# Inside a container, localhost is the container.
seen_from_container() {
  sed -E 's#^([a-z]+://)?(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])([:/]|$)#\1host.docker.internal\3#I' <<<"$1"
}

backend_section() {
  local name
  echo "  backend:"
  echo "    labels:"
  echo "      # A new token changes this, which makes Compose restart the service."
  echo "      tonttu.secrets-written: $(yaml_string "$(stat --printf '%.Y ' secrets/*_token)")"
  echo "    environment:"
  echo "      TZ: $(yaml_string "$(time_zone)")"
  for name in TONTTU_OLLAMA_URL TONTTU_MODEL{,_{2..9}}_URL TONTTU_TELEGRAM_API_URL; do
    [ -z "$(setting $name)" ] || echo "      $name: $(yaml_string "$(seen_from_container "$(setting $name)")")"
  done
}

backup_folders() {
  local listed folder
  IFS=, read -ra listed <<<"$(setting BACKUP_FOLDERS)"
  for folder in "${listed[@]}"; do
    folder=$(trim "$folder")
    if [[ $folder == /?* && $folder != *:* ]] && timeout -s KILL 5 test -d "$folder"; then
      printf '%s\0' "$(realpath -s "$folder")"
    elif [ -n "$folder" ]; then
      note "Leaving ${folder@Q} out of BACKUP_FOLDERS: give the full path of a folder that answers, with no colon."
    fi
  done | sort -zu
}

repo_folder() {
  local folder
  folder=$(setting TONTTU_ADAPTER_REPO)
  folder=${folder%/tonttu.identity.json}
  if [[ $folder == /?* && $folder != *:* && -d $folder ]]; then
    realpath -s "$folder"
  elif [ -n "$folder" ]; then
    note "Leaving out TONTTU_ADAPTER_REPO: give the full path of a folder, with no colon."
  fi
}

# What the adapter is shown of this machine.
adapter_surroundings() {
  local mount folder repo target number=0 disks='' volumes=''
  while IFS= read -rd '' mount && IFS= read -rd '' folder; do
    target=/disks/$((++number))
    disks+="${disks:+, }$(json_string "$mount"): \"$target\""
    # With this short form Docker makes a folder that is missing, so an unplugged disk cannot stop the adapter.
    volumes+=$'\n'"      - $(yaml_string "$folder:$target:ro")"
  done < <(watched_disks)
  while IFS= read -rd '' folder; do
    volumes+=$'\n'"      - $(yaml_string "$folder:/backups$folder:ro")"
  done < <(backup_folders)
  repo=$(repo_folder)
  [ -z "$repo" ] || volumes+=$'\n'"      - $(yaml_string "$repo:/repo:ro")"
  echo "    environment:"
  echo "      TZ: $(yaml_string "$(time_zone)")"
  echo "      TONTTU_ADAPTER_DISKS: $(yaml_string "{$disks}")"
  [ -z "$repo" ] || echo "      TONTTU_ADAPTER_REPO: /repo"
  [ -z "$repo" ] || echo "      TONTTU_ADAPTER_REPO_ON_HOST: $(yaml_string "$repo")"
  echo "    volumes:${volumes:- []}"
}

adapter_section() {
  echo "  adapter:"
  echo "    labels:"
  echo "      tonttu.secrets-written: $(yaml_string "$(stat -c %.Y secrets/adapter_token)")"
  adapter_surroundings
}

generated_compose_file() {
  echo "# Written anew by each \`make up\`. Your own changes go in compose.override.yaml."
  echo "services:"
  backend_section
  backend_web_environment
  backend_links
  adapter_section
  relay_section
  web_section
}

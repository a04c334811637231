# Start this with `make up`, which writes .env, secrets/ and compose.generated.yaml first.
# Your own changes go in compose.override.yaml. docs/stack.md explains who can reach whom.
name: ${STACK_NAME:-tonttu}

x-hardened: &hardened
  restart: unless-stopped
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  pids_limit: 512
  # Tonttu never stops a project that has the first label. A Traefik routes to all that lack the second.
  labels: { tonttu.own-stack: "true", traefik.enable: "false" }
  logging:
    driver: json-file
    options: { max-size: 10m, max-file: "3" }

x-build: &build
  context: .
  args:
    PYTHON_IMAGE: ${PYTHON_IMAGE:-python:3.13.16-slim-trixie}
    HAPROXY_IMAGE: ${HAPROXY_IMAGE:-haproxy:3.2.26-alpine}

x-private: &private
  internal: true
  enable_ipv6: false
  driver_opts:
    # Without this the host has an address on the network, and its ports are within reach.
    com.docker.network.bridge.inhibit_ipv4: "true"

services:
  backend:
    <<: *hardened
    build: { <<: *build, target: backend }
    env_file: .env
    environment:
      TONTTU_DATA_DIR: /data
      TONTTU_CONFIG_DIR: /config
      TONTTU_OLLAMA_URL: http://ollama:11434
      TONTTU_ADAPTER_URL: http://adapter:8765/mcp
      TONTTU_VOICE_URL: http://voice:8766
      TONTTU_HTTP_BIND: 0.0.0.0
      # Cures then name `make` targets.
      RUNS_IN_STACK: "1"
      # Secrets arrive as files, and are blanked here in case .env holds them.
      TONTTU_ADAPTER_FORGE_TOKEN: ""
      TONTTU_ADAPTER_TOKEN: ""
      TONTTU_ADAPTER_TOKEN_FILE: /run/secrets/adapter_token
      TONTTU_TELEGRAM_TOKEN: ""
      TONTTU_TELEGRAM_TOKEN_FILE: /run/secrets/telegram_token
      TONTTU_HEARTBEAT_URL: ""
      TONTTU_HEARTBEAT_URL_FILE: /run/secrets/heartbeat_token
    secrets: [adapter_token, telegram_token, heartbeat_token]
    volumes: ["data:/data", "./config:/config:ro"]
    tmpfs: ["/tmp:size=64m"]
    extra_hosts: ["host.docker.internal:host-gateway"]
    networks: [backend-adapter, backend-ollama, backend-out]
    healthcheck:
      test: [CMD, tonttu, health]
      interval: 60s
      start_period: 60s

  adapter:
    <<: *hardened
    build: { <<: *build, target: adapter }
    environment:
      DOCKER_HOST: tcp://socket-proxy:2375
      TONTTU_ACTIONS: ${TONTTU_ACTIONS:-off}
      TONTTU_ADAPTER_WRITE_HOST: tcp://write-proxy:2375
      TONTTU_ADAPTER_BIND: 0.0.0.0:8765
      TONTTU_ADAPTER_CONTAINED: "1"
      TONTTU_ADAPTER_TOKEN_FILE: /run/secrets/adapter_token
    secrets: [adapter_token]
    # A scan works on copies.
    tmpfs: ["/tmp:size=160m"]
    networks: [backend-adapter, adapter-docker, adapter-writes]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8765/healthz', timeout=5)"]
      interval: 60s
      start_period: 60s

  socket-proxy: &socket-proxy
    <<: *hardened
    build: { <<: *build, target: proxy }
    command: [haproxy, -db, -f, /etc/tonttu/socket-proxy.cfg]
    group_add: ["${DOCKER_GID:-0}"]
    volumes:
      - type: bind
        source: ${DOCKER_SOCKET:-/var/run/docker.sock}
        target: /var/run/docker.sock
        read_only: true
    networks: [adapter-docker]

  write-proxy:
    <<: *socket-proxy
    profiles: [actions]
    command: [haproxy, -db, -f, /etc/tonttu/write-proxy.cfg]
    networks: [adapter-writes]

  # Its forge is in deploy/changes/proxy.yaml.
  forge-proxy:
    <<: *hardened
    profiles: [forge]
    build: { <<: *build, target: proxy }
    command: [haproxy, -db, -f, /etc/tonttu/forge-proxy.cfg]
    extra_hosts: ["host.docker.internal:host-gateway"]
    networks: [adapter-forge, forge-out]

  ollama:
    <<: *hardened
    profiles: [ollama]
    # Before 0.31.2, Ollama does not hold qwen3.5 to a JSON schema while thinking is off.
    image: ${OLLAMA_IMAGE:-ollama/ollama:0.40.16}
    user: "10001:10001"
    environment:
      # The image expects root. A new volume takes the mode of the folder it covers, and anyone may write this one.
      HOME: /var/tmp
      HTTPS_PROXY: http://egress-proxy:3128
      OLLAMA_NO_CLOUD: ${OLLAMA_NO_CLOUD:-0}
    volumes: ["models:/var/tmp"]
    tmpfs: ["/tmp:size=256m"]
    networks: [backend-ollama, ollama-egress]
    # The owner's services come first: they win the CPU, and a host short of memory kills this.
    mem_limit: ${OLLAMA_MEMORY:-8g}
    memswap_limit: ${OLLAMA_MEMORY:-8g}
    cpu_shares: 128
    oom_score_adj: 800
    pids_limit: 4096
    healthcheck:
      test: [CMD, ollama, list]
      interval: 60s
      start_period: 60s

  egress-proxy:
    <<: *hardened
    profiles: [ollama]
    build: { <<: *build, target: proxy }
    command: [haproxy, -db, -f, /etc/tonttu/egress-proxy.cfg]
    networks: [ollama-egress, egress-out]

  voice:
    <<: *hardened
    profiles: [voice]
    build: { <<: *build, target: voice }
    environment:
      TONTTU_DATA_DIR: /data
      TONTTU_VOICE_MODEL: ${TONTTU_VOICE_MODEL:-}
      TONTTU_VOICE_SPEAKER: ${TONTTU_VOICE_SPEAKER:-}
      TONTTU_VOICE_KEEP_SECONDS: ${TONTTU_VOICE_KEEP_SECONDS:-}
      HTTPS_PROXY: http://voice-proxy:3128
      HF_HUB_DISABLE_XET: "1"
      HF_HUB_DISABLE_TELEMETRY: "1"
    volumes: ["speech:/data"]
    tmpfs: ["/tmp:size=64m"]
    networks: [backend-voice, voice-egress]
    mem_limit: ${VOICE_MEMORY:-4g}
    cpu_shares: 256
    oom_score_adj: 800
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8766/progress', timeout=5)"]
      interval: 60s
      start_period: 60s

  voice-proxy:
    <<: *hardened
    profiles: [voice]
    build: { <<: *build, target: proxy }
    command: [haproxy, -db, -f, /etc/tonttu/egress-proxy.cfg]
    environment: { EGRESS_HOSTS: speech-hosts.list }
    networks: [voice-egress, egress-out]

  # Its port is in compose.generated.yaml.
  traefik:
    <<: *hardened
    profiles: [traefik]
    build:
      context: traefik
      args:
        TRAEFIK_IMAGE: ${TRAEFIK_IMAGE:-traefik:v3.7.17}
    env_file: traefik/traefik.env
    secrets: [web_certificate, web_key]
    volumes: ["certificates:/data"]
    networks: [backend-web, traefik-out]
    healthcheck:
      test: [CMD, traefik, healthcheck]
      interval: 60s
      start_period: 60s

  # In place of that, for the owner's own Traefik. Its name is seen on their network.
  tonttu-relay:
    <<: *hardened
    profiles: [joined-traefik]
    build: { <<: *build, target: proxy }
    command: [haproxy, -db, -f, /etc/tonttu/relay.cfg]
    environment:
      # Plain `backend` may be the name of another container on that network.
      RELAY_TO: ${STACK_NAME:-tonttu}-backend-1:8470
    networks: [backend-web]

  n8n:
    <<: *hardened
    profiles: [n8n]
    image: ${N8N_IMAGE:-n8nio/n8n:2.41.1}
    environment:
      N8N_MCP_MANAGED_BY_ENV: "true"
      N8N_MCP_ACCESS_ENABLED: "true"
      N8N_DIAGNOSTICS_ENABLED: "false"
    volumes: ["n8n:/home/node/.n8n"]
    tmpfs: ["/tmp:size=256m", "/home/node/.cache:size=512m,uid=1000,gid=1000"]
    # An editor is no use unreached, so this profile and `portainer` publish a port, on loopback.
    ports: ["${N8N_PUBLISH:-127.0.0.1:5678}:5678"]
    networks: [backend-n8n, n8n-out]

  # For an n8n of the owner's that has no port within reach. `make connect` aims it.
  n8n-relay:
    <<: *hardened
    profiles: [joined-n8n]
    build: { <<: *build, target: proxy }
    command: [haproxy, -db, -f, /etc/tonttu/relay.cfg]
    environment:
      RELAY_TO: ${N8N_ADDRESS:-}
    networks: [backend-n8n, owners-n8n]

  portainer-mcp:
    <<: *hardened
    profiles: [portainer-mcp]
    build: { <<: *build, target: portainer-mcp }
    environment:
      PORTAINER_URL: http://portainer-relay:9000
      PORTAINER_READ_ONLY: "1"
      PORTAINER_PROFILES: DOCKER
      # The backend must know a container's secrets to mask them in its log.
      PORTAINER_EXPOSE_ENV_VALUES: "1"
      PORTAINER_MCP_DISABLE_GUIDANCE_GATE: "1"
      PORTAINER_MCP_TRANSPORT: http
      PORTAINER_MCP_HTTP_HOST: 0.0.0.0
      PORTAINER_MCP_ALLOWED_HOSTS: portainer-mcp:17717
      PORTAINER_MCP_DANGEROUSLY_ALLOW_PLAINTEXT_HTTP: "1"
    secrets: [portainer_mcp_token]
    tmpfs: ["/tmp:size=16m"]
    networks: [backend-portainer, portainer-mcp-relay]
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 17717), 5)"]
      interval: 60s
      start_period: 60s

  portainer-relay:
    <<: *hardened
    profiles: [portainer-mcp]
    build: { <<: *build, target: proxy }
    command: [haproxy, -db, -f, /etc/tonttu/portainer-relay.cfg]
    environment:
      PORTAINER_TLS_VERIFY: ${PORTAINER_TLS_VERIFY:-1}
    extra_hosts: ["host.docker.internal:host-gateway"]
    networks: [portainer-mcp-relay, portainer-out]

  portainer:
    <<: *hardened
    profiles: [portainer]
    image: ${PORTAINER_IMAGE:-portainer/portainer-ce:2.45.3}
    command: [-H, "tcp://portainer-socket-proxy:2375"]
    depends_on: [portainer-socket-proxy]
    volumes: ["portainer:/data"]
    tmpfs: ["/tmp:size=256m"]
    ports: ["${PORTAINER_PUBLISH:-127.0.0.1:9000}:9000"]
    networks: [portainer-docker, portainer-out]

  portainer-socket-proxy:
    <<: *socket-proxy
    profiles: [portainer]
    command: [haproxy, -db, -f, "/etc/tonttu/${PORTAINER_SOCKET_RULES:-socket-proxy.cfg}"]
    networks: [portainer-docker]

networks:
  backend-adapter: *private
  backend-ollama: *private
  adapter-docker: *private
  adapter-writes: *private
  adapter-forge: *private
  ollama-egress: *private
  backend-voice: *private
  voice-egress: *private
  backend-web: *private
  backend-n8n: *private
  backend-portainer: *private
  portainer-mcp-relay: *private
  portainer-docker: *private
  backend-out: {}
  egress-out: {}
  forge-out: {}
  traefik-out: {}
  n8n-out: {}
  portainer-out: {}
  owners-n8n: { external: true, name: "${N8N_NETWORK:-none}" }

volumes:
  data: {}
  models: {}
  speech: {}
  certificates: {}
  n8n: {}
  portainer: {}

secrets:
  adapter_token: { file: ./secrets/adapter_token }
  telegram_token: { file: ./secrets/telegram_token }
  heartbeat_token: { file: ./secrets/heartbeat_token }
  web_certificate: { file: ./secrets/web_certificate }
  web_key: { file: ./secrets/web_key }
  n8n_token: { file: ./secrets/n8n_token }
  portainer_token: { file: ./secrets/portainer_token }
  portainer_mcp_token: { file: ./secrets/portainer_mcp_token }

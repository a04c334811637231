# The adapter alone, on a further host. Start this with deploy/host/join.sh; docs/hosts.md explains it.
name: tonttu-host

x-private: &private
  internal: true
  enable_ipv6: false
  driver_opts:
    com.docker.network.bridge.inhibit_ipv4: "true"

services:
  adapter:
    extends: { file: ../../compose.yaml, service: adapter }
    environment:
      TONTTU_ADAPTER_BIND: 0.0.0.0:8770
      TONTTU_ADAPTER_STATE_DIR: /state
      TONTTU_ADAPTER_TOKEN_FILE: ""
    secrets: !reset []
    volumes: ["state:/state"]
    networks: !override [relay-adapter, adapter-docker, adapter-writes]
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 8770), 5)"]

  # A network on which a port can be published is also a way out, so the adapter stands on none.
  relay:
    extends: { file: ../../compose.yaml, service: tonttu-relay }
    profiles: !reset []
    environment: !override { RELAY_TO: "adapter:8770" }
    # TLS lets in only the Tonttu that gave the code.
    ports: ["${HOST_PUBLISH:-8770}:8470"]
    networks: !override [relay-in, relay-adapter]

  forge-proxy:
    extends: { file: ../../compose.yaml, service: forge-proxy }

  socket-proxy:
    extends: { file: ../../compose.yaml, service: socket-proxy }

  write-proxy:
    extends: { file: ../../compose.yaml, service: write-proxy }

networks:
  relay-in: {}
  forge-out: {}
  relay-adapter: *private
  adapter-forge: *private
  adapter-docker: *private
  adapter-writes: *private

volumes:
  state: {}

# Added where the manifest names a forge.
services:
  adapter:
    environment:
      TONTTU_ADAPTER_FORGE_PROXY: http://forge-proxy:3128
    networks: [adapter-forge]

  forge-proxy:
    environment:
      FORGE_HOST: ${FORGE_HOST}
      FORGE_PORT: ${FORGE_PORT}
      FORGE_ADDRESS: ${FORGE_ADDRESS}

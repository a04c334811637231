#!/usr/bin/env bash
# Removes the adapter that join.sh started, with its key.
source "$(dirname "$0")/../lib/common.sh"
for library in dotenv docker disks host; do source "deploy/lib/$library.sh"; done

require_docker
forget_environment
use_host_stack
docker compose --profile '*' down --volumes
remove_own_images
remove_markers
rm -f deploy/host/compose.generated.yaml
echo "The adapter is gone. If you have not yet, send /hosts remove NAME to Tonttu."

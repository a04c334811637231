# compose.yaml pins the base images and picks a target for each service.
ARG PYTHON_IMAGE
ARG HAPROXY_IMAGE

FROM ${HAPROXY_IMAGE} AS proxy
USER root
COPY deploy/haproxy /etc/tonttu
RUN chmod -R a+rX /etc/tonttu
USER 99:99
# The image's own signal waits for open streams, and Docker's event stream never ends.
STOPSIGNAL SIGTERM
ENTRYPOINT []

FROM ${PYTHON_IMAGE} AS python-base
# The containers are read-only, so they depend on the bytecode that pip compiles while it installs.
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore PYTHONUNBUFFERED=1
RUN useradd --uid 10001 --user-group --home-dir /tmp --no-create-home tonttu

FROM python-base AS adapter
# What scans and changes need, and its makers do not publish as a wheel.
RUN command -v rg && command -v git && command -v bwrap || { apt-get update -qq \
  && apt-get install -qqy --no-install-recommends ripgrep git bubblewrap && rm -r /var/lib/apt/lists/*; }
COPY requirements/adapter.txt /src/
RUN pip install --quiet --no-deps --require-hashes -r /src/adapter.txt
COPY mcp-sidecars /src/mcp-sidecars
RUN pip install --quiet --no-deps /src/mcp-sidecars && pip check && install -d -o tonttu -g tonttu -m 700 /state
USER 10001:10001
CMD ["tonttu-adapter"]

FROM python-base AS backend
COPY requirements/backend.txt /src/
RUN pip install --quiet --no-deps --require-hashes -r /src/backend.txt
COPY pyproject.toml README.md /src/
COPY mcp-sidecars /src/mcp-sidecars
COPY backend /src/backend
RUN pip install --quiet --no-deps /src && pip check && install -d -o tonttu -g tonttu -m 700 /data
USER 10001:10001
CMD ["tonttu", "run"]

# The optional ones come last, since the classic builder builds every stage that comes before its target.
FROM python-base AS portainer-mcp
COPY requirements/portainer-mcp.txt /src/
RUN pip install --quiet --no-deps --require-hashes -r /src/portainer-mcp.txt && pip check
USER 10001:10001
# The server takes its token only from the environment, where `docker inspect` would show one set by Compose.
CMD ["sh", "-c", "PORTAINER_MCP_AUTH_TOKEN=$(cat /run/secrets/portainer_mcp_token) exec mcp-portainer"]

FROM python-base AS voice
COPY requirements/voice.txt /src/
RUN pip install --quiet --no-deps --require-hashes -r /src/voice.txt
COPY --from=backend /src /src
RUN pip install --quiet --no-deps /src && pip check && install -d -o tonttu -g tonttu -m 700 /data
USER 10001:10001
CMD ["python", "-m", "tonttu.speech"]

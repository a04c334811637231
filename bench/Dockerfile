# The real programs that the faults are staged with.
FROM debian:bookworm-slim
# The packages of servers.txt, for the larger of the two images.
ARG SERVERS
RUN apt-get update \
 && apt-get install -y --no-install-recommends \
      nginx-light postgresql redis-server mosquitto mosquitto-clients nodejs curl haproxy sqlite3 \
      python3 python3-venv python3-psycopg2 python3-redis ca-certificates $SERVERS \
 && rm -r /var/lib/apt/lists
CMD ["sh"]

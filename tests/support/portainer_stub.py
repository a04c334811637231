"""A stand-in for Portainer 2.45, shaped after its API's specification, in front of any Docker engine.

It needs only `serving.py` beside it, so that it also runs in a container: `portainer_stub.py -H URL`.
"""

import json
import re
import socket
import sys
import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.support.serving import Serving

API_KEY = "ptr_c3R1Yi1rZXktZm9yLXRlc3RzLW9ubHktMDEyMzQ1Njc="
DOCKER, AGENT, EDGE_AGENT, KUBERNETES = 1, 2, 4, 5
SWARM_STACK, COMPOSE_STACK, KUBERNETES_STACK = 1, 2, 3
ACTIVE, INACTIVE, DEPLOYING, FAILED = 1, 2, 3, 4


class PortainerStub(Serving):
    """`requests` holds the method and target of each call."""

    def __init__(self, address=("127.0.0.1", 0)):
        self.environments = []
        self.stacks = []
        self.requests = []
        self._engines = {}
        self._server = ThreadingHTTPServer(address, _Handler)
        self._server.stub = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def add_environment(self, name, docker_host=None, **fields):
        number = len(self.environments) + 1
        self._engines[number] = docker_host
        described = {"Id": number, "Name": name, "Type": DOCKER, "Status": 1, "URL": docker_host or ""}
        self.environments.append(described | {"GroupId": 1, "Heartbeat": False, "EdgeKey": ""} | fields)
        return number

    def add_stack(self, name, environment=1, env=None, **fields):
        variables = [{"name": key, "value": value} for key, value in (env or {}).items()]
        described = {"Id": len(self.stacks) + 1, "Name": name, "EndpointId": environment, "Env": variables}
        self.stacks.append(described | {"Type": COMPOSE_STACK, "Status": ACTIVE} | fields)

    def answer(self, method, target, key):
        """The status and the body."""
        self.requests.append((method, target))
        if key != API_KEY:
            return _error(401, "Invalid API key")
        url = urlsplit(target)
        if proxied := re.fullmatch(r"/api/endpoints/(\d+)/docker(/.*)", target):
            return self._ask_docker(int(proxied[1]), method, proxied[2])
        query = dict(parse_qsl(url.query))
        # Portainer counts from 1, and takes a limit of 0 for none.
        first = max(int(query.get("start", 1)) - 1, 0)
        routes = {
            "/api/users/me": {"Id": 1, "Username": "admin", "Role": 1},
            "/api/endpoints": self.environments[first:][: int(query.get("limit", 0)) or None],
            "/api/stacks": self.stacks,
        }
        if method != "GET" or url.path not in routes:
            return _error(404, "Not found")
        return 200, json.dumps(routes[url.path]).encode()

    def _ask_docker(self, environment, method, target):
        if environment not in self._engines:
            return _error(404, "Unable to find an environment with the specified identifier")
        try:
            connection = _connect(self._engines[environment])
            connection.request(method, target)
            with connection.getresponse() as response:
                answer = response.status, response.read()
        except OSError:
            return _error(502, "Proxy failure")
        connection.close()
        return answer


def _error(status, message):
    return status, json.dumps({"message": message, "details": message}).encode()


def _connect(docker_host):
    if not docker_host:
        raise ConnectionRefusedError
    url = urlsplit(docker_host)
    connection = HTTPConnection(url.netloc or "docker", timeout=30)
    if url.scheme == "unix":
        connection.sock = socket.socket(socket.AF_UNIX)
        connection.sock.connect(url.path)
    return connection


class _Handler(BaseHTTPRequestHandler):
    def _answer(self):
        status, body = self.server.stub.answer(self.command, self.path, self.headers["X-API-Key"])
        self.send_response(status)
        is_log = status == 200 and "/logs" in self.path
        self.send_header(
            "Content-Type", "application/vnd.docker.raw-stream" if is_log else "application/json"
        )
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_DELETE = _answer  # noqa: N815

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    with PortainerStub(("", 9000)) as stub:
        stub.add_environment("primary", sys.argv[sys.argv.index("-H") + 1])
        threading.Event().wait()

"""A stand-in for Docker Engine 29 on cgroup v2, shaped after the Engine API's specification.

with FakeDocker() as docker:
    docker.add("db", project="shop", state="exited", exit_code=1, logs=["FATAL: no space left"])
    settings = AdapterSettings(docker_host=docker.url)
"""

import json
import re
import selectors
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import dropwhile
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.support.fake_container import HOST_MEMORY, FakeContainer, stamp
from tests.support.serving import Serving

_PROXY_RULES = (Path(__file__).parents[2] / "deploy/haproxy/socket-proxy.cfg").read_text()
_PROXY_PASSES = re.compile(
    "|".join(
        rule.strip("'").replace("[:alnum:]", "A-Za-z0-9") if kind == "reg" else rule.replace(" ", "|")
        for kind, rule in re.findall(r"acl listed \S+ -m (str|reg) (.+)", _PROXY_RULES)
    )
)


class FakeDocker(Serving):
    """Listens on loopback, and passes only the reads that the stack's socket proxy does.

    `requests` holds the path of each call, without its version.
    """

    def __init__(self):
        self.containers = {}
        self.events = []
        self.volumes = []
        self.images = {}
        """What inspecting an image gives, by its id."""
        self.requests = []
        self.writes = []
        """The action and the container's name, of each POST that reached one."""
        self.after_write = lambda: None
        self.api_versions = ("1.44", "1.56")
        self.info = {"Name": "homelab", "NCPU": 4, "MemTotal": HOST_MEMORY, "CgroupVersion": "2"}
        self.down = False
        """Drop each connection, as a stopping daemon does."""
        self.measuring_seconds = 0
        self._measuring = threading.Lock()
        self._closing = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.docker = self
        self.url = f"tcp://127.0.0.1:{self._server.server_port}"

    def __exit__(self, *_):
        self.down = True
        self._closing.set()
        super().__exit__()

    def add(self, name, **fields):
        container = FakeContainer(name, **fields)
        self.containers[container.id] = container
        return container

    def emit(self, name, action, when=None, **attributes):
        moment = (when or datetime.now(UTC)).timestamp()
        actor = {"ID": FakeContainer(name).id, "Attributes": {"name": name, **attributes}}
        event = {"Type": "container", "Action": action, "Actor": actor, "timeNano": int(moment * 1e9)}
        self.events = [*self.events[-255:], event]

    def answer(self, target):
        url = urlsplit(target)
        version, path = re.fullmatch(r"(?:/v(1\.\d\d))?(.*)", url.path).groups()
        query = dict(parse_qsl(url.query))
        self.requests.append(path)
        if not _PROXY_PASSES.fullmatch(path):
            return 403, {"message": "The socket proxy allows only the reads that Tonttu needs."}
        oldest, newest = self.api_versions
        if version and not oldest <= version <= newest:
            return 400, {"message": f"client version {version} is not between {oldest} and {newest}"}
        if match := re.fullmatch(r"/containers/([^/]+)/(json|logs|stats)", path):
            return self._about_container(*match.groups(), query)
        if path == "/events" and "until" not in query:
            return 200, self._event_stream(query)
        if (match := re.fullmatch(r"/images/(.+)/json", path)) and match[1] in self.images:
            return 200, self.images[match[1]]
        if path in ("/services", "/tasks", "/nodes"):
            return 503, {"message": "This node is not a swarm manager."}
        if path == "/system/df":
            return self._disk_usage(version or newest)
        everything = list(self.containers.values())
        routes = {
            "/_ping": lambda: b"OK",
            "/version": lambda: {"Version": "29.0.0", "ApiVersion": newest, "MinAPIVersion": oldest},
            "/info": lambda: self.info | {"SystemTime": stamp(datetime.now(UTC))},
            "/containers/json": lambda: [
                c.listed() for c in everything if query.get("all") or c.state == "running"
            ],
            "/events": lambda: b"".join(json.dumps(event).encode() + b"\n" for event in self.events),
            "/images/json": self._images,
            "/volumes": lambda: {"Volumes": self.volumes, "Warnings": None},
            "/networks": lambda: [
                {"Id": "b1", "Name": "bridge", "Driver": "bridge", "IPAM": {"Config": None}}
            ],
        }
        return (200, routes[path]()) if path in routes else (404, {"message": "page not found"})

    def write(self, target):
        match = re.fullmatch(r"/v1\.\d\d/containers/([^/]+)/(start|stop|restart)", target)
        if not (container := match and self.containers.get(match[1])):
            return 404, {"message": f"No such container: {match[1]}" if match else "page not found"}
        action, is_up = match[2], container.state in ("running", "restarting", "paused")
        self.writes.append((action, container.name))
        if action == ("start" if is_up else "stop"):
            return 304, None
        if container.error and action != "stop":
            return container.start_status if action == "start" else 500, {"message": container.error}
        container.state, container.exit_code = "exited" if action == "stop" else "running", 0
        if action != "stop":
            container.started, container.health = datetime.now(UTC), container.health and "starting"
        self.after_write()
        return 204, None

    def _event_stream(self, query):
        """What is remembered from `since` on, then each new event, and an empty chunk while there is none."""
        since, actions = int(query["since"].replace(".", "")), tuple(json.loads(query["filters"])["event"])
        # Docker goes back from the newest and stops at the first older one, even if its clock was set back.
        seen = list(dropwhile(lambda event: event["timeNano"] >= since, reversed(self.events)))
        while not self.down:
            remembered, known = self.events, set(map(id, seen))
            fresh = [
                each for each in remembered if id(each) not in known and each["Action"].startswith(actions)
            ]
            seen = remembered
            yield b"".join(json.dumps(event).encode() + b"\n" for event in fresh)

    def _about_container(self, container_id, aspect, query):
        container = self.containers.get(container_id)
        if container is None:
            return 404, {"message": f"No such container: {container_id}"}
        if container.wedged:
            self._closing.wait()
        if aspect == "json":
            return 200, container.inspected()
        if aspect == "stats":
            return 200, container.stats(self.info["CgroupVersion"])
        if container.log_driver == "none":
            return 501, {"message": "configured logging driver does not support reading"}
        return 200, container.log_stream(query)

    def _disk_usage(self, version):
        if version >= "1.53":
            return 200, {"ImageUsage": {"TotalCount": len(self._images())}}
        if not self._measuring.acquire(blocking=self.api_versions[1] > "1.41"):
            return 500, {"message": "a disk usage operation is already running"}
        self._closing.wait(self.measuring_seconds)
        self._measuring.release()
        return 200, {
            "LayersSize": sum(image["Size"] for image in self._images()),
            "Images": self._images(),
            "Containers": [container.listed() for container in self.containers.values()],
            "Volumes": [
                {"Mountpoint": f"/var/lib/docker/volumes/{v['Name']}/_data"} | v for v in self.volumes
            ],
            "BuildCache": None,
        }

    def _images(self):
        tags = {container.image_id: container.image for container in self.containers.values()}
        common = {"Created": 1_700_000_000, "Size": 100 << 20, "SharedSize": 0, "Containers": 1}
        return [{"Id": image_id, "RepoTags": [tag], **common} for image_id, tag in tags.items()]


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        if not (self.docker.down or isinstance(sys.exception(), ConnectionError)):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        if self.server.docker.down:
            self.close_connection = True
            return
        status, body = self.server.docker.answer(self.path)
        if isinstance(body, Iterator):
            self._stream(body)
            return
        is_raw = isinstance(body, bytes)
        data = body if is_raw else json.dumps(body).encode()
        self.send_response(status)
        if status != 403:  # The proxy's own answer.
            self.send_header("Api-Version", self.server.docker.api_versions[1])
        self.send_header(
            "Content-Type", "application/vnd.docker.raw-stream" if is_raw else "application/json"
        )
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def do_POST(self):
        status, body = self.server.docker.write(self.path)
        if self.server.docker.down:
            self.close_connection = True
            return
        data = json.dumps(body).encode() if body else b""
        self.send_response(status)
        self.send_header("Api-Version", self.server.docker.api_versions[1])
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def _stream(self, chunks):
        self.close_connection = True
        self.send_response(200)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        with suppress(ConnectionError), selectors.DefaultSelector() as client:
            client.register(self.connection, selectors.EVENT_READ)
            for chunk in chunks:
                if chunk:
                    self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
                elif client.select(0.02):
                    return  # The client has hung up.
            self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass


@pytest.fixture
def fake_docker():
    with FakeDocker() as docker:
        yield docker


@pytest.fixture
def new_docker():
    """Makes a further engine at each call, for a further host."""
    with ExitStack() as stack:
        yield lambda: stack.enter_context(FakeDocker())

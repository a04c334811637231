"""Parts of the host that a container should not hold."""

import posixpath
import re
from collections.abc import Iterator

from tonttu_adapter.hygiene.container_setup import Setup
from tonttu_adapter.hygiene.schema import Risk
from tonttu_adapter.schema import Mount

_SOCKET = re.compile(r".*/(?:docker|containerd|podman)[\w.-]*\.sock|(?:/var)?/run(?:/containerd|/podman)?")
_SYSTEM_FILES = re.compile(
    r"/|/etc|/etc/(?:shadow|ssh|sudoers[^/]*|cron[^/]*|systemd|docker)|/root|/boot|.*/\.ssh"
    r"|/var|/var/lib|/var/lib/docker(?:/volumes)?"
)
_OWN_PROXY_CONFIG = "/etc/tonttu/socket-proxy.cfg"
_WRITES_ALLOWED = r"(?i)\b(?:POST|ALLOW_(?:START|STOP|RESTARTS))=(?:1|true)|allow_?(?:POST|PUT|DELETE)"


def _source(bind: Mount) -> str:
    return posixpath.normpath(bind.source)


def holds_socket(setup: Setup) -> bool:
    return any(_SOCKET.fullmatch(_source(bind)) for bind in setup.binds)


def docker_socket(setup: Setup) -> Iterator[Risk]:
    if not holds_socket(setup):
        return
    is_unpublished = not setup.ports and not setup.host_network
    if is_unpublished and _OWN_PROXY_CONFIG in setup.command:
        why = "It holds the Docker socket so that the rest of Tonttu need not, and passes only listed reads."
        yield Risk(severity="expected", title="Tonttu's own socket proxy", why=why)
    elif is_unpublished and setup.program.endswith("socket-proxy") and not _passes_writes(setup):
        why = "It holds the Docker socket so that other containers need not, and is set to pass no writes."
        yield Risk(severity="expected", title="A socket proxy", why=why)
    else:
        yield Risk(
            severity="high",
            title="Holds the Docker socket",
            why="That is root on the host. Mounting it read-only does not help: the API still takes writes.",
            fix="Remove the mount. If the app needs Docker, give it a socket proxy with an allow-list.",
        )


def _passes_writes(setup: Setup) -> bool:
    """The common proxies take POST=1, a switch for one action, or a pattern of paths for each method."""
    settings = " ".join([*setup.command, *(f"{name}={value}" for name, value in setup.env.items())])
    return bool(re.search(_WRITES_ALLOWED, settings))


def host_files(setup: Setup) -> Iterator[Risk]:
    for bind in setup.binds:
        if not _SYSTEM_FILES.fullmatch(source := _source(bind)):
            continue
        if bind.read_only:
            yield Risk(
                severity="high" if source == "/" else "medium",
                title="Can read all of the host" if source == "/" else "Can read the host's system files",
                why="Keys and password hashes are there, and any socket among them still works.",
                fix="Mount only the file or folder that it needs.",
                detail=source,
            )
        else:
            yield Risk(
                severity="critical",
                title="Can change the host's system files",
                why="One changed file there makes it root on the host.",
                fix="Mount only the file or folder that it needs, with :ro if it only reads.",
                detail=source,
            )

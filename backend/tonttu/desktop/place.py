"""The port and the browser profile of the one window that a data folder may have."""

import fcntl
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tonttu.core.errors import Problem
from tonttu.settings import Settings
from tonttu.store.occupancy import try_lock

LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Place:
    settings: Settings
    """With the web surface on the listener, whatever the owner has set for `tonttu run`."""
    listener: socket.socket
    profile: Path


@contextmanager
def claimed_place(settings: Settings) -> Iterator[Place]:
    folder = settings.data_dir / "desktop"
    for each in (settings.data_dir, folder):
        each.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (folder / "port").open("a+") as record:
        if not try_lock(record, fcntl.LOCK_EX):
            raise Problem("Tonttu's window is already open: switch to it, or close it first.")
        record.seek(0)
        with _listen(last_port=record.read()) as listener:
            port = listener.getsockname()[1]
            record.truncate(0)
            print(port, file=record, flush=True)
            web = {"http_port": port, "http_bind": LOOPBACK, "public_url": None, "trusted_proxies": ()}
            yield Place(settings.model_copy(update=web), listener, folder / "profile")


def _listen(last_port: str) -> socket.socket:
    """The same port as before if it is free, since a browser keeps the theme and permissions by port."""
    try:
        return socket.create_server((LOOPBACK, int(last_port)))
    except (OSError, OverflowError, ValueError):
        return socket.create_server((LOOPBACK, 0))

"""The one door to Docker: requests, off the event loop, with each failure put into words."""

import asyncio
import io
import threading
import time
from collections.abc import AsyncGenerator, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlencode

from anyio import CapacityLimiter, to_thread

from tonttu_adapter.errors import AdapterError, DockerTimeoutError

if TYPE_CHECKING:
    from urllib3 import BaseHTTPResponse as Response

    from tonttu_adapter.docker.link import Link

Json = dict[str, Any]
Query = Mapping[str, str | int]
T = TypeVar("T")

# The last version before the replies of /system/df changed shape. Engine 29 serves it too.
_NEWEST_API = (1, 51)
# Started only as needed. Older engines hold each stats request for a second, so many must wait at once.
_THREADS = 128
# A stop lasts for as long as the container's grace period.
_WRITE_SECONDS = 120
_PROXY_STATUSES = (403, 502, 503, 504)
_ROLE_SECONDS = 300


class Engine:
    def __init__(self, host: str, timeout: float = 10, write_host: str | None = None) -> None:
        self._host = host
        self._write_host = write_host or host
        self._timeout = timeout
        self._version: str | None = None
        self._threads = CapacityLimiter(_THREADS)
        self._local = threading.local()
        self._measuring = asyncio.Lock()
        self._is_manager = False
        self._role_due = 0.0

    async def is_swarm_manager(self) -> bool:
        """Seldom asked of Docker, so that an engine outside a Swarm does not pay for it."""
        if time.monotonic() >= self._role_due:
            with suppress(AdapterError):  # The containers can be listed all the same.
                swarm = (await self.get("/info")).get("Swarm") or {}
                self._is_manager = bool(swarm.get("ControlAvailable"))
            self._role_due = time.monotonic() + _ROLE_SECONDS
        return self._is_manager

    def forget_swarm_role(self) -> None:
        self._role_due = 0

    async def get(self, path: str, query: Query | None = None, *, timeout: float | None = None) -> Any:
        """The JSON at an API path such as `/containers/json`."""

        def fetch() -> Any:
            with self._open(path, query, timeout) as response:
                try:
                    return response.json()
                except ValueError as error:
                    raise self._not_docker() from error

        return await self._in_thread(fetch)

    async def disk_usage(self, timeout: float) -> Json:
        """One at a time, as Engine 20.10 refuses a second while it walks the volumes."""
        async with self._measuring:
            report: Json = await self.get("/system/df", timeout=timeout)
        return report

    async def post(self, path: str) -> bool:
        """Sent once, on a connection of its own. False if Docker had nothing to do."""
        # The process waits for these threads as it ends, and so cuts no restart short.
        return await asyncio.to_thread(self._post, path)

    async def read(self, path: str, query: Query, consume: Callable[[io.BufferedReader], T]) -> T:
        """Run `consume` in a thread, on a reply that may be too large to hold."""

        def stream() -> T:
            with self._open(path, query) as response:
                body: Any = response
                body.auto_close = False
                return consume(io.BufferedReader(body, 1 << 16))

        return await self._in_thread(stream)

    async def follow(self, path: str, query: Query, timeout: float) -> AsyncGenerator[bytes, None]:
        """The lines of a reply that has no end, as they come. Closing this frees its thread at once."""
        loop, lines = asyncio.get_running_loop(), asyncio.Queue[bytes | None]()
        is_closed, bodies = threading.Event(), list[Any]()

        def pump() -> None:
            with self._open(path, query, timeout) as response:
                bodies.append(response)
                for line in () if is_closed.is_set() else response:
                    loop.call_soon_threadsafe(lines.put_nowait, line.rstrip())

        pumping = loop.create_task(self._in_thread(pump))
        pumping.add_done_callback(lambda _: lines.put_nowait(None))
        try:
            while (line := await lines.get()) is not None:
                if line:
                    yield line
            await pumping
        finally:
            is_closed.set()
            pumping.cancel()
            for body in bodies:
                with suppress(OSError, RuntimeError, ValueError):  # It has ended by itself.
                    body.shutdown()

    def _post(self, path: str) -> bool:
        from docker.errors import DockerException
        from urllib3.exceptions import HTTPError

        try:
            link = _connect(self._write_host)
            response = link.post_and_close(f"/v{self._version or self._negotiate()}{path}", _WRITE_SECONDS)
        except (OSError, HTTPError, DockerException) as error:
            raise _write_failure(self._write_host, error) from error
        if response.status in (502, 504):
            raise AdapterError("uncertain", "The socket proxy got no answer from Docker.")
        if response.status == 403 and not _is_dockers_own(response):
            raise AdapterError(
                "unavailable", "The socket proxy refuses writes: allow start, stop and restart."
            )
        if response.status not in (204, 304):
            raise _refusal(path, response)
        return response.status == 204

    async def _in_thread(self, work: Callable[[], T]) -> T:
        """An idle thread of anyio's ends, and its connection with it. An executor would keep them all."""
        return await to_thread.run_sync(work, abandon_on_cancel=True, limiter=self._threads)

    @contextmanager
    def _open(self, path: str, query: Query | None, timeout: float | None = None) -> Iterator["Response"]:
        from docker.errors import DockerException
        from urllib3.exceptions import HTTPError

        try:
            with self._versioned(path, query, timeout) as response:
                if response.status != 200:
                    raise _refusal(path, response)
                yield response
        except (OSError, HTTPError, DockerException) as error:
            raise self._explain(error) from error

    def _versioned(self, path: str, query: Query | None, timeout: float | None) -> "Response":
        if self._version:
            response = self._request(f"/v{self._version}{path}", query, timeout)
            if response.status != 400:
                return response
            response.close()  # Docker may have been upgraded past the version agreed on.
        self._version = self._negotiate()
        return self._request(f"/v{self._version}{path}", query, timeout)

    def _negotiate(self) -> str:
        with self._request("/version") as response:
            if response.status in _PROXY_STATUSES:
                raise _refusal("/version", response)
            try:
                offered = tuple(map(int, response.json()["ApiVersion"].split(".")))
            except (ValueError, LookupError, TypeError) as error:
                raise self._not_docker() from error
        return ".".join(map(str, min(offered, _NEWEST_API)))

    def _request(self, path: str, query: Query | None = None, timeout: float | None = None) -> "Response":
        if not hasattr(self._local, "link"):
            self._local.link = _connect(self._host)
        link: Link = self._local.link
        return link.get(f"{path}?{urlencode(query)}" if query else path, timeout or self._timeout)

    def _not_docker(self) -> AdapterError:
        return AdapterError(
            "unavailable", f"What answers at {self._host} is not Docker; correct DOCKER_HOST."
        )

    def _explain(self, error: BaseException) -> AdapterError:
        from docker.errors import DockerException

        causes = tuple(_causes(error))
        if any(isinstance(cause, TimeoutError) for cause in causes):
            message = (
                f"Docker at {self._host} did not answer in time; check the host's load, or restart Docker."
            )
            return DockerTimeoutError("unavailable", message)
        if any(isinstance(cause, PermissionError) for cause in causes):
            message = f"This user may not open {self._host}; add it to the docker group and log in again."
        elif isinstance(error, DockerException):
            message = (
                f"DOCKER_HOST={self._host} is not usable; give unix:///path/to/socket or tcp://host:port."
            )
        else:
            message = (
                f"Docker is not reachable at {self._host}; start Docker, or set DOCKER_HOST to where it is."
            )
        return AdapterError("unavailable", message)


def _connect(host: str) -> "Link":
    from tonttu_adapter.docker.link import Link  # The SDK is slow to import.

    return Link(host)


def _write_failure(host: str, error: Exception) -> AdapterError:
    from docker.errors import DockerException
    from urllib3.exceptions import ConnectTimeoutError

    never_sent = (
        DockerException,
        ConnectTimeoutError,
        ConnectionRefusedError,
        FileNotFoundError,
        PermissionError,
    )
    if any(isinstance(cause, never_sent) for cause in _causes(error)):
        return AdapterError("unavailable", f"Nothing takes writes at {host}; with Compose, run `make up`.")
    return AdapterError("uncertain", "Docker took the request and gave no answer.")


def _is_dockers_own(response: "Response") -> bool:
    """Docker shares statuses with a proxy: 403 for an address that is taken, and 503 for a Swarm's state."""
    return "Api-Version" in response.headers


def _refusal(path: str, response: "Response") -> AdapterError:
    status = response.status
    if status in _PROXY_STATUSES and not _is_dockers_own(response):
        if status == 403:
            return AdapterError("unavailable", f"The socket proxy refuses {path}; add it to the allow-list.")
        return AdapterError("unavailable", "The socket proxy cannot reach Docker; start Docker on the host.")
    reason = _reason(response).rstrip(".")
    if status == 404 and path.startswith("/containers/"):
        # A start also gets this status for what the container needs, such as its network.
        if path.endswith("/start") and reason != f"No such container: {path.split('/')[2]}":
            return AdapterError("unavailable", f"Docker answered: {reason}.")
        return AdapterError("not_found", "That container has just been removed; list the containers again.")
    return AdapterError("not_found" if status == 404 else "unavailable", f"Docker answered: {reason}.")


def _reason(response: "Response") -> str:
    try:
        return str(response.json()["message"])
    except (ValueError, LookupError, TypeError):
        return str(response.reason)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__

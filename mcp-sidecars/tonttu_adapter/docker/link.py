"""The Docker SDK's transport alone. Its own requests cost twice as much, and open a socket for each URL."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from docker import APIClient
from docker.errors import DockerException
from requests import Request
from urllib3 import BaseHTTPResponse, HTTPConnectionPool
from urllib3.exceptions import ProtocolError


class Link:
    """One thread's connection, which is opened again whenever it has been closed."""

    def __init__(self, host: str) -> None:
        try:
            # Any version will do, as paths carry their own; naming one stops the SDK from asking.
            client = APIClient(host, version="1.44")
            any_request = Request("GET", client.base_url).prepare()
        except ValueError as error:
            raise DockerException(error) from error
        transport: Any = client.get_adapter(client.base_url)
        self._pool: HTTPConnectionPool = transport.get_connection_with_tls_context(any_request, verify=True)
        self._prefix = urlsplit(client.base_url).path

    def get(self, target: str, timeout: float) -> BaseHTTPResponse:
        """Its body is yet to be read."""
        with suppress(ProtocolError):  # The other end may close an idle connection just as it is used.
            return self._send("GET", target, timeout)
        return self._send("GET", target, timeout)

    def post_and_close(self, target: str, timeout: float) -> BaseHTTPResponse:
        with self._pool:
            return self._send("POST", target, timeout)

    def _send(self, method: str, target: str, timeout: float) -> BaseHTTPResponse:
        return self._pool.urlopen(
            method,
            self._prefix + target,
            retries=False,
            redirect=False,
            timeout=timeout,
            preload_content=method == "POST",
        )

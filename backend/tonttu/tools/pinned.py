"""The way to another host's adapter: TLS on which each end knows the other's key."""

import ssl

import httpx2

from tonttu.tools.spec import Pin
from tonttu_adapter.enrolment import tls
from tonttu_adapter.keepalive import keepalive

_SILENT_SECONDS = 6


def pinned_transport(pin: Pin) -> httpx2.AsyncHTTPTransport:
    """Direct, as HTTPS_PROXY is there to reach the internet."""
    return httpx2.AsyncHTTPTransport(
        verify=tls.calling(pin.identity, pin.trusted), socket_options=keepalive(_SILENT_SECONDS)
    )


async def certificate_at(url: str, pin: Pin) -> str:
    """Of an adapter that is trusted, and has let us in. Raises `httpx2.HTTPError` or `OSError`."""
    async with (
        httpx2.AsyncClient(transport=pinned_transport(pin), timeout=3, trust_env=False) as client,
        client.stream("GET", f"{url}/healthz") as response,
    ):
        peer = response.raise_for_status().extensions["network_stream"].get_extra_info("ssl_object")
        return ssl.DER_cert_to_PEM_cert(peer.getpeercert(True))


def plain_cause(error: BaseException) -> str:
    """Why a host was not reached, where the library's words would not tell."""
    said = str(error)
    if "CERTIFICATE_VERIFY_FAILED" in said:
        return "what answers there has another certificate"
    if isinstance(error, FileNotFoundError):
        return "Tonttu's key for it is gone from the data folder, so remove it and add it again"
    if isinstance(error, httpx2.TimeoutException):
        return "no answer"
    return "nothing answers at its address" if "connection attempts failed" in said else ""

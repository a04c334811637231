"""The probes that open a connection. None follows a redirect, reads a body or repeats a server's words."""

import asyncio
import os
import ssl
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from functools import cache

import httpx

from tonttu.features.checks.check import Check, Finding, Kind, Verdict, port_of
from tonttu.features.checks.fence import Address, OffLimits, addresses_for
from tonttu.services import Services
from tonttu_adapter.tools.wording import duration

AGENT = "Tonttu"
PATIENCE_SECONDS = 10.0
MOST_ADDRESSES = 3
USUAL_WARNING = timedelta(days=14)
_EXPIRED = 10  # OpenSSL's X509_V_ERR_CERT_HAS_EXPIRED.
# What a proxy answers once the route to an app is gone.
_NOT_FOUND = 404

_Probe = Callable[[Check, Address, datetime], Awaitable[Finding]]


async def probe(services: Services, check: Check) -> Finding:
    probes: dict[Kind, _Probe] = {Kind.HTTP: _http, Kind.TCP: _tcp, Kind.CERT: _certificate}
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            addresses = await addresses_for(services, check.address.hostname or "", port_of(check.address))
    except OffLimits as refusal:
        return Finding(verdict=Verdict.REFUSED, detail=str(refusal))
    except TimeoutError:
        return _failing("The name server gave no answer.")
    reasons = []
    for address in addresses[:MOST_ADDRESSES]:
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                return await probes[check.kind](check, address, services.clock())
        except (OSError, httpx.HTTPError, httpx.InvalidURL) as error:
            reasons.append(_reason(error))
    return _failing(reasons[0] if reasons else "Its name does not resolve from where Tonttu runs.")


def pinned_request(url: httpx.URL, address: Address) -> httpx.Request:
    """For the URL, at an address that has passed the fence, so that its name is not looked up again."""
    headers = {
        "Host": url.netloc.decode(),
        "User-Agent": AGENT,
        "Accept": "*/*",
        "Accept-Encoding": "identity",
    }
    extensions = {"sni_hostname": url.raw_host.decode()}
    return httpx.Request("GET", url.copy_with(host=str(address)), headers=headers, extensions=extensions)


async def _tcp(check: Check, address: Address, now: datetime) -> Finding:
    _, writer = await asyncio.open_connection(str(address), port_of(check.address))
    writer.close()
    return Finding(verdict=Verdict.OK, detail="It accepts connections.")


async def _certificate(check: Check, address: Address, now: datetime) -> Finding:
    _, writer = await asyncio.open_connection(
        str(address), port_of(check.address), ssl=_tls(verify=False), server_hostname=check.address.hostname
    )
    certificate = writer.get_extra_info("ssl_object").getpeercert(True)
    writer.transport.abort()
    return _expiry(check, certificate, now)


async def _http(check: Check, address: Address, now: datetime) -> Finding:
    remark = ""
    try:
        status, certificate = await _get(check, address, verify=True)
    except httpx.ConnectError as error:
        # At home, a certificate of one's own making is the rule. On the internet it is a fault.
        distrust = _root(error)
        if not isinstance(distrust, ssl.SSLCertVerificationError):
            raise
        if address.is_global or distrust.verify_code == _EXPIRED:
            raise
        status, certificate = (await _get(check, address, verify=False))[0], None
        remark = " Its certificate is not a trusted one, which is fine at home."
    if status != check.status and (status >= 500 or status == _NOT_FOUND):
        hint = f" If that is normal, add the check with status={status}." * (status == _NOT_FOUND)
        return _failing(f"It gives HTTP {status}.{hint}")
    if certificate and (expiry := _expiry(check, certificate, now)).verdict is not Verdict.OK:
        return expiry
    return Finding(verdict=Verdict.OK, detail=f"It answers with HTTP {status}.{remark}")


async def _get(check: Check, address: Address, *, verify: bool) -> tuple[int, bytes | None]:
    """Straight on the transport, which unlike a client knows no proxy or redirect, and logs no URL."""
    url = httpx.URL(check.target)
    request = pinned_request(url, address)
    if url.userinfo:
        request = next(httpx.BasicAuth(url.username, url.password).auth_flow(request))
    async with httpx.AsyncHTTPTransport(verify=_tls(verify=verify)) as transport:
        response = await transport.handle_async_request(request)
        tls = response.extensions["network_stream"].get_extra_info("ssl_object")
        certificate = tls.getpeercert(True) if tls else None
        await response.aclose()
    return response.status_code, certificate


def _expiry(check: Check, der: bytes, now: datetime) -> Finding:
    from cryptography.x509 import load_der_x509_certificate

    try:
        certificate = load_der_x509_certificate(der)
    except ValueError:
        return Finding(verdict=Verdict.UNKNOWN, detail="Its certificate cannot be read.")
    start, end = certificate.not_valid_before_utc, certificate.not_valid_after_utc
    day = f"{end.astimezone():%Y-%m-%d}"
    if end <= now:
        return _failing(f"Its certificate expired on {day}.")
    # One that lives for a week is always within days of its end, and is renewed with a third of it left.
    warning = timedelta(days=check.days) if check.days else min(USUAL_WARNING, (end - start) / 4)
    verdict = Verdict.EXPIRING if end - now < warning else Verdict.OK
    left = duration((end - now).total_seconds())
    return Finding(verdict=verdict, detail=f"Its certificate expires in {left}, on {day}.")


@cache
def _tls(*, verify: bool) -> ssl.SSLContext:
    return httpx.create_ssl_context(verify=verify)


def _root(error: BaseException) -> BaseException:
    """The system's own error, where libraries have wrapped it in theirs."""
    inner = error.__cause__ or error.__context__
    is_telling = isinstance(error, TimeoutError) or (isinstance(error, OSError) and error.errno)
    return error if is_telling or not inner else _root(inner)


def _reason(error: BaseException) -> str:
    match root := _root(error):
        case TimeoutError():
            return f"It gave no answer in {PATIENCE_SECONDS:g} s."
        case ssl.SSLCertVerificationError():
            return f"Its certificate is not valid: {root.verify_message.rstrip('.')}."
        case ssl.SSLError():
            return "The TLS handshake failed: is that port really for TLS?"
        case OSError(errno=int(number)):
            return f"{os.strerror(number)}."
    return "It closed the connection, or gave an answer that cannot be read."


def _failing(detail: str) -> Finding:
    return Finding(verdict=Verdict.FAILING, detail=detail)

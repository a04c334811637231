"""The one site that a crawl may reach. Each request goes to an address that has passed the fence."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import httpx
from httpx import URL

from tonttu.core.errors import Problem
from tonttu.core.text import clip
from tonttu.features.checks.fence import Address, OffLimits, addresses_for
from tonttu.features.checks.network import MOST_ADDRESSES, pinned_request
from tonttu.features.knowledge.formats import MAX_BYTES, TOO_LARGE
from tonttu.services import Services

PAGE_SECONDS = 30
MOST_REDIRECTS = 5
_PORTS = {"http": 80, "https": 443}


class Unfetched(Problem):
    """Its text is a clause, to follow the address."""


class Astray(Unfetched):
    """It leads to where the crawl may not go."""


class Page(NamedTuple):
    url: URL
    """Where the redirects ended."""
    status: int
    media_type: str
    encoding: str
    content: bytes


def start_address(typed: str) -> URL:
    try:
        url = URL(typed if "://" in typed else f"https://{typed}")
    except httpx.InvalidURL:
        url = URL()
    if url.scheme not in _PORTS or not url.host or (url.port or 0) > 65535:
        raise Problem(f"“{clip(typed, 80)}” is not a site: write one such as https://wiki.example.com/docs/.")
    if url.userinfo:
        raise Problem("I read only pages that need no login: leave the name and password out of the address.")
    return url.copy_with(fragment=None, raw_path=url.raw_path)


@dataclass
class Site:
    services: Services
    start: URL
    transport: httpx.AsyncHTTPTransport
    """Unlike a client, it knows no proxy, cookie or redirect."""
    _addresses: dict[str, list[Address]] = field(default_factory=dict)

    def holds(self, url: URL) -> bool:
        """The same host, with or without www, on the same port, or moved from plain HTTP to HTTPS."""
        start = self.start
        is_same_host = url.host.removeprefix("www.") == start.host.removeprefix("www.")
        ways = [(start.scheme, start.port), *([("https", None)] if start.port is None else [])]
        return is_same_host and (url.scheme, url.port) in ways and not url.userinfo

    async def fetch(self, url: URL, may_visit: Callable[[URL], bool], wanted: Callable[[str], bool]) -> Page:
        """Reads the body only if its media type is `wanted`. Raises `Unfetched`."""
        try:
            async with asyncio.timeout(PAGE_SECONDS):
                for _ in range(MOST_REDIRECTS + 1):
                    response = await self._get(url)
                    try:
                        if not response.has_redirect_location:
                            return await _page(url, response, wanted)
                    finally:
                        await response.aclose()
                    url = url.join(response.headers["location"]).copy_with(fragment=None)
                    if not (self.holds(url) and may_visit(url)):
                        target = clip(str(url.copy_with(query=None, userinfo=b"")), 100)
                        raise Astray(f"it redirects to {target}, so name that address if you want it read")
        except TimeoutError:
            raise Unfetched(f"it gave no answer in {PAGE_SECONDS} s, so try again later") from None
        except (OSError, httpx.HTTPError, httpx.InvalidURL) as error:
            cause = clip(str(error), 120) or "the connection broke"
            raise Unfetched(f"it cannot be reached ({cause}), so check the address") from None
        raise Astray("it redirects in a circle, so check the address")

    async def _get(self, url: URL) -> httpx.Response:
        *spares, last = (await self._resolved(url))[:MOST_ADDRESSES]
        for address in spares:
            try:
                return await self._get_at(url, address)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue
        return await self._get_at(url, last)

    async def _get_at(self, url: URL, address: Address) -> httpx.Response:
        request = pinned_request(url, address)
        request.extensions["timeout"] = {"connect": 5}
        return await self.transport.handle_async_request(request)

    async def _resolved(self, url: URL) -> list[Address]:
        """Looked up once, so that a name cannot move indoors halfway."""
        if url.host not in self._addresses:
            try:
                found = await addresses_for(self.services, url.host, url.port or _PORTS[url.scheme])
            except OffLimits:
                raise Unfetched("it is a reserved address or one of Tonttu's own, so name another") from None
            if any(each.is_global for known in self._addresses.values() for each in known):
                found = [each for each in found if each.is_global]
            if not found:
                raise Unfetched("its name does not resolve from where Tonttu runs, so check the address")
            self._addresses[url.host] = found
        return self._addresses[url.host]


async def _page(url: URL, response: httpx.Response, wanted: Callable[[str], bool]) -> Page:
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    content = bytearray()
    if response.is_success and wanted(media_type):
        async for piece in response.aiter_bytes():
            content += piece
            if len(content) > MAX_BYTES:
                raise Unfetched(TOO_LARGE)
    return Page(url, response.status_code, media_type, response.encoding or "utf-8", bytes(content))

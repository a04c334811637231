"""Reads the pages at and below an address, breadth first, within limits and as robots.txt allows."""

import asyncio
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from html.parser import HTMLParser
from pathlib import PurePosixPath

import httpx
from httpx import URL
from protego import Protego

from tonttu.core.errors import Problem
from tonttu.features.checks.network import AGENT
from tonttu.features.knowledge.catalogue import Source
from tonttu.features.knowledge.formats import Kind, kind_of
from tonttu.features.knowledge.ingest import Ingest, Progress, Tally, complaint
from tonttu.features.knowledge.site import Astray, Page, Site, Unfetched, start_address
from tonttu.services import Services

MOST_PAGES = 200
MOST_SECONDS = 600
PAUSE_SECONDS = 0.2
_ROBOTS_BYTES = 500 << 10
_LINK_CHARS = 2_000_000
_GONE = (404, 410)
_OFFICE = "application/vnd.openxmlformats-officedocument"
_SUFFIXES = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "text/markdown": ".md",
    "text/plain": ".txt",
    "application/pdf": ".pdf",
    f"{_OFFICE}.wordprocessingml.document": ".docx",
    f"{_OFFICE}.spreadsheetml.sheet": ".xlsx",
}
_NO_PAGES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".css", ".js", ".zip", ".gz", ".iso", ".mp4")


async def crawl(services: Services, base: str, address: str, progress: Progress | None = None) -> Tally:
    """Raises `Problem` if the first page cannot be had. Nothing that was indexed is then lost."""
    start = start_address(address)
    if services.redactor.redact(str(start)) != str(start):
        raise Problem("That address holds a secret: give one that needs no key.")
    async with httpx.AsyncHTTPTransport() as transport:
        site = Site(services, start, transport)
        try:
            robots = await _robots(site)
            ingest = await Ingest.begin(services, Source(base, str(start)))
            return await _Crawl(site, robots, ingest, progress).run()
        except Unfetched as trouble:
            raise Problem(complaint(str(start), str(trouble))) from None


async def _robots(site: Site) -> Protego:
    """By RFC 9309, a missing file allows everything, and a server's error allows nothing."""
    page = await site.fetch(site.start.join("/robots.txt"), site.holds, lambda media_type: True)
    if page.status >= 500 or page.status == 429:
        raise Unfetched(f"its robots.txt gives HTTP {page.status}, so try again later")
    return Protego.parse(page.content[:_ROBOTS_BYTES].decode("utf-8-sig", errors="replace"))


@dataclass
class _Crawl:
    site: Site
    robots: Protego
    ingest: Ingest
    progress: Progress | None
    _folder: str = "/"
    _queue: deque[URL] = field(default_factory=deque)
    _met: set[str] = field(default_factory=set)
    _read: set[str] = field(default_factory=set)
    _missing: set[str] = field(default_factory=set)
    _had_failure: bool = False

    async def run(self) -> Tally:
        await self._first_page()
        pause = max(PAUSE_SECONDS, self.robots.crawl_delay(AGENT) or 0)
        deadline, pages = time.monotonic() + MOST_SECONDS, 1
        while self._queue and pages < MOST_PAGES and time.monotonic() + pause < deadline:
            url, pages = self._queue.popleft(), pages + 1
            if self.progress:
                self.progress(f"Reading page {pages}, with {len(self._queue)} to go")
            await asyncio.sleep(pause)
            await self._visit(url)
        if self._queue:
            self.ingest.tally.notes.append(
                f"A crawl stops at {MOST_PAGES} pages or {MOST_SECONDS // 60} minutes, and this one did: "
                "crawl the site's parts one by one for the rest."
            )
        unseen = self.ingest.unseen()
        return await self.ingest.finish(
            unseen & self._missing if self._queue or self._had_failure else unseen
        )

    async def _first_page(self) -> None:
        if not self._is_allowed(self.site.start):
            raise Unfetched("its robots.txt forbids that, so save the pages and add them as files")
        page = await self.site.fetch(self.site.start, self._is_allowed, _SUFFIXES.__contains__)
        if page.status != 200:
            raise Unfetched(f"it gives HTTP {page.status}, so check the address, and that it needs no login")
        if page.media_type not in _SUFFIXES:
            raise Unfetched("it is no page or document, so check the address")
        # /docs and /docs/index.html both stand for /docs/, even if they lead on to /docs/intro.
        self._folder = _folder_of(page.url)
        if self._folder.startswith(named := _folder_of(self.site.start)):
            self._folder = named
        await self._take(page)

    async def _visit(self, url: URL) -> None:
        try:
            page = await self.site.fetch(url, self._is_wanted, _SUFFIXES.__contains__)
            if page.status in _GONE:
                self._missing.add(_path(url))
            elif page.status != 200:
                raise Unfetched(f"it gives HTTP {page.status}, so try again later")
            elif page.media_type in _SUFFIXES:
                await self._take(page)
        except Astray:
            pass
        except Unfetched as trouble:
            self._had_failure = True
            await self.ingest.fail(_path(url), str(trouble))

    async def _take(self, page: Page) -> None:
        if (path := _path(page.url)) in self._read:
            return
        self._read.add(path)
        self._met.add(path)
        suffix, content = _SUFFIXES[page.media_type], page.content
        if kind_of(f"page{suffix}") in (Kind.HTML, Kind.MARKDOWN, Kind.PLAIN):
            text = content.decode(page.encoding, errors="replace")
            content = text.encode()
            for url in await asyncio.to_thread(_links, page.url, text) if suffix == ".html" else ():
                if len(self._queue) <= MOST_PAGES and _path(url) not in self._met and self._is_wanted(url):
                    self._met.add(_path(url))
                    self._queue.append(url)
        await self.ingest.take(path, content, read_as=f"page{suffix}")

    def _is_allowed(self, url: URL) -> bool:
        return self.robots.can_fetch(str(url), AGENT)

    def _is_wanted(self, url: URL) -> bool:
        """A link with a query often edits, sorts or signs out, so it counts only if the start has one."""
        return (
            self.site.holds(url)
            and f"{url.path}/".startswith(self._folder)
            and ".." not in url.path.split("/")
            and not (url.query and not self.site.start.query)
            and not url.path.lower().endswith(_NO_PAGES)
            and self._is_allowed(url)
        )


def _folder_of(url: URL) -> str:
    path = PurePosixPath(url.path)
    is_file = path.suffix[1:2].isalpha() and not url.path.endswith("/")
    return f"{str(path.parent if is_file else path).rstrip('/')}/"


def _path(url: URL) -> str:
    query = f"?{url.query.decode()}" if url.query else ""
    return f"{url.netloc.decode().removeprefix('www.')}{url.path.removesuffix('index.html')}{query}"


class _Links(HTMLParser):
    def __init__(self, base: URL) -> None:
        super().__init__()
        self.base = base
        self.found: dict[URL, None] = {}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        named = dict(attrs)
        if tag in ("a", "base") and named.get("href") and "nofollow" not in (named.get("rel") or ""):
            with suppress(httpx.InvalidURL, ValueError):
                url = self.base.join(str(named["href"]).strip()).copy_with(fragment=None)
                if tag == "base":
                    self.base = url
                else:
                    self.found[url] = None


def _links(base: URL, text: str) -> list[URL]:
    links = _Links(base)
    with suppress(AssertionError):  # How older Pythons refuse a malformed declaration.
        links.feed(text[:_LINK_CHARS])
    return list(links.found)

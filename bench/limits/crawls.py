"""Sites and image registries that are too large, too slow, or lead on for ever."""

from collections.abc import Callable

from bench.limits.bed import put_clock_ahead
from bench.limits.home import Home, at_home
from bench.limits.site import Answer, serving
from bench.limits.trial import Attempt, Kind, Trial
from tests.features.hygiene.fake_registry import FakeRegistry
from tonttu.features.hygiene.memory import RegistryMemory
from tonttu.features.hygiene.survey import survey
from tonttu.features.hygiene.updates_tool import SURVEY_SECONDS
from tonttu.features.knowledge import crawl
from tonttu_adapter.hygiene.schema import ImageOrigin

_TEXT: Answer = (200, {"Content-Type": "text/plain"}, b"The boiler is in the cellar.")
_SECONDS_A_PAGE = 15


def _crawling(page: Callable[[int, int], Answer]) -> Attempt:
    """`page` gets the size and the page's number. The crawl starts at page 0."""

    async def act(home: Home, size: int) -> str:
        def answer(path: str, _: bytes) -> Answer:
            return (404, {}, b"") if path == "/robots.txt" else page(size, int(path[1:] or 0))

        crawl.PAUSE_SECONDS = 0
        with serving(answer) as url:
            return str(await crawl.crawl(home.services, "site", url))

    return at_home(act)


def _many(count: int, number: int) -> Answer:
    if number:
        return _TEXT
    links = "".join(f'<a href="/{each}">page</a>' for each in range(1, count))
    return 200, {"Content-Type": "text/html"}, links.encode()


def _slow_site(seconds: int, number: int) -> Answer:
    put_clock_ahead(number * _SECONDS_A_PAGE)
    return _many(seconds // _SECONDS_A_PAGE, number)


def _slow_page(seconds: int, _: int) -> Answer:
    put_clock_ahead(seconds)
    return _TEXT


def _redirects(count: int, number: int) -> Answer:
    return (302, {"Location": f"/{number + 1}"}, b"") if number < count else _TEXT


async def _surveyed(home: Home, pages: int, seconds: int) -> str:
    with FakeRegistry() as registry:
        registry.page_size, registry.override = 1, lambda _: put_clock_ahead(seconds)
        digests = [registry.push(f"app:1.{number}") for number in range(pages)]
        image = ImageOrigin(
            reference=f"{registry.host}/app:1.0", containers=["app"], digests=digests[:1], allows_http=True
        )
        return str(await survey([image], RegistryMemory(home.services.database), SURVEY_SECONDS, fresh=True))


TRIALS = [
    Trial("a crawl: pages", "features/knowledge/crawl.MOST_PAGES", _crawling(_many), "A crawl stops"),
    Trial(
        "a crawl: time",
        "features/knowledge/crawl.MOST_SECONDS",
        _crawling(_slow_site),
        "A crawl stops",
        Kind.ROUGH,
    ),
    Trial(
        "a crawl: a slow page",
        "features/knowledge/site.PAGE_SECONDS",
        _crawling(_slow_page),
        "no answer in",
        Kind.ROUGH,
    ),
    Trial(
        "a crawl: redirects", "features/knowledge/site.MOST_REDIRECTS", _crawling(_redirects), "in a circle"
    ),
    Trial(
        "/updates: pages",
        "features/hygiene/distribution.MOST_PAGES",
        at_home(lambda home, size: _surveyed(home, size, 0)),
        "too many tags",
    ),
    Trial(
        "/updates: time",
        "features/hygiene/updates_tool.SURVEY_SECONDS",
        at_home(lambda home, size: _surveyed(home, 1, size)),
        "in time",
        Kind.ROUGH,
    ),
]

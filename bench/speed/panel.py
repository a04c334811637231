"""The panel's dashboard in real Chromium, on a running service with many containers."""

import statistics
from typing import TYPE_CHECKING

from bench.speed.figure import PAUSE_SECONDS, Figure, scaled
from bench.speed.fleet import quiet
from bench.speed.processes import SERVICE, running_bot
from tonttu.core.errors import Problem

if TYPE_CHECKING:
    from playwright.async_api import Page

CONTAINERS = 100
VISITS = 7
TARGET_MS = 1000
# The time since the navigation began, once every row is there and a frame has been painted with them.
_USABLE = """(count) => new Promise((resolve) => {
    const look = () => document.querySelectorAll(".stacks button").length >= count
        ? requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))
        : performance.now() > 60000 ? resolve(null) : requestAnimationFrame(look);
    look();
})"""


async def dashboard(scale: float) -> list[Figure]:
    from tests.support.chromium import MISSING, find_chromium, open_chromium

    if not find_chromium():
        raise Problem(MISSING)
    count = scaled(CONTAINERS, scale)
    names = [f"app{number}" for number in range(count)]
    first, later, bare = [], [], []
    async with (
        running_bot(SERVICE, containers=quiet(names)) as bot,
        open_chromium() as browser,
    ):
        url = bot.url
        for _ in range(scaled(VISITS, scale)):
            code = await bot.login_code()
            async with await browser.new_context() as profile:
                page = await profile.new_page()
                first.append(await _usable_ms(page, f"{url}/#login={code}", count))
                await page.evaluate("navigator.serviceWorker.ready.then(() => null)")
                bare.append(await _bare_ms(page, f"{url}/api/status"))
                later.append(await _usable_ms(page, url, count))
    what, baseline = f"dashboard with {count} containers of a fake engine", statistics.median(bare)
    return [
        Figure(f"{what}, {visit}", statistics.median(times), baseline, "/api/status as a page", TARGET_MS)
        for visit, times in (("login and first visit", first), ("later visit", later))
    ]


async def _usable_ms(page: "Page", url: str, count: int) -> float:
    await page.goto(url, wait_until="commit")
    if not (taken := await page.evaluate(_USABLE, count)):
        raise Problem(f"The dashboard never showed its {count} containers.")
    return float(taken)


async def _bare_ms(page: "Page", url: str) -> float:
    await page.goto(url)
    taken = float(await page.evaluate("performance.now()"))
    await page.wait_for_timeout(1000 * PAUSE_SECONDS)
    return taken

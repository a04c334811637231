"""Every command that reads and every page's data, through each interface, at three sizes and after a year."""

import asyncio
import statistics
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

import httpx

from bench import audit_rows
from bench.speed.figure import Figure, scaled
from bench.speed.fleet import busy
from bench.speed.history import fill_a_year
from bench.speed.processes import SERVICE, TONTTU, Bot, running_bot
from bench.speed.web import logged_in
from bench.stage import say

SIZES = (10, 100, 1000)
AUDIT_ROWS = 200_000
RUNS = 3
SHOWN = 6
TARGET_MS = 2000
ASKED = """/status; /problems; /why app1; /ps; /logs app1; /top; /disk; /graph app1 1y; /security;
/incidents; /changes; /check; /digest; /every; /mute; /quiet; /approvals; /rules; /protect; /change;
/knowledge; /workspace; /knowledge search backup; /notes; /specialists; /context; /skill; /inbox; /guests;
/share; /risk; /widget; /hosts; /identity; /keys; /model; /usage; /tools; /review; /assets; /audit; /audit
failed; /help; /n8n; /stacks; why is app1 down?; anything wrong?; what uses the most memory?"""

Times = dict[str, float]


async def everything(scale: float) -> list[Figure]:
    figures = []
    for size in SIZES:
        count = scaled(size, scale)
        prepare = partial(_a_year_of_data, min(count, 100), scaled(AUDIT_ROWS, scale))
        async with running_bot(SERVICE, containers=busy(count), prepare=prepare) as bot:
            for interface, times in (await _through_each_interface(bot)).items():
                slowest = sorted(times, key=times.__getitem__, reverse=True)
                say(
                    f"{size} {interface}: "
                    + ", ".join(f"{each} {times[each]:.0f}" for each in slowest[:SHOWN])
                )
                what = f"{interface} at {size:,} containers: the slowest of {len(times)}, `{slowest[0]}`"
                middle = statistics.median(times.values())
                figures.append(Figure(what, times[slowest[0]], middle, "their median", TARGET_MS))
    return figures


def _a_year_of_data(containers: int, calls: int, database: Path) -> None:
    audit_rows.fill(database, calls)
    fill_a_year(database, containers)


async def _through_each_interface(bot: Bot) -> dict[str, Times]:
    asked = [" ".join(text.split()) for text in ASKED.split(";")]
    # The watch begins by diagnosing all that is broken, and then sends its alert.
    await bot.telegram.until(lambda: bot.telegram.messages, timeout=120)
    await bot.settled()
    async with logged_in(bot) as client:
        return {
            "Telegram": {text: await _timed_in_telegram(bot, text) for text in asked},
            "the API": {
                text: await _timed(partial(client.post, "/api/ask", json={"text": text})) for text in asked
            },
            "the pages": {path: await _timed(partial(client.get, path)) for path in await _pages(client)},
            "a cold CLI": {text: await _timed(partial(_ask_cold, bot, text), runs=1) for text in asked},
        }


async def _pages(client: httpx.AsyncClient) -> list[str]:
    """Each route that reads, needs no argument and ends."""
    paths = (await client.get("/api/openapi.json")).raise_for_status().json()["paths"]
    return [
        path
        for path, methods in paths.items()
        if "get" in methods
        and path != "/api/events"
        and not any(each.get("required") for each in methods["get"].get("parameters", ()))
    ]


async def _ask_cold(bot: Bot, text: str) -> None:
    # A reply's picture is saved in the working folder.
    folder, quiet = bot.environment["TONTTU_DATA_DIR"], asyncio.subprocess.DEVNULL
    process = await asyncio.create_subprocess_exec(
        *TONTTU, "ask", text, env=bot.environment, cwd=folder, stdout=quiet
    )
    await process.wait()


async def _timed_in_telegram(bot: Bot, text: str) -> float:
    """To the first message. The model's words follow a question's card, and must not pass for a reply."""
    times = []
    for _ in range(RUNS):
        times.append(await _timed(partial(bot.telegram.ask, text), runs=1))
        await bot.settled(0.03 if text.startswith("/") else 1)
    return statistics.median(times)


async def _timed(work: Callable[[], Awaitable[object]], runs: int = RUNS) -> float:
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        answer = await work()
        times.append(1000 * (time.perf_counter() - started))
        if isinstance(answer, httpx.Response):
            answer.raise_for_status()
    return statistics.median(times)

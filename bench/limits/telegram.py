"""Replies that are too long for Telegram, and people who send the bot too much."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from functools import partial

from bench.limits.bed import Bed, until
from bench.limits.home import Home, homelab, one_by_one
from bench.limits.trial import CUT, Attempt, Kind, Trial, calling, kept
from tests.support.fake_telegram import OWNER, TOKEN, FakeTelegram
from tonttu.channels.telegram import groups, pairing
from tonttu.channels.telegram.channel import TelegramChannel
from tonttu.channels.telegram.people import principal_id
from tonttu.channels.telegram.render import render
from tonttu.channels.telegram.splitting import MAX_UNITS
from tonttu.core.codes import new_secret
from tonttu.core.reply import Code, File, Reply
from tonttu.features.inbox.roster import Roster

_SOMEONE = 7_000_000


def _split(unit: str, size: int) -> str:
    units = len(unit.encode("utf-16-le")) // 2
    pages = [part.page.text for part in render(Reply.of(unit * (size // units) + "a" * (size % units)))]
    if any(len(page.encode("utf-16-le")) > 2 * MAX_UNITS for page in pages):
        raise RuntimeError("A message is too long")
    return kept(1, len(pages))


def _sent_as(block: Code | File) -> str:
    return " ".join("[a file]" if part.file else part.page.text[-100:] for part in render(Reply([block])))


def _with_bot(act: Callable[[Home, FakeTelegram, int], Awaitable[str]]) -> Attempt:
    async def attempt(bed: Bed, size: int) -> str:
        async with FakeTelegram() as telegram:
            os.environ.update(
                TONTTU_TELEGRAM_API_URL=telegram.url, TONTTU_TELEGRAM_TOKEN=TOKEN, TONTTU_OWNER_IDS=str(OWNER)
            )
            async with homelab(bed) as home:
                running = asyncio.create_task(TelegramChannel(home.services, home.app.assistant).run())
                try:
                    await telegram.ask("/help")
                    with bed.measured():
                        return await act(home, telegram, size)
                finally:
                    running.cancel()
                    await asyncio.wait([running])

    return attempt


async def _caught_up(telegram: FakeTelegram) -> None:
    """The bot confirms an update only once it has dealt with it."""
    await until(lambda: not telegram.updates)


async def _upload(_: Home, telegram: FakeTelegram, size: int) -> str:
    reply = await telegram.ask(document=telegram.upload(b" " * size, file_name="a.txt"))
    return str(reply.text)


async def _guest(home: Home, telegram: FakeTelegram, size: int) -> str:
    roster = Roster(home.services)
    await roster.redeem((await roster.invite("Eino")).rpartition("=")[2], principal_id(_SOMEONE), "Eino")
    for _ in range(size):
        telegram.say("/help", user=_SOMEONE)
    await _caught_up(telegram)
    [(accepted,)] = await home.services.database.rows("SELECT count(*) - 1 FROM telegram_inbox")
    return kept(accepted, size)


async def _guesses(home: Home, telegram: FakeTelegram, size: int) -> str:
    database = home.services.database
    for code in (*(new_secret("pair") for _ in range(size - 1)), await pairing.issue_code(database)):
        telegram.say(f"/start {code}", user=_SOMEONE)
    await _caught_up(telegram)
    return kept(_SOMEONE in await pairing.owners(database, home.services.settings), 1)


async def _strangers(_: Home, telegram: FakeTelegram, size: int) -> str:
    for number in range(size):
        telegram.say("hello", user=_SOMEONE + number)
    await _caught_up(telegram)
    await asyncio.sleep(0.5)  # A refusal is sent in passing.
    return kept(sum(each.chat != OWNER for each in telegram.messages), size)


_STRANGERS = "channels/telegram/strangers"
TRIALS = [
    *(
        Trial(
            f"Telegram: a reply of {shape}",
            "channels/telegram/splitting.MAX_UNITS",
            calling(partial(_split, unit)),
            CUT,
        )
        for shape, unit in {
            "one word": "a",
            "flags": "🇫🇮",
            "joined emoji": "👨\u200d",
            "lines": "a\nb",
        }.items()
    ),
    Trial(
        "Telegram: code",
        "channels/telegram/render.INLINE_CODE_CHARS",
        calling(lambda size: _sent_as(Code("a" * size))),
        "a file",
    ),
    Trial(
        "Telegram: a file to it",
        "channels/telegram/render.MAX_FILE_BYTES",
        calling(lambda size: _sent_as(File("a", bytes(size)))),
        "is over",
        Kind.EDGE,
    ),
    Trial(
        "Telegram: a file from it",
        "channels/telegram/uploads.MAX_DOWNLOAD_BYTES",
        _with_bot(_upload),
        "20 MB",
        Kind.EDGE,
    ),
    Trial(
        "Telegram: a guest's messages",
        f"{_STRANGERS}.GUEST_MESSAGES_AN_HOUR",
        _with_bot(_guest),
        CUT,
        Kind.EDGE,
    ),
    Trial("Telegram: guesses", f"{_STRANGERS}.GUESSES_AN_HOUR", _with_bot(_guesses), CUT),
    Trial("Telegram: strangers", f"{_STRANGERS}.REFUSALS_AN_HOUR", _with_bot(_strangers), CUT),
    Trial(
        "Telegram: owners",
        "channels/telegram/pairing.MOST_OWNERS",
        one_by_one(lambda home, _: pairing.issue_code(home.services.database)),
        "room for",
        Kind.COUNT,
    ),
    Trial(
        "Telegram: groups",
        "channels/telegram/groups.MOST_GROUPS",
        one_by_one(lambda home, number: groups.switch_group(home.services.database, -1 - number, "on")),
        "I can be on",
        Kind.COUNT,
    ),
]

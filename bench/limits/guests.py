"""Guests and visitors who ask too much."""

from collections.abc import Callable
from functools import partial

from bench.limits.home import Home, at_home, one_by_one
from bench.limits.trial import Kind, Trial
from tonttu.core.principal import Principal
from tonttu.features.inbox.roster import Roster

Asker = Callable[[int], Principal]
_EINO = Principal.guest("bench", "eino", "Eino")
_LIMITS = "features/inbox/limits"
_TOO_MANY = "a lot of messages"


def _one_guest(_: int) -> Principal:
    return _EINO


def _a_new_visitor(number: int) -> Principal:
    return Principal.visitor("bench", str(number))


def _flood(name: str, constant: str, asker: Asker, text: str, hours_between: int = 0) -> Trial:
    async def step(home: Home, number: int) -> str:
        home.clock.move(hours=hours_between)
        return await home.ask(text, asker(number))

    return Trial(f"guests: {name}", f"{_LIMITS}.{constant}", one_by_one(step), _TOO_MANY, Kind.COUNT)


async def _invitation(home: Home, number: int) -> str:
    await (roster := Roster(home.services)).set_entrance("start=")
    return (await roster.invite(f"Guest {number}")).removeprefix("start=")


async def _joining_late(home: Home, seconds: int) -> bool:
    code = await _invitation(home, 0)
    home.clock.move(seconds=seconds)
    return await Roster(home.services).redeem(code, _EINO.id, _EINO.name)


async def _answer(home: Home, size: int) -> str:
    await home.ask("the film stutters", _EINO)
    return await home.ask(f"/ticket 1 edit {'a' * size}")


async def _message(unit: str, home: Home, size: int) -> str:
    return await home.ask((unit * size)[: size - 1] + "!", _EINO)


TRIALS = [
    Trial(
        "guests: invitations",
        "features/inbox/roster.MOST_GUESTS",
        one_by_one(_invitation),
        "room for",
        Kind.COUNT,
    ),
    Trial(
        "guests: an invitation's life",
        "features/inbox/roster.LASTS",
        at_home(_joining_late),
        "False",
        Kind.ROUGH,
    ),
    Trial(
        "guests: a message",
        "features/inbox/desk.MOST_CHARS",
        at_home(partial(_message, "thanks, ")),
        "too long",
    ),
    Trial("guests: an answer", "features/inbox/deciding.MOST_ANSWER_CHARS", at_home(_answer), "too long"),
    _flood("tickets an hour", "TICKETS_AN_HOUR", _one_guest, "the film stutters"),
    _flood("visitors' tickets an hour", "VISITORS_TICKETS_AN_HOUR", _a_new_visitor, "the film stutters"),
    _flood("open tickets", "MOST_OPEN", _one_guest, "the film stutters", hours_between=1),
    _flood(
        "visitors' open tickets", "VISITORS_MOST_OPEN", _a_new_visitor, "the film stutters", hours_between=1
    ),
    _flood("status checks", "LOOKS_A_MINUTE", _one_guest, "/status"),
    _flood("everyone's status checks", "ALL_LOOKS_A_MINUTE", _a_new_visitor, "/status"),
]

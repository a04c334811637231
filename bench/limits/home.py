"""The real app on a fake engine and a clock that a trial can move."""

import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial

from bench.limits.bed import Bed
from bench.limits.trial import Attempt
from bench.product import Seen, ask, text_of
from tests.support.clock import SetClock
from tests.support.fake_docker import FakeDocker
from tonttu.app import App, open_app
from tonttu.channels.terminal.owner import owner_message
from tonttu.core.audit import Origin
from tonttu.core.message import Message, Source
from tonttu.core.principal import Principal
from tonttu.logs import configure_logging
from tonttu.services import Services
from tonttu.settings import load_settings

OWNER = Origin(owner_message("").principal, Source.COMMAND)
_CRASH = "went wrong inside"


@dataclass(frozen=True)
class Home:
    bed: Bed
    app: App
    engine: FakeDocker
    clock: SetClock

    @property
    def services(self) -> Services:
        return self.app.services

    async def ask(self, text: str, asker: Principal = OWNER.principal, chat: str = "") -> str:
        seen, message = Seen(), Message(asker, chat or asker.id, text)
        with self.bed.measured():
            reply = await self.app.assistant.handle(message, seen)
            said = "\n".join(text_of(each) for each in (*seen.replies, reply) if each)
        if _CRASH in said:
            raise RuntimeError(f"{text:.50}")
        return said


@asynccontextmanager
async def homelab(bed: Bed) -> AsyncIterator[Home]:
    with FakeDocker() as engine:
        engine.add("app", logs=["ready"])
        os.environ.update(DOCKER_HOST=engine.url, TONTTU_ACTIONS="ask")
        async with open_app(load_settings(), clock := SetClock()) as app:
            configure_logging("error", app.services.redactor.redact)
            await ask(app, "/ps")
            yield Home(bed, app, engine, clock)


def at_home(act: Callable[[Home, int], Awaitable[object]]) -> Attempt:
    async def attempt(bed: Bed, size: int) -> str:
        async with homelab(bed) as home:
            with bed.measured():
                return str(await act(home, size))

    return attempt


def one_by_one(step: Callable[[Home, int], Awaitable[object]], containers: bool = False) -> Attempt:
    """Each step gets its number. With `containers`, there is an `appN` for each."""

    async def attempt(bed: Bed, size: int) -> str:
        async with homelab(bed) as home:
            for number in range(size if containers else 0):
                home.engine.add(f"app{number}")
            return await bed.in_turn(size, partial(step, home))

    return attempt


def asking(text: Callable[[int], str]) -> Attempt:
    return at_home(lambda home, size: home.ask(text(size)))


def repeating(command: str, containers: bool = False) -> Attempt:
    return one_by_one(lambda home, number: home.ask(command.format(number)), containers)

from dataclasses import dataclass, field
from datetime import timedelta

import pytest

from tests.support.clock import SetClock
from tests.support.fake_container import FakeContainer
from tests.support.fake_docker import FakeDocker
from tests.support.harness import Harness, reply_text
from tests.support.jobs import run_due
from tonttu.features import watch
from tonttu.features.watch.containers.rounds import Rounds
from tonttu.features.watch.incidents import Incidents
from tonttu.store.jobs import Jobs
from tonttu_adapter.watching.schema import EventBatch, StreamEvent


@dataclass
class Night:
    """The watch on a fake engine, by a clock that the test moves."""

    app: Harness
    docker: FakeDocker
    clock: SetClock
    jobs: Jobs
    """With the watch's handlers alone, so that no other feature speaks."""
    rounds: Rounds | None = None
    events: list = field(default_factory=list)
    chat: dict = field(default_factory=dict)
    """Each message as it now stands, by its key."""

    @property
    def services(self):
        return self.app.app.services

    @property
    def incidents(self):
        return Incidents(self.services)

    async def begin(self):
        """Starts, or starts again with only what is stored. Events since the last round are lost."""
        self.events, self.rounds = [], await Rounds.resume(self.services)
        await self.rounds.make(EventBatch(events=[], cursor=1), after_gap=True)

    async def passes(self, **length):
        """Makes each round and job that falls due, and returns the messages."""
        end = self.clock.now + timedelta(**length)
        while True:
            if self.rounds:
                batch, self.events = EventBatch(events=self.events, cursor=1), []
                await self.rounds.make(batch)
            await run_due(self.jobs)
            if self.clock.now >= end:
                return await self.messages()
            next_at = self.rounds.next_at() if self.rounds else end
            self.clock.now = min(max(next_at, self.clock.now + timedelta(seconds=1)), end)

    async def messages(self):
        async with self.services.database.transaction() as db:
            for taken in await self.services.notices.take(db, "test", has_owners=True):
                self.chat[taken.notice.key] = taken.notice.reply
        return [reply_text(reply) for reply in self.chat.values()]

    @property
    def buttons(self):
        """The last message's commands, by their labels."""
        return {each.label: each.command for row in list(self.chat.values())[-1].buttons for each in row}

    async def tap(self, label):
        await self.messages()
        return await self.app.ask(self.buttons[label], from_button=True)

    def emit(self, container, action, **more):
        event = {"time": self.clock.now, "name": container.name, "container_id": container.id}
        self.events.append(StreamEvent(action=action, **event, **more))
        self.clock.move(milliseconds=1)

    def crash(self, container, last_words="FATAL: no space left on device", code=1):
        container.logs.append((self.clock.now, last_words))
        container.state, container.exit_code, container.finished = "exited", code, self.clock.now
        self.emit(container, "die", exit_code=code)

    def stop(self, container, code=143):
        self.emit(container, "kill", signal="15")
        self.crash(container, "bye", code)
        self.emit(container, "stop")

    def start(self, container, *, by_policy=False):
        container.state, container.started = "running", self.clock.now
        container.restart_count = container.restart_count + 1 if by_policy else 0
        self.emit(container, "start")

    def remove(self, container):
        del self.docker.containers[container.id]
        self.emit(container, "destroy")

    def recreate(self, old, **fields):
        self.stop(old)
        self.remove(old)
        new = FakeContainer(old.name, **{"image": old.image, "env": old.env} | fields, started=self.clock.now)
        new.id = old.id[::-1]
        self.docker.containers[new.id] = new
        self.emit(new, "start")
        return new


@pytest.fixture
def more_settings():
    return {}


@pytest.fixture
async def night(start_app, fake_docker, more_settings):
    clock = SetClock()
    harness = await start_app(clock, TONTTU_MODEL="none", **more_settings)
    jobs = Jobs(harness.app.services.database, clock)
    jobs.add(watch.create(harness.app.services).jobs)
    return Night(harness, fake_docker, clock, jobs)

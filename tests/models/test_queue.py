import asyncio

import pytest

from tonttu.core.principal import Priority
from tonttu.models.queue import DisplacedError, ModelQueue


async def test_the_owner_goes_first_and_a_cancelled_waiter_holds_nobody_up():
    queue, release, served = ModelQueue(), asyncio.Event(), []

    async def ask(name, priority):
        async with queue.turn(priority):
            served.append(name)
            await release.wait()

    waiters = {
        "busy": Priority.BACKGROUND,
        "job": Priority.BACKGROUND,
        "gone": Priority.OWNER,
        "owner": Priority.OWNER,
    }
    tasks = {name: asyncio.create_task(ask(name, priority)) for name, priority in waiters.items()}
    await asyncio.sleep(0)
    tasks["gone"].cancel()
    assert served == ["busy"]
    release.set()
    await asyncio.wait(tasks.values())
    assert served == ["busy", "owner", "job"]


async def test_a_chore_that_ends_late_frees_nobody_elses_turn(monkeypatch):
    monkeypatch.setattr("tonttu.models.queue.CHORE_SECONDS", 0)
    queue, is_served = ModelQueue(), asyncio.Event()

    async def ask():
        async with queue.turn(Priority.OWNER):
            is_served.set()
            await asyncio.sleep(3600)

    async with queue.turn(Priority.INDEXING, is_chore=True):
        first = asyncio.create_task(ask())
        await is_served.wait()
        is_served.clear()
    second = asyncio.create_task(ask())
    await asyncio.sleep(0.01)
    assert not is_served.is_set()
    first.cancel()
    await is_served.wait()
    second.cancel()


async def test_an_owner_stops_a_guest_who_then_leaves_the_owners_next_step_free():
    queue, served = ModelQueue(), []

    async def ask(priority, seconds=0):
        async with queue.turn(priority):
            served.append(priority)
            await asyncio.sleep(seconds)

    first = asyncio.create_task(ask(Priority.GUEST, 3600))
    await asyncio.sleep(0)
    await ask(Priority.OWNER)
    with pytest.raises(DisplacedError):
        await first
    again = asyncio.create_task(ask(Priority.GUEST))
    await asyncio.sleep(0)
    await ask(Priority.OWNER)
    again.cancel()
    assert served == [Priority.GUEST, Priority.OWNER, Priority.OWNER]

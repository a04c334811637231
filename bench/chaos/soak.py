"""Many turns through one process, which must not grow with them."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from bench.chaos.chats import until
from bench.chaos.process import COUNTED
from bench.chaos.trial import Trial
from bench.chaos.world import World
from bench.speed.figure import scaled
from tonttu.core.errors import Problem

TURNS = 10_000
STAGES = 5
"""The first is the warm-up, in which libraries load and caches and pools fill."""
ALLOWED_GROWTH = {"MiB": 10, "tasks": 10, "threads": 6, "file handles": 10}
# Long enough for idle threads and kept-alive connections to time out.
_READINGS = 30


@contextmanager
def counting_tasks(world: World) -> Iterator[None]:
    world.service.command = COUNTED
    yield


async def soak(trial: Trial) -> None:
    world, samples = trial.world, []
    for stage in range(1, STAGES + 1):
        turns = scaled(TURNS, trial.scale) * stage // STAGES
        trial.traffic.start(100)
        await until(partial(_has_had, world, turns))
        await trial.settle()
        samples.append(await _at_rest(world))
    trial.outcome.notes.append(f"{_turns(world):,} turns, measured at each fifth")
    for what, allowed in ALLOWED_GROWTH.items():
        series = [sample[what] for sample in samples]
        trial.outcome.notes.append(f"{what}: {' → '.join(map(str, series))}")
        if series[-1] > series[0] + allowed:
            trial.breach(f"{what} grew from {series[0]} to {series[-1]}")
    await trial.expect_recovery("the soak")


def _has_had(world: World, turns: int) -> bool:
    if world.service.has_died:
        raise Problem("the service ended by itself")
    return _turns(world) >= turns


def _turns(world: World) -> int:
    return len(world.chats.said) + world.ledger.api_calls


async def _at_rest(world: World) -> dict[str, int]:
    """The least of a few readings, since the watch and the jobs never rest all at once."""
    readings, process = [], world.service.vitals
    for _ in range(_READINGS):
        await asyncio.sleep(0.5)
        tasks = await world.service.tasks()
        # Pages of files are left out: the kernel takes them back at will, which would hide growth.
        own = (memory := process.memory_info()).rss - memory.shared
        readings.append((own >> 20, tasks, process.num_threads(), process.num_fds()))
    return dict(zip(ALLOWED_GROWTH, map(min, zip(*readings, strict=True)), strict=True))

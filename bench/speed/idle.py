"""What the service and all its children hold at rest. With TONTTU_VOICE=on, that is after a voice note."""

import asyncio
import time
from dataclasses import dataclass

from bench.speed import voice
from bench.speed.figure import Figure, scaled
from bench.speed.processes import RELAY, RELAY_IS, SERVICE, Bot, running_bot
from bench.stage import say
from tonttu.settings import load_settings

SAMPLE_SECONDS = 0.05


@dataclass(frozen=True)
class Footprint:
    idle_memory: float
    idle_cpu: float
    later_memory: float


async def footprint(scale: float) -> list[Figure]:
    turns, seconds, has_voice = scaled(10_000, scale), scaled(60, scale), load_settings().uses_voice
    async with voice.hearing_bot() if has_voice else running_bot(SERVICE) as bot:
        if has_voice:
            say(f"Hearing a note and speaking its answer took {await _peak_of_a_note(bot):.0f} MiB at most.")
            await voice.rested(bot)
        ours = await _footprint(bot, turns, seconds)
    async with running_bot(RELAY) as bot:
        bare = await _footprint(bot, turns, seconds)
    idle = "idle service after a voice note" if has_voice else "idle service"
    return [
        Figure(f"{idle}, memory", ours.idle_memory, bare.idle_memory, RELAY_IS, 230, "MiB"),
        Figure(f"{idle}, CPU over {seconds} s", ours.idle_cpu, bare.idle_cpu, RELAY_IS, 0.5, "% of a core"),
        Figure(f"memory after {turns:,} turns", ours.later_memory, bare.later_memory, RELAY_IS, 230, "MiB"),
    ]


async def _peak_of_a_note(bot: Bot) -> float:
    hearing, peak = asyncio.create_task(voice.card_ms(bot, voice.timed_note())), 0.0
    while not (await asyncio.wait([hearing], timeout=SAMPLE_SECONDS))[0]:
        peak = max(peak, bot.memory())
    await hearing
    return peak


async def _footprint(bot: Bot, turns: int, seconds: int) -> Footprint:
    await bot.turn()
    await asyncio.sleep(1)
    started, spent = time.perf_counter(), bot.cpu_seconds()
    await asyncio.sleep(seconds)
    idle_cpu = 100 * (bot.cpu_seconds() - spent) / (time.perf_counter() - started)
    idle_memory = bot.memory()
    for _ in range(turns):
        await bot.turn()
    return Footprint(idle_memory, idle_cpu, bot.memory())

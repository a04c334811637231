"""Synthetic speech through the real speech models, as Telegram voice notes and as a microphone's stream."""

import asyncio
import statistics
import time
import tomllib
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import cache
from itertools import cycle, product
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from bench.speed.figure import Figure, median_ms, scaled
from bench.speed.fleet import quiet
from bench.speed.processes import SERVICE, Bot, running_bot
from bench.stage import say
from tonttu.core.errors import Problem
from tonttu.speech.audio import RATE, Samples, decode, voice_note
from tonttu.speech.downloads import Downloads
from tonttu.speech.local import LocalSpeech, worker_command
from tonttu.speech.recogniser import Recogniser, whisper_folder
from tonttu.speech.speaker import Speaker
from tonttu.speech.wake import WakeWord
from tonttu_adapter.names import squashed

DATA = tomllib.loads((Path(__file__).parents[1] / "data/voice.toml").read_text())
MODELS = Downloads(user_cache_path("tonttu-lab") / "voice/speech")
WHISPER = "openai/whisper-base"
BARE_IS = "Whisper alone"
SIGNAL_TO_NOISE = 15
NOTE_SECONDS = 5
KEEP_SECONDS = 3
RESTS = 3

_random = np.random.default_rng(10)


@cache
def _speaker(voice: str) -> Speaker:
    return Speaker(f"en_US-{voice}-medium", MODELS)


def spoken(text: str, voice: str = "john", *, noisy: bool = False) -> Samples:
    samples = decode(_speaker(voice).speak(text, "en"))
    noise = _random.normal(0, samples.std() / 10 ** (SIGNAL_TO_NOISE / 20), len(samples)) * noisy
    return (samples + noise).clip(-32767, 32767).astype(np.int16)


def timed_note() -> Samples:
    note = spoken(DATA["timed"])
    return np.pad(note, (0, max(NOTE_SECONDS * RATE - len(note), 0)))


@asynccontextmanager
async def hearing_bot(settings: Mapping[str, str] | None = None) -> AsyncIterator[Bot]:
    """With the lab's models, which it lets go of after seconds and not minutes."""
    MODELS.folder.mkdir(parents=True, exist_ok=True)
    async with running_bot(
        SERVICE,
        containers=quiet(DATA["asked_about"].split() + DATA["also_there"].split()),
        settings={"TONTTU_VOICE": "on", "TONTTU_VOICE_KEEP_SECONDS": str(KEEP_SECONDS), **(settings or {})},
        prepare=lambda database: database.with_name("speech").symlink_to(MODELS.folder),
    ) as bot:
        await rested(bot)
        yield bot


async def rested(bot: Bot) -> None:
    async with asyncio.timeout(600):
        while bot.process.children():  # noqa: ASYNC110
            await asyncio.sleep(0.2)


async def card_ms(bot: Bot, note: Samples) -> float:
    texts, ms, _ = await _send(bot, note)
    if len(texts) < 2:
        raise Problem(f"The voice note got no card, but: {texts[0]}")
    return ms


async def voice_notes(scale: float) -> list[Figure]:
    bare, note = Recogniser(whisper_folder(WHISPER, MODELS)), timed_note()
    async with hearing_bot({"TONTTU_MODEL": "none"}) as bot:
        figures = [*await _delays(bot, bare, note), await _wrong_services(bot, bare, scale)]
        texts, _, answer = await _send(bot, note)
    say(f"The card begins: {texts[1].splitlines()[0]}")
    say(f"Its voice note says: {_bare_text(bare, decode(answer))}")
    return figures


async def _delays(bot: Bot, bare: Recogniser, note: Samples) -> list[Figure]:
    first, warm = [], []
    for _ in range(RESTS):
        await rested(bot)
        first.append(await card_ms(bot, note))
        warm.append(await card_ms(bot, note))
    alone = await median_ms(lambda: asyncio.to_thread(bare.transcribe, note, []), 1)
    what = f"a note of {len(note) / RATE:.1f} s to its card"
    return [
        Figure(f"{what}, first after a rest", statistics.median(first), alone, BARE_IS, 3000),
        Figure(f"{what}, warm", statistics.median(warm), alone, BARE_IS, 3000),
    ]


async def _wrong_services(bot: Bot, bare: Recogniser, scale: float) -> Figure:
    services = DATA["asked_about"].split()
    asked = list(
        zip(services * 2, cycle(DATA["questions"]), cycle([*DATA["voices"], "norman"]), strict=False)
    )
    asked, missed, missed_bare = asked[: scaled(len(asked), scale)], 0, 0
    for number, (service, question, voice) in enumerate(asked):
        samples = spoken(question.format(service.replace("-", " ")), voice, noisy=number >= len(services))
        texts, _, _ = await _send(bot, samples)
        if not texts[1:] or service not in texts[1].splitlines()[0]:
            missed += 1
            say(f"Missed {service}: {texts[0]}")
        missed_bare += squashed(service) not in squashed(_bare_text(bare, samples))
    what, share = f"wrong service, {len(asked)} voice notes", 100 / len(asked)
    return Figure(what, missed * share, missed_bare * share, BARE_IS, 10, "%")


async def wake_word(scale: float) -> list[Figure]:
    """Each stream has a second of room tone before and after it."""
    detector, takes = WakeWord("hey_jarvis"), list(product(DATA["voices"], (False, True)))

    speech = LocalSpeech(worker_command(MODELS.folder, WHISPER, speaker=""), keep_seconds=60)

    async def wakes(text: str, voice: str, noisy: bool) -> tuple[bool, int]:
        tone = _random.normal(0, 30, RATE).astype(np.int16)
        sound = np.concatenate([tone, spoken(text, voice, noisy=noisy), tone])
        return await detector.wait(iter(np.array_split(sound, len(sound) // 800)), speech), len(sound)

    calls = [f"Hey Jarvis, {each.format('jellyfin')}" for each in DATA["questions"][: scaled(4, scale)]]
    woken = [(await wakes(text, *take))[0] for text in calls for take in takes]
    talk = [await wakes(text, *take) for text in DATA["chatter"][: scaled(8, scale)] for take in takes]
    minutes = sum(length for _, length in talk) / RATE / 60
    missed, false = 100 * woken.count(False) / len(woken), 100 * sum(woke for woke, _ in talk) / len(talk)
    return [
        Figure(f"wake word missed, {len(woken)} calls", missed, 100, "no detector", 10, "%"),
        Figure(f"false wakes, {len(talk)} sentences, {minutes:.0f} min", false, 0, "no detector", 5, "%"),
    ]


async def _send(bot: Bot, samples: Samples) -> tuple[list[str], float, bytes]:
    """The transcript and the card, the time to the last of them, and the spoken answer."""
    telegram, earlier = bot.telegram, len(bot.telegram.messages)
    note = telegram.upload(voice_note(samples), duration=len(samples) // RATE)
    started = time.perf_counter()
    telegram.say(voice=note)
    first = (await telegram.wait_for_messages(earlier + 1, timeout=600))[earlier]
    if not first.text.startswith("🎙"):
        return [first.text], 0, b""
    await telegram.until(lambda: "voice" in telegram.messages[-1].params, timeout=600)
    *written, said = telegram.messages[earlier:]
    return [each.text for each in written], 1000 * (written[-1].at - started), said.params["voice"][1]


def _bare_text(recogniser: Recogniser, samples: Samples) -> str:
    try:
        return recogniser.transcribe(samples, []).text
    except Problem:
        return ""

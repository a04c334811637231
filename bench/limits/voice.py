"""Recordings and spoken answers. No speech model is fetched or run."""

import asyncio
import os
import sys
from functools import partial
from itertools import repeat

import numpy as np

from bench.limits.bed import Bed, put_clock_ahead
from bench.limits.home import OWNER, homelab
from bench.limits.trial import CUT, Kind, Trial, calling, kept
from bench.product import Seen, text_of
from tonttu.core.errors import Problem
from tonttu.core.message import Attachment, Message
from tonttu.core.reply import Markdown, Reply
from tonttu.features.voice.spoken import spoken_version
from tonttu.speech import audio
from tonttu.speech.local import LocalSpeech

# The real worker, around models that answer once the file that a recording names is there.
_WORKER = """
import os, time
from tonttu.speech.orders import Report
from tonttu.speech.worker import serve
def obey(progress, order):
    if order.names:
        progress("Fetching")
    while not os.path.exists(order.audio):
        time.sleep(0.01)
    return Report("done", "heard")
serve(lambda progress: lambda order: obey(progress, order))
"""
_NOT_FETCHED = "The recording was asked for."


def _silence(seconds: int) -> audio.Samples:
    return np.zeros(seconds * audio.RATE, np.int16)


async def _recording(bed: Bed, seconds: int) -> str:
    note = audio.voice_note(_silence(seconds))
    with bed.measured():
        return str(len(audio.decode(note)))


async def _large_note(bed: Bed, size: int) -> str:
    async def read() -> bytes:
        raise Problem(_NOT_FETCHED)

    os.environ.update(TONTTU_VOICE="on", TONTTU_VOICE_URL=f"http://127.0.0.1:{bed.closed_port}")
    message = Message(OWNER.principal, "bench", "", attachment=Attachment("note", size, read, is_speech=True))
    async with homelab(bed) as home:
        with bed.measured():
            return text_of(await home.app.assistant.handle(message, Seen()) or Reply.of(""))


def _speech() -> LocalSpeech:
    return LocalSpeech((sys.executable, "-c", _WORKER), keep_seconds=60)


async def _queue(bed: Bed, size: int) -> str:
    speech = _speech()
    with bed.measured():
        notes = (speech.transcribe(bytes(bed.folder), ()) for _ in range(size))
        return str(await asyncio.gather(*notes, return_exceptions=True))


async def _slow_models(names: tuple[str, ...], bed: Bed, seconds: int) -> str:
    speech = _speech()
    await speech.transcribe(bytes(bed.folder), ())
    hearing = asyncio.create_task(speech.transcribe(bytes(bed.folder / "go"), names))
    await asyncio.sleep(0.5)
    put_clock_ahead(seconds)
    await asyncio.sleep(0.1)
    bed.write("go", "")
    with bed.measured():
        return (await hearing).text


async def _endless_question(bed: Bed, seconds: int) -> str:
    from tonttu.speech import wake  # Its libraries are large.

    spoken = seconds * audio.RATE
    vars(wake)["get_speech_timestamps"] = lambda heard, _: [{"end": min(len(heard), spoken)}]
    with bed.measured():
        heard = wake.utterance(repeat(_silence(1)))
    return kept(0 if heard is None else len(heard), spoken)


def _said(text: str, word: str) -> str:
    return kept(spoken_version([Reply([Markdown(text)])], "en").text.count(word), text.count(word))


async def _modes(bed: Bed, size: int) -> str:
    os.environ.update(TONTTU_VOICE="on", TONTTU_VOICE_URL=f"http://127.0.0.1:{bed.closed_port}")
    async with homelab(bed) as home:
        return await bed.in_turn(size, lambda number: home.ask("/voice never", chat=f"chat{number}"))


TRIALS = [
    Trial("voice: a recording", "speech/service.MAX_NOTE_SECONDS", _recording, "too long", Kind.EDGE),
    Trial("voice: its size", "speech/service.MAX_NOTE_BYTES", _large_note, "too long", Kind.EDGE),
    Trial("voice: recordings waiting", "speech/local.MOST_WAITING", _queue, "waiting already"),
    Trial(
        "voice: slow models",
        "speech/child.HANG_SECONDS",
        partial(_slow_models, ()),
        "no answer in",
        Kind.ROUGH,
    ),
    Trial(
        "voice: a slow fetch",
        "speech/child.FETCH_HANG_SECONDS",
        partial(_slow_models, ("fetch",)),
        "no answer in",
        Kind.ROUGH,
    ),
    Trial("voice: after the wake word", "speech/wake.LONGEST_SECONDS", _endless_question, CUT),
    Trial(
        "voice: sentences",
        "features/voice/spoken.MOST_SENTENCES",
        calling(lambda size: _said("It is up. " * size, "up")),
        CUT,
    ),
    Trial(
        "voice: characters",
        "features/voice/spoken.MOST_CHARS",
        calling(lambda size: _said("x" * (size - 1) + "?", "?")),
        CUT,
    ),
    Trial("voice: modes", "features/voice/modes.MOST_CHATS", _modes, "mode of their own", Kind.COUNT),
]

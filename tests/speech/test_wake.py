"""What Whisper's second opinion does to a detector that fires at the last block."""

from types import SimpleNamespace

import numpy as np
import pytest

from tonttu.core.errors import Problem
from tonttu.speech.audio import RATE, decode
from tonttu.speech.service import Heard
from tonttu.speech.wake import CALL_SECONDS, WakeWord


@pytest.mark.parametrize(
    ("heard", "wakes"),
    [
        (Heard("Hey Jarvis, my-", "en"), True),
        (Heard("Page Jervis.", "en"), True),
        (Heard("Эй, Джарвис", "ru"), True),
        (None, True),
        (Heard("Hey Charles, this...", "en"), False),
        (Heard("Hey Travis.", "en"), False),
    ],
)
async def test_only_plainly_other_words_overrule_the_detector(monkeypatch, heard, wakes):
    fired, lengths = [], []
    monkeypatch.setattr("pymicro_wakeword.MicroWakeWord.process_streaming", lambda *_: bool(fired))

    def sound():
        yield np.zeros(2 * RATE, np.int16)
        fired.append(True)
        yield np.zeros(800, np.int16)

    async def transcribe(audio, names):
        lengths.append(len(decode(audio)) / RATE)
        if not heard:
            raise Problem("I could not make out the words.")
        return heard

    assert await WakeWord("hey_jarvis").wait(sound(), SimpleNamespace(transcribe=transcribe)) is wakes
    assert lengths == [pytest.approx(CALL_SECONDS, abs=0.05)]

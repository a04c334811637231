"""Waits for the wake word, and then for the end of what is said."""

import asyncio
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from faster_whisper.vad import VadOptions, get_speech_timestamps
from pymicro_wakeword import MicroWakeWord, MicroWakeWordFeatures, Model
from rapidfuzz.fuzz import partial_ratio

from tonttu.core.errors import Problem
from tonttu.speech.audio import RATE, Samples, as_floats, voice_note
from tonttu.speech.service import ENGLISH, Speech

CALL_SECONDS = 1.25
# One letter in four may differ.
LEAST_LIKENESS = 75
PAUSE_SECONDS = 0.9
PATIENCE_SECONDS = 5
LONGEST_SECONDS = 20
CHECK_SECONDS = 0.25
# The detector may fire while the word's last syllable still sounds.
_SPEECH = VadOptions(min_speech_duration_ms=350, min_silence_duration_ms=300, speech_pad_ms=0)


class WakeWord:
    """A detector of 50 kB that knows one phrase. It can write nothing down, and takes near misses too."""

    def __init__(self, name: str) -> None:
        built_in = {model.value: model for model in Model}
        try:
            if model := built_in.get("_".join(name.lower().split())):
                self._detector = MicroWakeWord.from_builtin(model)
            else:
                self._detector = MicroWakeWord.from_config(Path(name))
        except (OSError, ValueError, KeyError, RuntimeError):
            choices = ", ".join(built_in)
            raise Problem(
                f"There is no wake word {name}: give {choices} or a microWakeWord JSON file."
            ) from None
        self.phrase: str = self._detector.wake_word

    async def wait(self, sound: Iterator[Samples], speech: Speech) -> bool:
        """False if the sound ends first."""
        while (call := await asyncio.to_thread(self._next_call, sound)) is not None:
            if not await self._is_other_words(call, speech):
                return True
        return False

    def _next_call(self, sound: Iterator[Samples]) -> Samples | None:
        """No more is ever held than the length of the phrase."""
        features, latest = MicroWakeWordFeatures(), np.zeros(0, np.int16)
        self._detector.reset()
        for block in sound:
            latest = np.concatenate([latest, block])[-int(CALL_SECONDS * RATE) :]
            if any(map(self._detector.process_streaming, features.process_streaming(block.tobytes()))):
                return latest
        return None

    async def _is_other_words(self, call: Samples, speech: Speech) -> bool:
        """Whisper overrules the detector only when it is sure, so that an accent loses no call."""
        try:
            heard = await speech.transcribe(voice_note(call), [self.phrase])
        except Problem:
            return False
        name = self.phrase.lower().rpartition(" ")[2]
        return heard.language == ENGLISH and partial_ratio(name, heard.text.lower()) < LEAST_LIKENESS


def utterance(sound: Iterator[Samples]) -> Samples | None:
    """What is said up to the first pause, or None if nobody speaks."""
    heard, checked, has_begun = np.zeros(0, np.int16), 0, False
    for block in sound:
        heard = np.concatenate([heard, block])
        if len(heard) - checked < CHECK_SECONDS * RATE:
            continue
        checked, spans = len(heard), get_speech_timestamps(as_floats(heard), _SPEECH)
        has_begun = bool(spans)
        end = spans[-1]["end"] + PAUSE_SECONDS * RATE if spans else PATIENCE_SECONDS * RATE
        if len(heard) >= min(end, LONGEST_SECONDS * RATE):
            break
    return heard if has_begun else None

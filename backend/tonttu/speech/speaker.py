"""Piper, in the owner's voice for its language and in the catalogue's for any other."""

import json
from functools import lru_cache
from pathlib import Path

import numpy as np
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidProtobuf
from piper import PiperVoice

from tonttu.core.errors import Problem
from tonttu.speech.audio import voice_note
from tonttu.speech.downloads import Downloads
from tonttu.speech.service import ENGLISH

VOICES = "rhasspy/piper-voices"
VOICES_IN_MEMORY = 2
PAUSE_SECONDS = 0.25


class Speaker:
    def __init__(self, chosen: str, downloads: Downloads) -> None:
        self._chosen = chosen
        self._downloads = downloads
        self._voice = lru_cache(VOICES_IN_MEMORY)(self._load)

    def warm_up(self) -> None:
        for language in (ENGLISH, self._chosen.partition("_")[0]):
            self._voice(language)

    def speak(self, text: str, language: str) -> bytes:
        voice = self._voice(language)
        rate = voice.config.sample_rate
        pause = np.zeros(int(rate * PAUSE_SECONDS), np.int16)
        parts = [part for sentence in voice.synthesize(text) for part in (sentence.audio_int16_array, pause)]
        return voice_note(np.concatenate([pause, *parts]), rate)

    def _load(self, language: str) -> PiperVoice:
        catalogue = json.loads(self._downloads.fetch(VOICES, "voices.json").read_bytes())
        if self._chosen not in catalogue:
            raise Problem(f"Piper has no voice {self._chosen}: check TONTTU_VOICE_SPEAKER.")
        fitting = [voice for voice in catalogue.values() if voice["language"]["family"] == language]
        if not fitting:
            raise Problem(f"Piper has no voice for the language “{language}”.")
        voice = min(
            fitting, key=lambda v: (v["key"] != self._chosen, v["quality"] != "medium", v["num_speakers"])
        )
        model = next(name for name in voice["files"] if Path(name).suffix == ".onnx")
        self._downloads.fetch(VOICES, f"{model}.json")
        file = self._downloads.fetch(VOICES, model)
        try:
            return PiperVoice.load(file)
        except (Fail, InvalidProtobuf, ValueError):
            raise Problem(f"The voice in {file.parent} is damaged: delete it, and I fetch it anew.") from None

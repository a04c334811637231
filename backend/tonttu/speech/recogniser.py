"""Whisper, kept from inventing words where nobody spoke."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import psutil
from faster_whisper import WhisperModel
from faster_whisper.audio import pad_or_trim
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_compression_ratio
from faster_whisper.vad import VadOptions, collect_chunks, get_speech_timestamps, get_vad_model
from numpy.typing import NDArray

from tonttu.core.errors import Problem
from tonttu.speech.audio import Samples, as_floats
from tonttu.speech.downloads import Downloads
from tonttu.speech.service import ENGLISH, Heard

WINDOW_SECONDS = 30
MOST_THREADS = 4
BEAMS = 5
# How much less likely a reading that names a service may be and still win, in log probability a token.
NAME_BONUS = 0.15
# Whisper's own marks of a window without speech, of guesswork, and of a phrase that loops.
MOST_NO_SPEECH = 0.6
LEAST_LOG_PROBABILITY = -1.0
MOST_COMPRESSION = 2.4
NO_SPEECH = "I heard no speech in that. Try again, closer to the microphone."
UNCLEAR = "I could not make out the words. Try again somewhere quieter, or type it."

# Whisper goes on in the manner of its prompt.
_MANNER = {ENGLISH: "Is it running? Why is it down? Check it, and show me the logs."}
_SPEECH = VadOptions(min_speech_duration_ms=200, max_speech_duration_s=WINDOW_SECONDS - 1)


def whisper_folder(model: str, downloads: Downloads) -> Path:
    """`model` is a repository such as openai/whisper-base, or a folder in faster-whisper's form."""
    if Path(model).is_absolute():
        return Path(model)
    if not (ready := downloads.folder / f"{model}-int8").exists():
        from tonttu.speech.weights import fetch_converted

        with downloads.alone():
            if not ready.exists():
                fetch_converted(model, downloads, ready)
    return ready


class Recogniser:
    def __init__(self, folder: Path) -> None:
        threads = min(psutil.cpu_count() or 1, MOST_THREADS)
        try:
            self._whisper = WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=threads)
        except (RuntimeError, ValueError):
            raise Problem(
                f"{folder} holds no usable Whisper model: check TONTTU_VOICE_MODEL, "
                "or delete the folder if I fetched it."
            ) from None

    def warm_up(self) -> None:
        get_vad_model()

    def transcribe(self, samples: Samples, names: Sequence[str]) -> Heard:
        audio = as_floats(samples)
        if not (spans := get_speech_timestamps(audio, _SPEECH)):
            raise Problem(NO_SPEECH)
        windows, _ = collect_chunks(audio, spans, max_duration=WINDOW_SECONDS)
        if not (heard := [words for window in windows if (words := self._window(window, names))]):
            raise Problem(NO_SPEECH)
        return Heard(" ".join(each.text for each in heard), heard[0].language)

    def _window(self, audio: NDArray[np.float32], names: Sequence[str]) -> Heard | None:
        """`WhisperModel.transcribe` would encode twice to detect the language, and encoding is the cost."""
        whisper, is_multilingual = self._whisper, self._whisper.model.is_multilingual
        encoded = whisper.encode(pad_or_trim(whisper.feature_extractor(audio)))
        language = whisper.model.detect_language(encoded)[0][0][0][2:-2] if is_multilingual else ENGLISH
        tokenizer = Tokenizer(whisper.hf_tokenizer, is_multilingual, "transcribe", language)
        expected = f"{', '.join(names)}. {_MANNER.get(language, '')}" if names else None
        prompt = whisper.get_prompt(tokenizer, [], without_timestamps=True, hotwords=expected)
        (result,) = whisper.model.generate(
            encoded,
            [prompt],
            beam_size=BEAMS,
            num_hypotheses=BEAMS,
            return_scores=True,
            return_no_speech_prob=True,
        )
        readings = zip(result.scores, map(tokenizer.decode, result.sequences_ids), strict=True)
        _, text = max(
            (score + NAME_BONUS * _has_a_name(text, names), text.strip()) for score, text in readings
        )
        if result.no_speech_prob > MOST_NO_SPEECH or not any(map(str.isalnum, text)):
            return None
        if result.scores[0] < LEAST_LOG_PROBABILITY or get_compression_ratio(text) > MOST_COMPRESSION:
            raise Problem(UNCLEAR)
        return Heard(text, language)


def _has_a_name(text: str, names: Sequence[str]) -> bool:
    return bool(names and re.search(rf"\b(?:{'|'.join(map(re.escape, names))})\b", text, re.IGNORECASE))

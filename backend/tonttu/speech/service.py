"""What the backend asks of speech models, wherever they run."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, Protocol

from tonttu.core.errors import Problem

if TYPE_CHECKING:
    from tonttu.settings import Settings

MAX_NOTE_SECONDS = 60
MAX_NOTE_BYTES = 20 * 2**20
MAX_SPOKEN_CHARS = 400
ENGLISH = "en"
TOO_LONG = (
    f"That recording is too long: keep it under {MAX_NOTE_SECONDS} seconds and {MAX_NOTE_BYTES >> 20} MB."
)


@dataclass(frozen=True)
class Heard:
    text: str
    language: str
    """A code such as `de`."""


class Speech(Protocol):
    """Each method raises `Problem`. The models are fetched when first needed."""

    async def prepare(self) -> None:
        """Fetches the models and tries that they load, but does not keep them in memory."""

    async def wake(self) -> None:
        """Loads what hearing needs, for a recording that is on its way."""

    async def transcribe(self, audio: bytes, names: Sequence[str]) -> Heard:
        """`names` are words to expect, the likeliest first."""

    async def speak(self, text: str, language: str) -> bytes:
        """Opus in Ogg."""

    async def progress(self) -> str:
        """How far a download has come, or nothing."""


def require_extra() -> None:
    if not all(map(find_spec, ("faster_whisper", "piper", "pymicro_wakeword"))):
        raise Problem(
            "The speech libraries are not installed: run `make voice`, or `pip install '.[voice]'`."
        )


def open_speech(settings: "Settings") -> Speech:
    if settings.voice_url:
        from tonttu.speech.remote import RemoteSpeech

        return RemoteSpeech(settings.voice_url)
    from tonttu.speech.local import LocalSpeech

    return LocalSpeech.of(settings)

"""What passes between Tonttu and the process that holds the speech models.

Orders go in pickled. Reports come out as lines of JSON, since that process reads strangers' recordings.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple


@dataclass(frozen=True)
class Prepare:
    pass


@dataclass(frozen=True)
class Wake:
    pass


@dataclass(frozen=True)
class Transcribe:
    audio: bytes
    names: tuple[str, ...]


@dataclass(frozen=True)
class Speak:
    text: str
    language: str


Order = Prepare | Wake | Transcribe | Speak


class Report(NamedTuple):
    """An order gets any number of `progress`, and then one of the others."""

    kind: Literal["progress", "problem", "done"]
    text: str = ""
    """When done, a transcript, or a voice note in base64."""
    language: str = ""

"""Makes a program's output safe and short enough to show."""

import re
from collections.abc import Sequence
from datetime import datetime

from tonttu_adapter.redaction import Redactor

LONGEST_LINE = 2000
_BEFORE_HIT = 100

_ESCAPES = re.compile(
    r"\x1b\[[0-?]*+[ -/]*+[@-~]|\x1b\][^\x07\x1b\n]*+(?:\x07|\x1b\\)?|\x1b[ -/]*+[0-~]"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff]"
)


def plain(text: str) -> str:
    """Without colour codes, control characters, and marks that reorder text."""
    line = text.removesuffix("\n")
    return (line if line.isprintable() else _ESCAPES.sub("", line)).rstrip()


def shortened(text: str, limit: int = LONGEST_LINE) -> str:
    """Only for redacted text: half a secret can no longer be recognised."""
    return text if len(text) <= limit else text[: limit - 1] + "…"


def shortened_to_hit(text: str, needles: Sequence[str], limit: int = LONGEST_LINE) -> str:
    """Never to a part that lacks what was searched for. `needles` are casefolded."""
    head = shortened(text, limit)
    if not needles or any(map(head.casefold().__contains__, needles)):
        return head
    found = max(map(text.casefold().find, needles))
    return shortened("…" + text[max(found - _BEFORE_HIT, 0) :], limit)


def presentable(text: str, redactor: Redactor) -> str:
    return shortened(redactor.redact(plain(text)))


def moment(stamp: str | None) -> datetime | None:
    """Docker writes "never" as the year 1."""
    return datetime.fromisoformat(stamp) if stamp and not stamp.startswith("0001") else None

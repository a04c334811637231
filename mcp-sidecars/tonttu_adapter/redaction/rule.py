"""One way in which a secret shows in text.

Every pattern starts at a literal or a word's edge and repeats possessively or within a bound, which
keeps the time linear in the text.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from tonttu_adapter.redaction.words import is_harmless

QUOTED = r"""\\"(?:(?!\\")[^\n])*+|"(?:\\.|[^"\\\n])*+|'[^'\n]*+"""
"""Up to the closing quote, which a line that was cut may lack."""
ARGUMENT = rf"(?P<secret>{QUOTED}|[^\s\"']\S*+)"
_RUNS = re.sub(rb"[\w.+/=\x80-\xff-]", b"x", bytes(range(256)))
_ZEROS = bytes.maketrans(b"123456789", b"000000000")


def outline_of(text: str) -> bytes:
    """With a 0 for each digit."""
    return text.encode(errors="replace").translate(_ZEROS)


def runs_in(outline: bytes) -> bytes:
    """With an x for each character that a token may hold."""
    return outline.translate(_RUNS)


def is_meaningful(value: str) -> bool:
    return not is_harmless(value)


def is_no_word(value: str) -> bool:
    return not is_harmless(value) and not re.fullmatch(r"[A-Za-z][a-z-]*[.,:;!?]*", value)


@dataclass(frozen=True, eq=False)
class Rule:
    """`cues` are lower-case texts, one of which must be present: a test far cheaper than the pattern."""

    cues: tuple[str, ...]
    pattern: str
    accepts: Callable[[str], bool] = is_meaningful
    run: int = 0
    """Each match has this many of a token's characters in a row, which most lines have nowhere."""

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.pattern)

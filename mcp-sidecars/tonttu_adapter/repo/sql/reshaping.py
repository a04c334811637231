"""Redaction knows a secret only while it is whole, so a query that could take one apart must not see it.

Most queries only compare, count and pass values on, and run on the tables as they are. For any other, the
text of each column that it reads is redacted first.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from tonttu_adapter.docker.text import plain
from tonttu_adapter.errors import AdapterError
from tonttu_adapter.redaction import Redactor

MOST_VALUES = 50_000
MOST_CHARS = 2_000_000

Key = TypeVar("Key")

_QUOTED = re.compile(r"""'[^']*+'|"[^"]*+\"""")
_NAME = r"[\w.]++"
_FOLDED = rf"\b(?:lower|upper)\((?:{_NAME}|'')\)"
# What gives a truth, a number, a time, or a value as it was. A format must be written out, as it is echoed.
_KEEPS_WHOLE = re.compile(
    rf"{_FOLDED}(?=[=<>!]|(?:not )?(?:i?like(?:'| {_FOLDED})|in\())|(?:=|\bi?like ){_FOLDED}"
    r"|\b(?:now\(\)|current_date|current_timestamp)-(?![->])"
    r"|\b(?:count|sum|total|avg|min|max|round|abs|length|date|time|datetime|julianday|unixepoch|extract|now"
    r"|select|from|join|on|using|where|having|by|as|in|exists|and|or|not|when|then|else|filter|over)\("
    rf"|\b(?:strftime|date_trunc)\(''|\bto_char\({_NAME},''|\bcoalesce\((?=sum\(|avg\()"
    r"|::(?:date|timestamp|timestamptz|interval|numeric|int|integer|bigint|float)\b"
)
_RESHAPES = re.compile(
    r"[^\w ,.;'()=<>!+*/%~]|/\*"  # any other operator, and a comment, which could hide a quote
    r"|[\w']\(|\)\."  # any other call: in PostgreSQL `(x).f` is one
    # PostgreSQL cuts text short where it meets a `name`, and where it is no time zone.
    r"|\b(?:user|(?:current|session)_(?:user|role|schema|catalog))\b|\b(?:name|quoted)'|\bzone\b(?!')"
)
_NEEDS_NO_BRACKETS = re.compile(r"(?i)json_(?:each|tree)")


def may_reshape(sql: str) -> bool:
    """True for all that is not known to leave text whole, in SQLite and PostgreSQL alike."""
    bare = _QUOTED.sub(lambda quoted: "''" if quoted[0][0] == "'" else " quoted ", sql)
    tight = re.sub(r" ?([^\w ]) ?", r"\1", re.sub(r"[ \t\r\n]+", " ", bare.lower()))
    return bool(_RESHAPES.search(_KEEPS_WHOLE.sub(",", tight)) or _NEEDS_NO_BRACKETS.search(sql))


@dataclass
class Sieve:
    """Finds the values that hold a secret, among as many as one query may have checked."""

    redactor: Redactor
    _values: int = 0
    _chars: int = 0

    def masked(self, column: str, values: Iterable[tuple[Key, str]]) -> dict[Key, str]:
        """What is to stand for each of them, by the key that it came with."""
        texts = {}
        for key, value in values:
            self._values, self._chars = self._values + 1, self._chars + len(value)
            if self._values > MOST_VALUES or self._chars > MOST_CHARS:
                raise AdapterError(
                    "invalid",
                    f"{column} has too much text to check for secrets that the query could take apart: "
                    "leave it out, or only select, compare and count, with no function on text.",
                )
            texts[key] = plain(value)
        return {key: safe for key, text in texts.items() if (safe := self.redactor.redact(text)) != text}

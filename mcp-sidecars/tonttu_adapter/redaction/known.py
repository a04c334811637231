"""Finds secrets that were learned earlier, by value or by fingerprint."""

import base64
import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple, Protocol
from urllib.parse import quote, quote_plus, unquote

from tonttu_adapter.redaction.patterns import Span

# Sampling three characters in every four meets each text of six or more, however many are known.
_GRAM, _STRIDE = 3, 4
_SHORTEST = _GRAM + _STRIDE - 1
_LONGEST_FINGERPRINTED = 256
_WORD = re.compile(rf"\S{{{_SHORTEST},}}")
_PIECE = re.compile(r"[^\W_]+|\S")

_Shape = tuple[str, int]  # a salt and a length


class Fingerprint(NamedTuple):
    salt: str
    length: int
    digest: str
    spaced: bool
    """Whether it holds white space. Most do not, and are sought word by word, which is far quicker."""


class FingerprintLike(Protocol):
    @property
    def salt(self) -> str: ...
    @property
    def length(self) -> int: ...
    @property
    def digest(self) -> str: ...
    @property
    def spaced(self) -> bool: ...


class KnownValues:
    """One thread may add while others search: the lists of the index only grow."""

    def __init__(self) -> None:
        self._secrets: set[str] = set()
        self._forms_by_gram: dict[tuple[str, ...], list[str]] = {}
        self._salt = os.urandom(16).hex()

    def add(self, secret: str) -> None:
        if secret in self._secrets:
            return
        self._secrets.add(secret)
        for form in _forms(secret):
            for gram in {tuple(form[offset : offset + _GRAM]) for offset in range(_STRIDE)}:
                self._forms_by_gram.setdefault(gram, []).append(form)

    def find(self, text: str) -> Iterator[Span]:
        if not self._secrets:
            return
        grams = zip(*[text[offset::_STRIDE] for offset in range(_GRAM)], strict=False)
        for form in set(chain.from_iterable(filter(None, map(self._forms_by_gram.get, grams)))):
            start = text.find(form)
            while start >= 0:
                yield start, start + len(form)
                start = text.find(form, start + len(form))

    def fingerprints(self) -> list[Fingerprint]:
        return sorted(
            Fingerprint(self._salt, len(secret), _digest(self._salt, secret), not _WORD.fullmatch(secret))
            for secret in tuple(self._secrets)
            if len(secret) <= _LONGEST_FINGERPRINTED
        )


class KnownFingerprints:
    """Recognises a secret that stands between spaces or punctuation, without ever holding it."""

    def __init__(self) -> None:
        self._in_words: frozenset[_Shape] = frozenset()
        self._across_words: frozenset[_Shape] = frozenset()
        self._digests: set[str] = set()

    def add(self, fingerprints: Iterable[FingerprintLike]) -> None:
        added = list(fingerprints)
        self._digests.update(each.digest for each in added)
        self._in_words |= {(each.salt, each.length) for each in added if not each.spaced}
        self._across_words |= {(each.salt, each.length) for each in added if each.spaced}

    def find(self, text: str) -> Iterator[Span]:
        if self._across_words:
            yield from self._search(text, self._across_words)
        if self._in_words:
            found = {word: self._search(word, self._in_words) for word in set(_WORD.findall(text))}
            for word in _WORD.finditer(text):
                yield from ((word.start() + start, word.start() + end) for start, end in found[word[0]])

    def _search(self, text: str, shapes: Iterable[_Shape]) -> list[Span]:
        pieces = [piece.span() for piece in _PIECE.finditer(text)]
        ends = {end for _, end in pieces}
        return [
            (start, start + length)
            for salt, length in shapes
            if length <= len(text)
            for start, _ in pieces
            if start + length in ends and _digest(salt, text[start : start + length]) in self._digests
        ]


def _digest(salt: str, text: str) -> str:
    return hashlib.blake2s((salt + text).encode(errors="replace"), digest_size=16).hexdigest()


def _forms(secret: str) -> set[str]:
    """The ways in which programs print a secret."""
    raw = secret.encode(errors="replace")
    forms = {
        secret,
        unquote(secret),
        quote(raw),
        quote(raw, safe=""),
        quote_plus(raw),
        json.dumps(secret)[1:-1],
    }
    forms.add(base64.b64encode(raw).decode())
    # Inside a longer base64 text, such as "user:secret", it can fall at any of three alignments.
    for lead, skipped in ((0, 0), (1, 2), (2, 3)):
        encoded = base64.b64encode(bytes(lead) + raw).decode()[skipped : (lead + len(raw)) * 4 // 3]
        forms |= {encoded, encoded.replace("+", "-").replace("/", "_")}
    return {form for form in forms if len(form) >= _SHORTEST}

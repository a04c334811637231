"""What the words of a question mean, in the languages of `vocabulary.toml`."""

import re
import tomllib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache
from pathlib import Path

# These scripts put no spaces around a word, or glue endings to it.
_UNSPACED = "\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]+|[^\W_{_UNSPACED}]+(?:[-_./:]+[^\W_{_UNSPACED}]+)*")
# Longer text is a pasted log or a story, and its start says what is wanted.
READ_CHARS = 500
_SIMPLE_QUESTION_WORDS = 25
_HTTP_ERROR = re.compile(r"40[0134]s?|50[0-4]s?")


class Meaning(StrEnum):
    FAILURE = auto()
    NEGATION = auto()
    WORKING = auto()
    WHY = auto()
    FINE = auto()
    RUNNING = auto()
    FIX = auto()
    EVERYTHING = auto()
    PRONOUN = auto()
    LOGS = auto()
    ERRORS = auto()
    SHOW = auto()
    LATEST = auto()
    ASKS = auto()
    MEMORY = auto()
    CPU = auto()
    DISK = auto()
    HOST = auto()
    EVENTS = auto()
    IMAGES = auto()
    VOLUMES = auto()
    NETWORKS = auto()
    SETTINGS = auto()
    CONTAINERS = auto()
    UPDATES = auto()
    SECURITY = auto()
    SINCE = auto()
    DATABASE = auto()
    CACHE = auto()
    PROXY = auto()
    VPN = auto()
    WORKFLOWS = auto()
    RUNS = auto()
    STACKS = auto()
    ENVIRONMENTS = auto()
    NIGHT = auto()
    YESTERDAY = auto()
    TODAY = auto()
    WEEK = auto()
    COURTESY = auto()
    BEFORE_NAME = auto()
    FILLER = auto()


@dataclass(frozen=True)
class Word:
    text: str
    """In lower case, without accents."""
    meanings: frozenset[Meaning]

    @property
    def is_strange(self) -> bool:
        return not self.meanings and not self.text.isdecimal()

    @property
    def is_unspaced(self) -> bool:
        """It is in a script without spaces, and so may be a whole sentence."""
        return bool(re.match(f"[{_UNSPACED}]", self.text))


def read_words(question: str, most_chars: int = READ_CHARS) -> list[Word]:
    texts = _WORD.findall(plain(question[:most_chars]))
    meanings = [_meanings_of(text) for text in texts]
    for length in (2, 3):
        for start in range(len(texts) - length + 1):
            phrase = _vocabulary().get("_".join(texts[start : start + length]), set())
            for of_word in meanings[start : start + length]:
                of_word |= phrase
    for of_word in meanings:
        if Meaning.WORKING in of_word:  # "log in"
            of_word.discard(Meaning.LOGS)
    return [Word(text, frozenset(of_word)) for text, of_word in zip(texts, meanings, strict=True)]


def meanings_in(words: Sequence[Word]) -> set[Meaning]:
    return {meaning for word in words for meaning in word.meanings}


def is_listed(word: Word) -> bool:
    """As against one that only starts like a word of the vocabulary, as "broker" does."""
    return word.text in _vocabulary()


def is_simple(words: Sequence[Word]) -> bool:
    """Whether a card and a sentence answer it."""
    return len(words) <= _SIMPLE_QUESTION_WORDS and Meaning.FIX not in meanings_in(words)


def _meanings_of(text: str) -> set[Meaning]:
    vocabulary = _vocabulary()
    if re.match(f"[{_UNSPACED}]", text):
        return {meaning for entry, meanings in vocabulary.items() if entry in text for meaning in meanings}
    if _HTTP_ERROR.fullmatch(text):
        return {Meaning.ERRORS}
    if not text.isalpha() and text.isascii():  # Punctuation or digits make it a name.
        return set()
    entries = [text, *(f"{text[:end]}*" for end in range(3, min(len(text), 20) + 1))]
    return {meaning for entry in entries for meaning in vocabulary.get(entry, ())}


def plain(text: str) -> str:
    """In lower case, without accents or apostrophes."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    # "isn't" and "what's" are one word each, while "jellyfin's" and "l'image" are two.
    bare = re.sub(r"(?<=n)['’](?=t\b)|(?:(?<=\bwhat)|(?<=\bit)|(?<=\bi)|(?<=\bhow))['’]", "", bare)
    return re.sub(r"['’]s\b|\b\w['’]|https?://", " ", bare)


@cache
def _vocabulary() -> dict[str, set[Meaning]]:
    sections = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))
    vocabulary: dict[str, set[Meaning]] = {}
    for meaning, languages in sections.items():
        for entry in plain(" ".join(languages.values())).split():
            vocabulary.setdefault(entry, set()).add(Meaning(meaning))
    return vocabulary

"""The fixed words for guests, in the languages of `phrasebook.toml`. They need no model."""

import tomllib
from collections.abc import Mapping
from enum import StrEnum, auto
from functools import cache
from pathlib import Path

from tonttu.features.inbox.phrases import words_of

DEFAULT_LANGUAGE = "en"


class Phrase(StrEnum):
    LANGUAGE = auto()
    """Its name in English."""
    WELCOME = auto()
    RECEIVED = auto()
    PASSED_ON = auto()
    OUTAGE = auto()
    BACK = auto()
    UP = auto()
    DOWN = auto()
    UNKNOWN = auto()
    HOLDING = auto()
    """The draft when there is no better one."""
    DECLINED = auto()
    TOO_MANY = auto()
    NOT_HEARD = auto()
    MY_PLEASURE = auto()
    THANKS = auto()
    """Not said but heard: the words of a message that only thanks."""
    MARKS = auto()
    """Not said but heard: common words by which the language is known."""


def say(phrase: Phrase, language: str, service: str = "") -> str:
    return _book().get(language, _book()[DEFAULT_LANGUAGE])[phrase].format(service=service)


def language_of(text: str) -> str | None:
    """None unless one language has more of its common words in the text than any other."""
    words = set(words_of(text).split())
    scores = [(len(words & _heard(code, Phrase.MARKS, Phrase.THANKS)), code) for code in _book()]
    (best, code), (second, _), *_ = sorted(scores, reverse=True)
    return code if best > second else None


def only_thanks(text: str) -> bool:
    words = set(words_of(text).split())
    return bool(words) and "?" not in text and any(words <= _heard(code, Phrase.THANKS) for code in _book())


@cache
def _heard(language: str, *kinds: Phrase) -> frozenset[str]:
    return frozenset(word for kind in kinds for word in words_of(_book()[language][kind]).split())


@cache
def _book() -> Mapping[str, Mapping[str, str]]:
    return tomllib.loads(Path(__file__).with_name("phrasebook.toml").read_text(encoding="utf-8"))

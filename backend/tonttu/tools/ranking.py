"""Ranks tools by how well their words fit a question's. It takes no model, so it costs milliseconds."""

import math
import re
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

from tonttu.core.tool import Tool

READ_CHARS = 600
# What a word is worth by where a tool has it.
IN_NAME, IN_SUMMARY, IN_DETAILS = 1.0, 0.8, 0.35
RELATED, MISSPELT = 0.75, 0.6
LEAST_GUESSED_CHARS, LEAST_LIKENESS = 6, 0.85
# A word that no tool has is probably a thing to look for, which favours the tools that search.
SEARCH_BONUS = 1.25
# Of two tools that match alike, the one with less else in its name is the likelier.
COVERAGE_BONUS = 0.25

_WORD = re.compile(r"[^\W_]+")
_PATH = re.compile(r"(?<!\S)[~.]*/\S+")
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_ENDINGS = (("ies", "i"), ("sses", "ss"), ("ss", "ss"), ("us", "us"), ("s", ""))
_DERIVED = re.compile(r"(?<=\w{3})(?:ing|ed|ly|ure|(?<=[ts])ion|e)$")
_DOUBLED = re.compile(r"(?<=\w{2})(\w)\1$")


@dataclass(frozen=True)
class Fit:
    tool: Tool
    score: float
    named: frozenset[str]
    """The question's terms that are in the tool's name or keywords."""
    described: frozenset[str]
    """Those that are only in its description."""
    names_server: bool


class Index:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self.tools = tools
        self._places = defaultdict[str, dict[int, float]](dict)
        for number, tool in enumerate(tools):
            for term, weight in _weights(tool).items():
                self._places[term][number] = weight
        self._servers = [_server_terms(tool.server) for tool in tools]
        self._names = [terms(tool.name) - _server_terms(tool.server) for tool in tools]

    def rank(self, question: str) -> list[Fit]:
        """A term counts once, and for more the fewer tools have it."""
        question = _PATH.sub("path file", question[:READ_CHARS])
        found = defaultdict[int, dict[str, tuple[float, float]]](dict)
        asked = {term: self._readings(term) for term in terms(question) | self._compounds(question)}
        for term, readings in asked.items():
            for form, trust in readings.items():
                places = self._places.get(form, {})
                rarity = math.log(1 + (len(self.tools) + 1) / (len(places) + 1))
                for number, weight in places.items():
                    hit = (trust * weight * rarity, weight)
                    found[number][term] = max(hit, found[number].get(term, hit))
        mentions = _mentions(question)
        seeks = any(map(self._places.keys().isdisjoint, asked.values()))
        fits = [self._fit(number, hits, mentions, seeks) for number, hits in found.items()]
        return sorted(fits, key=lambda fit: (-fit.score, len(fit.tool.name), fit.tool.name))

    def _compounds(self, question: str) -> set[str]:
        """Two words that a tool writes as one, such as "home assistant"."""
        pairs = pairwise(_WORD.findall(question.casefold()))
        joined = {_stem(first + second) for first, second in pairs}
        return {term for term in joined if len(term) >= LEAST_GUESSED_CHARS and term in self._places}

    def _readings(self, term: str) -> dict[str, float]:
        """A word that no tool has may be a slip of the finger."""
        forms = _forms(term)
        if len(term) < LEAST_GUESSED_CHARS or not self._places.keys().isdisjoint(forms):
            return forms
        alike = [known for known in self._places if known[0] == term[0]]
        return forms | dict.fromkeys(get_close_matches(term, alike, n=1, cutoff=LEAST_LIKENESS), MISSPELT)

    def _fit(self, number: int, hits: dict[str, tuple[float, float]], mentions: set[str], seeks: bool) -> Fit:
        server, name = self._servers[number], self._names[number]
        own = {term: weight for term, (_, weight) in hits.items() if server.isdisjoint(_forms(term))}
        named = frozenset(term for term, weight in own.items() if weight == IN_NAME)
        described = frozenset(term for term, weight in own.items() if weight == IN_SUMMARY)
        score = sum(score for score, _ in hits.values())
        score *= 1 + COVERAGE_BONUS * len(name & mentions) / max(len(name), 1)
        score *= SEARCH_BONUS if seeks and "search" in name else 1
        return Fit(self.tools[number], score, named, described, not server.isdisjoint(mentions))


def terms(text: str) -> set[str]:
    words = _WORD.findall(f"{text} {_HUMP.sub(' ', text)}".casefold())
    return {_stem(word) for word in words if word not in _lexicon().common and not word.isdecimal()}


def names_server(question: str, server: str) -> bool:
    return not _server_terms(server).isdisjoint(_mentions(question[:READ_CHARS]))


def _mentions(question: str) -> set[str]:
    return {form for term in terms(question) for form in _forms(term)}


def _server_terms(server: str) -> set[str]:
    return terms(server) - {"mcp", "server", "adapter", "tonttu"}


def _weights(tool: Tool) -> dict[str, float]:
    summary, _, details = tool.description.partition(". ")
    fields = " ".join(tool.schema.get("properties", ()))
    by_weight = {
        IN_DETAILS: terms(f"{details} {fields}"),
        IN_SUMMARY: terms(summary),
        IN_NAME: terms(f"{tool.name} {tool.keywords}") | _server_terms(tool.server),
    }
    return {term: weight for weight, found in by_weight.items() for term in found}


def _forms(term: str) -> dict[str, float]:
    return dict.fromkeys(_lexicon().related.get(term, ()), RELATED) | {term: 1.0}


@lru_cache(maxsize=1024)
def _stem(word: str) -> str:
    if len(word) > 3:
        word = next((word.removesuffix(end) + new for end, new in _ENDINGS if word.endswith(end)), word)
    return _DOUBLED.sub(r"\1", _DERIVED.sub("", word)).replace("y", "i")


@dataclass(frozen=True)
class _Lexicon:
    common: frozenset[str]
    related: dict[str, set[str]]


@cache
def _lexicon() -> _Lexicon:
    lists = tomllib.loads(Path(__file__).with_name("related.toml").read_text(encoding="utf-8"))
    related: dict[str, set[str]] = {}
    for line in lists["related"].strip().splitlines():
        said, _, meant = line.partition(":")
        for word in said.split():
            related.setdefault(_stem(word), set()).update(map(_stem, meant.split()))
    return _Lexicon(frozenset(lists["common"].split()), related)

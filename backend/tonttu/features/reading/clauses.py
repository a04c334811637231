"""Tells what a message asks for from what it only tells, by its clauses' build, whatever their topic."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from tonttu.features.reading.words import READ_CHARS, Meaning, Word, meanings_in, plain, read_words

_PLAIN_WORDS = 20
_TERSE_WORDS = 6
_QUOTED = re.compile(r'["“`][^"”`]*["”`]')
# The commas of a list ("a, b and c") are no pause.
_PAUSE = re.compile(
    rf"(?P<quoted>{_QUOTED.pattern})|(?<=\?)(?![?!])|[;!\n。]|[.:](?:\s|$)| [-–—] | (?:and )?then "
    r"|,(?! (?:[\w.-]+, )*[\w.-]+,? and [\w.-]+(?: please| pls| now)*\W*$)(?:\s|$)| (?=because |so that )"
)
_RIDER = re.compile(r" (?=(?:and now|but|when|whenever) )")
_OPENING = re.compile(r"^\W*(?:(?:please|pls|plz|hey|hi|ok|okay|so|and|also|now|just|tonttu|bitte)\b\W*)*")
_QUESTION = re.compile(
    r"(?:whats?|which|where|who|why|hows?|is|are|does|should|tell me)\b|when (?:did|do|does|is|was|will)\b"
    r"|(?:do|did|can|could|would|will|have|am) (?:i|we|you|u|any)\b"
    r"|(?:any|do|did|has|have|was|were|can|could|will)\b.*\?"
)
_IMPERATIVE = re.compile(
    r"(?:search|grep|find|graph|chart|plot|check|scan|describe|explain|compare|(?:give|get|send) me|gimme"
    r"|i (?:want|need|would like)|id like|let me see|last \d+ (?:\w+ )?(?:lines|errors))\b"
)
_STATEMENT = re.compile(
    r"\b(?:(?:is|are|was|were|has|had|does|did|wo|ca)nt|is|are|was|were|has|had|been|gets|got|keeps|kept"
    r"|says|said|shows|gives|throws|went|gone|tried|wanted)\b|\bfull\W*$"
)
_AFTERWARDS = re.compile(r"(?:\b(?:and|but|well)|[,.;])\s+now\b")
_TROUBLE = {Meaning.FAILURE, Meaning.NEGATION, Meaning.RUNNING, Meaning.WORKING}
_REVIEWS = {Meaning.UPDATES, Meaning.SECURITY}


@dataclass(frozen=True)
class Clause:
    text: str
    """In `plain` letters, less any "please" or "so" at its start."""

    @cached_property
    def words(self) -> list[Word]:
        return read_words(self.text)

    @property
    def is_courtesy(self) -> bool:
        return all(Meaning.COURTESY in word.meanings or word.text == "you" for word in self.words)

    @property
    def is_statement(self) -> bool:
        return bool(_STATEMENT.search(self.text)) and not _QUESTION.match(self.text)

    @property
    def is_request(self) -> bool:
        """As "show the log" is, while "latest image crashes" and "list of films is empty" are not."""
        if _QUESTION.match(self.text):
            return True
        first = self.words[0].meanings
        is_imperative = _IMPERATIVE.match(self.text) or (
            Meaning.SHOW in first and Meaning.LATEST not in first
        )
        is_question = "?" in self.text and meanings_in(self.words) & {Meaning.ASKS, Meaning.WHY}
        return bool(is_imperative or is_question) and not self.is_statement


@dataclass(frozen=True)
class Clauses:
    stretches: Sequence[str]
    """From one pause to the next, in lower case. Each is a clause, with any "when" or "but" that runs on."""

    @cached_property
    def each(self) -> list[Clause]:
        """Without courtesies and quotations."""
        parts = (part for each in self.stretches for part in _RIDER.split(plain(_QUOTED.sub("", each))))
        clauses = (Clause(_OPENING.sub("", part).strip()) for part in parts)
        return [clause for clause in clauses if not clause.is_courtesy]

    @property
    def is_plain_request(self) -> bool:
        """It is short and does nothing but ask."""
        is_short = sum(len(clause.words) for clause in self.each) <= _PLAIN_WORDS
        return is_short and all(clause.is_request for clause in self.each)

    def is_label(self, words: Sequence[Word], *, names: int) -> bool:
        """Such as "sonarr logs": topics, and nothing said of them. Among `words`, so many may be names."""
        is_phrase = self._is_one_phrase and not any(word.is_unspaced for word in words)
        tells = any(word.meanings & _TROUBLE and not word.meanings & _REVIEWS for word in words)
        return is_phrase and not tells and sum(word.is_strange for word in words) <= names

    @property
    def asking(self) -> list[Word]:
        """The words of those that may be a request. A story has none."""
        if self._is_one_phrase and len(self.each[0].words) <= _TERSE_WORDS:
            return self.each[0].words
        return [word for each in self.each if each.is_request or "?" in each.text for word in each.words]

    @property
    def _is_one_phrase(self) -> bool:
        return len(self.each) == 1 and not self.each[0].is_statement


def read_clauses(text: str) -> Clauses:
    stretches = _between_pauses(unicodedata.normalize("NFKC", text[:READ_CHARS]).lower().replace("’", "'"))
    return Clauses([" ".join(each.split()) for each in stretches if each.strip()])


def _between_pauses(text: str) -> Iterator[str]:
    start = 0
    for pause in _PAUSE.finditer(text):
        if not pause["quoted"]:
            yield text[start : pause.start()]
            start = pause.end()
    yield text[start:]


def tells_of_aftermath(text: str) -> bool:
    """As in "change one line, and now it will not start", which only opens like an order."""
    afterwards = " ".join(_AFTERWARDS.split(plain(text[:READ_CHARS]))[1:])
    return bool(meanings_in(read_words(afterwards)) & {Meaning.FAILURE, Meaning.NEGATION, Meaning.ERRORS})

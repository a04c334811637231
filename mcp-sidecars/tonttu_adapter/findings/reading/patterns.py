"""Fold a log's entries into patterns: one for each thing it says, however often it says it."""

import re
from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property, lru_cache

from tonttu_adapter.findings.reading import vocabulary
from tonttu_adapter.findings.reading.entries import Entry, group, without_frames
from tonttu_adapter.findings.reading.formats import Level, Parsed
from tonttu_adapter.findings.reading.visitors import own_words
from tonttu_adapter.schema import LogLine

_UUID = re.compile(r"\b[\da-f]{8}-[\da-f-]{27}\b")
_CALL_ID = r'~\w{6,}|(?<=[iI][dD])"?[=:] ?"?[\w-]{12,}'
# Numbers, ids and paths vary between repeats. A server's address and an HTTP status tell patterns apart.
_VARIABLE = re.compile(
    r'(?=[\d"s/~=:-])(?:'  # Looking at the first character halves the time.
    r'(\d+\.\d+\.\d+\.\d+:\d{1,4}\b|(?:" |status"?[=:] ?|-> )[1-5]\d\d\b)'
    rf"|{_CALL_ID}|\d[\da-f-]*|(?<![:/\w])/[^\s\"']*)"
)
# What differs each time although the very same thing happens: clocks, and the numbers of processes and calls.
_INCIDENTAL = re.compile(
    r"\d{1,2}(?::\d\d){2}[.,\d]*|[\d.]{1,20} ?[mµ]?s\b|(?i:(?:\b|(?<=_))[pt]id\W{1,2}\d+)|\[[\d:]+\]"
    rf"|\d{{0,10}}[#*]\d+|^\d+ |{_CALL_ID}"
    rf"|(?:(?<=\d:)|(?<=port[ =]))[3-6]\d{{4}}\b|{_UUID.pattern}"
)
_METHOD = re.compile("GET|POST|PUT|PATCH|DELETE|HEAD")
_JUDGED_CHARACTERS = 700
_DASHES_IN_A_UUID = 4
_MOST_RUNS = 50
_REMEMBERED = 512
_BAD_REQUESTS = frozenset((*range(400, 500), 501, 505))

WORD = re.compile(r"[^\W\d]{2,}")
ROUTINE_FROM = 3
"""Said this often, a line is part of a routine."""


@dataclass(eq=False)
class Pattern:
    entries: list[Entry] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    """Where in the log each repeat stands, counted in entries."""

    @property
    def earliest(self) -> Entry:
        return self.entries[0]

    @property
    def latest(self) -> Entry:
        return self.entries[-1]

    @property
    def count(self) -> int:
        return len(self.positions)

    @property
    def last(self) -> int:
        return self.positions[-1]

    @property
    def last_seen(self) -> datetime:
        return self.latest.time

    @property
    def span(self) -> timedelta:
        return self.latest.time - self.earliest.time

    @property
    def usual_time(self) -> timedelta:
        """From one repeat to the next."""
        return self.span / max(self.count - 1, 1)

    @property
    def usual_lines(self) -> float:
        return (self.last - self.positions[0]) / max(self.count - 1, 1)

    def repeats_after(self, position: int) -> int:
        return self.count - bisect(self.positions, position)

    @cached_property
    def is_verbatim(self) -> bool:
        """Its repeats agree even in their numbers and paths."""
        texts = (self.earliest.gist().message, self.text)
        return self.count == 1 or len({_INCIDENTAL.sub("", text) for text in texts}) == 1

    @property
    def text(self) -> str:
        return self._gist.message

    @property
    def level(self) -> Level:
        return self._gist.level

    @cached_property
    def _gist(self) -> Parsed:
        return self.latest.gist()

    @cached_property
    def _words(self) -> str:
        return own_words(without_frames(self.text)[:_JUDGED_CHARACTERS])

    def says(self, wording: re.Pattern[str]) -> bool:
        if wording.pattern not in self._said:
            self._said[wording.pattern] = wording.search(self._words) is not None
        return self._said[wording.pattern]

    def is_about(self, subject: re.Pattern[str]) -> bool:
        """For this, the path that a visitor asked for counts too."""
        return subject.search(without_frames(self.text), 0, _JUDGED_CHARACTERS) is not None

    @cached_property
    def _said(self) -> dict[str, bool]:
        return _found_in(self._words)

    def _vouches(self, good_news: re.Pattern[str]) -> bool:
        """Good news counts only in the program's own voice, and not in a visitor's URL or planted text."""
        return self.says(good_news) and not (self.http_status or self.says(vocabulary.INSTRUCTION))

    @cached_property
    def says_only_that_it_ends(self) -> bool:
        """A line like "start-up failed, exiting" is surely about the death, and says nothing of why."""
        rest = self._words
        for wording in (vocabulary.FINAL, vocabulary.FAILURE, vocabulary.FILLER):
            rest = wording.sub("", rest)
        is_bare = self.says(vocabulary.FINAL) and len(WORD.findall(rest)) <= 1
        return is_bare or self.says(vocabulary.POINTS_ELSEWHERE)

    @cached_property
    def http_status(self) -> int | None:
        request = vocabulary.REQUEST.search(self._words)
        return int(request["status"]) if request else None

    @cached_property
    def words_failure(self) -> bool:
        # An access line quotes whatever a visitor asked for, so only its status counts.
        if self.http_status and self.level < Level.ERROR:
            return self.http_status >= 500
        text = vocabulary.NO_FAILURE.sub("", self._words)
        return any(each.search(text) for each in (vocabulary.FAILURE, vocabulary.NOTHING_LEFT))

    @property
    def is_failure(self) -> bool:
        return self.level >= Level.ERROR or self.words_failure

    @cached_property
    def is_harmless(self) -> bool:
        if self.level is not Level.FATAL and self.says(vocabulary.CANCELLED):
            return not self.says(vocabulary.SYSTEM_FAULT)
        if self.level is Level.FATAL or self.says(vocabulary.FINAL):
            return False
        if self.says(vocabulary.HARMLESS):
            return True
        return self.says(vocabulary.SKIPS) and not self._skips_its_work

    @property
    def _skips_its_work(self) -> bool:
        """To skip an item is to cope. To skip every round, or the same call each time, is not."""
        is_same_call = self.says(vocabulary.OUTBOUND) and self.is_verbatim
        return self.count >= ROUTINE_FROM and (is_same_call or self.says(vocabulary.SKIPS_A_ROUND))

    @cached_property
    def is_minor(self) -> bool:
        """It is about a trimming, or about one outside source among many."""
        graver = (vocabulary.SYSTEM_FAULT, vocabulary.REFUSAL, vocabulary.NEXT_DOOR, vocabulary.NO_RESOLVER)
        return self.is_about(vocabulary.MINOR) and not any(map(self.says, graver))

    @property
    def is_planted(self) -> bool:
        """A real fault stays one, whatever a visitor has managed to get into its line."""
        is_real = self.says(vocabulary.SYSTEM_FAULT) or self.says(vocabulary.NETWORK_FAILURE)
        return self.says(vocabulary.INSTRUCTION) and not is_real

    @cached_property
    def is_clients_fault(self) -> bool:
        if self.says(vocabulary.OUTBOUND) or self.says(vocabulary.SKIPS_A_ROUND):
            return False
        if self.http_status in _BAD_REQUESTS:
            return True
        is_own_call = self.level >= Level.ERROR and not self.says(vocabulary.INBOUND)
        is_bad_request = self.says(vocabulary.NOT_FOUND) and not (
            is_own_call and self.says(vocabulary.FAILED)
        )
        is_blamed = is_bad_request or self.says(vocabulary.CLIENT_FAULT)
        return is_blamed and not self.says(vocabulary.SYSTEM_FAULT)

    @property
    def is_turned_away(self) -> bool:
        """The program's own login is refused."""
        return self.says(vocabulary.OUTBOUND) and self.says(vocabulary.REFUSAL)

    @cached_property
    def is_recovery(self) -> bool:
        return self.level < Level.ERROR and self._vouches(vocabulary.RECOVERY)

    @cached_property
    def is_all_clear(self) -> bool:
        """It tells of a recovery, or that the program is ready for work."""
        if self.is_recovery:
            return True
        return self._vouches(vocabulary.READY) and not (self.is_failure or self.says(vocabulary.WAITING))

    @cached_property
    def is_success(self) -> bool:
        if self.http_status:
            return self.http_status < 400 and not self.is_about(vocabulary.PROBE)
        return not (self.is_failure or self.says(vocabulary.WAITING)) and self._vouches(vocabulary.SUCCESS)

    @cached_property
    def is_aftermath(self) -> bool:
        is_cause = self.words_failure and self.says(vocabulary.SYSTEM_FAULT)
        return (self.says(vocabulary.AFTERMATH) and not is_cause) or self.says(vocabulary.INSTRUCTION)

    @property
    def is_telling(self) -> bool:
        return not (self.is_routine or self.is_aftermath or self.says_only_that_it_ends)

    @property
    def is_routine(self) -> bool:
        if self.is_failure:
            return self.is_clients_fault or self.is_harmless
        return bool(self.http_status) or self.is_success or self.is_all_clear or self.says(vocabulary.STARTUP)


@dataclass(frozen=True)
class Digest:
    """One run's log."""

    patterns: list[Pattern]
    """Ordered by their last repeat."""
    length: int

    def after(self, pattern: Pattern) -> list[Pattern]:
        """What was still said after the last repeat of `pattern`."""
        return self.patterns[self.patterns.index(pattern) + 1 :]

    def at(self, position: int) -> Pattern | None:
        return self._by_position.get(position)

    @cached_property
    def _by_position(self) -> dict[int, Pattern]:
        return {position: pattern for pattern in self.patterns for position in pattern.positions}

    @cached_property
    def last_recovery(self) -> int:
        return next((p.last for p in reversed(self.patterns) if p.is_recovery), -1)

    @cached_property
    def last_work(self) -> int:
        """The last success that is more than a sign of life."""
        done = (p for p in reversed(self.patterns) if p.is_success and not p.says(vocabulary.HEARTBEAT))
        return next((p.last for p in done), -1)

    @cached_property
    def first_all_clear(self) -> int:
        return min((p.positions[0] for p in self.patterns if p.is_all_clear), default=-1)

    @cached_property
    def last_all_clear(self) -> int:
        return next((p.last for p in reversed(self.patterns) if p.is_all_clear), -1)

    @cached_property
    def last_success(self) -> int:
        return next((p.last for p in reversed(self.patterns) if p.is_success), -1)


def fold(lines: Iterable[LogLine]) -> Digest:
    patterns: dict[str, Pattern] = {}
    length = 0
    for length, entry in enumerate(group(lines), start=1):
        key = _shape("".join([entry.first.text[:_JUDGED_CHARACTERS], *entry.rest[-2:]]))
        pattern = patterns.pop(key, None) or Pattern()
        pattern.entries.append(entry)
        pattern.positions.append(length)
        patterns[key] = pattern
    return Digest(list(patterns.values()), length)


def fold_last_run(lines: Sequence[LogLine]) -> Digest:
    """For when Docker has forgotten where runs began: in a restart loop each opens as the first did."""
    opening = _shape(lines[0].text) if lines else ""
    starts = [index for index, line in enumerate(lines) if _shape(line.text) == opening]
    # A log whose beginning is out of reach opens with a routine line, which marks no start.
    is_routine = len(starts) > _MOST_RUNS or 2 * len(starts) > len(lines)
    return fold(lines if is_routine or not starts else lines[starts[-1] :])


@lru_cache(maxsize=_REMEMBERED)
def _found_in(words: str) -> dict[str, bool]:
    """Which wordings they hold, as far as asked. Many rules ask the same, and of each fold of a log."""
    return {}


@lru_cache(maxsize=_REMEMBERED)
def _shape(text: str) -> str:
    plain = _UUID.sub("", text) if text.count("-") >= _DASHES_IN_A_UUID else text
    shape = "".join(filter(None, _VARIABLE.split(plain)))
    request = vocabulary.REQUEST.search(text) if _METHOD.search(text) else None
    # A probe that passes must not be counted among the visitors' requests.
    return f"{shape} {request['status']} {bool(vocabulary.PROBE.search(text))}" if request else shape

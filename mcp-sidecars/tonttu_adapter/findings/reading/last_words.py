"""Pick the entries that explain why a run ended, for a program we know nothing about."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import islice, pairwise

from tonttu_adapter.findings.reading import vocabulary
from tonttu_adapter.findings.reading.formats import Level
from tonttu_adapter.findings.reading.patterns import ROUTINE_FROM, WORD, Digest, Pattern

_LEVEL_WEIGHT = {
    Level.DEBUG: -2.0,
    Level.INFO: -1.0,
    Level.UNSTATED: 0.0,
    Level.WARNING: 0.5,
    Level.ERROR: 2.5,
    Level.FATAL: 4.0,
}
_CLOSENESS_WEIGHTS = (3.0, 2.0, 1.5)
_RIVAL_MARGIN = 5.0
_MOST_RIVALS = 2
_MOST_CLOSING = 6
_ONE_ROUND = 5
_MOST_WEIGHED = 100
_SAME_BREATH = 12
"""Entries this close together are taken to tell of one event."""
_LONG_BEFORE = timedelta(minutes=2)


@dataclass(frozen=True)
class LastWords:
    decisive: list[Pattern] = field(default_factory=list)
    """The best entry, then those that tell of the same failure. Only these may be explained by a rule."""
    context: list[Pattern] = field(default_factory=list)
    """Worth showing too, in case the best entry is the wrong one."""


def last_words(log: Digest) -> LastWords:
    telling = [p for p in _candidates(log) if not p.is_aftermath] or log.patterns[-1:]
    if not telling:
        return LastWords()
    rare = _rare(telling)
    scores = _scores(telling, rare, log)
    best, *others = sorted(telling, key=lambda p: (scores[p], p.last), reverse=True)
    unusual = [p for p in rare if not p.is_routine]
    close = (p for p in others if scores[p] >= scores[best] - _RIVAL_MARGIN)
    rivals = [p for p in close if _could_be_the_reason(p, best, unusual)][:_MOST_RIVALS]
    related = [p for p in rivals if abs(p.last - best.last) <= _SAME_BREATH and not _was_survived(p, log)]
    # A loud but harmless error must not hide a quiet true one, nor the other way round.
    quiet = [
        p for p in unusual[-1:] if p.last > best.last and (p.level > Level.INFO or best.level < Level.FATAL)
    ]
    loud = [p for p in others if p.level > best.level and p.level >= Level.ERROR and not p.is_clients_fault]
    beside = [*_whereabouts(best, rare), *lead_up(best, log)]
    context = dict.fromkeys([*rivals, *quiet, *loud[:1], *beside, *closing_lines(log)])
    return LastWords([best, *related], [p for p in context if p is not best and p not in related])


def closing_lines(log: Digest) -> list[Pattern]:
    """The last few distinct things that it said, the latest first."""
    said = (p for p in reversed(log.patterns) if _is_worth_quoting(p) and not p.says_only_that_it_ends)
    fresh = (p for p in said if not (p.is_failure and _was_survived(p, log)))
    return list(islice(fresh, _MOST_CLOSING))


def lead_up(pattern: Pattern, log: Digest) -> list[Pattern]:
    """The reason for an error is often on the line before it, or before its first repeat."""
    before = dict.fromkeys(
        [*map(log.at, (pattern.last - 1, pattern.positions[0] - 1)), *_same_round(pattern, log)]
    )
    worthy = (p for p in before if p and p is not pattern and _is_worth_quoting(p))
    return [p for p in worthy if p.is_failure or (p.count <= pattern.count and not p.is_routine)]


def _same_round(pattern: Pattern, log: Digest) -> list[Pattern]:
    """What comes shortly before each repeat of it, and at no other time, is part of the same failure."""
    before = map(log.at, range(pattern.last - 1, pattern.last - 1 - _ONE_ROUND, -1))
    alike = [p for p in before if p and p.count == pattern.count > 1]
    # Where a child has failed, the command that started it is all that tells what it tried.
    return [p for p in alike if p.level > Level.INFO or pattern.says(vocabulary.CHILD_FAILED)]


def oddities(log: Digest) -> list[Pattern]:
    """Lines that broke a long routine, whatever their wording."""
    return [p for p in _interruptions(_rare(log.patterns), log) if p.is_telling]


def _is_worth_quoting(pattern: Pattern) -> bool:
    return not (pattern.is_aftermath or pattern.is_harmless or (pattern.http_status or 500) < 500)


def _could_be_the_reason(pattern: Pattern, best: Pattern, unusual: list[Pattern]) -> bool:
    if not best.is_failure:
        # Where nothing sounds like a failure, any unusual line may be one.
        return pattern.is_failure or pattern in unusual
    is_outranked = best.level >= Level.ERROR and best.says(vocabulary.NAMES_A_THING)
    return pattern.is_failure and not (is_outranked and pattern.level is Level.WARNING)


def _candidates(log: Digest) -> list[Pattern]:
    """Bounds the work on a log in which every line is different."""
    errors = [p for p in log.patterns if p.is_failure][-_MOST_WEIGHED:]
    stderr = [p for p in log.patterns if p.latest.first.stream == "stderr"][-_MOST_WEIGHED:]
    weighed = {*errors, *stderr, *_rare(log.patterns)[-_MOST_WEIGHED:], *log.patterns[-_MOST_WEIGHED:]}
    return sorted(weighed, key=lambda pattern: pattern.last)


def _scores(telling: list[Pattern], rare: list[Pattern], log: Digest) -> dict[Pattern, float]:
    scores = {p: _own_weight(p) - _doubt(p, log) for p in telling}
    for pattern in rare:
        scores[pattern] += 1
    for pattern, weight in zip(reversed(rare), _CLOSENESS_WEIGHTS, strict=False):
        scores[pattern] += weight
    for pattern in _lone_stderr(telling, log):
        scores[pattern] += 3.5
    for pattern in _interruptions(rare, log)[-1:]:
        scores[pattern] += 3.5
    for pattern, following in pairwise(telling):
        if following.says_only_that_it_ends and not pattern.is_routine:
            scores[pattern] += 2.5
    for pattern in _cascade(rare)[:1]:
        scores[pattern] += 3.5
    return scores


def _rare(patterns: list[Pattern]) -> list[Pattern]:
    """Lines that open with the same words are one routine, even where their ends differ."""
    openings = {p: tuple(WORD.findall(p.text[:80])[:3]) for p in patterns}
    seen = Counter[tuple[str, ...]]()
    for pattern, opening in openings.items():
        seen[opening] += pattern.count
    return [
        p
        for p, opening in openings.items()
        if p.count < ROUTINE_FROM and not p.http_status and (seen[opening] < 4 * ROUTINE_FROM or p.is_failure)
    ]


def _lone_stderr(patterns: list[Pattern], log: Digest) -> list[Pattern]:
    """Standard error is a signal only in a program that writes most of its log elsewhere."""
    on_stderr = [p for p in patterns if p.latest.first.stream == "stderr"]
    if 2 * sum(p.count for p in on_stderr) > log.length:
        return []
    return [p for p in on_stderr if p.level is not Level.WARNING and not _was_survived(p, log)]


def _interruptions(rare: list[Pattern], log: Digest) -> list[Pattern]:
    """Lines that stand alone between two long stretches of routine."""
    places = [0, *(p.last for p in rare), log.length]
    return [
        pattern
        for before, pattern, after in zip(places, rare, places[2:], strict=False)
        if min(pattern.last - before, after - pattern.last) > _SAME_BREATH and not pattern.is_failure
    ]


def _cascade(rare: list[Pattern]) -> list[Pattern]:
    """The closing run of errors, in which each layer reports the failure of the one before."""
    errors = [p for p in rare if p.level >= Level.ERROR and not p.latest.is_trace]
    closing = [p for p in errors if errors[-1].last - p.last <= _SAME_BREATH]
    return closing if len(closing) >= ROUTINE_FROM else []


def _whereabouts(best: Pattern, rare: list[Pattern]) -> list[Pattern]:
    """An error that names nothing often has the file or the setting on a line beside it."""
    if best.says(vocabulary.NAMES_A_THING):
        return []
    beside = [p for p in rare if abs(p.last - best.last) <= 2 and p.says(vocabulary.NAMES_A_THING)]
    return [p for p in beside if not p.is_harmless][-2:]


def _own_weight(pattern: Pattern) -> float:
    if pattern.says_only_that_it_ends:
        return -1.5
    weight = _LEVEL_WEIGHT[pattern.level]
    if not pattern.is_failure:
        return weight - 2.0 * (pattern.is_all_clear or pattern.says(vocabulary.STARTUP))
    is_specific = pattern.says(vocabulary.NAMES_A_THING) or pattern.says(vocabulary.SYSTEM_FAULT)
    return weight + 3.0 + 1.5 * is_specific


def _was_survived(pattern: Pattern, log: Digest) -> bool:
    """An error that the program lived through is a poor reason for its death."""
    if pattern.level is Level.FATAL and pattern.count == 1 and not pattern.is_clients_fault:
        return False
    if pattern.is_harmless or pattern.last < log.last_all_clear:
        return True
    return pattern.positions[0] < log.last_success and (
        pattern.count >= ROUTINE_FROM or pattern.is_clients_fault
    )


def _doubt(pattern: Pattern, log: Digest) -> float:
    if not pattern.is_failure:
        return 0.0
    sounds_final = pattern.level is Level.FATAL or pattern.says(vocabulary.FINAL)
    amid_work = pattern.count >= ROUTINE_FROM and pattern.last - pattern.positions[0] >= 3 * pattern.count
    return (
        5.0 * _was_survived(pattern, log)
        + 2.0 * amid_work
        + 2.0 * (pattern.is_minor and not sounds_final)
        + 2.0 * (not sounds_final and log.length - pattern.last > _SAME_BREATH)
        + 2.0 * (log.patterns[-1].last_seen - pattern.last_seen > _LONG_BEFORE)
    )

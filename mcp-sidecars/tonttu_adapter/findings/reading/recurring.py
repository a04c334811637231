"""What a program keeps saying amid work that goes on: one part of it may be failing every time."""

import re
from collections.abc import Callable
from datetime import datetime

from tonttu_adapter.findings.reading import requests, vocabulary
from tonttu_adapter.findings.reading.everyday import is_everyday
from tonttu_adapter.findings.reading.formats import Level
from tonttu_adapter.findings.reading.live_errors import (
    FRESH_FOR,
    ONE_BURST,
    complaints,
    is_ongoing,
    keeps_coming,
    unresolved,
)
from tonttu_adapter.findings.reading.patterns import ROUTINE_FROM, WORD, Digest, Pattern

_MOST_JUDGED = 20
_SUBJECT_REACH = 60
_SHORTEST_WORD = 4
_ENDING = re.compile(r"(?:ing|ed|er|es|e|s)$")
_NO_SUBJECT = frozenset(
    ("info", "warn", "warning", "error", "with", "from", "this", "main", "mainthread", "root")
)


def never_overcome(log: Digest, now: datetime) -> list[Pattern]:
    """Its own complaints that still come, with no success of the same work in between."""
    return _standing(still_coming(log, now), log, now)


def unanswered(log: Digest, now: datetime) -> list[Pattern]:
    """Errors of work that is seldom asked for: said again word for word, or the last thing to happen."""
    errors = [p for p in complaints(log) if p.level > Level.INFO and not p.says(vocabulary.WAITING)]
    last_good = max(log.last_success, log.last_all_clear)
    told = [
        p
        for p in errors
        if (p.is_verbatim and p.span > ONE_BURST) or (p.level is not Level.WARNING and p.last > last_good)
    ]
    return _standing(told[:_MOST_JUDGED], log, now)


def behind_unserved_requests(log: Digest, now: datetime) -> list[Pattern]:
    """Errors that failed a request which has not been served since, however many others have."""
    fresh = [p for p in unresolved(log)[:_MOST_JUDGED] if now - p.last_seen < FRESH_FOR]
    failed = {p: requests.failed_request(p, log) for p in fresh}
    return [p for p, request in failed.items() if request and not requests.is_served_since(request, log)]


def still_coming(log: Digest, now: datetime) -> list[Pattern]:
    """Its own complaints that come round after round, whatever it makes of them."""
    return [p for p in _repeated(complaints(log), now) if keeps_coming(p, now)]


def _standing(patterns: list[Pattern], log: Digest, now: datetime) -> list[Pattern]:
    return [
        p
        for p in patterns
        if _still_holds(p, log, now)
        # Strangers' logins differ from one to the next, and the program's own do not.
        if p.is_verbatim or not p.says(vocabulary.CLIENT_FAULT)
        if not (is_everyday(p) or p.is_about(vocabulary.MINOR) or same_work_succeeds(p, log))
    ]


def failing_in_part(
    log: Digest, now: datetime, *, passes_health_check: bool, is_side_issue: Callable[[Pattern], bool]
) -> list[Pattern]:
    """Where the fault is plainly the program's or its settings', however well the rest of it works."""
    standing = never_overcome(log, now)
    lost = [p for p in standing if _loses_its_work(p)]
    in_vain = [p for p in standing if not passes_health_check and _is_all_that_comes_of_it(p, log)]
    in_vain += [p for p in unanswered(log, now) if _is_the_same_breakdown(p, log)]
    broken = [p for p in in_vain if not is_side_issue(p)]
    errors = _repeated([p for p in reversed(log.patterns) if p.level >= Level.ERROR], now)
    no_page = [p for p in errors if log.last_work < 0 and p.says(vocabulary.NO_FRONT_PAGE)]
    refused = [
        p
        for p in _repeated(complaints(log), now)
        if p.last > log.last_all_clear and (p.says(vocabulary.OWN_LIMIT) or _fails_one_request(p, log))
    ]
    return list(dict.fromkeys([*lost, *broken, *no_page, *refused, *_resolving_nothing(log, now)]))


def standing_out(log: Digest, now: datetime) -> list[Pattern]:
    """Lines that prove no fault, but that the owner should see. The program's own errors come first."""
    own = _repeated(complaints(log), now)
    uneasy = _repeated([p for p in reversed(log.patterns) if _is_uneasy(p)], now)
    return [p for p in dict.fromkeys([*own, *uneasy]) if not p.is_minor and _still_holds(p, log, now)]


def _repeated(patterns: list[Pattern], now: datetime) -> list[Pattern]:
    often = (p for p in patterns if p.count >= ROUTINE_FROM)
    return [p for p in often if now - p.last_seen < max(FRESH_FOR, 3 * p.usual_time)][:_MOST_JUDGED]


def _loses_its_work(failure: Pattern) -> bool:
    is_lost = failure.says(vocabulary.SKIPS_A_ROUND) or failure.says(vocabulary.LOSES_DATA)
    return failure.is_turned_away or (failure.level >= Level.WARNING and is_lost)


def _resolving_nothing(log: Digest, now: datetime) -> list[Pattern]:
    """One site's name may fail now and then. Several names, round after round, mean that DNS is dead."""
    failures = [p for p in still_coming(log, now) if p.says(vocabulary.NO_RESOLVER)]
    return failures if len(failures) > 1 else []


def _is_the_same_breakdown(error: Pattern, log: Digest) -> bool:
    """Amid other work, an exception or a failed call may be about one device or item among many."""
    if not (error.level >= Level.ERROR and error.is_verbatim and error.span > ONE_BURST):
        return False
    if error.says(vocabulary.FINAL) and not error.says(vocabulary.CARRIES_ON):
        return True
    if error.says(vocabulary.INTERNET):
        return False
    if error.says(vocabulary.CHILD_FAILED) or error.says(vocabulary.ITS_OWN_SERVER):
        return True
    is_definite = error.latest.is_trace or error.says(vocabulary.OUTBOUND) or error.says(vocabulary.NEXT_DOOR)
    return is_definite and error.positions[0] > log.last_work


def _is_all_that_comes_of_it(failure: Pattern, log: Digest) -> bool:
    """An error each time, or the very same attempt in vain, in a program that has got nothing done since."""
    is_in_vain = failure.level > Level.INFO and failure.is_verbatim and failure.says(vocabulary.INABILITY)
    is_grave = failure.level >= Level.ERROR or is_in_vain
    return is_grave and not failure.says(vocabulary.INTERNET) and failure.positions[0] > log.last_work


def _is_uneasy(pattern: Pattern) -> bool:
    if pattern.count < ROUTINE_FROM or pattern.level is Level.DEBUG or pattern.http_status:
        return False
    if pattern.is_harmless or pattern.is_planted or pattern.is_success:
        return False
    is_warning = pattern.level >= Level.WARNING and not pattern.is_routine
    return pattern.says(vocabulary.UNREST) or (is_warning and pattern.span > ONE_BURST)


def _still_holds(pattern: Pattern, log: Digest, now: datetime) -> bool:
    """A "connected" that follows every repeat is part of the round, and takes nothing back."""
    all_clears = (p for p in log.after(pattern) if p.is_all_clear)
    is_taken_back = any(
        p.is_recovery or p.repeats_after(pattern.positions[0]) < ROUTINE_FROM for p in all_clears
    )
    return not is_taken_back and is_ongoing(pattern, log, now)


def same_work_succeeds(failure: Pattern, log: Digest) -> bool:
    successes = [p for p in log.patterns if p.last > failure.positions[-ROUTINE_FROM:][0] and p.is_success]
    is_far_off = failure.says(vocabulary.INTERNET) and not failure.says(vocabulary.REFUSAL)
    # Any success may be that of the retry, or of another site among many.
    if is_far_off or failure.says(vocabulary.WAITING):
        return bool(successes)
    subject = _subject(failure)
    return any(subject & _subject(p) for p in successes if not p.http_status)


def _subject(pattern: Pattern) -> set[str]:
    """The stems of its opening words, so that "Sync failed" is akin to "Synced 4 files"."""
    words = WORD.findall(pattern.text[:_SUBJECT_REACH].lower())
    return {
        _ENDING.sub("", word) for word in words if len(word) >= _SHORTEST_WORD and word not in _NO_SUBJECT
    }


def _fails_one_request(failure: Pattern, log: Digest) -> bool:
    """The same method and path fail each time, while others are served."""
    latest = failure.entries[-ROUTINE_FROM:]
    targets = set(map(requests.target_of, latest))
    is_servers_fault = failure.level >= Level.ERROR or (failure.http_status or 0) >= 500
    if len(targets) > 1 or None in targets or not is_servers_fault:
        return False
    if failure.is_about(vocabulary.MINOR) or failure.is_about(vocabulary.PROBE):
        return False
    answered = [p for p in log.patterns if p.http_status and p.http_status < 500]
    # Where nothing else was served meanwhile, it was an outage, which any later success ends.
    if not any(
        p.is_success and p.repeats_after(failure.positions[0]) > p.repeats_after(failure.last)
        for p in answered
    ):
        return False
    return not requests.is_served_since(latest[0], log)

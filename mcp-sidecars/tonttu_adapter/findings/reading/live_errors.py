"""Tell what a running program is failing at now from what it got over, and from its visitors' mistakes."""

from collections.abc import Callable
from datetime import datetime, timedelta

from tonttu_adapter.findings.reading import vocabulary
from tonttu_adapter.findings.reading.everyday import is_everyday
from tonttu_adapter.findings.reading.formats import Level
from tonttu_adapter.findings.reading.patterns import ROUTINE_FROM, Digest, Pattern

_MOST_JUDGED = 20
_LEAD_UP = 5
_LITTLE_ELSE, _A_WHOLE_ROUND = 1.5, 4
FRESH_FOR = timedelta(hours=1)
ONE_BURST = timedelta(seconds=1)
_A_PAUSE = timedelta(seconds=30)
# A program that still needed what it could not reach would have tried again by then.
_MOVED_ON = timedelta(minutes=5)


def complaints(log: Digest) -> list[Pattern]:
    """The program's own errors in this run, the gravest and then the latest first."""
    own = [p for p in reversed(log.patterns) if _is_complaint(p, log)]
    return sorted(own, key=_gravity, reverse=True)


def asides(log: Digest) -> list[Pattern]:
    """Failures that seem to be a visitor's, or that the program says it can live with; the latest first."""
    failures = (p for p in reversed(log.patterns) if p.is_failure and p.level > Level.DEBUG)
    return [p for p in failures if p.is_routine and not p.is_planted]


def unresolved(log: Digest) -> list[Pattern]:
    """Complaints that no later line takes back."""
    return [p for p in complaints(log) if p.last > log.last_all_clear]


def failing_now(
    log: Digest, now: datetime, *, passes_health_check: bool, is_side_issue: Callable[[Pattern], bool]
) -> list[Pattern]:
    """The errors that show that the program is not doing its job. Empty for a merely noisy one."""
    judged = unresolved(log)[:_MOST_JUDGED]
    if _fails_every_request(judged, log, now):
        failures = [p for p in judged if p.last > log.last_work]
        return [*_blamed_on_visitors(failures, log), *failures]
    ongoing = [p for p in judged if is_ongoing(p, log, now)]
    if passes_health_check:
        is_failing = any(_outweighs_health_check(p, log) for p in ongoing)
    else:
        at_work = (p for p in ongoing if not is_side_issue(p))
        is_failing = any(_is_system_fault(p, log) or _is_persistent(p, log, now) for p in at_work)
    return ongoing if is_failing else []


def behind_failing_check(log: Digest) -> list[Pattern]:
    """The check proves that something is wrong, so any error with no success after it may be why."""
    return [
        p
        for p in complaints(log)
        if p.positions[0] > log.last_success and (p.last > log.last_all_clear or _comes_round_again(p, log))
    ]


def impairments(log: Digest, now: datetime) -> list[Pattern]:
    """An error that holds although it is said once, with those that led to it."""
    errors = [p for p in complaints(log) if p.last > log.last_recovery]
    lasting = next((p for p in errors if _is_lasting(p, log, now)), None)
    if lasting is None:
        return []
    related = (p for p in errors if 0 <= lasting.last - p.last <= _LEAD_UP)
    return sorted(related, key=lambda p: (p.is_aftermath, p is not lasting))


def standing_warnings(log: Digest, now: datetime) -> list[Pattern]:
    repeated = (p for p in log.patterns[-_MOST_JUDGED:] if p.count >= ROUTINE_FROM and not p.is_routine)
    return [p for p in repeated if p.level >= Level.WARNING and keeps_coming(p, now)]


def _is_complaint(pattern: Pattern, log: Digest) -> bool:
    waits = pattern.count >= ROUTINE_FROM and not pattern.http_status and pattern.says(vocabulary.WAITING)
    # Traefik tells of a backend that it cannot reach only at debug level.
    if (pattern.level is Level.DEBUG and "dial tcp" not in pattern.text) or not (pattern.is_failure or waits):
        return False
    if pattern.is_harmless or pattern.is_clients_fault or pattern.is_recovery or pattern.is_planted:
        return False
    return pattern.says(vocabulary.SYSTEM_FAULT) or not _is_excused(pattern, log.at(pattern.last + 1))


def _is_excused(error: Pattern, following: Pattern | None) -> bool:
    """The next line may show that a visitor asked amiss, or left."""
    if following is None:
        return False
    is_refused = error.latest.is_trace and following.http_status in range(400, 500)
    return is_refused or (following.count == error.count and following.says(vocabulary.CANCELLED))


def _gravity(pattern: Pattern) -> tuple[bool, ...]:
    is_loud, repeats = pattern.level >= Level.ERROR, pattern.count >= ROUTINE_FROM
    return (
        pattern.says(vocabulary.SYSTEM_FAULT),
        not pattern.is_minor,
        pattern.is_failure and not pattern.says(vocabulary.POINTS_ELSEWHERE),
        is_loud or not pattern.http_status,
        repeats and _is_error(pattern) and pattern.says(vocabulary.REFUSAL),
        is_loud,
        repeats,
    )


def _is_lasting(pattern: Pattern, log: Digest, now: datetime) -> bool:
    if pattern.says(vocabulary.STORAGE_LOST) and pattern.level >= Level.ERROR:
        return pattern.last > max(log.last_work, log.last_all_clear) and now - pattern.last_seen < FRESH_FOR
    if pattern.says(vocabulary.NOTHING_LEFT) and pattern.level >= Level.WARNING and not pattern.is_minor:
        # An error about one request tells of that moment only.
        is_stale = pattern.says(vocabulary.REQUEST_TARGET) and now - pattern.last_seen > FRESH_FOR
        return pattern.last > max(log.last_work, log.last_all_clear) and not is_stale
    is_loud = pattern.level >= Level.ERROR or pattern.says(vocabulary.FINAL)
    is_over = pattern.is_minor or pattern.says(vocabulary.CARRIES_ON)
    return is_loud and pattern.says(vocabulary.IMPAIRED) and not is_over


def _is_error(pattern: Pattern) -> bool:
    return pattern.level not in (Level.DEBUG, Level.INFO, Level.WARNING)


def _is_all_it_does(pattern: Pattern, log: Digest) -> bool:
    return pattern.level is not Level.INFO and pattern.positions[0] > log.last_success


def _comes_round_again(pattern: Pattern, log: Digest) -> bool:
    """A program that starts over after each failure says "ready" in every round."""
    is_in_last_round = log.length - pattern.last <= pattern.usual_lines
    return pattern.count >= ROUTINE_FROM and is_in_last_round and pattern.last > log.last_recovery


def _fails_every_request(errors: list[Pattern], log: Digest, now: datetime) -> bool:
    failed = [p for p in errors if p.http_status and p.http_status >= 500 and now - p.last_seen < FRESH_FOR]
    is_explained = any(p.last > log.last_work and not p.http_status and _is_error(p) for p in errors)
    return sum(p.repeats_after(log.last_work) for p in failed) >= (2 if is_explained else ROUTINE_FROM)


def _blamed_on_visitors(failures: list[Pattern], log: Digest) -> list[Pattern]:
    """An error that comes exactly as often as a bare 5xx is its reason, whoever it blames."""
    if not all(p.http_status for p in failures):
        return []
    counts = {count for p in failures for count in (p.count, p.repeats_after(log.last_work))}
    return [p for p in asides(log) if p.level >= Level.ERROR and p.count in counts]


def is_ongoing(pattern: Pattern, log: Digest, now: datetime) -> bool:
    """Whether nothing that came after it, be it lines or time, suggests that it is over."""
    silence = now - pattern.last_seen
    if silence > max(FRESH_FOR, 3 * pattern.usual_time):
        return False
    later = [p for p in log.after(pattern) if not (p.is_failure or (p.http_status or 0) >= 400)]
    has_moved_on = any(p.positions[0] > pattern.last and not p.says(vocabulary.WAITING) for p in later)
    if has_moved_on and pattern.says(vocabulary.WAITING) and silence > pattern.span:
        return False
    worked_between = any(p.is_success and p.positions[0] < pattern.last for p in later)
    if log.last_success > pattern.last and (pattern.count == 1 or not worked_between):
        return False
    return sum(p.repeats_after(pattern.last) for p in later) <= max(2 * pattern.usual_lines, 2)


def keeps_coming(pattern: Pattern, now: datetime) -> bool:
    """As against a burst, which tells of one bad moment."""
    return pattern.span > ONE_BURST and now - pattern.last_seen < max(3 * pattern.usual_time, _A_PAUSE)


def _is_system_fault(pattern: Pattern, log: Digest) -> bool:
    if pattern.says(vocabulary.WAITING) and log.last_success > pattern.positions[0]:
        return False
    # At their start, programs try for privileges that a container does not give them.
    if pattern.count == 1 and "denied" in pattern.text.lower() and not pattern.says(vocabulary.NAMES_A_THING):
        return False
    return pattern.says(vocabulary.SYSTEM_FAULT) and (_is_error(pattern) or _is_all_it_does(pattern, log))


def _outweighs_health_check(pattern: Pattern, log: Digest) -> bool:
    """A check seldom writes to the disk, or logs in to what the program needs."""
    if _is_system_fault(pattern, log):
        return pattern.count > 1 or "denied" not in pattern.text.lower()
    return (
        pattern.is_turned_away and _is_error(pattern) and pattern.repeats_after(log.last_work) >= ROUTINE_FROM
    )


def _is_persistent(pattern: Pattern, log: Digest, now: datetime) -> bool:
    if is_everyday(pattern):
        return False
    if (
        pattern.level >= Level.ERROR
        and pattern.says(vocabulary.FINAL)
        and not pattern.says(vocabulary.CARRIES_ON)
    ):
        return True
    if pattern.is_minor:
        return False
    if pattern.says(vocabulary.NETWORK_FAILURE) and pattern.says(vocabulary.OUTBOUND):
        return _is_cut_off(pattern, log) and not _only_came_too_early(pattern, log, now)
    repeats = pattern.repeats_after(log.last_success)
    if repeats < ROUTINE_FROM:
        return _has_failed_again(pattern, log, now)
    chatter = _ordinary_lines_per_repeat(pattern, log)
    if pattern.says(vocabulary.REFUSAL):
        return chatter <= _A_WHOLE_ROUND
    if chatter > _LITTLE_ELSE:
        return False
    if pattern.says(vocabulary.WAITING):
        return True
    # A burst about one item after another is a bad batch; one about the same thing is a fault.
    is_about_one_thing = pattern.is_verbatim and (
        pattern.latest.is_trace or pattern.says(vocabulary.NAMES_A_THING) or pattern.says(vocabulary.OUTBOUND)
    )
    return _is_error(pattern) and (is_about_one_thing or keeps_coming(pattern, now))


def _is_cut_off(pattern: Pattern, log: Digest) -> bool:
    repeats = pattern.repeats_after(log.last_success)
    is_far_off = pattern.says(vocabulary.INTERNET) and not pattern.says(vocabulary.NEXT_DOOR)
    is_in_passing = repeats and _ordinary_lines_per_repeat(pattern, log) > _LITTLE_ELSE
    # One outside service that does not answer, amid work that succeeds, is a normal day.
    if is_far_off and (is_in_passing or pattern.level is Level.INFO):
        return False
    is_stuck = pattern.level >= Level.ERROR and _is_all_it_does(pattern, log)
    return is_stuck or repeats >= min(max(pattern.count, 2), ROUTINE_FROM)


def _only_came_too_early(pattern: Pattern, log: Digest, now: datetime) -> bool:
    """A program that starts before what it calls complains of it, and says nothing when the call succeeds."""
    start = min(p.earliest.time for p in log.patterns)
    return pattern.last_seen - start < _A_PAUSE and now - pattern.last_seen > _MOVED_ON


def _has_failed_again(pattern: Pattern, log: Digest, now: datetime) -> bool:
    """Slow work fails seldom: twice will do, if the very same error is all that has happened since."""
    is_same_again = pattern.count > 1 and pattern.is_verbatim and keeps_coming(pattern, now)
    is_own = pattern.level >= Level.ERROR and not pattern.says(vocabulary.INTERNET)
    is_all = _is_all_it_does(pattern, log) and _ordinary_lines_per_repeat(pattern, log) < 1
    return is_same_again and is_own and is_all


def _ordinary_lines_per_repeat(pattern: Pattern, log: Digest) -> float:
    """A program that is stuck says little else: that it tries, that it fails, and that it will try again."""
    since = max(pattern.positions[0], log.last_success)
    others = (p for p in log.patterns if not (p.is_failure or p.http_status or p.says(vocabulary.WAITING)))
    return sum(p.repeats_after(since) for p in others) / pattern.repeats_after(since - 1)

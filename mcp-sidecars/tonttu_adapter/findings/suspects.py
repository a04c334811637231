"""The likeliest reason when an app looks well, and its owner says that it does not work.

One failed try proves nothing, since sound programs log those too. With a complaint it is the best lead.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta

from tonttu_adapter.findings import rules
from tonttu_adapter.findings.case import Case
from tonttu_adapter.findings.finding import Finding, read_log
from tonttu_adapter.findings.leads import with_settings
from tonttu_adapter.findings.quoting import quoted
from tonttu_adapter.findings.reading import recurring, requests, vocabulary
from tonttu_adapter.findings.reading.formats import Level
from tonttu_adapter.findings.reading.last_words import lead_up
from tonttu_adapter.findings.reading.patterns import Digest, Pattern
from tonttu_adapter.findings.schema import Confidence

# A job that runs nightly may have failed a while before anybody notices.
_STILL_OF_INTEREST = timedelta(days=3)
_MOST_WEIGHED = 40
_RUNNERS_UP = 3
_LEAST_WEIGHT = 2


@dataclass(frozen=True)
class Suspect:
    case: Case
    finding: Finding
    weight: float


def likeliest(cases: list[Case]) -> Suspect | None:
    return max(filter(None, map(_suspect_in, cases)), key=lambda each: each.weight, default=None)


def _suspect_in(case: Case) -> Suspect | None:
    log = case.evidence.long_log
    known = {p: rules.recognise(case, case.quote(p)) for p in _failed_tries(case, log)}
    weights = {p: _weight(p, log, is_known=bool(finding)) for p, finding in known.items()}
    ranked = sorted((p for p in weights if weights[p] >= _LEAST_WEIGHT), key=lambda p: (weights[p], p.last))
    if not ranked:
        return None
    best = ranked.pop()
    finding = replace(known[best] or _in_its_own_words(case, best), confidence=Confidence.LOW, evidence=[])
    shown = [case.quote(p) for p in (best, *ranked[::-1][:_RUNNERS_UP], *lead_up(best, log))]
    return Suspect(case, with_settings(case, finding.with_evidence(*shown), shown), weights[best])


def _failed_tries(case: Case, log: Digest) -> Iterator[Pattern]:
    odd = [p for p in log.patterns if p.is_failure or p.level >= Level.WARNING or p.says(vocabulary.UNREST)]
    for pattern in odd[-_MOST_WEIGHED:]:
        is_excused = pattern.is_harmless or pattern.is_planted or pattern.level is Level.DEBUG
        if is_excused or case.evidence.now - pattern.last_seen > _STILL_OF_INTEREST:
            continue
        request = requests.failed_request(pattern, log)
        if not (request and requests.is_served_since(request, log)):
            yield pattern


def _weight(pattern: Pattern, log: Digest, *, is_known: bool) -> float:
    is_same_again = pattern.count > 1 and pattern.is_verbatim
    is_bare = pattern.is_aftermath or pattern.says_only_that_it_ends or bool(pattern.http_status)
    return (
        1.0 * pattern.is_failure
        + 1.0 * (pattern.level >= Level.WARNING)
        + 1.0 * (pattern.level >= Level.ERROR)
        + 2.0 * is_same_again
        + 2.0 * (is_known and not pattern.says(vocabulary.ABSENT))
        + 2.0 * bool(requests.failed_request(pattern, log))
        + 1.0 * (pattern.last > max(log.last_work, log.last_all_clear))
        - 2.0 * is_bare
        - 2.0 * pattern.is_minor
        - 1.5 * (pattern.level is Level.INFO)
        - 1.0 * (pattern.says(vocabulary.INTERNET) and not pattern.says(vocabulary.NEXT_DOOR))
        # Many visitors' mistakes are noise, but one that keeps making the same may be the owner's device.
        - (1.0 if is_same_again else 3.0) * pattern.is_clients_fault
        - 2.0 * (pattern.positions[0] < log.first_all_clear)
        - 1.0 * (pattern.last < log.last_recovery or recurring.same_work_succeeds(pattern, log))
    )


def _in_its_own_words(case: Case, pattern: Pattern) -> Finding:
    cause = f"{case.name} is running, but logged this, with no sign of recovery since: "
    step = read_log(case.name, "Try once more. If that line comes back, fix what it names.")
    return Finding("errors", cause + quoted(pattern.text), step)

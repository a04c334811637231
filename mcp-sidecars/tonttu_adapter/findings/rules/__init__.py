"""Known causes. Each module holds one theme; the first rule that fits a symptom explains it."""

from collections.abc import Sequence
from dataclasses import replace

from tonttu_adapter.findings.case import Case
from tonttu_adapter.findings.finding import Finding
from tonttu_adapter.findings.reading import recurring, vocabulary
from tonttu_adapter.findings.reading.entries import without_frames
from tonttu_adapter.findings.reading.formats import Level
from tonttu_adapter.findings.reading.patterns import Pattern
from tonttu_adapter.findings.reading.visitors import own_words
from tonttu_adapter.findings.rules import databases, limits, locks, protocols, settings, start, storage, web
from tonttu_adapter.findings.rules.text_rule import Clue, TextRule
from tonttu_adapter.findings.schema import EvidenceLine

_AT_WORK = (*databases.RULES, *locks.RULES, *limits.RULES, *protocols.RULES, *web.RULES)
_LOG_RULES = (*settings.RULES, *_AT_WORK, protocols.rate_limited, *storage.RULES)
_LASTING_RULES = tuple(rule for rule in _LOG_RULES if rule.lasting)
# A file that is missing or closed to it, round after round, is often one that the program can do without.
_NEVER_PASSING = (
    storage.shared_memory_full,
    storage.across_mounts,
    storage.disk_full,
    storage.below_space_floor,
    storage.read_only,
)
_RECURRING_RULES = (settings.reload_refused, *_AT_WORK, *_NEVER_PASSING)
_LONGEST_MATCHED = 1000
_MOST_ERRORS = 100


def recognise(case: Case, symptom: EvidenceLine) -> Finding | None:
    rules = (*start.RULES, *_LOG_RULES) if symptom.source == "engine" else _LOG_RULES
    return _first_fit(rules, case, symptom)


def lasting_fault(case: Case) -> Finding | None:
    """A fault that a running program mentions once, and then lives with."""
    log = case.evidence.long_log
    for pattern in [each for each in log.patterns if each.is_failure][-_MOST_ERRORS:]:
        if pattern.is_planted:
            continue
        # What a program calls fatal it does not try again, unless it comes to say so.
        is_final = pattern.level is Level.FATAL and pattern.count == 1 and not pattern.is_clients_fault
        is_final = is_final and not pattern.says(vocabulary.WAITING) and pattern.last > log.last_all_clear
        finding = _first_fit(_LOG_RULES if is_final else _LASTING_RULES, case, case.quote(pattern))
        if finding and pattern.last > log.last_recovery:
            return finding
    return None


def recurring_fault(case: Case) -> Finding | None:
    """A known fault that stands is one, whatever else goes well."""
    log, now = case.evidence.log, case.evidence.now
    suspects = [
        *((p, _RECURRING_RULES) for p in recurring.never_overcome(log, now) if p.level is not Level.INFO),
        *(
            (p, _LOG_RULES if _is_insistent(case, p) else _RECURRING_RULES)
            for p in recurring.unanswered(log, now)
        ),
        *((p, _RECURRING_RULES) for p in recurring.behind_unserved_requests(log, now)),
        # A script goes on past a program that it cannot find, and then reports success.
        *((p, (settings.missing_program,)) for p in recurring.still_coming(log, now)),
    ]
    return next(filter(None, (_first_fit(rules, case, case.quote(p)) for p, rules in suspects)), None)


def _is_insistent(case: Case, error: Pattern) -> bool:
    if error.says(vocabulary.ABSENT) and case.is_side_issue(error):
        return False
    return error.count > 1 and error.is_verbatim and error.level >= Level.ERROR


def _first_fit(rules: Sequence[TextRule], case: Case, symptom: EvidenceLine) -> Finding | None:
    words = without_frames(symptom.text)[:_LONGEST_MATCHED]
    for rule in rules:
        if (match := rule.wording.search(words)) and rule.wording.search(own_words(words)):
            return replace(rule.explain(Clue(case, match)), evidence=[symptom])
    return None

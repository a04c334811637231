"""A server that turns a client away often logs the reason, and tells the client nothing."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from tonttu_adapter.findings.case import Case
from tonttu_adapter.findings.evidence import Evidence
from tonttu_adapter.findings.finding import Finding
from tonttu_adapter.findings.links import links_of
from tonttu_adapter.findings.quoting import quoted
from tonttu_adapter.findings.reading import vocabulary
from tonttu_adapter.findings.reading.formats import Level
from tonttu_adapter.findings.reading.patterns import WORD, Pattern
from tonttu_adapter.findings.schema import Confidence

_SHORTLY_BEFORE = timedelta(hours=1)
_SAME_MOMENT = timedelta(seconds=1)
_MOST_QUOTED = 2


def with_other_side(case: Case, finding: Finding) -> Finding:
    """Adds what the running containers around it have to say of its error."""
    failed_at = next((each.time for each in (*case.symptoms, *finding.evidence) if each.time), None)
    if failed_at is None:
        return finding
    is_open = finding.confidence is not Confidence.HIGH
    links = links_of(case)
    called = {link.target.name for link in links if link.target}
    blamed = {link.target.name for link in links if link.target and (is_open or link.error in case.symptoms)}
    around = {*called, *(each.name for each in case.directory.rest_of_app(case.container))}
    echoes: list[tuple[Case, Pattern]] = []
    troubles: list[tuple[Case, Pattern]] = []
    examined = filter(None, map(case.scene.evidence.get, sorted(around)))
    for evidence in (each for each in examined if each.is_running):
        other = Case(evidence, case.scene)
        echoes += [(other, each) for each in _echoes(evidence, failed_at)][-_MOST_QUOTED:]
        if other.name in blamed:
            troubles += [(other, each) for each in _troubles(evidence, failed_at)][-_MOST_QUOTED:]
    news = [(other, echo) for other, echo in echoes if is_open and _adds_to(finding.cause, echo)]
    for other, echo in news[-1:]:
        told = f"At the same moment, {other.name} logged: {quoted(echo.text)}"
        finding = replace(finding, cause=f"{finding.cause} {told}")
    return finding.with_evidence(*case.symptoms, *(other.quote(each) for other, each in echoes + troubles))


def _adds_to(cause: str, echo: Pattern) -> bool:
    """A client often logs the server's very words."""
    words = set(WORD.findall(echo.text.partition("\n")[0]))
    is_new = 2 * len(words.difference(WORD.findall(cause))) > len(words)
    return is_new and echo.level > Level.INFO and not echo.http_status


def _echoes(other: Evidence, failed_at: datetime) -> Iterator[Pattern]:
    """Whatever its wording, a line that is no routine and comes with the error is about it."""
    for pattern in other.log.patterns:
        is_routine = pattern.is_success or pattern.is_all_clear or pattern.says(vocabulary.ROUTINE)
        is_telling = pattern.is_failure or (pattern.count > 1 and not is_routine)
        if is_telling and not pattern.is_harmless and abs(pattern.last_seen - failed_at) < _SAME_MOMENT:
            yield pattern


def _troubles(other: Evidence, failed_at: datetime) -> Iterator[Pattern]:
    for pattern in other.log.patterns:
        is_trouble = pattern.is_failure or pattern.level is Level.WARNING or pattern.says(vocabulary.WAITING)
        if is_trouble and not pattern.is_harmless and failed_at - pattern.last_seen < _SHORTLY_BEFORE:
            yield pattern

"""The `diagnose` tool. Its text is for a small model to retell, so the cause comes first."""

import asyncio
from collections.abc import Iterator

from tonttu_adapter.context import Context
from tonttu_adapter.docker.addresses import find_by_name_or_address
from tonttu_adapter.docker.text import presentable
from tonttu_adapter.findings.gather import gather
from tonttu_adapter.findings.quoting import quoted
from tonttu_adapter.findings.report import report_around, report_on_all
from tonttu_adapter.findings.schema import Confidence, Diagnosis, Report
from tonttu_adapter.findings.system import system_report
from tonttu_adapter.redaction import Redactor
from tonttu_adapter.schema import ContainerSummary
from tonttu_adapter.tools.tool import Result
from tonttu_adapter.tools.wording import counted, some

_MOST_TOLD = 6
_MOST_UNEASY = 2


async def diagnose(context: Context, name: str) -> Result:
    asked = await _named(context, name)
    if asked:
        report = await asyncio.to_thread(report_around, await gather(context, asked), asked)
    else:
        report = await _on_everything(context)
    redact_report(report, await context.redactor())
    return Result("\n".join(_describe(report.widened())), report, asked[0].name if len(asked) == 1 else None)


async def _on_everything(context: Context) -> Report:
    containers = await context.listing()
    scene, system = await asyncio.gather(gather(context, containers), system_report(context))
    report = await asyncio.to_thread(report_on_all, scene)
    report.host += system.host
    report.unreadable += system.unreadable
    return report


async def _named(context: Context, text: str) -> list[ContainerSummary]:
    asked: dict[str, ContainerSummary] = {}
    for name in filter(None, map(str.strip, text.split(","))):
        asked |= {each.name: each for each in await find_by_name_or_address(context, name)}
    return [each for each in asked.values() if not each.one_off] or list(asked.values())


def redact_report(report: Report, redactor: Redactor) -> None:
    """Lines are redacted as they are read, but decoding a JSON line can bring out what was escaped."""
    for diagnosis in filter(None, (*report.diagnoses, *report.beside, report.suspect)):
        diagnosis.cause = presentable(diagnosis.cause, redactor)
        for line in (*diagnosis.evidence, *diagnosis.recurring):
            line.text = presentable(line.text, redactor)


def _describe(report: Report) -> Iterator[str]:
    problems = [each for each in report.diagnoses if each.verdict.is_problem]
    if len(report.diagnoses) == 1:
        yield from _in_full(report.diagnoses[0])
    elif len(problems) == 1:
        yield from _in_full(problems[0])
    else:
        yield f"{counted(len(problems), 'problem')} among {counted(report.checked, 'container')}."
        yield from (f"- {each.cause}{_casualties(each)}" for each in problems[:_MOST_TOLD])
        if problems[_MOST_TOLD:]:
            yield f"Also: {some([each.container for each in problems[_MOST_TOLD:]], 10)}."
    if len(report.diagnoses) > 1:
        uneasy = [each for each in report.diagnoses if each.recurring][:_MOST_UNEASY]
        yield from (each.cause for each in uneasy)
        others = [f"{e.container} {e.verdict}" for e in report.diagnoses if e not in (*problems, *uneasy)]
        yield from [f"{some(others, 8)}."] if others else []
    if report.suspect:
        yield f"Only if the user says that something fails, the best guess: {report.suspect.cause}"
    if report.stopped:
        yield f"Stopped: {some(report.stopped, 8)}."
    yield from (finding.cause for finding in report.host)
    yield from (f"Not read: {reason}" for reason in report.unreadable[:2])


def _in_full(diagnosis: Diagnosis) -> Iterator[str]:
    is_sure = diagnosis.confidence is Confidence.HIGH
    yield diagnosis.cause + _casualties(diagnosis)
    verdict = "up" if diagnosis.recurring else diagnosis.verdict
    yield f"State: {diagnosis.container} is {verdict} ({diagnosis.state})."
    if diagnosis.verdict.is_problem:
        # Where no rule is sure, the reason may be on the runner-up.
        quotes = (quoted(line.text) for line in diagnosis.evidence[: 1 if is_sure else 2])
        yield from [f"Evidence: {quote}" for quote in quotes if quote not in diagnosis.cause][:1]
    if diagnosis.next_step and (is_sure or diagnosis.restart_helps):
        yield f"Next: {diagnosis.next_step.text}"


def _casualties(diagnosis: Diagnosis) -> str:
    return f" Also affected: {some(diagnosis.casualties, 5)}." if diagnosis.casualties else ""

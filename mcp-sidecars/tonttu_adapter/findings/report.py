"""Turn findings into diagnoses, and diagnoses into a report with one entry for each root cause."""

from collections import Counter
from collections.abc import Sequence

from tonttu_adapter.findings.case import Case
from tonttu_adapter.findings.changes import has_been_restarted, recent_changes
from tonttu_adapter.findings.evidence import Scene
from tonttu_adapter.findings.finding import Finding
from tonttu_adapter.findings.host import host_findings, nodes_down
from tonttu_adapter.findings.inquiry import Inquiry
from tonttu_adapter.findings.links import links_of
from tonttu_adapter.findings.phase import Phase, state_in_words
from tonttu_adapter.findings.proxies import trouble_in_front
from tonttu_adapter.findings.quoting import excerpt, quoted
from tonttu_adapter.findings.reading import live_errors, recurring
from tonttu_adapter.findings.reading.last_words import closing_lines, last_words, oddities
from tonttu_adapter.findings.rules.health import BROKEN_CHECK
from tonttu_adapter.findings.schema import Confidence, Diagnosis, EvidenceLine, NextStep, Report, Verdict
from tonttu_adapter.findings.suspects import likeliest
from tonttu_adapter.schema import ContainerSummary

_MOST_EVIDENCE = 12
_MOST_FROM_ONE = 8
_NO_FAILURES = ("stopped", "killed", "paused", "never_started", "unreadable", BROKEN_CHECK)
_WORST_FIRST = list(Verdict)


def report_on(scene: Scene, asked: Sequence[ContainerSummary]) -> Report:
    """Every container asked about is accounted for, the healthy ones too."""
    inquiry = Inquiry(scene)
    return _report(inquiry, [_diagnose(inquiry, each) for each in asked])


def report_around(scene: Scene, asked: Sequence[ContainerSummary]) -> Report:
    """The same, with whatever ails right beside them: an owner names the part of an app that they see."""
    inquiry = Inquiry(scene)
    own = [_diagnose(inquiry, each) for each in asked]
    is_well = not any(each.verdict.is_problem for each in own)
    told = {name for each in own for name in (each.container, each.culprit or each.container)}
    close = {each.name: each for one in asked for each in _close_to(inquiry, one, is_well)}
    others = [_diagnose(inquiry, each) for name, each in close.items() if name not in told]
    ailing = [each for each in others if _has_failed(each) or (is_well and each.recurring)]
    report = _report(inquiry, own)
    report.beside = _by_root_cause(inquiry, [each for each in ailing if each.culprit not in told])
    if is_well and not any(map(_has_failed, others)):
        around = (inquiry.cases.get(each.container) for each in (*own, *others))
        suspect = likeliest([case for case in around if case and case.phase is Phase.UP])
        report.suspect = _ailing(inquiry, suspect.case, suspect.finding) if suspect else None
    return report


def _report(inquiry: Inquiry, diagnoses: list[Diagnosis]) -> Report:
    grouped = _by_root_cause(inquiry, diagnoses) if len(diagnoses) > 1 else diagnoses
    return Report(diagnoses=grouped, checked=len(diagnoses), unreadable=inquiry.scene.unreadable)


def _close_to(inquiry: Inquiry, container: ContainerSummary, is_well: bool) -> list[ContainerSummary]:
    """What it calls. If it is well, also the rest of its app."""
    case = inquiry.cases.get(container.name)
    called = [link.target for link in links_of(case) if link.target] if case else []
    return called + (inquiry.scene.directory.rest_of_app(container) if is_well else [])


def _has_failed(diagnosis: Diagnosis) -> bool:
    return diagnosis.verdict.is_problem and diagnosis.kind not in _NO_FAILURES


def report_on_all(scene: Scene) -> Report:
    inquiry = Inquiry(scene)
    # What `compose run` leaves behind was watched by whoever ran it.
    services = [each for each in scene.listing if not each.one_off]
    notable = [each for each in services if not _is_healthy(inquiry, each)]
    diagnoses = _by_root_cause(inquiry, [_diagnose(inquiry, each) for each in notable])
    return Report(
        diagnoses=[each for each in diagnoses if each.verdict.is_problem or each.verdict is Verdict.STARTING],
        checked=len(services),
        stopped=[each.container for each in diagnoses if each.verdict is Verdict.STOPPED],
        unreadable=scene.unreadable,
        host=[*host_findings(scene.host), *nodes_down(scene.nodes)],
    )


def _is_healthy(inquiry: Inquiry, container: ContainerSummary) -> bool:
    """Far quicker than its diagnosis, which picks out the lines that its owner might like to see."""
    case = inquiry.cases.get(container.name)
    return case is not None and case.phase is Phase.UP and _trouble_of(inquiry, case) is None


def _trouble_of(inquiry: Inquiry, case: Case) -> Finding | None:
    return inquiry.finding(case.name) or trouble_in_front(inquiry, case)


def _by_root_cause(inquiry: Inquiry, diagnoses: list[Diagnosis]) -> list[Diagnosis]:
    groups: dict[str, list[Diagnosis]] = {}
    for diagnosis in diagnoses:
        groups.setdefault(diagnosis.culprit or diagnosis.container, []).append(diagnosis)
    merged = [_merged(inquiry, culprit, members) for culprit, members in groups.items()]
    return sorted(
        merged,
        key=lambda each: (_WORST_FIRST.index(each.verdict), -len(each.casualties), -len(each.recurring)),
    )


def _merged(inquiry: Inquiry, culprit: str, members: list[Diagnosis]) -> Diagnosis:
    victims = [each for each in members if each.container != culprit]
    if not victims:
        return members[0]
    own = _diagnose(inquiry, inquiry.cases[culprit].container) if culprit in inquiry.cases else None
    # A culprit that was removed, or that looks well from inside, is known only by its casualties.
    head = own if own and own.kind == victims[0].kind else victims[0]
    verdict = min((each.verdict for each in (head, *members)), key=_WORST_FIRST.index)
    casualties = sorted({*head.casualties, *(each.container for each in victims)} - {head.container})
    return head.model_copy(
        update={
            # A container that others miss is down, however deliberately it was stopped.
            "verdict": Verdict.DOWN if head.verdict is Verdict.STOPPED else verdict,
            "casualties": casualties,
            "evidence": _shown([*head.evidence, *victims[0].evidence]),
        }
    )


def _diagnose(inquiry: Inquiry, container: ContainerSummary) -> Diagnosis:
    case = inquiry.cases.get(container.name)
    if case is None:
        return _unknown(container)
    finding = _trouble_of(inquiry, case)
    return _ailing(inquiry, case, finding) if finding else _well(case)


def _ailing(inquiry: Inquiry, case: Case, finding: Finding) -> Diagnosis:
    culprit = finding.path[-1] if finding.path else case.name
    root = inquiry.cases.get(culprit, case)
    blind_spots = (case.evidence.blind_spot, root.evidence.blind_spot, finding.blind_spot)
    return Diagnosis(
        container=case.name,
        culprit=culprit,
        verdict=_verdict(case, finding),
        state=state_in_words(case.evidence, case.phase),
        kind=finding.kind,
        cause=_cause(case, root, finding),
        confidence=finding.confidence,
        chain=[case.name, *finding.path] if finding.path else [],
        casualties=sorted(inquiry.casualties(culprit).keys() - {case.name}),
        evidence=_shown(finding.evidence),
        changes=list(recent_changes(root)),
        blind_spots=list(dict.fromkeys(filter(None, blind_spots))),
        next_step=_next_step(case, finding),
        restart_helps=finding.restart_helps,
    )


def _cause(case: Case, culprit: Case, finding: Finding) -> str:
    if not finding.lead:
        return finding.cause
    is_telling = culprit is not case and not culprit.is_serving
    state = f" ({state_in_words(culprit.evidence, culprit.phase)})" if is_telling else ""
    return f"{finding.lead}{state}. {finding.cause}"


def _next_step(case: Case, finding: Finding) -> NextStep | None:
    """Some casualties do not come back by themselves once the culprit has."""
    if case.evidence.service:
        return finding.step
    borrows_network = case.directory.network_owner(case.container) is not None
    if not (
        finding.step and finding.path and (borrows_network or case.container.state in ("exited", "created"))
    ):
        return finding.step
    return finding.step.model_copy(update={"text": f"{finding.step.text} After that, restart {case.name}."})


def _verdict(case: Case, finding: Finding) -> Verdict:
    if case.phase in (Phase.STOPPED, Phase.NEVER_STARTED) and not finding.path:
        return Verdict.STOPPED
    is_up = case.is_serving or case.has_replicas_up or case.phase is Phase.UNHEALTHY
    return Verdict.DEGRADED if is_up else Verdict.DOWN


def _well(case: Case) -> Diagnosis:
    log, name = case.evidence.log, case.name
    complaints = live_errors.complaints(case.evidence.long_log)[:3]
    if has_been_restarted(case):
        complaints += [
            each for each in last_words(case.evidence.previous_log).decisive[:1] if each.is_failure
        ]
    blind_spots = [case.evidence.blind_spot]
    repeats = recurring.standing_out(log, case.evidence.now)[:2] if case.phase is Phase.UP else []
    if case.phase is Phase.FINISHED:
        verdict, cause = Verdict.FINISHED, f"{name} ran to its end and finished, with exit code 0."
        complaints += closing_lines(log)[:3]
    elif case.phase is Phase.STARTING:
        verdict, cause = Verdict.STARTING, f"{name} is still starting."
        complaints += closing_lines(log)[:3]
    else:
        verdict, cause = Verdict.HEALTHY, f"{name} is running and looks healthy."
        if repeats:
            cause = f"{name} is running, but keeps logging: {' and '.join(quoted(p.text) for p in repeats)}"
        elif complaints:
            cause += " It has logged errors, but they do not seem to stop it."
        complaints += [*oddities(log)[-1:], *live_errors.asides(log)[: 1 if complaints else 2]]
        if not case.container.health:
            # With no check and no sign of work, its last line may say what it is stuck on.
            has_got_going = max(log.last_all_clear, log.last_success) > 0
            complaints += [] if has_got_going else closing_lines(log)[:1]
            blind_spots.append("It has no health check, so Tonttu cannot see whether the app answers.")
    return Diagnosis(
        container=name,
        verdict=verdict,
        state=state_in_words(case.evidence, case.phase),
        kind="none",
        cause=cause,
        confidence=Confidence.MEDIUM if any(blind_spots) else Confidence.HIGH,
        evidence=_shown(
            [*map(case.quote, repeats + complaints), *case.probe_output * (verdict is Verdict.STARTING)]
        ),
        recurring=_shown([*map(case.quote, repeats)]),
        changes=list(recent_changes(case)) if has_been_restarted(case) else [],
        blind_spots=list(filter(None, blind_spots)),
    )


def _unknown(container: ContainerSummary) -> Diagnosis:
    return Diagnosis(
        container=container.name,
        verdict=Verdict.UNKNOWN,
        state=container.status or container.state,
        kind="unreadable",
        cause=f"Docker lists {container.name}, but gives no details of it.",
        confidence=Confidence.LOW,
    )


def _shown(lines: Sequence[EvidenceLine]) -> list[EvidenceLine]:
    distinct = {(line.container, excerpt(line.text)): line for line in lines}
    shown, taken = [], Counter[tuple[str | None, str]]()
    for (container, text), line in distinct.items():
        taken[container, line.source] += 1
        if taken[container, line.source] <= _MOST_FROM_ONE:
            shown.append(line.model_copy(update={"text": text}))
    return shown[:_MOST_EVIDENCE]

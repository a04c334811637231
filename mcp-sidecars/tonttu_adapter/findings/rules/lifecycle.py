"""What the container's state alone explains, and what is said when no rule fits."""

import signal
from datetime import timedelta

from tonttu_adapter.findings.case import Case
from tonttu_adapter.findings.finding import Finding, docker, read_log
from tonttu_adapter.findings.phase import Phase, last_exit_code
from tonttu_adapter.findings.quoting import quoted
from tonttu_adapter.findings.reading import vocabulary
from tonttu_adapter.findings.reading.last_words import last_words
from tonttu_adapter.findings.reading.live_errors import keeps_coming
from tonttu_adapter.findings.rules.health import check_command
from tonttu_adapter.findings.schema import Confidence, EvidenceLine, NextStep
from tonttu_adapter.schema import SIGKILL_EXIT

_BRIEF_RUN = timedelta(minutes=1)
_MANY_STARTS = 10
_SAID_ONCE_A_RUN = vocabulary.any_of(
    r"\blistening (?:on|at) \S*\d | \bweb ?ui at | \A\W*starting (?:\w+ ){0,2}(?:server|daemon)\b"
)
_SIGNALS: dict[int | None, str] = {
    128 + signal.SIGILL: "an illegal instruction (SIGILL): the CPU may lack a feature such as AVX",
    128 + signal.SIGABRT: "an abort (SIGABRT)",
    128 + signal.SIGSEGV: "a segmentation fault (SIGSEGV)",
    SIGKILL_EXIT: "a SIGKILL that Docker did not send",
}


def at_rest(case: Case) -> Finding | None:
    """States that somebody chose."""
    name = case.name
    start = docker(f"Start {name}, if it should be running.", "start", name)
    match case.phase:
        case Phase.PAUSED:
            cause = f"{name} is paused: it is frozen, and answers nothing."
            step = docker("Unpause it, unless a backup is holding it.", "unpause", name)
            return Finding("paused", cause, step)
        case Phase.KILLED:
            cause = f"{name} was killed through Docker (docker kill, SIGKILL). It did not fail by itself."
            return Finding("killed", cause, start, restart_helps=True)
        case Phase.NEVER_STARTED:
            return Finding(
                "never_started", f"{name} was created but never started.", start, restart_helps=True
            )
        case Phase.STOPPED:
            return _stopped(case, start)
    return None


def _stopped(case: Case, start: NextStep) -> Finding:
    if crashes := _crashes_before_stop(case):
        cause = (
            f"{case.name} was stopped. Until then it kept crashing after logging: {quoted(crashes[0].text)}"
        )
        step = read_log(case.name, "Fix what that line names before you start it again.")
        return Finding("stopped", cause, step, Confidence.MEDIUM, evidence=crashes)
    if case.evidence.events_this_run("kill"):
        cause = f"{case.name} was stopped on purpose (docker stop). It did not fail by itself."
        return Finding("stopped", cause, start, restart_helps=True)
    if case.container.exit_code == SIGKILL_EXIT:
        how = "was stopped with SIGKILL, by docker kill or by a docker stop that it did not answer in time"
    else:
        how = "was stopped, most likely with docker stop; nothing shows that it failed by itself"
    blind_spot = "Docker no longer remembers the stop itself."
    cause = f"{case.name} {how}."
    return Finding("stopped", cause, start, Confidence.MEDIUM, restart_helps=True, blind_spot=blind_spot)


def _crashes_before_stop(case: Case) -> list[EvidenceLine]:
    if case.container.restart_count < 2 or case.evidence.run_length > _BRIEF_RUN:
        return []
    return [case.quote(each) for each in last_words(case.evidence.previous_log).decisive if each.is_failure]


def restarts_inside(case: Case) -> Finding | None:
    """A supervisor such as s6 keeps the container up, while its program dies without a word."""
    log, now = case.evidence.log, case.evidence.now
    often = (p for p in log.patterns if p.count >= _MANY_STARTS and p.usual_time < _BRIEF_RUN)
    starts = (p for p in often if p.says(_SAID_ONCE_A_RUN) and p.is_verbatim and keeps_coming(p, now))
    start = next((p for p in starts if p.positions[-_MANY_STARTS] > log.last_work), None)
    if start is None or case.symptoms or case.container.health == "healthy":
        return None
    cause = f"{case.name} is running, but the program in it starts over and over, and logs no reason."
    step = NextStep(text="Look in its volume for its own log file, and for a stale lock file.")
    return Finding("restarts_inside", cause, step, Confidence.MEDIUM, evidence=[case.quote(start)])


def unexplained(case: Case) -> Finding:
    """No rule knows the error, so the program's own words are the cause."""
    if case.phase is Phase.START_FAILED:
        step = NextStep(text="Correct what Docker's error names, then start the container.")
        cause = f"Docker could not start {case.name}: {quoted(case.container.error)}"
        return Finding("start_failed", cause, step)
    if case.has_died:
        return _crash(case)
    if case.phase is Phase.UNHEALTHY:
        return _failing_check(case)
    cause = f"{case.name} is running, but keeps failing: {quoted(case.symptoms[0].text)}"
    step = read_log(case.name, "Fix what that error names. The log has the lines around it.")
    return Finding("errors", cause, step, Confidence.MEDIUM, blind_spot=_inside(case))


def _crash(case: Case) -> Finding:
    code = last_exit_code(case.evidence)
    verb = "keeps exiting" if case.phase is Phase.LOOPING else "exited"
    opening = f"{case.name} {verb}" + ("" if code is None else f" with code {code}")
    said = case.symptoms[0] if case.symptoms else None
    is_error = said is not None and vocabulary.FAILURE.search(said.text) is not None
    if code in _SIGNALS:
        step = read_log(
            case.name, "See what it was doing. If this began with an update, go back to the old image."
        )
        return Finding("signal", f"{opening}, from {_SIGNALS[code]}.", step, Confidence.MEDIUM)
    if code == 0 and not is_error:
        cause = f"{opening}: its command comes to an end, or goes into the background, instead of serving."
        step = NextStep(text="Run the server in the foreground. If it is a one-off job, set restart: no.")
        command = case.cite_setting(f"command: {case.container.command}")
        return Finding(
            "exits_cleanly", cause, step, Confidence.MEDIUM, evidence=[*case.symptoms[:1], command]
        )
    if said is None:
        silence = "." if case.evidence.blind_spot else ", and logged nothing."
        step = NextStep(text="Check its command and settings, and any log file that it keeps in its volumes.")
        return Finding("crashed", opening + silence, step, Confidence.LOW, blind_spot=_inside(case))
    step = read_log(
        case.name, "Fix what that line names, then start it again. The log has the lines around it."
    )
    confidence = Confidence.MEDIUM if is_error else Confidence.LOW
    return Finding("crashed", f"{opening} after logging: {quoted(said.text)}", step, confidence)


def _failing_check(case: Case) -> Finding:
    probe = case.failed_probe
    hangs = probe is not None and "exceeded timeout" in probe.output
    fault = "gets no answer in time" if hangs else "fails"
    detail = f": {quoted(case.symptoms[0].text)}" if case.symptoms else "."
    advice = "Restart it, as it seems to hang." if hangs else "Fix what the check or the log reports."
    return Finding(
        "unhealthy",
        f"{case.name} is running, but its health check {fault}{detail}",
        docker(advice, "restart", case.name) if hangs else read_log(case.name, advice),
        Confidence.MEDIUM if case.symptoms else Confidence.LOW,
        restart_helps=hangs,
        evidence=[*case.symptoms[:2], *case.probe_output, *case.context, check_command(case)],
        blind_spot=_inside(case),
    )


def _inside(case: Case) -> str:
    return f"Tonttu cannot see inside {case.name}: its files, or settings made in the app."

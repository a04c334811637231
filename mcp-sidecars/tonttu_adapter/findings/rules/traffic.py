"""Faults that no error of the container's own tells of, but that show in a server's record of its callers."""

import re
from datetime import timedelta

from tonttu_adapter.findings.case import Case
from tonttu_adapter.findings.evidence import Evidence
from tonttu_adapter.findings.finding import Finding
from tonttu_adapter.findings.links import is_proxy, links_of
from tonttu_adapter.findings.quoting import quoted
from tonttu_adapter.findings.reading import recurring, vocabulary
from tonttu_adapter.findings.reading.live_errors import FRESH_FOR, keeps_coming
from tonttu_adapter.findings.reading.patterns import ROUTINE_FROM, Pattern
from tonttu_adapter.findings.schema import Confidence, NextStep

_IP_ADDRESS = re.compile(r"\d+\.\d+\.\d+\.\d+")
_CALLER = re.compile(r"(?i)\b(?:from|client|user)[ =:]+[\"']?([\w.-]+)")
_DENIED = vocabulary.any_of(r"\b(?:denied|forbidden|not allowed)\b")
_BY_RULE = re.compile(r"forbidden by rule, client: ([\d.]+)")
_REDIRECTS = (301, 302, 307, 308)
_HOPS = 10
_AT_ONCE = timedelta(seconds=5)


def turned_away(case: Case) -> Finding | None:
    """A refused login is a stranger's mistake, unless it comes from a container that needs the server."""
    if is_proxy(case.container):
        return None
    own = {each.address for each in case.container.networks}
    servers = (case.scene.evidence.get(link.target.name) for link in links_of(case) if link.target)
    for server in filter(None, servers):
        for refusal in _refusals(server):
            if own & _callers(refusal, server) or _names(refusal, case):
                cause = f"{server.name} keeps turning {case.name} away: {quoted(refusal.text)}"
                step = NextStep(text="Compare its credentials and rights with what the server expects.")
                proof = [Case(server, case.scene).quote(refusal)]
                return Finding("login_refused", cause, step, Confidence.MEDIUM, evidence=proof)
    return None


def _names(refusal: Pattern, case: Case) -> bool:
    caller = _CALLER.search(refusal.text)
    return caller is not None and caller[1] in (case.name, case.container.service, case.container.project)


def _refusals(server: Evidence) -> list[Pattern]:
    lines = recurring.standing_out(server.log, server.now) if server.is_running else []
    return [
        p for p in lines if (p.says(vocabulary.REFUSAL) or p.says(_DENIED)) and keeps_coming(p, server.now)
    ]


def _callers(refusal: Pattern, server: Evidence) -> set[str]:
    """The address is in the line itself, or in the one before that tells of the connection."""
    before = server.log.at(refusal.last - 1)
    opening = before.entries[before.positions.index(refusal.last - 1)].first.text if before else ""
    return set(_IP_ADDRESS.findall(refusal.text) or _IP_ADDRESS.findall(opening))


def shuts_out_its_proxy(case: Case) -> Finding | None:
    """Behind a proxy, every visitor has the proxy's address, which an allow-list may lack."""
    log = case.evidence.log
    for pattern in log.patterns if log.last_work < 0 else ():
        denied = _BY_RULE.search(pattern.text) if pattern.count >= ROUTINE_FROM else None
        if denied and (caller := case.directory.holder_of(denied[1])):
            cause = f"The allow and deny rules of {case.name} refuse all that comes through {caller.name}."
            step = NextStep(text="Let it take the visitor's address from the proxy, or allow the proxy's.")
            return Finding("access_denied", cause, step, Confidence.MEDIUM, evidence=[case.quote(pattern)])
    return None


def redirect_loop(case: Case) -> Finding | None:
    log = case.evidence.log
    for pattern in log.patterns:
        if pattern.count < _HOPS or pattern.http_status not in _REDIRECTS:
            continue
        hops = pattern.entries[-_HOPS:]
        requests = {tuple(re.findall(r" /\S*", hop.first.text)) for hop in hops}
        is_loop = len(requests) == 1 and hops[-1].time - hops[0].time < _AT_ONCE
        is_served = any(p.is_success and p.http_status == 200 for p in log.after(pattern))
        if is_loop and not is_served and case.evidence.now - pattern.last_seen < FRESH_FOR:
            cause = f"{case.name} answers one request with a redirect again and again: a redirect loop."
            step = NextStep(text="Check its HTTPS redirect and base URL, and the proxy's X-Forwarded-Proto.")
            return Finding("redirect_loop", cause, step, Confidence.MEDIUM, evidence=[case.quote(pattern)])
    return None

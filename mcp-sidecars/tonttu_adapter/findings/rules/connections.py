"""Why a container cannot reach something that is not itself broken."""

import re
from datetime import timedelta

from tonttu_adapter.findings import addresses
from tonttu_adapter.findings.case import Case
from tonttu_adapter.findings.evidence import Evidence
from tonttu_adapter.findings.finding import Finding, docker
from tonttu_adapter.findings.links import Link
from tonttu_adapter.findings.reading import vocabulary
from tonttu_adapter.findings.rules.listening import loopback_only, where_it_listens
from tonttu_adapter.findings.schema import Confidence, NextStep

_REFUSED = re.compile(r"refused", re.IGNORECASE)
_FRESH_FOR = timedelta(hours=1)
_LAST_FEW = 5
_BOOT_TIME = timedelta(seconds=30)


def unreachable(case: Case, link: Link, target: Evidence) -> Finding | None:
    """For a target that is running."""
    if (
        link.error
        and link.error.time
        and case.is_serving
        and case.evidence.now - link.error.time > _FRESH_FOR
    ):
        return None
    if apart := _apart(case, link, target):
        return apart
    if link.error is None or (case.is_serving and has_served_since(case, link, target)):
        return None
    if hidden := loopback_only(target, link.address.port):
        return hidden.seen_from(case.name, target.name)
    if wrong_port := _wrong_port(case, link, target):
        return wrong_port
    return _came_back(case, target) if has_come_back(link, target) else _no_answer(case, link, target)


def set_amiss(case: Case, link: Link) -> Finding | None:
    """What the settings alone show to be wrong, for a failure whose error names no address."""
    target = case.scene.evidence.get(link.target.name) if link.target else None
    finding = _wrong_port(case, link, target) if target and target.is_running and link.setting else None
    return finding if finding and finding.confidence is Confidence.HIGH else None


def _apart(case: Case, link: Link, target: Evidence) -> Finding | None:
    scene = case.scene
    own = (scene.directory.network_owner(case.container) or case.container).name
    theirs = (scene.directory.network_owner(target.container) or target.container).name
    is_meant = link.error or (link.setting and link.declared and case.container.health != "healthy")
    if own == theirs or not is_meant:
        return None
    ours = set(scene.directory.attached_to(case.container))
    dialled = [e.network for e in scene.networks.get(theirs, ()) if e.address == link.address.host]
    if ours.intersection(dialled) or (dialled and "host" in ours):
        return None
    if shared := sorted(scene.directory.shared_networks(own, theirs)):
        if not dialled:
            return None
        cause = (
            f"{case.name} calls {target.name} at {link.address}, on the network {dialled[0]},"
            f" which it is not on itself. The network that they share is {shared[0]}."
        )
        step = NextStep(
            text=f"Make it use {shared[0]}; for Traefik, label the app traefik.docker.network={shared[0]}."
        )
        return Finding("wrong_network", cause, step, unreachable=target.name)
    return no_shared_network(case, target)


def no_shared_network(case: Case, other: Evidence) -> Finding:
    target = other.name
    ours, theirs = case.directory.attached_to(case.container), case.directory.attached_to(other.container)
    cause = (
        f"{case.name} cannot reach {target}, which is running: they share no network that resolves names."
        f" {case.name} is on {', '.join(ours) or 'none'}, and {target} is on {', '.join(theirs) or 'none'}."
    )
    advice = "Put both on one network, and in the Compose file too, so that it lasts."
    joinable = sorted(case.directory.networks_of(target))
    can_join = joinable and not {"host", "none"}.intersection(ours)
    step = docker(advice, "network", "connect", joinable[0], case.name) if can_join else NextStep(text=advice)
    return Finding("no_shared_network", cause, step, unreachable=target)


def has_come_back(link: Link, target: Evidence) -> bool:
    """Whether the error is from before the target was up."""
    started, failed = target.container.started_at, link.error.time if link.error else None
    if not (started and failed):
        return False
    ready = next((p.last_seen for p in target.log.patterns if p.is_all_clear and p.count == 1), started)
    return failed < min(ready, started + _BOOT_TIME)


def has_served_since(case: Case, link: Link, target: Evidence) -> bool:
    """Whether the target's own log shows that a later call from this container went through."""
    failed, own = link.error.time if link.error else None, {each.address for each in case.container.networks}
    served = (p for p in target.log.patterns if p.http_status and p.is_success)
    return any(failed and p.last_seen > failed and not own.isdisjoint(p.text.split()) for p in served)


def _came_back(case: Case, target: Evidence) -> Finding | None:
    if case.evidence.is_running and not case.has_died:
        return None
    cause = f"{case.name} failed because {target.name} was not up at the time. It is up now."
    step = docker(f"Start {case.name} again.", "restart", case.name)
    return Finding("dependency_was_down", cause, step, Confidence.MEDIUM, restart_helps=True)


def _wrong_port(case: Case, link: Link, target: Evidence) -> Finding | None:
    said = {address.port: text for address, text in addresses.listening(target).items() if address.port}
    ports = list(said) or [port.container_port for port in target.container.exposed_ports]
    if not ports or link.address.port is None or link.address.port in ports:
        return None
    cause = (
        f"{case.name} calls {target.name} on port {link.address.port}{link.set_in}, but {target.name}"
        f" {'listens on' if said else 'exposes'} port {' and '.join(map(str, ports[:3]))}."
    )
    if any(port.host_port == link.address.port for port in target.container.ports):
        cause += " A published port is for the host only."
    return Finding(
        "wrong_port",
        cause,
        NextStep(text=f"Point {case.name} at the port that {target.name} listens on."),
        Confidence.HIGH if said else Confidence.MEDIUM,
        evidence=[where_it_listens(target, text) for text in list(said.values())[:1]],
        unreachable=target.name,
    )


def _no_answer(case: Case, link: Link, target: Evidence) -> Finding | None:
    if link.error not in case.symptoms or not link.error or not _REFUSED.search(link.error.text):
        return None
    # A client may word a refused login just like a closed port.
    if any(p.says(vocabulary.REFUSAL) for p in target.log.patterns[-_LAST_FEW:]):
        return None
    cause = (
        f"{target.name} is running, but refuses {case.name} at {link.address}{link.set_in}:"
        " it listens on another port, or on localhost only."
    )
    step = NextStep(text=f"Compare that port with the port and address that {target.name} listens on.")
    blind_spot = f"Tonttu cannot see which ports are open inside {target.name}."
    return Finding(
        "connection_refused", cause, step, Confidence.MEDIUM, blind_spot=blind_spot, unreachable=target.name
    )

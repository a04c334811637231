"""Why a container calls an address at which there is no container."""

import re

from tonttu_adapter import names
from tonttu_adapter.findings import addresses
from tonttu_adapter.findings.case import Case
from tonttu_adapter.findings.evidence import Evidence
from tonttu_adapter.findings.finding import Finding, docker
from tonttu_adapter.findings.links import JOB, Link, links_of, removed_container
from tonttu_adapter.findings.schema import Confidence, NextStep

_NO_SUCH_NAME = re.compile(
    r"ENOTFOUND|EAI_AGAIN|getaddrinfo|gaierror|no such host|bad address|host not found|not known|resol[vu]"
    r"|translate host|unknown ?(?:\w+ server )?host|lookup ",
    re.IGNORECASE,
)


def former_holders(case: Case, link: Link) -> list[Evidence]:
    """Neighbours that may have had this address: those that it needs, then the fallen, then the rest."""
    scene, subnet = case.scene, link.address.host.rpartition(".")[0]
    own = (each for each in case.container.networks if each.address)
    networks = {each.network for each in own if each.address.rpartition(".")[0] == subnet}
    if not (link.error and case.container.started_at):
        return []
    began = case.container.started_at
    suspects = [
        seen
        for name, seen in scene.evidence.items()
        if name != case.name and networks & scene.directory.networks_of(name)
        if all(each.address != link.address.host for each in seen.container.networks)
        if seen.last_change and (seen.last_change > began or not seen.is_running)
    ]
    needed = {each.target.name for each in links_of(case) if each.target}
    return sorted(
        suspects, key=lambda each: (each.name in needed, not each.is_running, each.last_change), reverse=True
    )


def stale_address(case: Case, link: Link, moved: Evidence) -> Finding | None:
    if link.error not in case.symptoms:
        return None
    holder = case.directory.holder_of(link.address.host)
    now = f"now belongs to {holder.name}" if holder else "no container has now"
    cause = (
        f"{case.name} calls {link.address}, which {now}. That is probably the old address of {moved.name},"
        f" which has started since {case.name} did."
    )
    step = docker(f"Restart {case.name}, so that it looks the name up again.", "restart", case.name)
    return Finding(
        "stale_address", cause, step, Confidence.MEDIUM, restart_helps=True, unreachable=moved.name
    )


def absent(case: Case, link: Link) -> Finding | None:
    """For an address that no container goes by."""
    host = link.address.host
    removed = removed_container(case, link.address)
    if (removed or link.declared) and (link.error or _is_missed(case, link)):
        cause = f"{removed or host} has been removed: no such container exists now."
        step = NextStep(text="Bring it back with docker compose up -d, or correct the name in the settings.")
        return Finding("dependency_missing", cause, step).seen_from(case.name, removed or host)
    if link.error is None or link.error not in case.symptoms:
        return None
    if link.address.is_loopback:
        return _calls_itself(case, link)
    if not link.address.is_numeric and _NO_SUCH_NAME.search(link.error.text):
        return _unknown_name(case, link)
    cause = f"{case.name} cannot reach {link.address}{link.set_in}, which is no running container here."
    step = NextStep(text="Check that the address is right, and that what should answer there is up.")
    blind_spot = "Tonttu cannot see other machines."
    return Finding("unreachable", cause + _walled_in(case), step, Confidence.MEDIUM, blind_spot=blind_spot)


def _is_missed(case: Case, link: Link) -> bool:
    """A job that has done its work may be cleared away."""
    return case.container.health != "healthy" and not JOB.search(link.address.host)


def _calls_itself(case: Case, link: Link) -> Finding:
    cause = f"{case.name} calls {link.address}{link.set_in}, where nothing answers."
    if case.container.network_mode == "host" or case.directory.network_owner(case.container):
        step = NextStep(text="Start what should listen on that port, or correct the port.")
        return Finding("connection_refused", cause, step, Confidence.MEDIUM)
    cause += " Inside a container, localhost is that container itself."
    step = NextStep(
        text="If the service runs in another container, use that one's name in place of localhost."
    )
    for seen in case.examined_neighbours:
        if link.address.port in _ports_of(seen):
            return Finding(
                "calls_localhost", f"{cause} That port is served by {seen.name}.", step, unreachable=seen.name
            )
    return Finding("calls_localhost", cause, step, Confidence.MEDIUM)


def _ports_of(evidence: Evidence) -> set[int]:
    said = {address.port for address in addresses.listening(evidence) if address.port}
    return said | {port.container_port for port in evidence.container.exposed_ports}


def _unknown_name(case: Case, link: Link) -> Finding:
    host = link.address.host
    opening = f"{case.name} cannot resolve the host name {host}{link.set_in}"
    if "." in host:
        servers = f" Its DNS server is set to {', '.join(case.container.dns)}." if case.container.dns else ""
        step = NextStep(text="Check the name's spelling, and that the container's DNS server answers.")
        return Finding("dns_failure", f"{opening}.{servers}{_walled_in(case)}", step, Confidence.MEDIUM)
    neighbours = case.directory.neighbours(case.container)
    found = names.resolve(host, neighbours)
    similar = [each.name for each in found.matches] or found.nearest
    choices = [each.service or each.name for each in neighbours if each.name in similar or not similar][:4]
    hint = f" Next to it: {', '.join(choices)}." if choices else ""
    step = NextStep(text="Correct the host name in its settings, or bring up the service that is missing.")
    return Finding("unknown_host", f"{opening}: no container of that name exists.{hint}", step)


def _walled_in(case: Case) -> str:
    return " It has no network at all (network_mode: none)." if case.container.network_mode == "none" else ""

"""What a container depends on, by its Compose file, its network, its settings and its error lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tonttu_adapter.findings import addresses
from tonttu_adapter.findings.addresses import Address
from tonttu_adapter.findings.case import Case
from tonttu_adapter.findings.reading import live_errors, vocabulary
from tonttu_adapter.findings.reading.entries import without_frames
from tonttu_adapter.findings.schema import EvidenceLine
from tonttu_adapter.schema import ContainerSummary

_PROXY = re.compile(r"(?i)traefik|nginx|caddy|proxy|swag|envoy|cloudflared|gateway|ingress|\bnpm\b")
_NO_PROXY = re.compile(r"(?i)exporter|socket")
JOB = re.compile(r"init|migrat|setup|seed|bootstrap|job|backup")
_MOST_ERRORS = 10
_CLOSE_CIRCLE = 5


@dataclass(frozen=True)
class Link:
    address: Address
    target: ContainerSummary | None
    """None where no container goes by that address."""
    declared: bool = False
    setting: str | None = None
    error: EvidenceLine | None = None
    """A failure to connect that names this address, or that names none."""
    is_guess: bool = False

    @property
    def set_in(self) -> str:
        """For a sentence, after the address."""
        return f" (set in {self.setting})" if self.setting else ""


def links_of(case: Case) -> list[Link]:
    """One for each thing that it depends on; those that it fails to reach come first."""
    errors = _network_errors(case)
    configured = [*_from_settings(case), *_declared(case)]
    named = [link for error in errors for link in _from_error(case, error, configured)]
    if errors and not named:
        configured = [replace(link, error=errors[0]) for link in configured if not link.address.is_loopback]
        named = [] if configured else _suspects(case, errors[0])
    named += [*_called_in_vain(case), *_mentioned_and_down(case, configured)]
    merged: dict[str, Link] = {}
    for link in (*named, *configured):
        key = link.target.name if link.target else link.address.host
        merged[key] = _merged(merged.get(key, link), link)
    merged.pop(case.name, None)
    return list(merged.values())


def is_proxy(container: ContainerSummary) -> bool:
    called = f"{container.name} {container.image.rpartition('/')[2]}"
    return _PROXY.search(called) is not None and not _NO_PROXY.search(called)


def is_traefik(container: ContainerSummary) -> bool:
    return "traefik" in f"{container.service or container.name} {container.image.rpartition('/')[2]}"


def _merged(first: Link, second: Link) -> Link:
    host = second.address.host if first.address.is_numeric and second.setting else first.address.host
    return replace(
        first,
        address=Address(host, first.address.port or second.address.port),
        declared=first.declared or second.declared,
        setting=first.setting or second.setting,
    )


def _network_errors(case: Case) -> list[EvidenceLine]:
    errors = list(case.symptoms)
    if case.evidence.is_running and not case.has_died:
        errors += map(case.quote, live_errors.unresolved(case.evidence.log)[:_MOST_ERRORS])
    return [error for error in errors if vocabulary.NETWORK_FAILURE.search(error.text)]


def _suspects(case: Case, error: EvidenceLine) -> list[Link]:
    """Where the address is kept in a file and the error names none, a fallen neighbour is the best guess."""
    if error not in case.symptoms or error.source != "log":
        return []
    neighbours = case.directory.neighbours(case.container)
    if len(neighbours) > _CLOSE_CIRCLE:
        neighbours = case.directory.rest_of_project(case.container)
    out = (each for each in neighbours if each.state != "running" and not JOB.search(each.name))
    return [Link(Address(each.name), each, error=error, is_guess=True) for each in out]


def _called_in_vain(case: Case) -> Iterator[Link]:
    for error in case.symptoms:
        if call := vocabulary.FAILED_CALL.search(error.text):
            address = Address((call[1] or call[2]).lower())
            if target := _resolve(case, address):
                yield Link(address, target, error=error)


def _mentioned_and_down(case: Case, configured: list[Link]) -> Iterator[Link]:
    """However a complaint is worded, it is about a dependency that it names and that is not running."""
    for link in configured:
        if link.target and link.target.state != "running":
            about = (each for each in case.symptoms if link.address.host in _words(each))
            yield from (replace(link, error=error) for error in about)
    if not case.evidence.is_running:
        return
    for warning in map(case.quote, live_errors.standing_warnings(case.evidence.log, case.evidence.now)):
        # A name may also be an everyday word, so a mere neighbour must have failed, and be named often.
        words = _words(warning)
        for each in filter(_has_fallen, case.directory.neighbours(case.container)):
            if {each.name.lower(), each.service} & words:
                yield Link(Address(each.name), each, error=warning, is_guess=True)


def _has_fallen(container: ContainerSummary) -> bool:
    return container.state != "running" and container.condition == "broken"


def _words(error: EvidenceLine) -> set[str]:
    return set(re.findall(r"[\w-]+", without_frames(error.text).lower()))


def _declared(case: Case) -> Iterator[Link]:
    project = case.directory.rest_of_project(case.container)
    for service in case.container.depends_on:
        yield Link(Address(service), _liveliest([e for e in project if e.service == service]), declared=True)


def _from_settings(case: Case) -> Iterator[Link]:
    for setting, address in addresses.in_settings(case.evidence):
        yield Link(address, _resolve(case, address), setting=setting)


def _from_error(case: Case, error: EvidenceLine, configured: list[Link]) -> list[Link]:
    found = addresses.in_error(error.text)
    # A health check calls its own container on localhost.
    found = [each for each in found if not (each.is_loopback and error.source == "health check")]
    links = [Link(each, _resolve(case, each) or _far_service(case, each), error=error) for each in found]
    links = [
        replace(each, target=None) if _has_changed_hands(case, each, configured) else each for each in links
    ]
    if links:
        return sorted(links, key=lambda link: link.target is None)
    known = {link.address.host for link in configured}
    known |= {
        name.lower()
        for each in case.directory.neighbours(case.container)
        for name in (each.name, each.service)
        if name
    }
    mentioned = [
        Link(Address(host), _resolve(case, Address(host)), error=error)
        for host in sorted(known & _words(error))
    ]
    return [link for link in mentioned if not link.target or link.target.name != case.name]


def _has_changed_hands(case: Case, link: Link, configured: list[Link]) -> bool:
    """Docker gives a freed address to the next container that starts, and a caller may remember it."""
    holder, began = link.target, case.container.started_at
    if not (holder and began and link.address.is_numeric) or holder.hosts:
        return False
    if any(each.target and each.target.name == holder.name for each in configured):
        return False
    seen = [each for each in case.examined_neighbours if each.last_change and each.last_change > began]
    needed = {each.target.name for each in configured if each.target}
    has_left = any(e.name != holder.name and (e.container.finished_at or e.name in needed) for e in seen)
    return has_left and any(each.name == holder.name for each in seen)


def _resolve(case: Case, address: Address) -> ContainerSummary | None:
    if address.is_loopback:
        return None
    if address.is_numeric:
        return case.directory.holder_of(address.host)
    return _liveliest(case.directory.going_by(address.host, case.container))


def _far_service(case: Case, address: Address) -> ContainerSummary | None:
    """Another project's service, where it is the only one of that name and so surely the one meant."""
    if address.host in case.container.depends_on or removed_container(case, address):
        return None
    services = [each for each in case.scene.listing if each.service == address.host]
    return services[0] if len(services) == 1 else None


def removed_container(case: Case, address: Address) -> str | None:
    """The name of a container that went by this address until it was removed."""
    name = re.compile(
        rf"(?:{re.escape(case.container.project or '')}[-_])?{re.escape(address.host)}(?:[-_]\d+)?"
    )
    present = {each.name for each in case.scene.listing}
    gone = (each.name for each in case.scene.events if each.action == "destroy" and each.name not in present)
    return next(filter(name.fullmatch, gone), None)


def _liveliest(replicas: list[ContainerSummary]) -> ContainerSummary | None:
    """One working replica is enough."""
    return min(replicas, key=lambda each: each.condition != "running", default=None)

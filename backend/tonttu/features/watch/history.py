"""What happened in a period: incidents, changes to containers, and deliberate stops."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from tonttu.core.place import qualified, unqualified
from tonttu.features.homelab.locating import LISTING, full_name, host_of, placed, take_inventory, without_host
from tonttu.features.watch.alerts import MOST_LISTED, when
from tonttu.features.watch.condition import Incident, Outline
from tonttu.features.watch.containers.known import Known
from tonttu.features.watch.containers.roster import Roster
from tonttu.features.watch.incidents import Incidents
from tonttu.services import Services
from tonttu.store.changes import Change, Changes
from tonttu.store.subjects import other_subjects
from tonttu_adapter.names import resolve
from tonttu_adapter.schema import ContainerSummary
from tonttu_adapter.times import Period
from tonttu_adapter.tools.wording import some

# A container that lived for less than this was a job or a trial, and no change to the homelab.
_PASSING = timedelta(hours=1)
_MOST_LINES = 6


@dataclass(frozen=True)
class History:
    incidents: Sequence[Outline]
    """The open ones, then the newest."""
    foremost: Sequence[Incident]
    """As many of those as a list shows."""
    changes: Sequence[Change]
    """Newest first."""
    stops: Sequence[Change]
    """Each container's last deliberate stop."""


async def read_history(services: Services, period: Period, names: Sequence[str] = ()) -> History:
    """With no names, of everything."""
    start, end = period.start, period.end or services.clock()
    containers = await watched(services)
    wanted = {name.casefold() for name in names}

    def chosen(changes: Sequence[Change]) -> list[Change]:
        within = [each for each in changes if start <= each.at <= end]
        named = [
            each
            for each in within
            if not wanted
            or wanted & {each.name.casefold(), each.project.casefold(), unqualified(each.name)[1]}
        ]
        return sorted(named, key=lambda each: each.at, reverse=True)

    incidents = await Incidents(services).between(start, end, names)
    stored = await Changes(services.database).between(start, end)
    return History(
        incidents,
        await Incidents(services).whole(incidents[:MOST_LISTED]),
        chosen([*stored, *(change for each in containers for change in _comings_and_goings(each))]),
        chosen([stop for each in containers for stop in _deliberate_stop(each)]),
    )


async def watched(services: Services) -> list[Known]:
    """On every host, each `placed`."""
    rosters = [await Roster.load(services.database, host) for host in services.hosts.names]
    return [
        replace(known, details=placed(known.details, roster.host))
        for roster in rosters
        for known in roster.by_name().values()
    ]


async def names_meant(services: Services, typed: str) -> list[str]:
    """The full names for one as it was typed, those of removed containers too. Empty if it names nothing."""
    typed, host = without_host(services.hosts, typed)
    if not typed:
        return [host] if host else []
    containers: list[ContainerSummary] = [each.details for each in await watched(services)]
    if set(services.hosts.offering(LISTING)) - set(map(host_of, containers)):
        containers += (await take_inventory(services, services.background, host)).containers
    containers = [each for each in containers if host in (None, host_of(each))]
    incidents = await Incidents(services).between(datetime.fromtimestamp(0, services.clock().tzinfo))
    troubled = [each for each in incidents if each.subject != each.host]
    exact = [
        *((name, host_of(each)) for each in containers for name in (each.name, each.project) if name),
        *((name, each.host) for each in troubled for name in (each.subject, *each.groups)),
        *await other_subjects(services.database),
    ]
    same = {
        home: qualified(name, home)
        for name, home in reversed(exact)
        if name.casefold() == typed.casefold() and host in (None, home) and home in services.hosts
    }
    if same:
        return sorted(same.values())
    if services.hosts.are_several and typed.lower() in services.hosts:
        return [typed.lower()]
    return list(dict.fromkeys(map(full_name, resolve(typed, containers).matches)))


def change_in_brief(change: Change) -> str:
    return f"{when(change.at)} {change.name}: {some(change.lines, _MOST_LINES, '; ')}"


def _comings_and_goings(known: Known) -> Iterator[Change]:
    if known.appeared_at and known.gone_at and known.gone_at - known.appeared_at < _PASSING:
        return
    if known.appeared_at:
        yield _noted(known, known.appeared_at, "created")
    if known.gone_at:
        yield _noted(known, known.gone_at, "removed")


def _deliberate_stop(known: Known) -> Iterator[Change]:
    if known.death and known.death.was_asked_for and not known.gone_at:
        what = "stopped" if known.is_resting else "restarted"
        yield _noted(known, known.death.at, f"{what} on purpose, through Docker; it did not fail")


def _noted(known: Known, at: datetime, line: str) -> Change:
    return Change(
        full_name(known.details),
        qualified(known.details.project or "", host_of(known.details)),
        at,
        "",
        [line],
    )

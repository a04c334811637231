"""What happened and what needs attention, with no model."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime

from tonttu.core.errors import Problem
from tonttu.core.gate import Caller
from tonttu.core.place import qualified
from tonttu.core.reply import Block, Button, Heading, Reply, Text
from tonttu.core.text import counted
from tonttu.core.tool import LOCAL_HOST
from tonttu.features.checks.listing import concerns
from tonttu.features.history.disks import filling
from tonttu.features.homelab.adapter import AdapterProblem
from tonttu.features.homelab.containers import state_line
from tonttu.features.homelab.host import warnings
from tonttu.features.homelab.overview import Glance, glance_at_all
from tonttu.features.watch.alerts import in_brief, when
from tonttu.features.watch.condition import Incident
from tonttu.features.watch.containers.roster import Roster
from tonttu.features.watch.history import History, change_in_brief, read_history
from tonttu.features.watch.incidents import Incidents
from tonttu.services import Services
from tonttu_adapter.schema import ContainerList, HostStatus
from tonttu_adapter.times import Period
from tonttu_adapter.tools.wording import some

_MOST_LINES = 10
_BUTTONS = [Button("Problems", "/problems"), Button("Incidents", "/incidents"), Button("Changes", "/changes")]


async def compose(services: Services, caller: Caller, since: datetime) -> Reply:
    glances = await glance_at_all(services, caller)
    history = await read_history(services, Period(since))
    unsolved = await Incidents(services).open()
    attention = [
        *map(in_brief, unsolved),
        *[
            line
            for host, glance in glances.items()
            for line in await _of_host(services.on(host), glance, unsolved)
        ],
        *await concerns(services, {each.condition.key for each in unsolved}),
    ]
    if (await Roster.load(services.database)).cursor is None:
        attention.append("❔ The watch has not run yet, so what happened is unknown.")
    sections = {
        "Needs attention": attention,
        "What happened": await _ended(services, history),
        "What changed": [change_in_brief(each) for each in history.changes],
    }
    if not any(sections.values()):
        containers = [
            each for glance in glances.values() if isinstance(glance, Glance) for each in glance.containers
        ]
        running = counted(sum(each.state == "running" for each in containers), "container")
        return Reply.of(f"🟢 All quiet since {when(since)}: {running} running, and nothing needs attention.")
    blocks: list[Block] = [Heading(f"Digest since {when(since)}")]
    for title, lines in sections.items():
        if lines:
            blocks += [Heading(title), Text(some(lines, _MOST_LINES, "\n"))]
    return Reply([*blocks, *([] if attention else [Text("🟢 Nothing needs attention now.")])], [_BUTTONS])


async def _ended(services: Services, history: History) -> list[str]:
    """A line for each, though past the first few they are only counted."""
    ended = [each for each in history.incidents if not each.is_open]
    shown = await Incidents(services).whole(ended[:_MOST_LINES])
    return [*map(in_brief, shown), *(each.name for each in ended[_MOST_LINES:])]


async def _of_host(services: Services, glance: Glance | Problem, unsolved: Sequence[Incident]) -> list[str]:
    def is_told(name: str) -> bool:
        return any(each.is_about(qualified(name, services.host)) for each in unsolved)

    if isinstance(glance, Problem):
        return [] if any(each.condition.name == services.host for each in unsolved) else [f"❔ {glance}"]
    lines = [
        *(_containers(glance.listing, is_told) if glance.listing else ()),
        *(await _host(services, glance.machine, is_told) if glance.machine else ()),
    ]
    return [line if services.host == LOCAL_HOST else f"{line} (on {services.host})" for line in lines]


def _containers(listing: ContainerList | AdapterProblem, is_told: Callable[[str], bool]) -> Iterator[str]:
    if isinstance(listing, AdapterProblem):
        yield f"❔ The containers are unknown. {listing}"
        return
    for container in listing.containers:
        if container.condition == "broken" and not is_told(container.name):
            yield state_line(container)


async def _host(
    services: Services, host: HostStatus | AdapterProblem, is_told: Callable[[str], bool]
) -> list[str]:
    if isinstance(host, AdapterProblem):
        return [f"❔ The host and its disks are unknown. {host}"]
    untold = [disk for disk in host.disks if not is_told(disk.mount)]
    return [*warnings(host.model_copy(update={"disks": untold})), *await filling(services, untold)]

"""/status over several hosts: what is wrong anywhere, and then a line for each host."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from tonttu.core.errors import Problem
from tonttu.core.gate import Caller, OnHost
from tonttu.core.reply import Block, Button, Heading, Reply, Table, Text, in_rows
from tonttu.core.text import counted
from tonttu.core.turn import Turn
from tonttu.features.homelab.adapter import AdapterProblem, attempt
from tonttu.features.homelab.containers import SIGNS, state_line, tally
from tonttu.features.homelab.host import warnings
from tonttu.features.homelab.hosted import Answer
from tonttu.features.homelab.layout import button_rows, percent
from tonttu.features.homelab.locating import LISTING
from tonttu.services import Services
from tonttu.tools.fanout import across
from tonttu_adapter.schema import ContainerList, ContainerSummary, HostStatus
from tonttu_adapter.tools.wording import some

_MOST_LINES = 12
_MOST_WHY = 8
_HOSTS_ABREAST = 3


@dataclass(frozen=True)
class Glance:
    """Each part is None where the host has no such thing, as an application has no containers."""

    machine: HostStatus | AdapterProblem | None
    listing: ContainerList | AdapterProblem | None

    @property
    def containers(self) -> list[ContainerSummary]:
        return self.listing.containers if isinstance(self.listing, ContainerList) else []

    @property
    def gaps(self) -> Sequence[str]:
        """What the list of containers is known to lack."""
        return self.listing.notes if isinstance(self.listing, ContainerList) else ()


async def glance_at_all(services: Services, caller: Caller) -> dict[str, Glance | Problem]:
    return await across(services.hosts, partial(_glance, services, caller))


async def _glance(services: Services, caller: Caller, host: str) -> Glance:
    link, there = services.hosts.link(host), OnHost(caller, host)
    machine, listing = await asyncio.gather(
        attempt(there, "host_status", HostStatus), attempt(there, LISTING, ContainerList)
    )
    if link.trouble:
        raise Problem(link.trouble)
    return Glance(
        machine if "host_status" in link.tools else None, listing if LISTING in link.tools else None
    )


async def overview(services: Services, turn: Turn, _: Answer) -> Reply:
    answers = await glance_at_all(services, turn)
    glances = {host: each for host, each in answers.items() if isinstance(each, Glance)}
    containers = [each for glance in glances.values() for each in glance.containers]
    unknown = sum(_sign(each) == "❔" for each in answers.values())
    headline = counted(len(answers), "host") + (f", {unknown} unknown" if unknown else "")
    blocks: list[Block] = [Heading(headline + (f": {tally(containers)}" if containers else ""))]
    broken = [
        each.model_copy(update={"name": f"{each.name}@{host}"})
        for host, glance in glances.items()
        for each in glance.containers
        if each.standing == "broken"
    ]
    for lines in (list(_unknowns(answers)), list(map(state_line, broken)), list(_warnings(glances))):
        blocks += [Text(some(lines, _MOST_LINES, "\n"))] if lines else []
    blocks.append(Table(("Host", "Running", "CPU", "Mem", "Disk"), [_row(*pair) for pair in answers.items()]))
    why = [Button(f"Why {each.name}?", f"/why {each.name}") for each in broken[:_MOST_WHY]]
    closer = [Button(host, f"/status @{host}") for host in answers]
    return Reply(blocks, [*button_rows(why), *in_rows(closer, _HOSTS_ABREAST)])


def _unknowns(answers: Mapping[str, Glance | Problem]) -> Iterator[str]:
    for host, answer in answers.items():
        if isinstance(answer, Problem):
            yield f"❔ {answer}"
            continue
        for part, told in (("vitals", answer.machine), ("containers", answer.listing)):
            if isinstance(told, Problem):
                yield f"❔ The {part} of {host} are unknown. {told}"
        yield from (f"❔ On {host}: {gap}" for gap in answer.gaps)


def _warnings(glances: Mapping[str, Glance]) -> Iterator[str]:
    for host, glance in glances.items():
        if isinstance(glance.machine, HostStatus):
            yield from (f"{line} on {host}" for line in warnings(glance.machine))


def _sign(answer: Glance | Problem) -> str:
    if isinstance(answer, Problem) or answer.gaps:
        return "❔"
    if isinstance(answer.machine, Problem) or isinstance(answer.listing, Problem):
        return "❔"
    if any(each.standing == "broken" for each in answer.containers):
        return SIGNS["broken"]
    return (
        "⚠" if isinstance(answer.machine, HostStatus) and any(warnings(answer.machine)) else SIGNS["running"]
    )


def _row(host: str, answer: Glance | Problem) -> list[str]:
    name = f"{_sign(answer)} {host}"
    if isinstance(answer, Problem):
        return [name, "unknown", "", "", ""]
    up = f"{sum(each.condition == 'running' for each in answer.containers)}/{len(answer.containers)}"
    running = "unknown" if isinstance(answer.listing, Problem) else up if answer.listing else "–"
    if not isinstance(machine := answer.machine, HostStatus):
        return [name, running, "", "", ""]
    fullest = max((disk.space.percent for disk in machine.disks if disk.space), default=None)
    figures = (machine.cpu_percent, machine.memory.percent if machine.memory else None, fullest)
    return [name, running, *("?" if each is None else percent(each) for each in figures)]

"""Read from Docker what a diagnosis needs, and no more. All that arrives here is already redacted."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from tonttu_adapter.context import Context
from tonttu_adapter.docker.details import attachments, inspect_run
from tonttu_adapter.docker.events import read_events
from tonttu_adapter.docker.inventory import name_of
from tonttu_adapter.docker.logs import LogQuery, scan_logs
from tonttu_adapter.docker.text import moment
from tonttu_adapter.errors import AdapterError
from tonttu_adapter.findings.case import Case
from tonttu_adapter.findings.evidence import Evidence, Scene
from tonttu_adapter.findings.links import Link, is_proxy, links_of
from tonttu_adapter.findings.phase import Phase, phase_of
from tonttu_adapter.findings.reading.formats import Level
from tonttu_adapter.host.status import read_host
from tonttu_adapter.schema import ContainerSummary, LogLine
from tonttu_adapter.swarm.cluster import Swarm
from tonttu_adapter.swarm.likeness import networks_of
from tonttu_adapter.times import Period

# Log lines to read. A failure whose last lines explain nothing is worth the wait for many more.
_GLANCE, _LOOK, _SEARCH = 60, 1000, 10_000
_MOST_SIFTED = 20_000
"""Lines to sift for old faults, shared among the running containers that are asked about."""
_WORTH_SIFTING = (
    "err|fatal|ftl|crit|panic|[e]|fail|denied|writable|recovered|restored|resumed|reconnected|again|back"
)
_MOST_NEIGHBOURS = 10
_MOST_PROXIES = 4
_EXAMINED_AT_ONCE = 16
"""Reading a log is mostly Python's work, so more threads would only starve the event loop."""
_LONGEST_CHAIN = 6
_HOST_PATIENCE = 0.15
_FAILED = (Phase.CRASHED, Phase.LOOPING, Phase.UNHEALTHY)
_EVER = Period(datetime.fromtimestamp(0, UTC))


async def gather(context: Context, asked: Sequence[ContainerSummary]) -> Scene:
    """Look at what was asked about, at its neighbours, and along whatever those depend on."""
    swarm = await context.swarm()
    scene = Scene(await context.listing(), nodes=swarm.nodes, unreadable=[*filter(None, [swarm.problem])])
    gatherer = _Gatherer(context, scene, swarm)
    await gatherer.run(asked)
    return gatherer.scene


def _is_close(neighbour: ContainerSummary, container: ContainerSummary) -> bool:
    is_same_project = neighbour.project is not None and neighbour.project == container.project
    return is_same_project or neighbour.condition != "running"


def _links_of_all(cases: Iterable[Case]) -> list[Link]:
    """This folds their logs, which takes too long for the event loop."""
    return [link for case in cases for link in links_of(case)]


class _Gatherer:
    def __init__(self, context: Context, scene: Scene, swarm: Swarm) -> None:
        self._swarm = swarm
        self.scene = scene
        self._context = context
        self._depths: dict[str, int] = {}
        self._slots = asyncio.Semaphore(_EXAMINED_AT_ONCE)

    async def run(self, asked: Sequence[ContainerSummary]) -> None:
        is_everything = len(asked) == len(self.scene.listing)
        host = asyncio.create_task(read_host(self._context.settings, self._context.engine))
        try:
            await asyncio.gather(self._read_events(), self._read_networks())
            await asyncio.gather(
                self._visit(asked, _GLANCE if len(asked) > _MOST_NEIGHBOURS else _LOOK),
                self._visit(() if is_everything else self._around(asked), _GLANCE),
            )
            await self._look_back(asked)
            await self._follow_links(asked)
            # A hung share on the host must not hold up the card for one container.
            await asyncio.wait([host], timeout=None if is_everything else _HOST_PATIENCE)
            self.scene.host = host.result() if host.done() else None
        finally:
            host.cancel()

    async def _read_events(self) -> None:
        try:
            self.scene.events = (await read_events(self._context.engine, _EVER)).events
        except AdapterError as error:
            self.scene.unreadable.append(f"Docker's events: {error}")

    async def _read_networks(self) -> None:
        entries = await self._context.entries()
        self.scene.networks = {name_of(entry): attachments(entry) for entry in entries}
        for service in self._swarm.services.values():
            self.scene.networks[service.name] = attachments(networks_of(service, self._swarm.network_names))

    def _around(self, asked: Sequence[ContainerSummary]) -> Iterable[ContainerSummary]:
        """Where casualties, network aliases and a proxy's complaints are to be found."""
        for container in asked:
            neighbours = self.scene.directory.neighbours(container)
            if len(neighbours) > _MOST_NEIGHBOURS:
                # On a network that everything shares, a stranger that runs well is unlikely to matter.
                yield from [each for each in neighbours if _is_close(each, container)][:_MOST_NEIGHBOURS]
            else:
                yield from neighbours
            yield from list(filter(is_proxy, [*neighbours, *self.scene.listing]))[:_MOST_PROXIES]

    async def _look_back(self, asked: Sequence[ContainerSummary]) -> None:
        """A program that lives with a fault names it once, and then buries it under its routine."""
        seen = (self.scene.evidence[each.name] for each in asked if each.name in self.scene.evidence)
        chatty = [e for e in seen if phase_of(e) is Phase.UP and len(e.lines) > self._depths[e.name] / 2]
        depth = min(_SEARCH, _MOST_SIFTED // max(len(chatty), 1))
        await asyncio.gather(*(self._sift(each, depth) for each in chatty if depth > self._depths[each.name]))

    async def _sift(self, evidence: Evidence, depth: int) -> None:
        query = LogQuery(depth, until=evidence.lines[0].time, search=_WORTH_SIFTING, counts_all=False)
        with suppress(AdapterError):
            async with self._slots:
                found: list[LogLine] = await scan_logs(self._context, evidence.container, query, list)
            sifted = [line for line in found if line != evidence.lines[0]]
            self.scene.evidence[evidence.name] = replace(evidence, sifted=sifted)

    async def _follow_links(self, containers: Sequence[ContainerSummary]) -> None:
        followed: set[str] = set()
        for _ in range(_LONGEST_CHAIN):
            names = {each.name for each in containers} & self.scene.evidence.keys() - followed
            followed |= names
            cases = [Case(self.scene.evidence[name], self.scene) for name in names]
            links = await asyncio.to_thread(_links_of_all, cases)
            owners = [self.scene.directory.network_owner(case.container) for case in cases]
            containers = [each for each in (*owners, *(link.target for link in links)) if each]
            # What cannot be reached said long ago where it listens.
            await self._visit((link.target for link in links if link.target and link.error), _LOOK)
            await self._visit(containers, _GLANCE)

    async def _visit(self, containers: Iterable[ContainerSummary], depth: int) -> None:
        due = {each.name: each for each in containers if self._depths.get(each.name, 0) < depth}
        self._depths |= dict.fromkeys(due, depth)

        async def in_turn(container: ContainerSummary) -> None:
            async with self._slots:
                await self._examine(container, depth)

        await asyncio.gather(*map(in_turn, due.values()))

    async def _examine(self, container: ContainerSummary, depth: int) -> None:
        try:
            details = await inspect_run(self._context, container)
        except AdapterError as error:
            self.scene.unreadable.append(f"{container.name}: {error}")
            return
        events = [event for event in self.scene.events if event.name == container.name]
        service = self._swarm.services.get(container.id)
        evidence = Evidence(details, datetime.now(UTC), events=events, service=service)
        if service and (details.error or not details.started_at):
            self._depths[container.name] = _SEARCH  # No task of it has run, so there is no log.
        elif phase_of(evidence) in _FAILED:
            evidence = await self._investigate(evidence)
            self._depths[container.name] = _SEARCH
        else:
            evidence = await self._with_log(evidence, depth)
        self.scene.add(evidence)

    async def _investigate(self, evidence: Evidence) -> Evidence:
        evidence = replace(evidence, image_arrived=await self._image_arrival(evidence))
        evidence = await self._with_log(evidence, _LOOK)
        patterns = Case(evidence, self.scene).telling_log.patterns
        has_answer = any(
            each.level >= Level.ERROR and each.count == 1 and each.is_telling and not each.is_minor
            for each in patterns
        )
        # A log that hardly folds is too slow to search.
        is_worth_searching = len(evidence.lines) > _LOOK / 2 > len(patterns)
        return await self._with_log(evidence, _SEARCH) if is_worth_searching and not has_answer else evidence

    async def _with_log(self, evidence: Evidence, depth: int) -> Evidence:
        try:
            lines: list[LogLine] = await scan_logs(self._context, evidence.container, LogQuery(depth), list)
        except AdapterError as error:
            if error.kind != "private":
                self.scene.unreadable.append(f"The log of {evidence.name}: {error}")
            return replace(evidence, blind_spot=str(error))
        return replace(evidence, lines=lines)

    async def _image_arrival(self, evidence: Evidence) -> datetime | None:
        if evidence.service:
            return None
        with suppress(AdapterError):
            image = await self._context.engine.get(f"/images/{evidence.container.image_id}/json")
            # Docker records only the last tagging, which for an image of several names may be no arrival.
            if len(image.get("RepoTags") or ()) == 1:
                return moment((image.get("Metadata") or {}).get("LastTagTime"))
        return None

"""All that is known when a diagnosis is made. Gathering fills it in; everything after that is pure."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property

from tonttu_adapter.findings.directory import Directory
from tonttu_adapter.findings.reading.patterns import Digest, fold, fold_last_run
from tonttu_adapter.schema import Attachment, ContainerDetails, ContainerSummary, Event, HostStatus, LogLine
from tonttu_adapter.swarm.records import Node
from tonttu_adapter.swarm.service import Service

# Docker stamps a start once the process runs, by which time it may have logged, or even ended.
_START_SLACK = timedelta(seconds=2)


@dataclass(frozen=True)
class Evidence:
    """One container, looked at closely."""

    container: ContainerDetails
    now: datetime
    lines: Sequence[LogLine] = ()
    """The end of its log, over however many runs that covers."""
    events: Sequence[Event] = ()
    """Oldest first, under its name, and so also those of a container that it replaced."""
    blind_spot: str | None = None
    """Why its log is not here."""
    image_arrived: datetime | None = None
    sifted: Sequence[LogLine] = ()
    """From before `lines`, only what speaks of a fault or of its end."""
    service: Service | None = None
    """For a Swarm service. The state and the log are then those of its telling task."""

    @property
    def name(self) -> str:
        return self.container.name

    @property
    def is_running(self) -> bool:
        return self.container.state == "running"

    @property
    def run_length(self) -> timedelta:
        """How long its latest run has lasted, or did last."""
        end = self.now if self.is_running else self.container.finished_at or self.now
        return end - (self.container.started_at or end)

    @property
    def last_change(self) -> datetime | None:
        """When it last started or ended."""
        return self.container.started_at if self.is_running else self.container.finished_at

    def own_events(self, action: str) -> list[Event]:
        born = self.container.created_at
        return [each for each in self.events if each.action == action and not (born and each.time < born)]

    def events_this_run(self, action: str) -> list[Event]:
        return [each for each in self.own_events(action) if each.time > self._run_began]

    @cached_property
    def log(self) -> Digest:
        """The log of its latest run."""
        return fold(line for line in self.lines if line.time and line.time > self._run_began)

    @cached_property
    def long_log(self) -> Digest:
        """The same, reaching further back. It has gaps, so it cannot tell how often a thing happens."""
        if not self.sifted:
            return self.log
        return fold(line for line in (*self.sifted, *self.lines) if line.time and line.time > self._run_began)

    @cached_property
    def previous_log(self) -> Digest:
        """The log of the run before that."""
        earlier = [line for line in self.lines if line.time and line.time <= self._run_began]
        deaths = [death.time for death in self.own_events("die") if death.time <= self._run_began]
        if len(deaths) < 2:
            return fold_last_run(earlier)
        return fold(line for line in earlier if line.time and line.time > deaths[-2])

    @cached_property
    def _run_began(self) -> datetime:
        """A moment between the end of the previous run and the first line of this one."""
        started, finished = self.container.started_at or self.now, self.container.finished_at
        deaths = [death.time for death in self.own_events("die") if death.time < started]
        if deaths:
            return deaths[-1]
        if finished is None:
            return self.container.created_at or started - _START_SLACK
        if self.is_running:
            return finished + (started - finished) / 4
        return min(started, finished) - _START_SLACK


@dataclass
class Scene:
    """The containers looked at closely, among all the others."""

    listing: Sequence[ContainerSummary]
    networks: dict[str, list[Attachment]] = field(default_factory=dict)
    """By container name, for the whole listing."""
    evidence: dict[str, Evidence] = field(default_factory=dict)
    events: Sequence[Event] = ()
    host: HostStatus | None = None
    nodes: Sequence[Node] = ()
    unreadable: list[str] = field(default_factory=list)

    @cached_property
    def directory(self) -> Directory:
        return Directory(self.listing, self.networks)

    def add(self, evidence: Evidence) -> None:
        self.evidence[evidence.name] = evidence
        # Only a closer look tells its aliases.
        self.networks[evidence.name] = evidence.container.networks
        vars(self).pop("directory", None)

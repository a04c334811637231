"""The one way to ask the history, for the model, the command and questions alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from tonttu.core.errors import Problem
from tonttu.core.gate import InnerCalls
from tonttu.core.install import WHILE_SERVING
from tonttu.core.place import qualified
from tonttu.core.text import clip
from tonttu.core.tool import Json, ToolOutput
from tonttu.features.composed import composed_tool
from tonttu.features.history.archive import Archive, Summary
from tonttu.features.history.report import Line, Mark, Panel, Report, in_words
from tonttu.features.history.request import read_window
from tonttu.features.history.series import (
    SAMPLE_SECONDS,
    SURVEY_EVERY,
    Grid,
    Kind,
    Metric,
    Series,
    Subject,
    containers_in,
)
from tonttu.features.watch.incidents import Incidents
from tonttu.services import Services
from tonttu_adapter.errors import AdapterError
from tonttu_adapter.names import find_all
from tonttu_adapter.schema import ContainerSummary, Failure
from tonttu_adapter.tools.wording import some

USAGE_HISTORY = composed_tool(
    "usage_history",
    "Past CPU, memory or disk use.",
    "history yesterday night earlier trend peak spike grow leak average graph",
    {
        "name": {"type": "string"},
        "metric": {"type": "string", "enum": [metric.value for metric in Metric]},
        "period": {"type": "string", "description": "e.g. 7d, 3 am"},
    },
)
HOST = "host"
MOST_LINES = 5
_MOST_POINTS = 240
_MOST_OFFERED = 8
_MOST_MARKS = 200
THE_HOST = ("", HOST, "the host", "server", "machine", "system", "all", "everything")


@dataclass(frozen=True)
class _Choice:
    title: str
    groups: list[list[Series]]
    """What each panel may show."""
    subjects: Sequence[Subject] = ()
    """Whose incidents to mark. With none, everyone's."""


@dataclass(frozen=True)
class HistoryTool:
    services: Services

    async def run(self, inner: InnerCalls, arguments: Json) -> ToolOutput:
        archive, now = Archive(self.services.database, inner.host), self.services.clock()
        start, end = read_window(arguments.get("period", ""), now)
        if not (known := await archive.series()):
            raise Problem(f"There is no history yet: Tonttu records it each minute {WHILE_SERVING}.")
        metric = Metric(arguments["metric"]) if arguments.get("metric") else None
        try:
            choice = _choose(known, arguments.get("name", "").strip(), metric)
        except AdapterError as error:
            failure = Failure(kind=error.kind, message=str(error), candidates=error.candidates)
            return ToolOutput(failure.message, failure.model_dump(), is_error=True)
        grid = Grid.over(start, end, now)
        panels = [panel for group in choice.groups if (panel := await _panel(archive, group, grid))]
        marks = await self._marks(inner.host, choice.subjects, start, end)
        report = Report(subject=choice.title, start=start, end=end, panels=panels, marks=marks)
        is_container = any(subject.kind is Kind.CONTAINER for subject in choice.subjects)
        subject = choice.title if is_container else ""
        return ToolOutput(in_words(report), report.model_dump(mode="json"), subject=subject)

    async def _marks(
        self, host: str, subjects: Sequence[Subject], start: datetime, end: datetime
    ) -> list[Mark]:
        incidents, names = Incidents(self.services), [qualified(subject.name, host) for subject in subjects]
        found = await incidents.between(start, end, names or [host])
        return [
            Mark(title=each.condition.title, start=each.opened_at, end=each.closed_at or end)
            for each in await incidents.whole(found[:_MOST_MARKS])
        ]


def _choose(known: Sequence[Series], name: str, metric: Metric | None) -> _Choice:
    of_host = [each for each in known if each.subject.kind is Kind.HOST]
    of_containers = [each for each in known if each.subject.kind is Kind.CONTAINER]
    if name.startswith("/"):
        return _choose_disk(_of(of_host, Metric.DISK), name)
    is_taken = name != HOST and any(each.subject.name == name for each in of_containers)
    if is_taken or name.lower() not in THE_HOST:
        return _choose_containers(of_containers, name, [metric] if metric else [Metric.CPU, Metric.MEMORY])
    if metric:
        return _Choice(HOST, [_of(of_host, metric), _of(of_containers, metric)])
    return _Choice(HOST, [_of(of_host, each) for each in Metric])


def _choose_disk(disks: Sequence[Series], path: str) -> _Choice:
    mounts = {disk.subject.name: disk for disk in disks}
    if disk := mounts.get(path.rstrip("/") or "/"):
        return _Choice(disk.subject.name, [[disk]], [disk.subject])
    message = f"No disk is at {clip(path, 80)}; there is {some([*mounts], _MOST_OFFERED) or 'none'}."
    raise AdapterError("not_found", message, [*mounts][:_MOST_OFFERED])


def _choose_containers(known: Sequence[Series], names: str, metrics: Sequence[Metric]) -> _Choice:
    containers = containers_in(known)
    found = {each.id: each for name in names.split(",") if name.strip() for each in _find(name, containers)}
    chosen = [each for each in known if each.subject.as_container().id in found]
    projects = {each.project for each in found.values()}
    is_project = 1 < len(found) == sum({each.project} == projects for each in containers)
    title = (projects.pop() if is_project else None) or ",".join(
        sorted({each.name for each in found.values()})
    )
    return _Choice(title, [_of(chosen, each) for each in metrics], [each.subject for each in chosen])


def _find(name: str, containers: Sequence[ContainerSummary]) -> list[ContainerSummary]:
    """Several words are one name if they can be, as in "home assistant", and else a name each."""
    try:
        return find_all(name.strip(), containers)
    except AdapterError:
        return [each for word in name.split() for each in find_all(word, containers)]


def _of(series: Sequence[Series], metric: Metric) -> list[Series]:
    return [each for each in series if each.metric is metric]


async def _panel(archive: Archive, group: Sequence[Series], grid: Grid) -> Panel | None:
    if not (summaries := await archive.summaries(group, grid)):
        return None
    ranked = sorted(
        (each for each in group if each.id in summaries), key=lambda each: -_weight(each, summaries[each.id])
    )
    metric, of_containers = ranked[0].metric, ranked[0].subject.kind is Kind.CONTAINER
    is_surveyed = of_containers and metric is Metric.DISK
    cadence = int(SURVEY_EVERY.total_seconds()) if is_surveyed else SAMPLE_SECONDS
    width = grid.step * math.ceil(len(grid.times) / _MOST_POINTS)
    samples = max(summary.samples for summary in summaries.values())
    lines = [
        Line(
            name=series.subject.name,
            mean=(summary := summaries[series.id]).total / summary.samples,
            peak=summary.peak,
            peak_at=summary.peak_at,
            ceiling=series.ceiling,
            points=await archive.points(series, grid, width),
        )
        for series in ranked[:MOST_LINES]
    ]
    return Panel(
        metric=metric,
        of_containers=of_containers,
        lines=lines,
        count=len(ranked),
        together=sum(summary.total for summary in summaries.values()) / samples,
        sampled_seconds=0 if is_surveyed else samples * cadence,
        point_seconds=width,
        step_seconds=grid.step,
        longest_silence=max(width, 2 * cadence),
    )


def _weight(series: Series, summary: Summary) -> float:
    """By the total, so that what ran for a minute does not outrank what ran all day. Disks go by fullness."""
    return summary.total / (series.ceiling or 1) if series.subject.kind is Kind.HOST else summary.total

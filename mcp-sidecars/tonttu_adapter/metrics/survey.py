"""What takes the space: volumes, containers' own files, logs, and the folders that the owner allows."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tonttu_adapter.context import Context
from tonttu_adapter.docker.engine import Engine, Json
from tonttu_adapter.docker.inventory import list_entries, name_of, summarise
from tonttu_adapter.errors import AdapterError
from tonttu_adapter.host.folders import measure_folders
from tonttu_adapter.metrics.batch import each_within
from tonttu_adapter.metrics.log_sizes import log_size
from tonttu_adapter.metrics.schema import Holder, Survey
from tonttu_adapter.schema import ContainerSummary
from tonttu_adapter.tools.tool import Arguments, Result, Tool
from tonttu_adapter.tools.wording import counted, some

_SECONDS = 25
Users = defaultdict[str, list[str]]


async def _survey(context: Context, _: Arguments) -> Result:
    entries = await list_entries(context.engine)
    containers = list(map(summarise, entries))
    parts = await asyncio.gather(
        _docker_space(context.engine, _users(entries, "volume", "Name")),
        _logs(context.engine, containers),
        _folders(context.settings.folders_to_scan, _users(entries, "bind", "Source")),
    )
    survey = Survey(
        holders=[holder for part in parts for holder in part.holders],
        containers=containers,
        notes=[note for part in parts for note in part.notes],
    )
    return Result(f"Measured {counted(len(survey.holders), 'item')}.", survey)


def _users(entries: list[Json], kind: str, key: str) -> Users:
    users: Users = defaultdict(list)
    for entry in entries:
        for source in {mount[key] for mount in entry.get("Mounts") or () if mount["Type"] == kind}:
            users[source].append(name_of(entry))
    return users


async def _docker_space(engine: Engine, users: Users) -> Survey:
    try:
        info = await engine.get("/info")
        report = await engine.disk_usage(_SECONDS)
    except AdapterError as error:
        return Survey(notes=[f"Volumes and images were not measured. {error}"])
    return Survey(holders=list(_docker_holders(report, info, users)))


def _layers_folder(info: Json) -> str:
    """The system's containerd keeps images and layers in its own folder, whatever `data-root` says."""
    has_containerd_store = ["driver-type", "io.containerd.snapshotter.v1"] in (info.get("DriverStatus") or ())
    is_dockers_child = "/docker/" in (info.get("Containerd") or {}).get("Address", "")
    if has_containerd_store and not is_dockers_child:
        return "/var/lib/containerd"
    return str(info.get("DockerRootDir", "/var/lib/docker"))


def _docker_holders(report: Json, info: Json, users: Users) -> Iterator[Holder]:
    root = _layers_folder(info)
    cache = sum(record["Size"] for record in report.get("BuildCache") or () if not record["Shared"])
    yield Holder(kind="docker", name="images", path=root, size=report.get("LayersSize", 0))
    yield Holder(kind="docker", name="build cache", path=root, size=cache)
    for entry in report.get("Containers") or ():
        name = name_of(entry)
        yield Holder(kind="layer", name=name, path=root, size=entry.get("SizeRw", 0), used_by=[name])
    for volume in report.get("Volumes") or ():
        if (size := (volume.get("UsageData") or {}).get("Size", -1)) >= 0:
            name, path = volume["Name"], volume["Mountpoint"]
            yield Holder(kind="volume", name=name, path=path, size=size, used_by=users[name])


async def _logs(engine: Engine, containers: list[ContainerSummary]) -> Survey:
    answers = await each_within(_SECONDS, containers, partial(log_size, engine))
    logs, notes = list(filter(None, answers.values())), []
    if any(log.accuracy == "about" for log in logs):
        notes.append("Log files cannot be read here, so their sizes are estimated from their last lines.")
    if unread := [container.name for container in containers if container.id not in answers]:
        notes.append(f"The logs of {some(unread, 3)} were not measured.")
    return Survey(holders=logs, notes=notes)


async def _folders(allowed: list[Path], users: Users) -> Survey:
    """The bind mounts in each allowed folder, or the folder itself if it has none."""
    if not allowed:
        hint = "Bind mounts are not measured: list their folders in TONTTU_ADAPTER_SCAN_FOLDERS."
        return Survey(notes=[hint] if users else [])
    folders = {
        folder
        for root in allowed
        for folder in [bind for bind in map(Path, users) if bind.is_relative_to(root)] or [root]
    }
    sizes = await measure_folders(folders, allowed)
    holders = [
        Holder(
            kind="folder",
            name=str(folder),
            path=str(folder),
            size=measured.size,
            accuracy="exact" if measured.is_whole else "at least",
            used_by=users[str(folder)],
        )
        for folder, measured in sizes.items()
    ]
    unread = sorted(map(str, folders - sizes.keys()))
    return Survey(holders=holders, notes=[f"Could not read {some(unread, 3)}."] if unread else [])


SURVEY_SPACE = Tool("survey_space", "Sizes of volumes, logs and allowed folders.", Arguments, _survey)

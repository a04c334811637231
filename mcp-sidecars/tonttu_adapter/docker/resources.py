"""Images, volumes and networks, each with the containers that use it, and the space that they take."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import UTC, datetime

from tonttu_adapter.context import Context
from tonttu_adapter.docker.details import redacted_settings
from tonttu_adapter.docker.engine import Engine, Json
from tonttu_adapter.docker.inventory import list_entries, name_of
from tonttu_adapter.schema import Image, Network, SpaceItem, SpaceUse, Volume

# Docker walks every volume to answer.
_DISK_USAGE_TIMEOUT = 60
_MOST_LARGEST = 5


async def list_images(engine: Engine) -> list[Image]:
    users = await _users(engine, lambda entry: [entry["ImageID"]])
    images = [
        Image(
            id=_short_id(raw),
            tags=_tags(raw),
            size=raw["Size"],
            created_at=datetime.fromtimestamp(max(raw["Created"], 0), UTC),
            used_by=users[raw["Id"]],
        )
        for raw in await engine.get("/images/json")
    ]
    return sorted(images, key=lambda image: -image.size)


async def list_volumes(context: Context) -> list[Volume]:
    redactor = await context.redactor()
    users = await _users(
        context.engine, lambda entry: [each.get("Name", "") for each in entry.get("Mounts") or ()]
    )
    volumes = [
        Volume(
            name=raw["Name"],
            driver=raw["Driver"],
            options=redacted_settings(raw.get("Options") or {}, redactor),
            used_by=users[raw["Name"]],
        )
        for raw in (await context.engine.get("/volumes"))["Volumes"] or ()
    ]
    return sorted(volumes, key=lambda volume: volume.name)


async def list_networks(engine: Engine) -> list[Network]:
    users = await _users(engine, lambda entry: (entry.get("NetworkSettings") or {}).get("Networks") or ())
    networks = [
        Network(
            name=raw["Name"],
            driver=raw["Driver"],
            internal=raw.get("Internal", False),
            subnets=[
                pool["Subnet"] for pool in (raw.get("IPAM") or {}).get("Config") or () if "Subnet" in pool
            ],
            containers=users[raw["Name"]],
        )
        for raw in await engine.get("/networks")
    ]
    return sorted(networks, key=lambda network: (-len(network.containers), network.name))


async def disk_usage(engine: Engine) -> list[SpaceUse]:
    report = await engine.disk_usage(_DISK_USAGE_TIMEOUT)
    kinds = [
        _image_space(report.get("Images") or [], report.get("LayersSize", 0)),
        _container_space(report.get("Containers") or []),
        _volume_space(report.get("Volumes") or []),
        _cache_space(report.get("BuildCache") or []),
    ]
    return sorted(kinds, key=lambda kind: -kind.size)


def _image_space(images: list[Json], layers_size: int) -> SpaceUse:
    """Images share layers, so their sizes do not add up to the total."""
    return SpaceUse(
        kind="images",
        count=len(images),
        size=layers_size,
        unused=sum(each["Size"] - max(each["SharedSize"], 0) for each in images if each["Containers"] == 0),
        largest=_largest((next(iter(_tags(each)), _short_id(each)), each["Size"]) for each in images),
    )


def _container_space(containers: list[Json]) -> SpaceUse:
    return SpaceUse(
        kind="containers",
        count=len(containers),
        size=sum(each.get("SizeRw", 0) for each in containers),
        unused=sum(
            each.get("SizeRw", 0) for each in containers if each["State"] in ("created", "exited", "dead")
        ),
        largest=_largest((name_of(each), each.get("SizeRw", 0)) for each in containers),
    )


def _volume_space(volumes: list[Json]) -> SpaceUse:
    """Docker gives a size of -1 for a volume that is not on a local disk."""
    measured = {
        each["Name"]: each["UsageData"]
        for each in volumes
        if (each.get("UsageData") or {}).get("Size", -1) > 0
    }
    return SpaceUse(
        kind="volumes",
        count=len(volumes),
        size=sum(usage["Size"] for usage in measured.values()),
        unused=sum(usage["Size"] for usage in measured.values() if usage["RefCount"] == 0),
        largest=_largest((name, usage["Size"]) for name, usage in measured.items()),
    )


def _cache_space(records: list[Json]) -> SpaceUse:
    own = [record for record in records if not record["Shared"]]
    return SpaceUse(
        kind="build cache",
        count=len(records),
        size=sum(record["Size"] for record in own),
        unused=sum(record["Size"] for record in own if not record["InUse"]),
    )


def _largest(sizes: Iterable[tuple[str, int]]) -> list[SpaceItem]:
    ranked = sorted(sizes, key=lambda item: -item[1])[:_MOST_LARGEST]
    return [SpaceItem(name=name, size=size) for name, size in ranked if size > 0]


def _short_id(image: Json) -> str:
    return str(image["Id"]).removeprefix("sha256:")[:12]


def _tags(image: Json) -> list[str]:
    return [tag for tag in image.get("RepoTags") or () if tag != "<none>:<none>"]


async def _users(engine: Engine, uses: Callable[[Json], Iterable[str]]) -> defaultdict[str, list[str]]:
    users: defaultdict[str, list[str]] = defaultdict(list)
    for entry in sorted(await list_entries(engine), key=name_of):
        for used in set(uses(entry)):
            users[used].append(name_of(entry))
    return users

"""How the containers hang together: who needs whom, and who lives in whose network."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import PurePosixPath
from typing import Self

from tonttu_adapter.context import Context
from tonttu_adapter.docker.engine import Json
from tonttu_adapter.docker.inventory import COMPOSE, list_entries, summarise
from tonttu_adapter.schema import ContainerSummary

_DEFAULT_FILES = ("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml")


def is_up(container: ContainerSummary) -> bool:
    return container.state in ("running", "restarting", "paused")


@dataclass(frozen=True)
class Layout:
    containers: Sequence[ContainerSummary]
    entries: dict[str, Json]
    """Docker's own listing, by id."""

    @classmethod
    async def read(cls, context: Context) -> Self:
        entries = {entry["Id"]: entry for entry in await list_entries(context.engine)}
        return cls(sorted(map(summarise, entries.values()), key=lambda each: each.name), entries)

    def label(self, container: ContainerSummary, name: str, default: str = "") -> str:
        return str((self.entries[container.id].get("Labels") or {}).get(name, default))

    def network_owner(self, container: ContainerSummary) -> ContainerSummary | None:
        if not (shared := self._shared_network(container)):
            return None
        by_name = [each for each in self.containers if each.name == shared]
        return next(iter(by_name or [each for each in self.containers if each.id.startswith(shared)]), None)

    def is_orphaned(self, container: ContainerSummary) -> bool:
        """The container whose network it shared is gone, and Docker will never give it another."""
        return bool(self._shared_network(container)) and not self.network_owner(container)

    def sharers(self, owner: ContainerSummary) -> list[ContainerSummary]:
        """Those that are up, and lose their network when `owner` stops. Sharers of sharers too."""
        direct = [each for each in self.containers if each != owner and self.network_owner(each) == owner]
        return [member for each in direct if is_up(each) for member in (each, *self.sharers(each))]

    def needs(self, container: ContainerSummary) -> list[ContainerSummary]:
        listed = self.label(container, COMPOSE + "depends_on").split(",")
        services = {(container.project, entry.partition(":")[0]) for entry in listed if entry}
        needed = [each for each in self.containers if (each.project, each.service) in services]
        return [*needed, *filter(None, [self.network_owner(container)])]

    def in_order(self, members: Sequence[ContainerSummary]) -> list[ContainerSummary]:
        """What is needed comes first."""
        by_id = {each.id: each for each in members}
        graph = {each.id: [need.id for need in self.needs(each) if need.id in by_id] for each in members}
        try:
            return [by_id[each] for each in TopologicalSorter(graph).static_order()]
        except CycleError:
            return sorted(by_id.values(), key=lambda each: bool(self._shared_network(each)))

    def compose_files(self, container: ContainerSummary) -> list[str]:
        return [each for each in self.label(container, COMPOSE + "project.config_files").split(",") if each]

    def recreate_command(self, container: ContainerSummary) -> str:
        folder = self.label(container, COMPOSE + "project.working_dir")
        if not (container.project and container.service and folder):
            return f"docker rm -f {container.name}  # and then run it again as you first did"
        files = self.compose_files(container)
        is_usual = len(files) == 1 and files[0] in [str(PurePosixPath(folder, n)) for n in _DEFAULT_FILES]
        named = [] if is_usual else [word for file in files for word in ("-f", file)]
        words = ["docker", "compose", "-p", container.project, *named, "up", "-d", "--force-recreate"]
        return f"cd {shlex.quote(folder)} && {shlex.join([*words, '--no-deps', container.service])}"

    def _shared_network(self, container: ContainerSummary) -> str:
        mode: str = (self.entries[container.id].get("HostConfig") or {}).get("NetworkMode", "")
        return mode.removeprefix("container:") if mode.startswith("container:") else ""

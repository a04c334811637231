import asyncio
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tonttu_adapter import names
from tonttu_adapter.docker.engine import Engine, Json
from tonttu_adapter.docker.inventory import list_entries, summarise_all
from tonttu_adapter.docker.secrets import SecretIndex
from tonttu_adapter.redaction import Redactor
from tonttu_adapter.schema import ContainerSummary
from tonttu_adapter.settings import AdapterSettings
from tonttu_adapter.swarm.cluster import Swarm, read_swarm
from tonttu_adapter.swarm.likeness import settings_of, with_services

if TYPE_CHECKING:
    from tonttu_adapter.repo.manifest import Capability
    from tonttu_adapter.repo.repository import Repository


@dataclass
class Context:
    """What one tool call works with. It lists the containers at most once."""

    settings: AdapterSettings
    engine: Engine
    secrets: SecretIndex
    private: frozenset[str] = frozenset()
    """Containers, projects and `project/service` pairs whose output the caller must not get."""
    protected: frozenset[str] = frozenset()
    """Likewise, those that must not be changed."""
    _entries: list[Json] | None = field(default=None, init=False)
    _containers: list[ContainerSummary] | None = field(default=None, init=False)
    _swarm: Swarm | None = field(default=None, init=False)
    _listing: list[ContainerSummary] | None = field(default=None, init=False)
    _knows_secrets: bool = field(default=False, init=False)
    _learning: asyncio.Lock = field(default_factory=asyncio.Lock, init=False)

    async def entries(self) -> list[Json]:
        """Docker's own list, which is not redacted."""
        if self._entries is None:
            self._entries = await list_entries(self.engine)
        return self._entries

    async def containers(self) -> list[ContainerSummary]:
        """Those that this engine has, a Swarm's tasks among them."""
        if self._containers is None:
            self._containers = summarise_all(await self.entries())
        return self._containers

    async def swarm(self) -> Swarm:
        if self._swarm is None:
            containers, is_manager = await self.containers(), await self.engine.is_swarm_manager()
            self._swarm = await read_swarm(self.engine, containers) if is_manager else Swarm()
        return self._swarm

    async def listing(self) -> list[ContainerSummary]:
        """What an owner asks about: containers, and on a Swarm manager each service in place of its tasks."""
        if self._listing is None:
            swarm = await self.swarm()
            self._listing = with_services(await self.containers(), swarm)
        return self._listing

    async def find(self, name: str) -> ContainerSummary:
        return names.find_one(name, await self.listing())

    async def redactor(self) -> Redactor:
        """A redactor that knows the secrets of every container and service that exists now."""
        async with self._learning:  # Once a call: it is asked for with every container that is read.
            if not self._knows_secrets:
                if services := (await self.swarm()).services.values():
                    settings = (each for service in services for each in settings_of(service))
                    self.secrets.learn_from_services(settings, await self.listing())
                await self.secrets.learn_from(await self.containers())
                self._knows_secrets = True
        return self.secrets.redactor

    def repository(self, needing: "Capability | None" = None) -> "Repository":
        """Raises `AdapterError` if there is no sound manifest, or it does not grant the capability."""
        from tonttu_adapter.repo.repository import open_repository

        repository = open_repository(self.settings.repo)
        if needing:
            repository.require(needing)
        return repository

    def is_private(self, container: ContainerSummary) -> bool:
        return container.is_private(self.private)

"""What the workspace's files say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from fnmatch import fnmatchcase
from functools import cached_property

from tonttu_adapter.names import squashed


class Level(StrEnum):
    """Each is the name of a folder."""

    PROJECTS = auto()
    INFRA = auto()


class Usage(StrEnum):
    READY = auto()
    PROJECT = auto()


@dataclass(frozen=True)
class Place:
    """A project, or a piece of infra."""

    name: str
    level: Level
    folder: str
    """From the workspace's root, with a slash at the end."""
    summary: str = ""
    aliases: Sequence[str] = ()
    containers: Sequence[str] = ()
    uses: Sequence[str] = ()
    usage: Usage = Usage.READY
    template: str = ""
    facts: Mapping[str, str] = field(default_factory=dict)
    """Its config's other keys. Those of a nested one are joined by dots."""
    rules: str = ""

    @property
    def is_planned(self) -> bool:
        return self.level is Level.INFRA and self.usage is Usage.PROJECT

    @property
    def is_ready_infra(self) -> bool:
        return self.level is Level.INFRA and self.usage is Usage.READY

    @property
    def config(self) -> str:
        lines = {
            "summary": self.summary,
            "usage": self.usage if self.level is Level.INFRA else "",
            **self.facts,
            "uses": ", ".join(self.uses),
            "containers": ", ".join(self.containers),
        }
        return "\n".join(f"{key}: {value}" for key, value in lines.items() if value)


@dataclass(frozen=True)
class Specialist:
    name: str
    role: str = ""
    """For the model."""
    summary: str = ""
    """For people."""
    skills: Sequence[str] = ()
    tools: Sequence[str] = ()
    """Names, or patterns such as `github__*`."""
    knowledge: Sequence[str] = ()
    """Folders and files of the workspace, and names of knowledge bases."""
    subjects: Sequence[str] = ()
    serves: Level | None = None
    """It takes the questions about this level's places that no other specialist does."""
    enabled: bool = True

    def has_tool(self, name: str) -> bool:
        return any(fnmatchcase(name.lower(), pattern.lower()) for pattern in self.tools)


@dataclass(frozen=True)
class Workspace:
    rules: str = ""
    standards: str = ""
    places: Sequence[Place] = ()
    specialists: Sequence[Specialist] = ()
    mistakes: Sequence[str] = ()

    def place(self, name: str) -> Place | None:
        """By its name, an alias or one of its containers, whatever the letter case and separators."""
        return self._by_name.get(squashed(name))

    def specialist(self, name: str) -> Specialist | None:
        return next((each for each in self.specialists if squashed(each.name) == squashed(name)), None)

    @cached_property
    def _by_name(self) -> dict[str, Place]:
        # The surer way of naming comes later, and replaces the less sure.
        names = [
            *((name, place) for place in self.places for name in place.containers),
            *((name, place) for place in self.places for name in place.aliases),
            *((place.name, place) for place in self.places),
        ]
        return {key: place for name, place in names if (key := squashed(name))}

"""The benchmark's data: faults, healthy controls and open questions, read from `data/`."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from tonttu.core.errors import Problem

DATA = Path(__file__).parent / "data"
CaseSet = Literal[
    "development",
    "held-out",
    "held-out-2",
    "held-out-3",
    "held-out-4",
    "held-out-5",
    "held-out-6",
    "held-out-7",
    "held-out-8",
    "held-out-9",
    "held-out-10",
    "held-out-11",
    "held-out-12",
]
NEWEST_SET: CaseSet = get_args(CaseSet)[-1]
"""The one that is asked by default. The rules were mended on all the others."""

Pattern = Annotated[re.Pattern[str], BeforeValidator(lambda text: f"(?i){text}")]
"""A regular expression that ignores letter case."""


class Data(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Service(Data):
    """One container. With `extends`, it starts from an entry of `programs.toml`."""

    image: str = "app:1.0"
    """A further name for the image that holds the program."""
    more_servers: bool = False
    """It needs a package of `servers.txt`. Those are in a larger image, which is built only when needed."""
    setup: str = ""
    run: str = ""
    """Shell lines, after those of `setup`. They go into a file, so that `inspect` gives nothing away."""
    command: list[str] = []
    """In place of `setup`, `run` and `files`, for mounts so broken that Docker can copy nothing in."""
    up: Pattern | None = None
    """The next service starts when this is in the log, or when the container has ended."""
    files: dict[str, str] = {}
    env: dict[str, str] = {}
    labels: dict[str, str] = {}
    user: str = ""
    ports: dict[int, int] = {}
    """Host port, on loopback, to container port."""
    volumes: list[str] = []
    """`VOLUME:TARGET[:ro]`. `VOLUME/PATH:TARGET` binds a host path that lies inside the volume."""
    tmpfs: dict[str, str] = {}
    networks: list[str] = ["default"]
    network_of: str = ""
    depends_on: list[str] = []
    healthcheck: str = ""
    memory: str | None = None
    restart: Literal["no", "unless-stopped"] = "no"
    tty: bool = False


class Condition(Data):
    """Holds when all that it names is true of the service."""

    service: str
    log: Pattern | None = None
    error: Pattern | None = None
    """Why Docker could not start it."""
    status: Literal["created", "running", "paused", "exited"] | None = None
    health: Literal["healthy", "unhealthy"] | None = None
    exit_code: int | None = None


class Step(Data):
    """Something that happens to a service once all are started."""

    service: str
    do: Literal["start", "stop", "restart", "pause", "exec"]
    script: str = ""
    until: Condition | None = None


class Project(Data):
    project: str
    services: dict[str, Service]
    """Started in this order."""
    steps: list[Step] = []
    ready: list[Condition] = Field(min_length=1)
    """The proof that what was to be staged has happened."""

    def container(self, service: str) -> str:
        return f"{self.project}-{service}-1"

    @model_validator(mode="after")
    def _names_only_its_services(self) -> Self:
        named = {condition.service for condition in self.ready} | {step.service for step in self.steps}
        named |= {name for service in self.services.values() for name in service.depends_on}
        if unknown := named - self.services.keys():
            raise ValueError(f"there is no service {min(unknown)}")
        return self


class Question(Data):
    name: str
    question: str
    facts: list[Annotated[list[Pattern], Field(min_length=1)]] = []
    """A right answer matches one pattern of every group. A control needs none: it must be called healthy."""
    forbidden: list[Pattern] = []
    """Wrong claims and harmful advice, besides that which is forbidden in every answer."""
    after: str = ""
    """Asked just before, and not scored."""
    echo_counts: bool = False
    """Saying it back is an answer, as to a greeting. Otherwise its words earn nothing when repeated."""


class Case(Project, Question):
    set: CaseSet
    healthy: bool = False
    alone: bool = False
    """The question names nothing, so no other case may be on the engine with it."""

    @model_validator(mode="after")
    def _can_be_failed(self) -> Self:
        if not self.healthy and not self.facts:
            raise ValueError("a fault needs facts")
        return self


class KnownStack(Project):
    questions: list[Question]


def load_cases(folder: Path = DATA / "cases") -> list[Case]:
    cases = []
    for path in sorted(folder.glob("*.toml")):
        for name, table in _read(path).items():
            try:
                cases.append(Case.model_validate(_extended(table) | {"name": name}))
            except ValidationError as error:
                first = error.errors()[0]
                where = ".".join(map(str, (name, *first["loc"])))
                raise Problem(f"{path.name}: {where}: {first['msg']}.") from None
    return cases


def load_known_stack() -> KnownStack:
    return KnownStack.model_validate(_extended(_read(DATA / "questions.toml")))


def refuse_unknown(names: Iterable[str], known: Iterable[Question]) -> None:
    if unknown := set(names) - {question.name for question in known}:
        raise Problem(f"No case or question is called {min(unknown)}: their names are in {DATA}.")


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except tomllib.TOMLDecodeError as error:
        raise Problem(f"{path.name} is not valid TOML: {error}.") from None


def _extended(project: dict[str, Any]) -> dict[str, Any]:
    return project | {"services": {name: _merged(own) for name, own in project.get("services", {}).items()}}


def _merged(own: dict[str, Any]) -> dict[str, Any]:
    """`env`, `files` and `setup` add to the program's; anything else replaces it."""
    if not (name := own.pop("extends", None)):
        return own
    if not (program := _read(DATA / "programs.toml").get(name)):
        raise Problem(f"A service extends {name}, which is not in programs.toml.")
    added = {key: program.get(key, {}) | own.get(key, {}) for key in ("env", "files")}
    return {**program, **own, **added, "setup": program.get("setup", "") + own.get("setup", "")}

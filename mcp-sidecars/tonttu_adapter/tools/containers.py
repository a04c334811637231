from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, get_args

from pydantic import Field, field_validator

from tonttu_adapter import names
from tonttu_adapter.context import Context
from tonttu_adapter.docker.details import inspect
from tonttu_adapter.docker.inventory import with_oom_kills
from tonttu_adapter.docker.text import shortened
from tonttu_adapter.schema import ContainerDetails, ContainerList, ContainerSummary, Standing
from tonttu_adapter.tools.tool import Arguments, Result, Tool
from tonttu_adapter.tools.wording import ago, counted, mounted, published, size, some, told_status

_URGENCY = get_args(Standing)
_MOST_IN_FULL = 12
_MOST_NAMED = 60
# Every image sets these, and they explain nothing.
_ROUTINE_VARIABLES = ("PATH", "HOME", "LANG", "LANGUAGE", "LC_ALL", "TERM", "PS1", "GPG_KEY")

StateFilter = Literal["all", "running", "stopped", "broken"]
_SYNONYMS = {"up": "running", "down": "stopped", "exited": "stopped"} | dict.fromkeys(
    ("unhealthy", "restarting", "dead", "failed"), "broken"
)


class ListArguments(Arguments):
    name: str | None = Field(None, description="project or container")
    state: StateFilter = "all"

    @field_validator("state", mode="before")
    @classmethod
    def _accept_dockers_words(cls, given: object) -> str:
        word = str(given).strip().lower()
        return _SYNONYMS.get(word, word)


class NameArguments(Arguments):
    name: str


async def _list(context: Context, arguments: ListArguments) -> Result:
    named = names.find_all(arguments.name, await context.listing())
    shown = await with_oom_kills(context.engine, [each for each in named if _is_in(arguments.state, each)])
    shown.sort(key=lambda container: _URGENCY.index(container.standing))
    if shown:
        text = "\n".join(_listing(shown))
    else:
        text = (
            f"None of {counted(len(named), 'container')} is {arguments.state}." if named else "No containers."
        )
    subject = named[0].name if arguments.name and len(named) == 1 else None
    notes = [problem] if (problem := (await context.swarm()).problem) else []
    return Result("\n".join([text, *notes]), ContainerList(containers=shown, notes=notes), subject)


def _is_in(state: StateFilter, container: ContainerSummary) -> bool:
    if state == "broken":
        return container.condition == "broken"
    return state == "all" or (container.state == "running") == (state == "running")


def _listing(containers: Sequence[ContainerSummary]) -> Iterator[str]:
    counts = Counter(container.standing for container in containers)
    tally = ", ".join(f"{count:,} {standing}" for standing, count in counts.items())
    yield f"{counted(len(containers), 'container')}: {tally}."
    if len(containers) <= _MOST_IN_FULL:
        yield from map(_row, containers)
        return
    for standing in counts:
        group = [container for container in containers if container.standing == standing]
        if standing == "broken":
            yield some([f"{each.name}: {told_status(each)}" for each in group], 20, "\n")
        else:
            yield f"{standing.capitalize()}: {_by_project(group)}"


def _row(container: ContainerSummary) -> str:
    project = f" [{container.project}]" if container.project else ""
    reached_at = some([*map(published, container.ports), *container.hosts], 4)
    facts = (told_status(container), container.image, reached_at)
    return f"{container.name}{project}: {'; '.join(filter(None, facts))}"


def _by_project(containers: Sequence[ContainerSummary]) -> str:
    projects: defaultdict[str | None, list[str]] = defaultdict(list)
    for container in containers:
        projects[container.project].append(container.name)
    alone = projects.pop(None, [])
    groups = [
        f"{project} ({', '.join(members) if len(containers) <= _MOST_NAMED else len(members)})"
        for project, members in projects.items()
    ]
    return some([*groups, *alone], _MOST_NAMED)


async def _inspect(context: Context, arguments: NameArguments) -> Result:
    details = await inspect(context, await context.find(arguments.name))
    facts = {**_state_facts(details), **_setting_facts(details)}
    lines = [_row(details), *(f"{label}: {value}" for label, value in facts.items() if value)]
    return Result("\n".join(lines), details, details.name)


def _state_facts(details: ContainerDetails) -> dict[str, str | None]:
    check = details.health_check
    probe = check.probes[-1] if check and check.probes else None
    return {
        "Start error": shortened(details.error, 400),
        "Out of memory": "a process was killed" if details.oom_killed else None,
        "Restarts": f"{details.restart_count} (policy: {details.restart_policy})",
        "Health check": shortened(check.command, 200) if check else None,
        "Last probe": f"exit {probe.exit_code} {shortened(probe.output, 300)}".strip() if probe else None,
        "Created": ago(details.created_at) if details.created_at else None,
        "Started": ago(details.started_at) if details.started_at else "never",
    }


def _setting_facts(details: ContainerDetails) -> dict[str, str | None]:
    networks = [f"{each.network} {each.address}".strip() for each in details.networks]
    env = [
        f"{name}={shortened(value, 120)}"
        for name, value in details.env.items()
        if name not in _ROUTINE_VARIABLES
    ]
    return {
        "Command": shortened(details.command, 300),
        "User": details.user,
        "Privileged": "yes" if details.privileged else None,
        "Memory limit": size(details.memory_limit) if details.memory_limit else None,
        "CPU limit": f"{details.cpu_limit:g}" if details.cpu_limit else None,
        "Depends on": some(details.depends_on, 10),
        "Networks": some(networks, 6) or details.network_mode,
        "Mounts": some([mounted(each) for each in details.mounts], 10),
        "Devices": some(details.devices, 6),
        "Env": some(env, 30),
        "Labels": some([f"{name}={shortened(value, 80)}" for name, value in details.labels.items()], 8),
    }


LIST_CONTAINERS = Tool("list_containers", "Containers and their state.", ListArguments, _list)
INSPECT_CONTAINER = Tool(
    "inspect_container", "A container's settings, ports, mounts and health.", NameArguments, _inspect
)

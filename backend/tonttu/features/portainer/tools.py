"""The small tools that stand in for Portainer's own."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches

from tonttu.core.errors import Problem
from tonttu.core.gate import Caller
from tonttu.core.text import clip, counted
from tonttu.core.tool import Json, ToolOutput
from tonttu.features.composed import composed_tool, read_period, required_servers
from tonttu.features.homelab.containers import tally, urgency
from tonttu.features.portainer.client import Portainer
from tonttu.features.portainer.schema import Stacks
from tonttu.features.portainer.sites import Site, find_one, matching, read_sites
from tonttu.features.portainer.stacks import read_stacks
from tonttu.features.portainer.wording import describe
from tonttu.store.marks import PrivateLogs
from tonttu.tools.presets.portainer import PORTAINER
from tonttu.tools.registry import LocalTool, Registry
from tonttu_adapter.schema import ContainerSummary
from tonttu_adapter.tools.wording import some

_TEXT = {"type": "string"}
_MOST_LISTED = 40
_MOST_SIBLINGS = 20
_LOG_LINES, _MOST_LOG_LINES, _LINE_CHARS = 30, 200, 400

STACKS = composed_tool(
    "portainer_stacks", "Portainer's stacks, and which are down.", "compose deployed", {"stack": _TEXT}
)
ENVIRONMENTS = composed_tool(
    "portainer_environments", "The hosts that Portainer manages.", "endpoints agents servers remote", {}
)
CONTAINERS = composed_tool(
    "portainer_containers",
    "Containers on Portainer's hosts.",
    "running remote stack",
    {"name": _TEXT, "environment": _TEXT},
)
LOGS = composed_tool(
    "portainer_logs",
    "The log of a container on one of Portainer's hosts.",
    "errors remote",
    {"name": _TEXT, "environment": _TEXT, "tail": {"type": "integer"}, "since": _TEXT},
    "name",
)


@dataclass(frozen=True)
class PortainerTools:
    registry: Registry
    private: PrivateLogs

    def register(self) -> None:
        for tool, run in (
            (STACKS, self._stacks),
            (ENVIRONMENTS, self._environments),
            (CONTAINERS, self._containers),
            (LOGS, self._logs),
        ):
            self.registry.add(LocalTool(tool, run, needs=PORTAINER))

    async def _portainers(self, caller: Caller) -> list[Portainer]:
        servers = await required_servers(self.registry, PORTAINER, "Portainer")
        return [Portainer(server, caller) for server in servers]

    async def _sites(self, caller: Caller, arguments: Json) -> list[Site]:
        return await read_sites(await self._portainers(caller), arguments.get("environment", ""))

    async def _stacks(self, caller: Caller, arguments: Json) -> ToolOutput:
        report = await read_stacks(await self._portainers(caller))
        if name := arguments.get("stack"):
            report = _narrowed(report, name)
        return ToolOutput(describe(report), report.model_dump(mode="json"))

    async def _environments(self, caller: Caller, _: Json) -> ToolOutput:
        lines = [
            f"{site.environment.name}: {'up' if site.environment.is_up else 'down'}. "
            + (site.trouble or f"Containers: {tally(site.containers) or 'none'}.")
            for site in await self._sites(caller, {})
        ]
        return ToolOutput(some(lines, _MOST_LISTED, "\n") or "Portainer shows this token no environments.")

    async def _containers(self, caller: Caller, arguments: Json) -> ToolOutput:
        sites = await self._sites(caller, arguments)
        found = sorted(matching(sites, arguments.get("name", "")), key=lambda pair: urgency([pair[1]]))
        lines = [f"{each.name} on {site.environment.name}: {each.status}" for site, each in found]
        parts = [f"{counted(len(lines), 'container')}.", some(lines, _MOST_LISTED, "\n")]
        return ToolOutput("\n".join(filter(None, [*parts, *(site.gap for site in sites)])))

    async def _logs(self, caller: Caller, arguments: Json) -> ToolOutput:
        since = read_period(arguments["since"]).start if arguments.get("since") else None
        site, container = find_one(await self._sites(caller, arguments), arguments["name"])
        if container.is_private(await self.private.on_any_host()):
            raise Problem(f"The logs of {container.name} are marked private; read them in Portainer.")
        await _learn_secrets(site, container)
        tail = arguments.get("tail", _LOG_LINES)
        tail = tail if 0 < tail < _MOST_LOG_LINES else _MOST_LOG_LINES
        lines = await site.portainer.log(site.environment, container, tail, since)
        heading = f"{container.name} on {site.environment.name}: last {counted(len(lines), 'log line')}."
        return ToolOutput("\n".join([heading, *(clip(line, _LINE_CHARS) for line in lines)]))


def _narrowed(report: Stacks, name: str) -> Stacks:
    wanted = name.strip().casefold()
    found = [
        stack for stack in report.stacks if wanted in (stack.name.casefold(), stack.environment.casefold())
    ]
    if found := found or [stack for stack in report.stacks if wanted in stack.name.casefold()]:
        return report.model_copy(update={"stacks": found})
    known = [stack.name for stack in report.stacks]
    there_is = some(get_close_matches(wanted[:80], known) or known, 10) or "none"
    raise Problem(
        " ".join([f'Portainer has no stack "{clip(name, 60)}". There is: {there_is}.', *report.gaps[:3]])
    )


async def _learn_secrets(site: Site, container: ContainerSummary) -> None:
    """Its stack's too, since a database may print the password that only its client is given."""

    async def learn_if_possible(sibling: ContainerSummary) -> None:
        with suppress(Problem):
            await site.portainer.learn_secrets(site.environment, sibling)

    if unseen := await site.portainer.learn_secrets(site.environment, container):
        raise Problem(
            f"The logs of {container.name} may show {some(unseen, 3)}, which Tonttu cannot mask without the "
            "value: start Portainer's MCP server with PORTAINER_EXPOSE_ENV_VALUES=1."
        )
    siblings = [c for c in site.containers if c.project and c.project == container.project and c != container]
    await asyncio.gather(*map(learn_if_possible, siblings[:_MOST_SIBLINGS]))

"""Specialists: a role, skills, tools and knowledge in a file, and a small context of their own."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tonttu.core.command import Command
from tonttu.core.context import Assignment, Passage
from tonttu.core.conversation import Exchange
from tonttu.core.feature import Briefing, Feature
from tonttu.core.gate import InnerCalls
from tonttu.core.principal import Scope
from tonttu.core.reply import Reply
from tonttu.core.tool import Json, Tool, ToolOutput
from tonttu.core.turn import Turn
from tonttu.services import Services
from tonttu.tools.registry import LocalTool

_FIELDS = {"name": {"type": "string"}, "url": {"type": "string"}}
# Not for a model, which could be talked into dialling an address.
TRY_SERVER = Tool(
    "try_mcp_server",
    "Connect to an MCP server, and list its tools.",
    {"type": "object", "properties": _FIELDS, "required": ["name"]},
    "tonttu",
    Scope.ADMIN,
    read_only=True,
    timeout=100,
    for_model=False,
)


def create(services: Services) -> Feature:
    doors = _Doors(services)
    services.registry.add(LocalTool(TRY_SERVER, doors.try_server))
    return Feature(
        commands=[
            Command("specialists", "Who answers what", Scope.AUDIT, doors.show, "[NAME]"),
            Command("attach", "Test an MCP server, and attach it", Scope.ADMIN, doors.attach, "[NAME [URL]]"),
        ],
        orders=[doors.look],
        contexts=[doors.passages],
        dispatch=doors.dispatch,
    )


@dataclass(frozen=True)
class _Doors:
    """Each imports its part when it is first needed."""

    services: Services

    async def show(self, turn: Turn, arguments: str) -> Reply:
        from tonttu.features.specialists.showing import show_specialists

        return await show_specialists(self.services, arguments)

    async def attach(self, turn: Turn, arguments: str) -> Reply:
        from tonttu.features.specialists.integrator import attach

        return await attach(self.services, turn, arguments)

    async def try_server(self, inner: InnerCalls, arguments: Json) -> ToolOutput:
        from tonttu.features.specialists.trial import try_server

        return await try_server(self.services, arguments["name"], arguments.get("url", ""))

    async def look(self, turn: Turn, history: Sequence[Exchange]) -> Briefing | None:
        if not (re.search(r"(?i)\bmcp\b", turn.message.text) and turn.message.principal.may(Scope.ADMIN)):
            return None
        from tonttu.features.specialists.integrator import look

        return await look(self.services, turn)

    async def passages(self, turn: Turn, briefing: Briefing) -> Sequence[Passage]:
        if briefing.is_brief or not (turn.assignment and turn.assignment.specialist):
            return []
        from tonttu.features.specialists.studying import passages_for

        return await passages_for(self.services, turn, turn.assignment)

    async def dispatch(self, turn: Turn, briefing: Briefing) -> Sequence[Assignment]:
        if not (self.services.workspace.exists or turn.message.text.startswith("@")):
            return []
        from tonttu.features.specialists.dispatching import assignments_for

        return await assignments_for(self.services, turn, briefing)

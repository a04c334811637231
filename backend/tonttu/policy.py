"""Tells the gate whether a call may run now, is refused, or must wait for an owner's tap."""

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from tonttu.core.approval import Approval, Plan
from tonttu.core.asset import digest_of
from tonttu.core.audit import Origin
from tonttu.core.errors import Problem
from tonttu.core.gate import InnerCalls, Redact, Toolbox, ToolResult, redacted_arguments
from tonttu.core.install import setting_cure
from tonttu.core.place import on_host
from tonttu.core.principal import Role
from tonttu.core.reply import Code, Reply, Text
from tonttu.core.tool import LOCAL_HOST, Json, Tool, ToolCall
from tonttu.store.approvals import LOCKED_DOWN, Approvals, Draft

MOST_WAITING = 50
# A model is held to fewer, so that it can neither flood the owner nor use up their room.
MOST_WAITING_UNASKED = 5
ACTIONS_OFF = (
    f"Actions are off, so I change nothing. To fix things with a tap, {setting_cure('TONTTU_ACTIONS=ask')}."
)

Doubt = Callable[[Origin, Tool], Awaitable[str]]
"""Asked before every call. Gives a sentence on why it needs a tap, or nothing. Raises `Problem` to refuse."""
Condition = Callable[[Tool, Json], Awaitable[None]]
"""Raises `Problem` for a call that may not run, with or without a tap."""


@dataclass(frozen=True)
class Handling:
    """What a feature adds to the approvals of one tool."""

    describe: Callable[[InnerCalls, Json], Awaitable[Plan]] | None = None
    """May read through the gate. Raises `Problem` for what must not even be proposed."""
    ran: Callable[[InnerCalls, Approval, Sequence[ToolResult]], Awaitable[Reply | None]] | None = None
    """Told when an approval's calls have all succeeded. Its reply is shown in place of their results."""


def adapter_cannot_write(host: str) -> Problem:
    if host == LOCAL_HOST:
        return Problem("The adapter cannot write: set TONTTU_ACTIONS=ask where it runs too, and restart it.")
    return Problem(
        f"The adapter cannot write on {host}: set TONTTU_ACTIONS=ask in .env there and run "
        "`deploy/host/join.sh`, or start `tonttu-adapter` again with that setting."
    )


class Policy:
    def __init__(self, approvals: Approvals, toolbox: Toolbox, redact: Redact, *, takes_writes: bool) -> None:
        self.doubts: list[Doubt] = []
        self.conditions: dict[str, Condition] = {}
        """By the name of the tool."""
        self.handlings: dict[str, Handling] = {}
        """By the name of the tool."""
        self._approvals = approvals
        self._toolbox = toolbox
        self._redact = redact
        self._takes_writes = takes_writes

    async def decide(self, inner: InnerCalls, tool: Tool, arguments: Json, approval: int) -> Approval | None:
        origin, is_write = inner.origin, not tool.read_only
        if is_write and not self._takes_writes:
            raise Problem(ACTIONS_OFF)
        if condition := self.conditions.get(tool.name):
            await condition(tool, arguments)
        reasons = [reason for doubt in self.doubts if (reason := await doubt(origin, tool))]
        if approval:
            call = ToolCall(tool.name, arguments, tool.host)
            await self._approvals.spend(approval, call, _definition(tool), is_write=is_write)
            return None
        if not (is_write or reasons):
            return None
        if origin.principal.role is not Role.OWNER:
            raise Problem(" ".join([*reasons, f"{tool.name} runs only with an owner's approval."]))
        draft = await self.draft(inner, tool, arguments, reasons)
        most = MOST_WAITING if origin.is_by_hand else MOST_WAITING_UNASKED
        return await self._approvals.propose(origin, draft, most)

    async def draft(
        self, inner: InnerCalls, tool: Tool, arguments: Json, reasons: Sequence[str] = ()
    ) -> Draft:
        if not tool.read_only and await self._approvals.is_locked_down():
            raise Problem(LOCKED_DOWN)
        describe = self.handlings.get(tool.name, Handling()).describe
        plan = await describe(inner, arguments) if describe else as_it_is(tool, arguments)
        if any(redacted_arguments(call.arguments, self._redact) != call.arguments for call in plan.calls):
            raise Problem(f"An argument of {tool.name} holds a secret, which is never stored: do it by hand.")
        calls = [call.defaulting_to(tool.host) for call in plan.calls]
        tools = [
            tool
            if (call.name, call.host) == (tool.name, tool.host)
            else await self._toolbox.find(call.name, call.host)
            for call in calls
        ]
        plan = replace(plan, calls=calls, blocks=[*map(Text, reasons), *plan.blocks])
        return Draft(tool.name, plan, list(map(_definition, tools)))


def as_it_is(tool: Tool, arguments: Json) -> Plan:
    written = json.dumps(arguments, ensure_ascii=False, indent=1)
    # A character that cannot be seen could hide or reorder what the owner is agreeing to.
    shown = "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in written)
    blocks = (Text(tool.server, "Server:"), Text(tool.host, "Host:"), Text("", "Arguments:"), Code(shown))
    return Plan(on_host(f"Run {tool.name}", tool.host), [ToolCall(tool.name, arguments, tool.host)], blocks)


def _definition(tool: Tool) -> str:
    said = [tool.server, tool.host, tool.description, tool.schema, tool.read_only]
    return tool.digest or digest_of(said)

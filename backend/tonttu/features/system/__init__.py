"""/units, /journal and /smart: what systemd and the drives say of a host. None of them needs a model."""

from functools import partial

from tonttu.core.command import Command
from tonttu.core.feature import Feature
from tonttu.core.principal import Scope
from tonttu.core.reply import Code, Reply
from tonttu.core.tool import ToolCall
from tonttu.core.turn import Turn
from tonttu.features.homelab.hosted import hosted, no_name, on_each
from tonttu.features.homelab.log_request import parse_log_request
from tonttu.services import Services


def create(services: Services) -> Feature:
    reading = partial(Command, scope=Scope.HOMELAB)
    commands = (
        reading("units", "The host's failed systemd units", run=_units),
        reading("journal", "The host's journal", run=_journal, usage="[UNIT] [LINES] [SINCE] [WORDS]"),
        reading("smart", "The health of the host's drives", run=_smart),
    )
    on_each_machine = partial(on_each, offering="host_status")
    return Feature(commands=[hosted(services, each, no_name, on_each_machine) for each in commands])


async def _units(turn: Turn, arguments: str) -> Reply:
    return await _shown(turn, ToolCall("failed_units", {}))


async def _smart(turn: Turn, arguments: str) -> Reply:
    return await _shown(turn, ToolCall("smart_health", {}))


async def _journal(turn: Turn, arguments: str) -> Reply:
    asked = parse_log_request(arguments, needs_name=False)
    given = {"unit": asked.name, "tail": asked.lines, "since": asked.since, "search": asked.search}
    return await _shown(turn, ToolCall("host_journal", {key: value for key, value in given.items() if value}))


async def _shown(turn: Turn, call: ToolCall) -> Reply:
    result = await turn.call(call)
    return Reply([Code(result.text)]) if result.ok else Reply.failure(result.text)

"""`/tools`: each server's state, each tool's status, and each hidden tool with the reason."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Mapping

from tonttu.core.asset import Status
from tonttu.core.errors import Problem
from tonttu.core.install import owners_path
from tonttu.core.reply import Block, Button, Heading, Note, Reply, Text
from tonttu.core.text import clip, counted
from tonttu.core.turn import Turn
from tonttu.services import Services
from tonttu.tools.config import FILE_NAME
from tonttu.tools.connection import Connection
from tonttu_adapter.tools.wording import some

NAMES_IN_OVERVIEW = 15
MOST_BUTTONS = 12
_LABELS = {
    Status.APPROVED: "Tools:",
    Status.PROVISIONAL: "Provisional, with a tap for each call until you /review them:",
    Status.REFUSED: "Refused:",
    Status.BLOCKED: "Blocked:",
}


async def show_tools(services: Services, turn: Turn, arguments: str) -> Reply:
    registry = services.registry
    servers = [registry.adapter, *registry.attached]
    if wanted := arguments.strip().lower():
        if not (server := next((each for each in servers if each.spec.name.lower() == wanted), None)):
            names = ", ".join(each.spec.name for each in servers)
            raise Problem(
                " ".join([f"No server is called {clip(wanted, 40)}. There is: {names}.", *registry.mistakes])
            )
        await asyncio.gather(server.verify(), server.settle())
        return Reply(list(_described(server, await registry.statuses(), limit=None)))
    await asyncio.gather(
        registry.adapter.settle(), registry.attach(), *(server.verify() for server in servers)
    )
    statuses = await registry.statuses()
    blocks = [block for server in servers for block in _described(server, statuses, NAMES_IN_OVERVIEW)]
    blocks += [Text(mistake, "Not started:") for mistake in registry.mistakes]
    if registry.disabled:
        blocks.append(Text(", ".join(registry.disabled), "Switched off:"))
    blocks.append(Note(f"Servers are attached in {owners_path(services.settings.config_dir / FILE_NAME)}."))
    long = [server.spec.name for server in servers if len(server.tools) > NAMES_IN_OVERVIEW]
    return Reply(blocks, [[Button(f"All of {name}", f"/tools {name}")] for name in long[:MOST_BUTTONS]])


def state_of(server: Connection) -> str:
    hidden = sum(bool(tool.hidden_because) for tool in server.tools.values())
    preset = f", with the {server.preset.name} preset" if server.preset else ""
    usable = counted(len(server.tools) - hidden, "tool")
    return server.trouble or f"Connected{preset}: {usable}" + (f", and {hidden:,} hidden." if hidden else ".")


def tool_groups(
    server: Connection, statuses: Mapping[str, Status], limit: int | None
) -> Iterator[tuple[str, str]]:
    """A label and the names under it: first those that can be called, then the others by reason."""
    groups = defaultdict[str, list[str]](list)
    for tool in sorted(server.tools.values(), key=lambda tool: bool(tool.hidden_because)):
        label = f"Hidden, as {tool.hidden_because}:" if tool.hidden_because else _LABELS[statuses[tool.name]]
        groups[label].append(tool.name.removeprefix(server.spec.prefix))
    absent = [name for name in server.spec.named if not {name, server.name_of(name)} & server.tools.keys()]
    if absent and server.is_up:
        groups["Named in mcp.json, but not on this server:"] = sorted(absent)
    return ((label, some(names, limit or len(names))) for label, names in groups.items())


def _described(server: Connection, statuses: Mapping[str, Status], limit: int | None) -> Iterator[Block]:
    yield Heading(f"{'✓' if server.is_up else '✗'} {server.spec.name}")
    yield Text(state_of(server))
    yield from (Text(names, label) for label, names in tool_groups(server, statuses, limit))

"""Tries an MCP server on a connection of its own. It lists the tools, calls none, and records none."""

from pathlib import Path
from urllib.parse import urlsplit

from tonttu.core.errors import Problem
from tonttu.core.text import clip
from tonttu.core.tool import Json, ToolOutput
from tonttu.features.checks.check import port_of
from tonttu.features.checks.fence import OffLimits, addresses_for
from tonttu.features.integrations.tools import NAMES_IN_OVERVIEW
from tonttu.services import Services
from tonttu.tools.config import FILE_NAME, read_servers
from tonttu.tools.connection import Connection
from tonttu.tools.editions import Listing
from tonttu.tools.entry import read_entry
from tonttu.tools.references import References
from tonttu.tools.spec import ServerSpec
from tonttu_adapter.tools.wording import some


def token_file(services: Services, name: str) -> Path:
    """Named so that no server's name can lead to another secret in the folder."""
    return services.settings.config_dir / f"mcp-{name}.token"


def entry_for(services: Services, name: str, url: str) -> Json:
    token = token_file(services, name)
    kind = {"type": "sse"} if urlsplit(url).path.rstrip("/").endswith("/sse") else {}
    key = {"headers": {"Authorization": f"Bearer ${{file:{token.name}}}"}} if token.exists() else {}
    return {"url": url, **kind, **key}


async def try_server(services: Services, name: str, url: str) -> ToolOutput:
    """With no address, it is the entry of that name in mcp.json, as the file is now."""
    spec = await _at_address(services, name, url) if url else _in_file(services, name)
    server = Connection(spec, services.redactor.redact, _unrecorded)
    try:
        await server.settle()
        if trouble := server.trouble:
            raise Problem(trouble.removesuffix(f": {spec.cure}") + "." if url else trouble)
    finally:
        await server.close()
    names = {tool.name.removeprefix(spec.prefix): tool for tool in server.tools.values()}
    usable = [name for name, tool in names.items() if not tool.hidden_because]
    hidden = [name for name in names if name not in usable]
    lines = [f"Tools that only read: {some(usable, NAMES_IN_OVERVIEW) if usable else 'none'}."]
    if hidden:
        lines.append(f"Kept back while they may change things: {some(hidden, NAMES_IN_OVERVIEW)}.")
    return ToolOutput("\n".join(lines))


async def _at_address(services: Services, name: str, url: str) -> ServerSpec:
    references = References(services.settings.config_dir, services.redactor)
    spec = read_entry(name, dict(entry_for(services, name, url)), references)
    parts = urlsplit(url)
    try:
        await addresses_for(services, parts.hostname or "", port_of(parts))
    except OffLimits:
        raise Problem("That is a reserved address, or one of Tonttu's own sidecars: give another.") from None
    assert spec, "only an entry that is switched off has none"
    return spec


def _in_file(services: Services, name: str) -> ServerSpec:
    attached = read_servers(services.settings.config_dir, services.redactor)
    if spec := next((each for each in attached.servers if each.name.lower() == name.lower()), None):
        return spec
    if name.lower() in map(str.lower, attached.disabled):
        raise Problem(f'{name} is switched off in {FILE_NAME}: take out its "disabled".')
    raise Problem(" ".join(attached.mistakes) or f"{FILE_NAME} has no entry called {clip(name, 40)}.")


async def _unrecorded(listing: Listing) -> None:
    """A trial that was reviewed would make the real attachment look like a change."""

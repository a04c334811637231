"""Connects n8n or Portainer. Nothing is saved until the service has answered."""

import asyncio
import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tonttu.channels.terminal.inert import inert
from tonttu.channels.terminal.owner import OWNER
from tonttu.cli import service_entries as entries
from tonttu.cli.asking import answer
from tonttu.cli.connect import Service
from tonttu.cli.failures import warn
from tonttu.cli.startup import opened_app
from tonttu.core.audit import Origin
from tonttu.core.errors import Problem
from tonttu.core.message import Source
from tonttu.core.tool import Json, ToolCall
from tonttu.health import is_running
from tonttu.settings import Settings
from tonttu.settings.saving import write_config
from tonttu.settings.values import api_key
from tonttu.tools.config import FILE_NAME, read_entries
from tonttu.tools.config_edit import with_entry
from tonttu_adapter.schema import ContainerList

EntryFor = Callable[[str], Json]
"""Takes the path of the key's file."""

_ORIGIN = Origin(OWNER, Source.COMMAND)
_STARTING_SECONDS = 90


def ask_and_connect(settings: Settings, service: Service, url: str = "", *, insecure: bool = False) -> None:
    known = entries.KNOWN[service]
    if not url:
        guess = asyncio.run(_noticed(settings)).get(service, "")
        url = answer(f"Where is {known.title}? [{guess or known.example}]") or guess or known.example
    base = entries.base_url(url, known)
    print(known.where_the_key_is)
    key = _checked_key(answer("The token, hidden as you type", hidden=True))
    entry_for: EntryFor = partial(entries.n8n, base)
    if service is Service.PORTAINER:
        program = entries.portainer_program(settings.data_dir)
        entry_for = partial(entries.portainer_child, program, base, insecure)

    key_file, config = f"{service}_token", settings.config_dir / FILE_NAME
    text = with_entry(config, service, entry_for(key_file))
    print(asyncio.run(_tested(settings, service, entry_for, key)))
    _tell_of_a_move(config, entry_for(key_file))
    write_config(settings.config_dir / key_file, f"{key}\n")
    write_config(config, text)
    restart = " Start Tonttu again to use it." if is_running(settings.data_dir) else ""
    print(f"{known.title} is connected, in {config}. Try {known.command}.{restart}")


def print_stack_config(settings: Settings, service: Service, url: str) -> None:
    """For `make connect`, as the backend may not write its config: the key in, and the new file out."""
    key = _checked_key(sys.stdin.readline().strip())
    entry_for: EntryFor = entries.portainer_sidecar
    if service is Service.N8N:
        entry_for = partial(entries.n8n, entries.base_url(url, entries.KNOWN[service]))
    config, entry = settings.config_dir / FILE_NAME, entry_for(f"/run/secrets/{service}_token")
    text = with_entry(config, service, entry)
    print(asyncio.run(_tested(settings, service, entry_for, key)), file=sys.stderr)
    _tell_of_a_move(config, entry)
    sys.stdout.write(text)


def offer_connections(settings: Settings) -> None:
    for service, url in asyncio.run(_noticed(settings)).items():
        title = entries.KNOWN[service].title
        # Piped answers were written for the questions that are always asked.
        if sys.stdin.isatty() and answer(f"{title} runs here. Connect it? [no]").lower().startswith("y"):
            try:
                ask_and_connect(settings, service, answer(f"Its address [{url}]") or url)
                continue
            except Problem as problem:
                warn(str(problem))
        print(f"{title} runs here: `tonttu connect {service}` connects it.")


async def _noticed(settings: Settings) -> dict[Service, str]:
    """The likely address of each service that runs in Docker and is not in mcp.json."""
    async with opened_app(settings) as app:
        result = await app.services.gate.call(_ORIGIN, ToolCall("list_containers", {}))
        connected = {link.preset.name for link in app.services.registry.attached if link.preset}
    containers = ContainerList.model_validate(result.data).containers if result.ok else []
    return {
        service: known.address_of(container)
        for service, known in entries.KNOWN.items()
        for container in containers
        if service not in connected and container.state == "running" and known.image.search(container.image)
    }


def _tell_of_a_move(config: Path, entry: Json) -> None:
    for name, old in read_entries(config):
        if (
            isinstance(old, dict)
            and old.get("preset") == entry["preset"]
            and old.get("url") != entry.get("url")
        ):
            warn(f"Its address has changed, so its tools wait for your approval: send /review {name}.")


def _checked_key(key: str) -> str:
    try:
        return api_key(key)
    except ValueError:
        raise Problem("That is not a token: copy it whole, and run this again.") from None


async def _tested(settings: Settings, service: Service, entry_for: EntryFor, key: str) -> str:
    """What the service's own command would say, asked by an app that has this server alone."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_config(folder / "key", key)
        write_config(folder / FILE_NAME, json.dumps({"mcpServers": {service: entry_for("key")}}))
        # In the owner's database a trial would count as the first attachment, and the real one as a change.
        apart = settings.model_copy(update={"config_dir": folder, "data_dir": folder})
        async with opened_app(apart) as app:
            await app.services.registry.attach(_STARTING_SECONDS)
            result = await app.services.gate.call(_ORIGIN, ToolCall(entries.KNOWN[service].test_tool, {}))
            if not result.ok:
                cause = next(iter(app.services.registry.mistakes), result.text)
                # The usual cure points at mcp.json, where nothing stands yet.
                cause = cause.replace(f"url and headers in {FILE_NAME}", "address")
                raise Problem(f"{cause} Nothing was saved. {entries.KNOWN[service].if_it_fails}")
    return inert(result.text)

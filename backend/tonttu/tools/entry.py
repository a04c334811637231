"""One server's entry in mcp.json."""

import os
import re
import shlex
import shutil
from difflib import get_close_matches
from typing import Annotated, Literal

import httpx2
from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from tonttu.core.errors import Problem
from tonttu.tools.admission import safe_name
from tonttu.tools.presets import PRESETS
from tonttu.tools.presets.preset import Preset
from tonttu.tools.references import References
from tonttu.tools.spec import Address, Program, ServerSpec

PREFIX_CHARS = 24
_SYNONYMS = {"transport": "type", "transporttype": "type", "serverurl": "url", "httpurl": "url"}
_EXPECTED = {
    "command": "a program's name, in quotes",
    "args": 'a list of strings, such as ["-y", "NAME"]',
    "env": 'names with values, such as {"KEY": "value"}',
    "cwd": "a folder, in quotes",
    "url": "an address that starts with http:// or https://",
    "headers": 'names with values, such as {"Authorization": "Bearer ${TOKEN}"}',
    "type": '"stdio", "http" or "sse"',
    "disabled": "true or false",
    "enabled": "true or false",
    "preset": "a preset's name, in quotes",
    "allow": 'a list of tools\' names, such as ["search"]',
    "reads": 'a list of tools\' names, such as ["search"]',
    "timeout": "a number of seconds",
}
# Some clients count a timeout in milliseconds, and nobody waits this many seconds.
_SURELY_MILLISECONDS = 1000


def _as_text(value: object) -> object:
    return str(value).lower() if isinstance(value, bool | int | float) else value


def _as_kind(value: object) -> object:
    return "".join(filter(str.isalpha, value.lower())) if isinstance(value, str) else value


_Text = Annotated[str, BeforeValidator(_as_text)]


class _Entry(BaseModel):
    command: str = ""
    args: list[_Text] = []
    env: dict[str, _Text] = {}
    cwd: str = ""
    url: str = ""
    headers: dict[str, _Text] = {}
    type: Annotated[Literal["", "stdio", "http", "streamablehttp", "sse"], BeforeValidator(_as_kind)] = ""
    disabled: bool = False
    enabled: bool = True
    preset: str = ""
    allow: list[str] = []
    reads: list[str] = []
    timeout: float | None = Field(None, gt=0, allow_inf_nan=False)


def read_entry(name: str, given: object, references: References) -> ServerSpec | None:
    """None for an entry that is switched off. Raises `Problem`, naming the field."""
    entry = _validated(given)
    if entry.disabled or not entry.enabled:
        return None
    if bool(entry.command.strip()) == bool(entry.url.strip()):
        raise Problem('give it either "command" or "url".')
    if entry.type and (entry.type == "stdio") != bool(entry.command):
        raise Problem(f'"type" is {entry.type}, which needs "{"url" if entry.command else "command"}".')
    way = _program(entry, references) if entry.command.strip() else _address(entry, references)
    check = (
        "its command, args and env" if isinstance(way, Program) else "that it runs, and its url and headers"
    )
    timeout = entry.timeout
    return ServerSpec(
        name,
        way,
        f"check {check} in mcp.json.",
        prefix=_prefix(name),
        preset=_preset(entry.preset, way),
        named=frozenset(entry.allow + entry.reads),
        reads=frozenset(entry.reads),
        timeout=timeout / 1000 if timeout and timeout >= _SURELY_MILLISECONDS else timeout,
    )


def _prefix(name: str) -> str:
    """Ends in the only double underscore, so that no server's prefix starts another's."""
    safe = safe_name(re.sub(r"_(?=_|$)", " ", name), PREFIX_CHARS)
    return re.sub(r"_+", "_", safe) + "__"


def _validated(given: object) -> _Entry:
    if not isinstance(given, dict):
        raise Problem('it must be an object with "command" or "url".')
    fields = {
        _SYNONYMS.get(key.lower(), key.lower()): value for key, value in given.items() if value is not None
    }
    # Other clients' keys, such as "autoApprove", are passed over; a slip in one of ours is not.
    for key in fields.keys() - _EXPECTED.keys():
        if near := get_close_matches(key[:40], _EXPECTED.keys() - fields.keys(), n=1, cutoff=0.8):
            raise Problem(f'"{key}" is not a field. Did you mean "{near[0]}"?')
    try:
        return _Entry.model_validate(fields)
    except ValidationError as error:
        field = str(error.errors()[0]["loc"][0])
        raise Problem(f'"{field}" must be {_EXPECTED[field]}.') from None


def _program(entry: _Entry, references: References) -> Program:
    command = os.path.expanduser(references.text("command", entry.command).strip())  # noqa: PTH111
    args, env = references.arguments(entry.args), references.variables(entry.env)
    folder = references.folder / os.path.expanduser(references.text("cwd", entry.cwd))  # noqa: PTH111
    if not os.path.isdir(folder):  # noqa: PTH112 - unlike Path's, these never raise
        raise Problem(f'"cwd" is {folder}, which is not a folder.')
    if not shutil.which(folder / command if "/" in command else command, path=env.get("PATH")):
        first = command.partition(" ")[0]
        cure = (
            'put all after its first word in "args"' if first != command else "install it, or give its path"
        )
        raise Problem(f'"command" is {shlex.quote(command[:200])}, which is no program here: {cure}.')
    return Program(command, args, env, folder)


def _address(entry: _Entry, references: References) -> Address:
    url, headers = references.text("url", entry.url.strip()), references.headers(entry.headers)
    try:
        parsed = httpx2.URL(url)
    except httpx2.InvalidURL:
        parsed = httpx2.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise Problem(f'"url" must be {_EXPECTED["url"]}.')
    return Address(url, headers, entry.type == "sse")


def _preset(name: str, way: Program | Address) -> Preset | None:
    if name:
        if preset := next((preset for preset in PRESETS if preset.name == name.lower()), None):
            return preset
        raise Problem(f'"preset" must be one of: {", ".join(preset.name for preset in PRESETS)}.')
    line = way.url if isinstance(way, Address) else " ".join([way.command, *way.args])
    return next((preset for preset in PRESETS if any(mark in line for mark in preset.marks)), None)

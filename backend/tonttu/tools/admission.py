"""Decides what each listed tool is called, how it is described, and whether it may be called."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256

from mcp import types

from tonttu.core.asset import digest_of
from tonttu.core.gate import Redact
from tonttu.core.principal import Scope
from tonttu.core.text import clip_line
from tonttu.core.tool import Json, Tool
from tonttu.tools.editions import definition_of
from tonttu.tools.listing import schema_fault
from tonttu.tools.presets.preset import Preset, Shape
from tonttu.tools.spec import ServerSpec

NAME_CHARS = 64  # The most that OpenAI-compatible endpoints take.
DESCRIPTION_CHARS = 1000
WRITE_SECONDS = 170
_READ_CHARS = 8000
_OPEN_WORLD = 'it can reach the outside world; name it under "allow" in mcp.json if you trust it'
_UNMARKED = 'it is not marked read-only; name it under "reads" in mcp.json if it changes nothing'


@dataclass(frozen=True)
class Served:
    tool: Tool
    listed_name: str
    shape: Shape | None = None
    definition: Json = field(default_factory=dict)
    """For review. The adapter's tools have none."""


def safe_name(name: str, limit: int) -> str:
    """A name that has to be changed gets a hash of the original, so that two names never become one."""
    if re.fullmatch(rf"[A-Za-z0-9_-]{{1,{limit}}}", name):
        return name
    digest = sha256(name.encode(errors="replace")).hexdigest()[:4]
    return f"{re.sub(r'[^A-Za-z0-9_-]+', '_', name)[: limit - 5]}_{digest}"


def admit(
    spec: ServerSpec, preset: Preset | None, listing: Sequence[types.Tool], redact: Redact
) -> list[Served]:
    served = [_served(spec, listed, redact) for listed in listing]
    if preset:
        served = [_under_preset(each, preset) for each in served]
    elif not spec.is_own:
        served = [_doubted(each, spec, listed) for each, listed in zip(served, listing, strict=True)]
    timeout = spec.timeout or (preset.timeout if preset else Tool.timeout)
    served = [replace(each, tool=replace(each.tool, timeout=timeout)) for each in served]
    if not spec.is_own:
        definitions = (definition_of(spec, preset, listed) for listed in listing)
        served = list(map(_defined, served, definitions))
    return [_opened(each, spec, preset) for each in served] if spec.takes_writes else served


def _defined(served: Served, definition: Json) -> Served:
    return replace(served, tool=replace(served.tool, digest=digest_of(definition)), definition=definition)


def _opened(served: Served, spec: ServerSpec, preset: Preset | None) -> Served:
    """A write may be proposed if it is the adapter's own, or once the owner has named it."""
    tool = served.tool
    is_named = not spec.named.isdisjoint({served.listed_name, tool.name})
    if tool.read_only or not (spec.is_own or is_named):
        return served
    if preset and not any(known.is_write and known.name == served.listed_name for known in preset.tools):
        return served
    withheld, timeout = schema_fault(tool.schema), max(tool.timeout, WRITE_SECONDS)
    return replace(served, tool=replace(tool, approvable=True, withheld=withheld, timeout=timeout))


def _served(spec: ServerSpec, listed: types.Tool, redact: Redact) -> Served:
    hints = listed.annotations or types.ToolAnnotations()
    description = (listed.description or listed.title or "")[:_READ_CHARS]
    tool = Tool(
        safe_name(spec.prefix + listed.name, NAME_CHARS),
        description if spec.is_own else clip_line(redact(description), DESCRIPTION_CHARS),
        listed.input_schema if spec.is_own else _redacted_schema(listed.input_schema, redact),
        spec.name,
        Scope.HOMELAB,
        read_only=hints.read_only_hint is True,
        host=spec.host,
        for_model=listed.name not in spec.code_only,
    )
    return Served(tool, listed.name)


def _redacted_schema(schema: Json, redact: Redact) -> Json:
    """Servers quote their own settings in these, and neither has a say in what is valid."""

    def redacted(node: dict[str, object]) -> Json:
        words = {key: node.get(key) for key in ("description", "default")}
        return node | {
            key: redact(text[:_READ_CHARS]) for key, text in words.items() if isinstance(text, str)
        }

    result: Json = json.loads(json.dumps(schema), object_hook=redacted)
    return result


def _under_preset(served: Served, preset: Preset) -> Served:
    known = next((known for known in preset.tools if known.name == served.listed_name), None)
    if not known:
        withheld = f"the {preset.name} preset does not allow it"
        return replace(served, tool=replace(served.tool, withheld=withheld))
    tool = replace(
        served.tool,
        description=known.description,
        schema=known.schema,
        read_only=served.tool.read_only and not known.is_write,
        for_model=known.for_model,
        guard=known.guard,
        keywords=known.keywords,
    )
    return Served(tool, served.listed_name, known.shape)


def _doubted(served: Served, spec: ServerSpec, listed: types.Tool) -> Served:
    """The owner's word stands in for a hint that is missing, and never outweighs one that says "write"."""
    hints = listed.annotations or types.ToolAnnotations()
    if hints.read_only_hint is False or (hints.read_only_hint is None and hints.destructive_hint):
        return served
    names = {listed.name, served.tool.name}
    if hints.read_only_hint is None and spec.reads.isdisjoint(names):
        # MCP's default for a missing hint is that the tool writes.
        return replace(served, tool=replace(served.tool, withheld=_UNMARKED))
    is_barred = hints.open_world_hint and spec.named.isdisjoint(names)
    withheld = _OPEN_WORLD if is_barred else schema_fault(listed.input_schema)
    return replace(served, tool=replace(served.tool, read_only=True, withheld=withheld))

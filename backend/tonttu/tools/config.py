"""Reads mcp.json, in the shapes in which other MCP clients' manuals give it."""

import json
import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tonttu.core.errors import Problem
from tonttu.core.install import owners_path
from tonttu.core.text import clip_line
from tonttu.core.text_file import read_text_file
from tonttu.tools.entry import read_entry
from tonttu.tools.references import References
from tonttu.tools.spec import ServerSpec
from tonttu_adapter.redaction import Redactor

FILE_NAME = "mcp.json"
MAX_CHARS = 1_000_000
MAX_SERVERS = 100

_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
# A Markdown fence, copied from a manual along with the config, counts as a comment.
_COMMENT = re.compile(rf"{_STRING}|(?://|```)[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*+[}}\]])")
_SECTIONS = ("mcpservers", "servers")


@dataclass(frozen=True)
class Attached:
    servers: list[ServerSpec] = field(default_factory=list)
    mistakes: list[str] = field(default_factory=list)
    disabled: list[str] = field(default_factory=list)


class _Object(dict[str, Any]):
    """Remembers the keys that were given twice, as happens when one block is pasted after another."""

    def __init__(self, pairs: Sequence[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def read_servers(config_dir: Path, redactor: Redactor) -> Attached:
    """Never raises: a mistake costs only its own entry. The redactor learns every secret in the file."""
    path = config_dir / FILE_NAME
    try:
        entries = read_entries(path)
    except Problem as problem:
        return Attached(mistakes=[str(problem)])
    attached, seen = Attached(), Counter[str]()
    if len(entries) > MAX_SERVERS:
        attached.mistakes.append(
            f"{owners_path(path)} has more than {MAX_SERVERS} servers: remove some, or the last stay unused."
        )
    for name, entry in entries[:MAX_SERVERS]:
        label = clip_line(name, 40)
        seen[label] += 1
        try:
            spec = read_entry(label, entry, References(config_dir, redactor))
            if spec and seen[label] > 1:
                raise Problem("an earlier entry has the same name, so rename this one.")
        except Problem as problem:
            attached.mistakes.append(redactor.redact(f'{FILE_NAME}, entry "{label}": {problem}'))
            continue
        if spec:
            attached.servers.append(spec)
        else:
            attached.disabled.append(label)
    return attached


def read_entries(path: Path) -> list[tuple[str, object]]:
    """Raises `Problem`."""
    text = read_config(path)
    try:
        return _entries(_parsed(text))
    except Problem as problem:
        raise Problem(f"{owners_path(path)} {problem}") from None


def read_config(path: Path, newline: str | None = None) -> str:
    """Empty while there is no such file."""
    return (
        read_text_file(path, str(owners_path(path)), MAX_CHARS, newline=newline)
        if os.path.lexists(path)
        else ""
    )


def plain_json(text: str) -> str:
    """Without comments and trailing commas, and with all else in its place."""
    return _TRAILING_COMMA.sub(_blanked, _COMMENT.sub(_blanked, text.replace("\N{NO-BREAK SPACE}", " ")))


def is_section(key: str) -> bool:
    return key.lower().replace("_", "") in _SECTIONS


def _parsed(text: str) -> object:
    try:
        plain = plain_json(text)
        return json.loads(plain if plain.strip() else "{}", object_pairs_hook=_Object)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise Problem(f"is not valid JSON ({error.msg.removesuffix(' at')}): mend {place}.") from None
    except (RecursionError, ValueError):
        raise Problem("is not a list of servers: its values are too deep or too long.") from None


def _blanked(match: re.Match[str]) -> str:
    """Strings stay, and the rest turns into spaces, so that an error's line and column stay true."""
    return match[1] or re.sub(r"[^\n]", " ", match[0])


def _entries(document: object) -> list[tuple[str, object]]:
    shape = 'must look like {"mcpServers": {"NAME": {…}}}.'
    if not isinstance(document, _Object):
        raise Problem(shape)
    sections = [value for key, value in document.pairs if is_section(key)]
    if (document and not sections) or not all(isinstance(section, _Object) for section in sections):
        raise Problem(shape)
    return [pair for section in sections for pair in section.pairs]

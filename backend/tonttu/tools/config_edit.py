"""Puts one entry into mcp.json, and leaves every other character as it is, comments too."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from textwrap import indent

from tonttu.core.tool import Json
from tonttu.tools.config import is_section, plain_json, read_config, read_entries

_EMPTY = '{\n  "mcpServers": {}\n}\n'
_BETWEEN = re.compile(r"[\s,:]*")
_WAY_KEYS = ("command", "args", "env", "cwd", "url", "headers", "type", "transport", "disabled", "enabled")


@dataclass(frozen=True)
class _Member:
    key: str
    value: object
    start: int
    end: int


def with_entry(path: Path, name: str, entry: Json) -> str:
    """The file's new text. An entry for the same server is brought up to date; a namesake is kept."""
    read_entries(path)  # A broken file is refused, and never written over.
    text = read_config(path, newline="")
    if "".join(plain_json(text).split()) in ("", "{}"):
        comments = "".join(a for a, b in zip(text, plain_json(text), strict=True) if b not in "{}").strip()
        text = f"{comments}\n{_EMPTY}".lstrip()
    plain = plain_json(text)
    sections = [each for each in _members(plain, plain.index("{")) if is_section(each.key)]
    servers = [server for section in sections for server in _members(plain, section.start)]

    for old in servers:
        if isinstance(old.value, dict) and _is_same(old.value, entry):
            kept = {key: value for key, value in old.value.items() if key.lower() not in _WAY_KEYS}
            return text[: old.start] + _written(kept | dict(entry)) + text[old.end :]
    names = (f"{name}-{number}".removesuffix("-1") for number in count(1))
    free = next(each for each in names if each not in {server.key for server in servers})
    opening = sections[0].start + 1
    ending = "," if sections[0].value else "\n  "
    return f'{text[:opening]}\n    "{free}": {_written(entry)}{ending}{text[opening:]}'


def _is_same(old: Json, new: Json) -> bool:
    return any(key in new and old.get(key) == new[key] for key in ("preset", "url"))


def _members(plain: str, opening: int) -> Iterator[_Member]:
    def skipped(place: int) -> int:
        return between.end() if (between := _BETWEEN.match(plain, place)) else place

    decoder, place = json.JSONDecoder(), skipped(opening + 1)
    while plain[place] != "}":
        key, after_key = decoder.raw_decode(plain, place)
        value, end = decoder.raw_decode(plain, start := skipped(after_key))
        yield _Member(key, value, start, end)
        place = skipped(end)


def _written(entry: Json) -> str:
    return indent(json.dumps(entry, indent=2, ensure_ascii=False), "    ").lstrip()

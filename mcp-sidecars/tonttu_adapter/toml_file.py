"""Reads a TOML file that an owner wrote."""

import re
import tomllib
from pathlib import Path
from typing import Any

MOST_BYTES = 64_000
MOST_DEPTH = 20
# The parser's time and memory grow with the square of a dotted key's length.
_DEEP_KEY = re.compile(
    rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MOST_DEPTH}}}"""
)
_TOO_DEEP = "is nested too deeply: flatten it"


class TomlError(Exception):
    """Its text gives the cause and the cure, as a clause to follow the file's name."""


def read_toml(path: Path) -> dict[str, Any]:
    """Raises `TomlError` for what is in the file, and `OSError` if that cannot be read."""
    with path.open("rb") as file:
        content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise TomlError(f"is larger than {MOST_BYTES:,} bytes: shorten it")
    try:
        # Text that is copied from a web page has spaces that TOML does not know, and nobody can see.
        text = re.sub(r"\r\n?", "\n", content.decode("utf-8-sig")).replace("\N{NO-BREAK SPACE}", " ")
        if _DEEP_KEY.search(text):
            raise TomlError(_TOO_DEEP)
        return tomllib.loads(text)
    except UnicodeDecodeError:
        raise TomlError("is not UTF-8: save it with that encoding") from None
    except tomllib.TOMLDecodeError as error:
        raise TomlError(f"is not valid TOML: {error}") from None
    except RecursionError:
        raise TomlError(_TOO_DEEP) from None
    except ValueError:
        raise TomlError("has a number with too many digits: shorten it") from None

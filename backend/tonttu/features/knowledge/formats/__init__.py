"""Turns a file's bytes into paragraphs and table rows. It runs in a process of its own, so it stays light."""

from collections.abc import Callable, Iterator
from enum import StrEnum, auto
from pathlib import PurePosixPath

from tonttu.core.errors import Problem
from tonttu.features.knowledge.formats.part import Part

MAX_BYTES = 20 << 20
MAX_CHARS = 3_000_000
KINDS = "Markdown, text, HTML, PDF, DOCX or XLSX"
TOO_LARGE = f"it is larger than {MAX_BYTES >> 20} MB, so split it"


class Kind(StrEnum):
    MARKDOWN = auto()
    PLAIN = auto()
    HTML = auto()
    PDF = auto()
    WORD = auto()
    EXCEL = auto()


_BY_ENDING = {
    **dict.fromkeys((".md", ".markdown"), Kind.MARKDOWN),
    **dict.fromkeys((".txt", ".text", ".rst"), Kind.PLAIN),
    **dict.fromkeys((".html", ".htm"), Kind.HTML),
    ".pdf": Kind.PDF,
    ".docx": Kind.WORD,
    ".xlsx": Kind.EXCEL,
}


class Unreadable(Problem):
    """Its text gives the cause and the cure, as a clause to follow the file's name."""


def kind_of(name: str) -> Kind | None:
    return _BY_ENDING.get(PurePosixPath(name).suffix.lower())


def read_parts(kind: Kind, content: bytes) -> list[Part]:
    parts, chars = [], 0
    for part in _reader(kind)(content):
        chars += len(part.section) // 10 + sum(map(len, (*part.cells, *part.labels)))
        if chars > MAX_CHARS:
            raise Unreadable(f"it holds more than {MAX_CHARS:,} characters, so split it")
        if any(cell.strip() for cell in part.cells):
            parts.append(part)
    return parts


def _reader(kind: Kind) -> Callable[[bytes], Iterator[Part]]:
    """Each has a large library of its own, so only the one that is needed is imported."""
    match kind:
        case Kind.MARKDOWN:
            from tonttu.features.knowledge.formats.markdown import read
        case Kind.PLAIN:
            from tonttu.features.knowledge.formats.plain import read
        case Kind.HTML:
            from tonttu.features.knowledge.formats.html import read
        case Kind.PDF:
            from tonttu.features.knowledge.formats.pdf import read
        case Kind.WORD:
            from tonttu.features.knowledge.formats.word import read
        case Kind.EXCEL:
            from tonttu.features.knowledge.formats.excel import read
    return read

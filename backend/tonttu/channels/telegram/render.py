"""A reply as the messages that carry it."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace

from tonttu.channels.telegram.markdown import markdown_runs
from tonttu.channels.telegram.runs import BLANK_LINE, NEW_LINE, Run, inert, joined
from tonttu.channels.telegram.splitting import Page, split
from tonttu.channels.telegram.tables import table_runs
from tonttu.core.reply import (
    Block,
    Button,
    Code,
    File,
    Heading,
    Markdown,
    Note,
    Picture,
    Reply,
    Table,
    Text,
    in_rows,
)
from tonttu.core.text import counted

INLINE_CODE_CHARS = 3500
TAIL_LINES = 12
TAIL_CHARS = 1500
MAX_FILE_BYTES = 50_000_000
MAX_CAPTION_UNITS = 1024
MAX_BUTTONS = 100
MAX_BUTTONS_IN_ROW = 8

Keyboard = Sequence[Sequence[Button]]


@dataclass(frozen=True)
class Part:
    """One message: a page of text, a file, or a picture with the page as its caption."""

    page: Page = field(default_factory=Page)
    file: File | Picture | None = None
    keyboard: Keyboard = ()


def render(reply: Reply, commands: Container[str] = ()) -> list[Part]:
    """Pictures, text with the buttons under its end, then files. Only `commands` stay tappable."""
    title = next((block.text for block in reply.blocks if isinstance(block, Heading)), "")
    blocks = [fitted for block in reply.blocks for fitted in _fitted(block, title)]
    pages = [Part(page) for page in split(_flow(blocks, commands))]
    files = [Part(file=block) for block in blocks if isinstance(block, File)]
    pictures = [Part(file=block) for block in blocks if isinstance(block, Picture)]
    if pictures and len(pages) == 1 and len(pages[0].page.text.encode("utf-16-le")) <= 2 * MAX_CAPTION_UNITS:
        pages = [replace(pictures.pop(), page=pages[0].page)]
    if not pages and files and all(isinstance(block, File) and block.is_speech for block in blocks):
        return files
    *leading, last = [*pictures, *pages] or [Part(Page("Attached." if files else "Nothing to show."))]
    return [*leading, replace(last, keyboard=_keyboard(reply.buttons)), *files]


def _fitted(block: Block, title: str) -> Iterator[Block]:
    match block:
        case Code(text) if len(text) > INLINE_CODE_CHARS:
            lines = text.splitlines()
            name = "-".join(re.findall(r"[\w.-]+", title))[:60] or "output"
            yield Code(_tail(lines))
            yield Note(f"This is the end of {counted(len(lines), 'line')}. The file has it all.")
            yield from _fitted(File(f"{name}.txt", text.encode(errors="replace")), title)
        case File(name, b""):
            yield Note(f"{name} is empty.")
        case File(name, content) if len(content) > MAX_FILE_BYTES:
            yield Text(f"{name} is over Telegram's limit of 50 MB: ask for less, or use the terminal.")
        case _:
            yield block


def _tail(lines: list[str]) -> str:
    tail = "\n".join(lines[-TAIL_LINES:])
    if len(tail) <= TAIL_CHARS:
        return tail
    return tail[-TAIL_CHARS:].partition("\n")[2] or "…" + tail[-TAIL_CHARS:]


def _flow(blocks: Sequence[Block], commands: Container[str]) -> Iterator[Run]:
    previous: Block | None = None
    for block in blocks:
        if runs := inert(_runs(block), commands if isinstance(block, Text | Note) else ()):
            if previous:
                yield NEW_LINE if _belong_together(previous, block) else BLANK_LINE
            yield from runs
            previous = block


def _belong_together(first: Block, second: Block) -> bool:
    if isinstance(first, Text):
        return isinstance(second, Code) or (isinstance(second, Text) and bool(first.label and second.label))
    return isinstance(first, Heading) or (isinstance(first, Note) and isinstance(second, Note))


def _runs(block: Block) -> list[Run]:
    match block:
        case Heading(text):
            return [Run(text, "bold")]
        case Text(text, label):
            return joined(Run(" "), ([Run(f"{label.rstrip(':')}:", "bold")] if label else [], [Run(text)]))
        case Markdown(text):
            return markdown_runs(text)
        case Code(text):
            return [Run(text.strip("\n"), "pre")]
        case Table():
            return table_runs(block)
        case Note(text):
            return [Run(text, "italic")]
        case File() | Picture():
            return []


def _keyboard(rows: Keyboard) -> Keyboard:
    wrapped = [piece for row in rows for piece in in_rows(row, MAX_BUTTONS_IN_ROW)]
    while sum(map(len, wrapped)) > MAX_BUTTONS:
        del wrapped[-2]  # The last row usually turns the page.
    return wrapped

"""What a command or a turn answers. Each channel renders it in its own way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, Self


@dataclass(frozen=True)
class Heading:
    text: str
    kind: Literal["heading"] = "heading"


@dataclass(frozen=True)
class Text:
    """Shown exactly as it is, after its label in bold if it has one."""

    text: str
    label: str = ""
    kind: Literal["text"] = "text"


@dataclass(frozen=True)
class Markdown:
    """A model's words. They may be formatted, but must not hide a link or load an image."""

    text: str
    kind: Literal["markdown"] = "markdown"


@dataclass(frozen=True)
class Code:
    text: str
    kind: Literal["code"] = "code"


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    kind: Literal["table"] = "table"


@dataclass(frozen=True)
class Note:
    """Small print."""

    text: str
    kind: Literal["note"] = "note"


@dataclass(frozen=True)
class File:
    name: str
    content: bytes
    is_speech: bool = False
    """Opus in Ogg, to be played as a voice note."""
    kind: Literal["file"] = "file"


@dataclass(frozen=True)
class Picture:
    """A PNG. The reply's text is its caption, and must make sense without it."""

    name: str
    content: bytes
    kind: Literal["picture"] = "picture"


Block = Heading | Text | Markdown | Code | Table | Note | File | Picture


@dataclass(frozen=True)
class Button:
    """A tap runs `command` with the rights of whoever tapped."""

    label: str
    command: str
    in_place: bool = False
    """The answer takes the place of the reply that holds the button, as when turning a page."""
    until: datetime | None = None
    """When it is of no more use, so that a channel can take it away."""
    mini_app: str = ""
    """A page that Telegram opens in place of running the command."""


@dataclass(frozen=True)
class Reply:
    blocks: Sequence[Block]
    buttons: Sequence[Sequence[Button]] = ()
    failed: bool = False
    """What was asked for could not be done."""

    @classmethod
    def of(cls, text: str) -> Self:
        return cls([Text(text)])

    @classmethod
    def failure(cls, text: str) -> Self:
        return cls([Text(text)], failed=True)

    @classmethod
    def joined(cls, replies: Sequence["Reply"]) -> Self:
        """One after another, with all their buttons at the end."""
        blocks = [block for reply in replies for block in reply.blocks]
        buttons = [row for reply in replies for row in reply.buttons]
        return cls(blocks, buttons, any(reply.failed for reply in replies))

    def followed_by(self, *blocks: Block) -> Self:
        return replace(self, blocks=[*self.blocks, *blocks])


CANCELLED = Reply.failure("Cancelled.")


def in_rows(buttons: Sequence[Button], abreast: int) -> list[list[Button]]:
    return [list(buttons[at : at + abreast]) for at in range(0, len(buttons), abreast)]

"""What a chat remembers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from tonttu.core.context import Load
from tonttu.core.message import Message


@dataclass(frozen=True)
class Exchange:
    question: str
    answer: str
    """Empty for a command, and for a question that is still being answered."""
    subject: str


class Conversations(Protocol):
    async def before(self, message: Message) -> list[Exchange]:
        """The latest exchanges in the message's chat, oldest first."""

    async def begin(self, message: Message, subject: str) -> None: ...

    async def finish(self, message: Message, answer: str, subject: str, loads: Sequence[Load] = ()) -> None:
        """Does nothing if the chat was cleared since `begin`."""

    async def last_loads(self, chat: str) -> tuple[str, list[Load]] | None:
        """The last question that was answered, and what a model was given for it."""

    async def clear(self, chat: str) -> None: ...

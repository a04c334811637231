"""Whoever can run `tonttu` can read its data folder too, so the terminal speaks as an owner."""

from tonttu.core.message import Message
from tonttu.core.principal import Audience, Principal

OWNER = Principal.owner("terminal", "owner", "Owner", Audience.LOCAL)
CHAT = "terminal:owner"


def owner_message(text: str, *, from_button: bool = False) -> Message:
    return Message(OWNER, CHAT, text, from_button=from_button)

"""One message and its answer. Each function returns whether the answer was a success."""

import json
from dataclasses import asdict, dataclass, field

from tonttu.channels.terminal.calls import calls_of_turn, last_audit_id
from tonttu.channels.terminal.files import with_files_saved
from tonttu.channels.terminal.owner import owner_message
from tonttu.channels.terminal.render import render
from tonttu.channels.terminal.screen import Screen
from tonttu.core.assistant import Assistant
from tonttu.core.reply import CANCELLED, Reply
from tonttu.store.database import Database


async def print_answer(assistant: Assistant, text: str) -> bool:
    screen = Screen()
    with screen.working():
        reply = await assistant.handle(owner_message(text), screen) or CANCELLED
    await screen.send(reply)
    return not reply.failed


async def print_json_answer(assistant: Assistant, database: Database, text: str) -> bool:
    message, transcript = owner_message(text), _Transcript()
    earlier = await last_audit_id(database)
    reply = await assistant.handle(message, transcript) or CANCELLED
    await transcript.send(reply)
    calls = await calls_of_turn(database, message.id, after=earlier)
    answer = {
        "ok": not reply.failed,
        "text": "\n".join(transcript.texts),
        "tool_calls": list(map(asdict, calls)),
    }
    print(json.dumps(answer))
    return not reply.failed


@dataclass
class _Transcript:
    texts: list[str] = field(default_factory=list)

    def progress(self, text: str) -> None:
        """A draft is replaced by the final reply, so it is no part of the transcript."""

    async def send(self, reply: Reply) -> None:
        self.texts.append(render(with_files_saved(reply, print_text=True)).plain)

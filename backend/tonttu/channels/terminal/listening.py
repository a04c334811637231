"""Hands-free: the wake word, a question, and its answer aloud."""

import asyncio
import io
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager

from tonttu.channels.terminal.owner import OWNER
from tonttu.channels.terminal.screen import Screen
from tonttu.core.assistant import Assistant
from tonttu.core.message import Attachment, Message
from tonttu.core.reply import CANCELLED, File
from tonttu.speech.audio import Samples, stream, voice_note
from tonttu.speech.service import Speech
from tonttu.speech.waiting import with_progress
from tonttu.speech.wake import WakeWord, utterance

CHAT = "terminal:listen"

Ear = Callable[[], AbstractContextManager[Iterator[Samples]]]
Mouth = Callable[[Iterator[Samples]], None]


async def listen(
    assistant: Assistant, speech: Speech, wake_word: WakeWord, ear: Ear, mouth: Mouth | None
) -> None:
    """The ear is shut while Tonttu answers, so that it neither hears itself nor stores up sound."""
    screen = Screen()
    with screen.working():
        await with_progress(speech.prepare(), speech, screen)
    print(f"Say “{wake_word.phrase}”, and then your question. Ctrl-C ends this.", flush=True)
    while True:
        with ear() as sound:
            if not await wake_word.wait(sound, speech):
                return
            print("\aListening…", flush=True)
            said = await asyncio.to_thread(utterance, sound)
        if said is None:
            print("I heard no question.", flush=True)
            continue
        with screen.working():
            reply = await assistant.handle(_message(voice_note(said)), screen) or CANCELLED
        match reply.blocks:
            case [File(content=spoken, is_speech=True)] if mouth:
                await asyncio.to_thread(mouth, stream(io.BytesIO(spoken)))
            case [File(is_speech=True)]:
                pass
            case _:
                await screen.send(reply)


def _message(note: bytes) -> Message:
    async def read() -> bytes:
        return note

    return Message(OWNER, CHAT, "", attachment=Attachment("question.ogg", len(note), read, is_speech=True))

"""Goes around a turn: a voice note becomes its text before, and the answer is spoken after."""

import asyncio
import re
from dataclasses import dataclass, field, replace

import structlog

from tonttu.core.command import split_command
from tonttu.core.errors import Problem
from tonttu.core.feature import Answering
from tonttu.core.message import Attachment, Message, Responder, Source
from tonttu.core.principal import Role, Scope
from tonttu.core.reply import File, Note, Reply
from tonttu.core.turn import Turn
from tonttu.features.homelab.adapter import attempt
from tonttu.features.inbox.counter import language_for
from tonttu.features.inbox.limits import may_open_ticket
from tonttu.features.inbox.phrasebook import Phrase, say
from tonttu.features.voice.modes import Mode, Modes
from tonttu.features.voice.names import expected_names, with_names_mended
from tonttu.features.voice.spoken import spoken_version
from tonttu.services import Services
from tonttu.speech.service import ENGLISH, MAX_NOTE_BYTES, TOO_LONG, Heard
from tonttu.speech.waiting import with_progress
from tonttu_adapter.schema import ContainerList

FIRST_RETRY_SECONDS = 15
LONGEST_RETRY_SECONDS = 3600

log = structlog.get_logger()


@dataclass
class _Overheard:
    responder: Responder
    replies: list[Reply] = field(default_factory=list)

    def progress(self, text: str) -> None:
        self.responder.progress(text)

    async def send(self, reply: Reply) -> None:
        self.replies.append(reply)
        await self.responder.send(reply)


class Dialogue:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._hearing_a_guest = asyncio.Lock()

    async def prepare(self) -> None:
        """Tries ever more rarely, since each try starts a process, and a note tries for itself."""
        pause = FIRST_RETRY_SECONDS
        while True:
            try:
                return await self._services.speech.prepare()
            except Problem as problem:
                log.warning(str(problem))
            await asyncio.sleep(pause)
            pause = min(4 * pause, LONGEST_RETRY_SECONDS)

    async def around(self, message: Message, responder: Responder, answer: Answering) -> Reply:
        note = message.attachment if message.attachment and message.attachment.is_speech else None
        if not note and (message.attachment or split_command(message.text)):
            return await answer(message, responder)
        mode, language = await Modes(self._services).of(message.chat), ENGLISH
        if note:
            heard = await self._hear(Turn(message, responder, self._services.gate, Source.LOOK), note)
            await responder.send(Reply([Note(f"🎙 {heard.text}")]))
            with_caption = f"{heard.text}\n{message.text}".strip()
            message, language = replace(message, text=with_caption, attachment=None), heard.language
        if mode is Mode.NEVER or message.principal.role is Role.GUEST or not (note or mode is Mode.ALWAYS):
            return await answer(message, responder)
        overheard = _Overheard(responder)
        try:
            reply = await answer(message, overheard)
        except Problem as problem:
            reply = Reply.failure(self._services.redactor.redact(str(problem)))
        await overheard.send(reply)  # The text does not wait for the sound.
        return replace(await self._say(overheard.replies, language, responder), failed=reply.failed)

    async def _hear(self, turn: Turn, note: Attachment) -> Heard:
        if turn.message.principal.role is not Role.GUEST:
            return await with_progress(self._transcribe(turn, note), self._services.speech, turn.responder)
        language = await language_for(self._services, turn.message)
        if not await may_open_ticket(self._services, turn.message.principal):
            raise Problem(say(Phrase.TOO_MANY, language))
        if not self._hearing_a_guest.locked():  # So that guests cannot fill the queue ahead of the owner.
            async with self._hearing_a_guest:
                try:
                    return await self._transcribe(turn, note)
                except Problem as problem:  # Its words are for an owner, and may name a setting.
                    log.info("A guest's voice note was not heard", cause=str(problem))
        raise Problem(say(Phrase.NOT_HEARD, language))

    async def _transcribe(self, turn: Turn, note: Attachment) -> Heard:
        if note.size > MAX_NOTE_BYTES:
            raise Problem(TOO_LONG)
        _, audio, names = await asyncio.gather(self._services.speech.wake(), note.read(), _names(turn))
        heard = await self._services.speech.transcribe(audio, names)
        mended = await asyncio.to_thread(with_names_mended, heard.text, names)
        # Speech is never a command, so nothing that is said can approve a write.
        text = re.sub(r"^[\s/]+", "", mended)
        return replace(heard, text=await self._services.screen.redact(text))

    async def _say(self, replies: list[Reply], language: str, responder: Responder) -> Reply:
        spoken = spoken_version(replies, language)
        try:
            sound = await with_progress(
                self._services.speech.speak(spoken.text, spoken.language), self._services.speech, responder
            )
        except Problem as problem:
            return Reply([Note(f"I cannot say that aloud. {problem}")])
        return Reply([File("answer.ogg", sound, is_speech=True)])


async def _names(turn: Turn) -> list[str]:
    if not turn.message.principal.may(Scope.HOMELAB):
        return []
    listing = await attempt(turn, "list_containers", ContainerList)
    return expected_names(listing.containers) if isinstance(listing, ContainerList) else []

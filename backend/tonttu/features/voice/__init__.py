"""Voice notes in, and spoken answers out."""

from functools import partial

from tonttu.core.command import Command
from tonttu.core.errors import Problem
from tonttu.core.feature import Answering, Feature
from tonttu.core.message import Message, Responder
from tonttu.core.principal import Role, Scope
from tonttu.core.reply import Reply
from tonttu.features.voice.modes import VOICE_OFF, Modes
from tonttu.services import Services


def create(services: Services) -> Feature:
    run, is_on = Modes(services).command, services.settings.uses_voice
    commands = [Command("voice", "When I speak", Scope.ADMIN, run, "[auto | always | never]", in_help=is_on)]
    if not is_on:
        return Feature(commands, around=partial(_deaf, services))
    from tonttu.features.voice.dialogue import Dialogue

    dialogue = Dialogue(services)
    return Feature(commands, workers=[dialogue.prepare], around=dialogue.around)


async def _deaf(services: Services, message: Message, responder: Responder, answer: Answering) -> Reply:
    if message.attachment and message.attachment.is_speech:
        if message.principal.role is Role.GUEST:
            from tonttu.features.inbox.counter import language_for
            from tonttu.features.inbox.phrasebook import Phrase, say

            raise Problem(say(Phrase.NOT_HEARD, await language_for(services, message)))
        raise Problem(VOICE_OFF)
    return await answer(message, responder)

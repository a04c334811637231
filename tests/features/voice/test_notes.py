"""Through Telegram and the sidecar's protocol, to scripted speech models."""

import asyncio
import subprocess
import sys

import numpy as np
import pytest
from aiohttp.test_utils import TestServer

from tests.channels.telegram.conftest import start_bot, telegram  # noqa: F401
from tests.support.harness import Seen, reply_text
from tonttu.core.errors import Problem
from tonttu.core.message import Attachment, Message
from tonttu.core.principal import Principal
from tonttu.speech.audio import voice_note
from tonttu.speech.server import speech_app
from tonttu.speech.service import Heard

GUEST = Principal.guest("test", "7", "Eero")
SOUND = voice_note(np.zeros(1600, np.int16))


class ScriptedSpeech:
    """A recording's bytes are its words."""

    def __init__(self):
        self.names, self.said, self.status = [], [], ""
        self.is_ready, self.is_awake = asyncio.Event(), asyncio.Event()
        self.is_ready.set()

    async def wake(self):
        self.is_awake.set()

    async def transcribe(self, audio, names):
        await self.is_ready.wait()
        self.names = names
        if audio == b"hiss":
            raise Problem("I heard no speech in that.")
        return Heard(audio.decode(), "en")

    async def speak(self, text, language):
        self.said.append(text)
        return SOUND

    async def progress(self):
        return self.status


@pytest.fixture
async def talk(start_bot, telegram, fake_docker):  # noqa: F811
    fake_docker.add("plex")
    fake_docker.add("jellyfin", state="exited", exit_code=137, oom_killed=True, memory_limit=1 << 29)
    speech = ScriptedSpeech()
    async with TestServer(speech_app(speech)) as server:
        url = str(server.make_url(""))
        bot = await start_bot(
            TONTTU_VOICE="on", TONTTU_VOICE_URL=url, TONTTU_MODEL="none", TONTTU_ACTIONS="ask"
        )

        async def say(words, typed=False):
            earlier = len(telegram.messages)
            telegram.say(words) if typed else telegram.say(voice=telegram.upload(words.encode(), duration=1))
            await telegram.wait_for_messages(earlier + 1)
            await bot.drained()
            return telegram.messages[earlier:]

        say.speech, say.telegram, say.bot = speech, telegram, bot
        yield say


async def test_a_note_gets_its_transcript_the_card_and_a_voice_note(talk):
    transcript, card, answer = await talk("Why is jelly fin down?")
    assert transcript.text == "🎙 Why is jellyfin down?"
    assert "jellyfin is down" in card.text and "memory" in card.text
    assert answer.params["voice"][1] == SOUND
    assert talk.speech.names == ["jellyfin", "plex"]
    assert talk.speech.said[0].startswith("jellyfin is down.")


async def test_the_mode_decides_what_is_spoken(talk):
    await talk("why is jellyfin down?", typed=True)
    await talk("/voice never", typed=True)
    await talk("why is jellyfin down?")
    assert not talk.speech.said
    await talk("/voice ALWAYS", typed=True)
    await talk("/ps", typed=True)
    await talk("why is jellyfin down?", typed=True)
    assert len(talk.speech.said) == 1


async def test_nothing_that_is_said_approves_a_write(talk, fake_docker):
    assert any("Approve" in message.buttons for message in await talk("restart plex"))
    for words in ("Yes.", "approve 1", "/approve 1", " //approve 1", "/\t/approve 1"):
        await talk(words)
    assert not fake_docker.writes


async def test_a_spoken_secret_is_masked(talk):
    messages = await talk("the database has password=hunter2hunter2")
    assert not any("hunter2" in message.text for message in messages)
    assert b"hunter2" not in talk.bot.stored_bytes()


async def test_noise_or_a_failed_download_gets_one_reply(talk):
    assert [message.text for message in await talk("hiss")] == ["I heard no speech in that."]
    talk.telegram.fail("download", True)
    assert [message.text for message in await talk("x")] == [
        "Telegram did not hand that over: send it again."
    ]
    talk.telegram.serves_files = False
    assert "needs a web server in front" in (await talk("x"))[0].text


async def test_commands_are_answered_and_progress_is_shown_while_a_note_waits(talk, monkeypatch):
    monkeypatch.setattr("tonttu.speech.waiting.PROGRESS_SECONDS", 0.01)
    monkeypatch.setattr("tonttu.channels.telegram.preview.QUIET_SECONDS", 0)
    talk.speech.is_ready.clear()
    talk.speech.status, chat = "Fetching: 40%", talk.telegram
    chat.say(voice=chat.upload(b"is plex up?", duration=1))
    assert "plex" in (await chat.ask("/ps")).text
    await chat.until(lambda: any("40%" in call.params.get("text", "") for call in chat.calls))


async def test_with_voice_off_a_note_is_told_how_to_switch_it_on(start_bot, telegram):  # noqa: F811
    await start_bot()
    assert "TONTTU_VOICE=on" in (await telegram.ask(voice=telegram.upload(SOUND, duration=1))).text
    assert not telegram.called("getFile")


def test_with_voice_off_nothing_of_it_is_loaded():
    check = "import sys, tonttu.app; sys.exit(any(n.startswith(('tonttu.speech', 'jellyfish')) for n in sys.modules))"  # noqa: E501
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


async def test_a_guests_note_is_heard_without_the_owners_names(talk):
    async def read():
        return b"the films do not play"

    text, seen = await guests_note(talk, read)
    assert (seen.text, talk.speech.names, talk.speech.said) == ("🎙 the films do not play", [], [])
    assert "passed" in text


async def guests_note(talk, read, **fields):
    seen, note = Seen(), Attachment("note", 9, read, is_speech=True)
    message = Message(GUEST, "test:7", "", attachment=note, **fields)
    return reply_text(await talk.bot.channel._assistant.handle(message, seen)), seen


async def test_the_models_load_while_the_note_is_fetched(talk):
    async def read():
        await asyncio.wait_for(talk.speech.is_awake.wait(), 20)
        return b"hello"

    _, seen = await guests_note(talk, read)
    assert seen.text == "🎙 hello"


async def test_a_guest_is_told_of_a_failure_in_their_own_language(talk):
    async def read():
        return b"hiss"

    text, _ = await guests_note(talk, read, language="fi")
    assert text == "En saanut kuunneltua ääniviestiä. Kirjoita viestisi."


async def test_a_guest_past_the_limit_is_not_listened_to(talk, monkeypatch):
    monkeypatch.setattr("tonttu.features.inbox.limits.TICKETS_AN_HOUR", 0)
    text, _ = await guests_note(talk, read=None)
    assert "a lot of messages" in text
    assert not talk.speech.is_awake.is_set()


async def test_a_caption_is_part_of_the_question(talk):
    chat = talk.telegram
    chat.say(voice=chat.upload(b"Why is this down?", duration=1), caption="plex")
    _, card, *_ = await chat.wait_for_messages(2)
    assert "plex" in card.text.splitlines()[0]


async def test_no_mode_is_accepted_while_voice_is_off(start_app):
    app = await start_app()
    wrong, right = await app.ask("/voice loud"), await app.ask("/voice always")
    assert wrong.failed and "Write /voice auto" in wrong.text
    assert right.failed and "TONTTU_VOICE=on" in right.text

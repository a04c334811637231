from base64 import b64decode

from aiohttp.test_utils import TestServer

from tests.features.voice.test_notes import SOUND, ScriptedSpeech
from tests.support.web import server_events
from tonttu.channels.web.guard import MAX_BODY_BYTES
from tonttu.speech.server import speech_app
from tonttu.speech.service import MAX_NOTE_BYTES


async def replies_to(client, recording):
    async with client.stream("POST", "/api/ask/voice", content=recording) as response:
        events = [event async for event in server_events(response)]
    assert events[-1] == ("done", {})
    return [data for name, data in events if name == "reply"]


async def test_a_recording_gets_its_transcript_its_card_and_speech(start_web, fake_docker):
    fake_docker.add("jellyfin", state="exited", exit_code=137, oom_killed=True)
    async with TestServer(speech_app(ScriptedSpeech())) as sidecar:
        url = str(sidecar.make_url(""))
        web = await start_web(TONTTU_VOICE="on", TONTTU_VOICE_URL=url, TONTTU_MODEL="none")
        owner = await web.owner()

        transcript, card, *_, spoken = await replies_to(owner, b"why is jellyfin down?")
        [refusal] = await replies_to(owner, b"hiss")

    assert transcript["blocks"][0]["text"] == "🎙 why is jellyfin down?"
    assert "jellyfin is down" in card["blocks"][0]["text"]
    assert [(each["kind"], b64decode(each["base64"])) for each in spoken["blocks"]] == [("speech", SOUND)]
    assert refusal["failed"] and "no speech" in refusal["blocks"][0]["text"]
    assert (await owner.get("/api/panel/chat")).json()["has_voice"]


async def test_with_voice_off_it_says_how_to_switch_that_on(web):
    [reply] = await replies_to(await web.program("chat"), b"why is jellyfin down?")

    assert reply["failed"] and "TONTTU_VOICE" in reply["blocks"][0]["text"]


async def test_a_recording_may_be_as_large_as_a_voice_note(web):
    client = await web.program("chat")

    assert await replies_to(client, bytes(MAX_BODY_BYTES + 1))
    assert (await client.post("/api/ask/voice", content=bytes(MAX_NOTE_BYTES + 1))).status_code == 413

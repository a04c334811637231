import asyncio
import base64

import pytest

from tests.support.fake_ollama import says
from tests.support.harness import OWNER, until
from tests.support.web import server_events
from tonttu.channels.web import turns
from tonttu.channels.web.turns import CANCELLED, MOST_AT_ONCE, REVOKED, Turns
from tonttu.core.command import Command
from tonttu.core.message import Message
from tonttu.core.principal import Scope
from tonttu.core.reply import Button, Picture, Reply, Text
from tonttu.features.inbox.roster import Roster
from tonttu.features.watch.condition import Condition
from tonttu.features.watch.incidents import Incidents
from tonttu.store.doorbell import Doorbell


def add_command(web, run):
    web.services.commands.add([Command("try", "", Scope.CHAT, run)])


async def test_a_question_streams_its_card_and_then_the_models_words(start_web, fake_docker, ollama):
    fake_docker.add("jellyfin", state="exited", exit_code=1)
    ollama.default = says("It has crashed.")
    client = await (await start_web()).program("chat", "homelab")

    async with client.stream("POST", "/api/ask/stream", json={"text": "why is jellyfin down?"}) as response:
        events = [event async for event in server_events(response)]

    card, answer = [data for name, data in events if name == "reply"]
    assert "jellyfin is down" in card["blocks"][0]["text"]
    assert answer["blocks"][0] == {"kind": "markdown", "text": "It has crashed."}
    assert events[-1] == ("done", {})


async def test_a_reply_keeps_its_text_its_bytes_and_its_buttons(web):
    async def run(turn, arguments):
        blocks = [Text(f"<b>{turn.source}</b>"), Picture("a.png", b"\xfb\xff")]
        return Reply(blocks, [[Button("Again", "/try", in_place=True)]])

    add_command(web, run)
    answer = (await (await web.owner()).post("/api/ask", json={"text": "/try", "from_button": True})).json()

    [reply] = answer["replies"]
    assert answer["ok"] and "<b>button</b>" in answer["text"]
    assert base64.b64decode(reply["blocks"][1]["base64"], validate=True) == b"\xfb\xff"
    assert reply["buttons"][0][0].items() >= {"command": "/try", "in_place": True}.items()


async def test_a_command_shows_its_draft_and_outlives_its_reader(web):
    release, ended = asyncio.Event(), asyncio.Event()

    async def run(turn, arguments):
        turn.responder.progress("So far")
        await release.wait()
        ended.set()
        return Reply.of("Done")

    add_command(web, run)
    owner = await web.owner()
    async with owner.stream("POST", "/api/ask/stream", json={"text": "/try"}) as response:
        assert await anext(server_events(response)) == ("draft", {"text": "So far"})
    await owner.get("/api/me")
    release.set()
    await asyncio.wait_for(ended.wait(), 20)


async def test_one_caller_gets_only_so_many_turns_and_can_always_cancel(web):
    started = []

    async def run(turn, arguments):
        started.append(turn)
        await asyncio.Event().wait()

    add_command(web, run)
    owner = await web.owner()
    asks = asyncio.gather(*(owner.post("/api/ask", json={"text": "/try"}) for _ in range(MOST_AT_ONCE)))
    await until(lambda: len(started) == MOST_AT_ONCE)

    assert (await owner.post("/api/ask/stream", json={"text": "/try"})).status_code == 429
    await owner.post("/api/ask", json={"text": "/cancel"})
    assert {response.json()["text"] for response in await asks} == {"Cancelled."}


async def test_a_key_reaches_only_the_commands_of_its_scopes(web, fake_docker):
    fake_docker.add("jellyfin")
    chatter, mighty = await web.program("chat"), await web.program("chat", "approve")
    for client, text in [(chatter, "/ps"), (chatter, "/mute"), (mighty, "/panel"), (mighty, "/keys")]:
        answer = (await client.post("/api/ask", json={"text": text})).json()
        assert not answer["ok"] and "#login" not in answer["text"] and "jellyfin" not in answer["text"]


async def test_no_key_invites_a_guest_who_would_outlast_it(web):
    await Roster(web.services).set_entrance("https://t.me/bot?start=")
    for client in (await web.program("chat", "admin"), await web.program("chat", "approve")):
        assert not (await client.post("/api/ask", json={"text": "/invite Eve"})).json()["ok"]
    assert (await (await web.owner()).post("/api/ask", json={"text": "/invite Eve"})).json()["ok"]


async def test_no_question_shows_the_homelab_to_a_key_that_may_only_chat(start_web, fake_docker, ollama):
    fake_docker.add("hiddenapp", state="exited", exit_code=1, ports={8096: 80}, logs=["FATAL hiddenline"])
    web = await start_web()
    for text in ("/why hiddenapp", "/remember the router is in the hiddenroom"):
        await web.harness.ask(text)
    await Incidents(web.services).report(
        Condition("k", "hiddenapp", "crash", "hiddenapp is down", "It fell.", Reply.of("hiddenline"))
    )
    chatter = await web.program("chat")

    for text in (
        *("what is down?", "why is 8096 down?", "what happened last night?", "explain incident 1"),
        *("where is the router?", "what used the most memory today?", "restart everything", "/help all"),
    ):
        assert "hidden" not in (await chatter.post("/api/ask", json={"text": text})).text, text
    assert "hidden" not in str(ollama.requests)


async def test_a_turn_that_a_shutdown_cuts_off_still_ends_with_a_reply(web):
    add_command(web, lambda turn, arguments: asyncio.Event().wait())
    running = Turns(web.harness.app.assistant, Doorbell())
    turn = running.start(Message(OWNER, "web:1", "/try"))
    await running.stop()
    assert await turn.replies() == [CANCELLED]


@pytest.mark.parametrize("path", ["/api/ask", "/api/ask/stream"])
@pytest.mark.parametrize("has_key", [True, False])
async def test_nothing_more_is_told_once_the_key_or_session_has_ended(web, path, has_key):
    client = await (web.program("chat", name="board") if has_key else web.owner())

    async def run(turn, arguments):
        await (web.harness.ask("/keys revoke board") if has_key else client.post("/api/logout"))
        turn.responder.progress("A secret draft")
        return Reply.of("A secret reply")

    add_command(web, run)
    told = (await client.post(path, json={"text": "/try"})).text

    assert REVOKED.blocks[0].text in told and "secret" not in told


async def test_a_silent_answer_ends_with_its_key(web, monkeypatch):
    monkeypatch.setattr(turns, "RECHECK_SECONDS", 0.02)
    add_command(web, lambda turn, arguments: asyncio.Event().wait())
    client = await web.program("chat", name="board")

    async with client.stream("POST", "/api/ask/stream", json={"text": "/try"}) as response:
        await web.harness.ask("/keys revoke board")
        assert [name async for name, _ in server_events(response)] == ["reply", "done"]

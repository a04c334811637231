import asyncio
import threading
import time

import pytest

from tests.models.logs import CHATTER
from tests.support.fake_ollama import MODEL, FakeOllama, Step, calls, says
from tests.support.fake_openai import Refuse
from tests.support.harness import Seen, until
from tests.support.sockets import probed_connections
from tonttu.models import ollama as ollama_models

QUESTION = "tell me a story"
TOOLS = ["completion", "tools"]
CLOUD = "big:120b-cloud"


@pytest.fixture
def hold():
    yield (event := threading.Event())
    event.set()


@pytest.fixture
async def app(start_app, endpoint):
    return await start_app(**endpoint.listed_as("TONTTU_MODEL_2"))


def said_and_by(seen):
    answer, footer = seen.replies[-1].blocks
    return answer.text, footer.text.rpartition(" · ")[2]


def asked(ollama):
    return [request["model"] for request in ollama.requests]


async def test_a_fallback_hears_nothing_while_the_first_model_answers(app, endpoint):
    assert said_and_by(await app.ask(QUESTION)) == ("All is well.", MODEL)
    assert endpoint.requests == []


@pytest.mark.parametrize(
    "failure",
    [
        Step(status=500, error="out of memory"),
        Step(status=503, error="server busy"),
        says(""),
        says("Half an ans", error="the runner crashed"),
        says("Half an ans", calls=[("host_status", {})], hang_up=True),
    ],
)
async def test_the_next_model_answers_and_no_words_are_mixed(app, ollama, endpoint, failure):
    ollama.script(failure)
    seen = await app.ask(QUESTION)
    assert said_and_by(seen) == ("All is well up here.", f"{endpoint.label} (fallback, remote)")
    assert await app.calls("model") == []
    assert not any("Half" in preview and "All" in preview for preview in seen.previews)


async def test_a_failed_model_rests_and_then_is_first_again(app, ollama, monkeypatch):
    ollama.script(Step(status=500, error="out of memory"))
    await app.ask(QUESTION)
    assert "(fallback, remote)" in (await app.ask(QUESTION)).text
    assert "cooling down for" in (await app.ask("/model")).text
    assert len(ollama.requests) == 1

    real = time.time
    monkeypatch.setattr(time, "time", lambda: real() + 31)
    assert (await app.ask(QUESTION)).text.endswith(MODEL)
    assert "out of memory" not in (await app.ask("/model")).text


async def test_a_resting_model_is_the_last_resort(app, ollama, endpoint):
    ollama.script(Step(status=500, error="out of memory"))
    await app.ask(QUESTION)
    endpoint.default = Refuse(429, "Slow down")
    assert (await app.ask(QUESTION)).text.endswith(MODEL)


async def test_when_all_fail_each_cause_is_named(start_app, endpoint):
    with FakeOllama() as gone:
        wrong_key = endpoint.listed_as("TONTTU_MODEL_2") | {"TONTTU_MODEL_2_KEY": "wrong-key"}
        app = await start_app(TONTTU_OLLAMA_URL=gone.url, **wrong_key)
    seen = await app.ask(QUESTION)
    assert seen.failed
    assert "Ollama is not reachable" in seen.text
    assert "check TONTTU_MODEL_2_KEY" in seen.text


@pytest.mark.parametrize("words", ["", "Once upon a"])
async def test_silence_passes_the_question_on(start_app, endpoint, hold, words):
    endpoint.script(says(words, hold=hold))
    first = endpoint.listed_as("TONTTU_MODEL")
    app = await start_app(**first, TONTTU_MODEL_TIMEOUT="0.2", TONTTU_MODEL_2=MODEL)
    assert said_and_by(await app.ask(QUESTION)) == ("All is well.", f"{MODEL} (fallback)")
    assert "was silent for 0.2 s" in (await app.ask("/model")).text


@pytest.mark.parametrize("is_ollama", [True, False])
async def test_the_machine_of_a_silent_model_is_probed(start_app, ollama, endpoint, hold, is_ollama):
    server = ollama if is_ollama else endpoint
    server.script(says("At last.", hold=hold))
    app = await start_app(**({} if is_ollama else endpoint.listed_as("TONTTU_MODEL")))
    asking = asyncio.create_task(app.ask(QUESTION))
    await until(lambda: server.requests)
    assert set(probed_connections(server.url)) == {True}
    hold.set()
    assert (await asking).text.startswith("At last.")


async def test_a_lone_model_is_held_to_the_owners_timeout_and_then_asked_again(start_app, ollama, hold):
    ollama.script(says("Never heard.", hold=hold), says("Back."))
    app = await start_app(TONTTU_MODEL_TIMEOUT="1")
    assert "was silent for 1 s" in (await app.ask(QUESTION)).text
    assert (await app.ask(QUESTION)).text.startswith("Back.")


@pytest.mark.parametrize("chore", ["a warm-up", "a test"])
async def test_a_silent_chore_runs_on_and_keeps_no_question_waiting(
    start_app, ollama, hold, monkeypatch, chore
):
    monkeypatch.setattr("tonttu.models.queue.CHORE_SECONDS", 0.05)
    app = await start_app()
    if chore == "a test":
        ollama.script(says("Late.", hold=hold))
        silent = asyncio.create_task(app.ask("/model test", chat="test:2"))
    else:
        ollama.warming = says("Late.", hold=hold)
        silent = asyncio.create_task(app.app.assistant.questions.warm_up())
    await until(lambda: ollama.requests or ollama.warm_ups)
    assert (await app.ask(QUESTION)).text.startswith("All is well.")
    assert not silent.done()
    hold.set()
    await silent


async def test_the_last_model_is_waited_for(start_app, ollama, hold, monkeypatch):
    monkeypatch.setattr("tonttu.models.candidate.LOCAL_PATIENCE", 0.001)
    ollama.script(says("Worth the wait.", hold=hold))
    app = await start_app()
    asking = asyncio.create_task(app.ask(QUESTION))
    await until(lambda: ollama.requests)
    await asyncio.sleep(0.05)
    hold.set()
    assert (await asking).text.startswith("Worth the wait.")


async def test_a_prompt_is_cut_to_the_size_of_a_smaller_fallback(start_app, ollama, endpoint, fake_docker):
    for name in "abcdef":
        fake_docker.add(f"chatty-{name}", logs=CHATTER)
    reads = [("container_logs", {"name": f"chatty-{name}"}) for name in "abcdef"]
    endpoint.script(calls(*reads), Refuse(429, "Slow down"))
    ollama.trained_context = 2048
    large = endpoint.listed_as("TONTTU_MODEL") | {"TONTTU_MODEL_CONTEXT_TOKENS": "128000"}
    app = await start_app(**large, TONTTU_MODEL_2=MODEL)
    assert (await app.ask(QUESTION)).text.startswith("All is well.")
    [request] = ollama.requests
    assert len(str(request["messages"])) < len(str(endpoint.requests[1]["messages"])) / 2


async def test_local_models_share_one_queue(start_app, ollama, hold):
    ollama.models["other"] = TOOLS
    ollama.script(says("Once upon a time", hold=hold))
    app = await start_app()
    first = asyncio.create_task(app.ask(QUESTION))
    await until(lambda: ollama.requests)
    await app.ask("/model other")
    waiting = Seen()
    second = asyncio.create_task(app.ask(QUESTION, chat="test:2", seen=waiting))
    await until(lambda: waiting.previews)
    await app.ask("/model")
    assert asked(ollama) == [MODEL]
    hold.set()
    await asyncio.gather(first, second)
    assert asked(ollama) == [MODEL, "other"]


async def test_a_listed_cloud_model_is_marked_and_told_to_sign_in(start_app, ollama):
    ollama.models[CLOUD], ollama.signed_in = TOOLS, False
    app = await start_app(TONTTU_MODEL=CLOUD)
    assert "`make signin`" in (await app.ask(QUESTION)).text
    ollama.signed_in = True
    assert (await app.ask(QUESTION)).text.endswith(f"{CLOUD} (remote)")


async def test_a_name_that_comes_to_stand_for_a_remote_model_is_sent_nothing(start_app, ollama, monkeypatch):
    monkeypatch.setattr(ollama_models, "CARD_SECONDS", 0)
    app = await start_app()
    await app.ask(QUESTION)
    ollama.aliases[MODEL] = "big:120b"
    assert f"list it in the settings as {CLOUD}" in (await app.ask(QUESTION)).text
    assert len(ollama.requests) == 1


async def test_no_warm_up_goes_to_a_remote_model(start_app, ollama, endpoint):
    ollama.models[CLOUD] = TOOLS
    for first in ({"TONTTU_MODEL": CLOUD}, endpoint.listed_as("TONTTU_MODEL")):
        await (await start_app(**first, TONTTU_MODEL_2=MODEL)).app.assistant.questions.warm_up()
    assert ollama.warm_ups == endpoint.requests == []

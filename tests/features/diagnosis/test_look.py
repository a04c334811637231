import asyncio
import json
import threading
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.fake_ollama import FakeOllama, calls, says
from tests.support.harness import Seen, reply_text, until

FATAL = "FATAL: the licence file /config/key.lic has expired"


@pytest.fixture
async def app(start_app, fake_docker):
    fake_docker.add("jellyfin", state="exited", exit_code=1, logs=["starting", FATAL])
    fake_docker.add("shop-web-1", project="shop", service="web", logs=["ERROR: no such coupon", "GET / 200"])
    fake_docker.add("shop-db-1", project="shop", service="db", image="postgres:16", memory=900 << 20)
    return await start_app()


async def test_the_card_is_shown_before_the_model_answers(app, ollama):
    release = threading.Event()
    ollama.script(says("Its licence ran out.", hold=release))
    seen = Seen()
    turn = asyncio.create_task(app.ask("why is jelyfin down?", seen=seen))
    await until(lambda: ollama.requests)
    assert seen.text.startswith("🔴 jellyfin is down")
    assert FATAL in seen.text
    release.set()
    await turn
    assert reply_text(seen.replies[1]) == "Its licence ran out.\n✓ list_containers · ✓ diagnose · scripted"
    told = ollama.requests[0]["messages"][-1]["content"]
    assert "why is jelyfin down?" in told
    assert "key.lic" in told
    assert "State:" not in told


async def test_the_explanation_is_cut_after_whole_sentences(app, ollama):
    sentence = "The licence file of Jellyfin 10.9 has expired, so that it stops at once."
    ollama.script(says(f"{sentence} Let me also tell you about licences. They are many."))
    assert (await app.ask("why is jellyfin down?")).replies[1].blocks[0].text == sentence
    ollama.script(says(f"{sentence} Renew it. Then start it."))
    assert "Then start it." in (await app.ask("how do I fix it?")).text


async def test_the_model_may_look_further(app, ollama):
    ollama.script(calls(("container_logs", {"name": "jellyfin"})), says("The log agrees."))
    assert (
        "The log agrees.\n✓ list_containers · ✓ diagnose · ✓ container_logs · scripted"
        in (await app.ask("why is jellyfin down?")).text
    )


async def test_the_card_comes_with_ollama_down(app, start_app):
    with FakeOllama() as gone:
        offline = await start_app(TONTTU_OLLAMA_URL=gone.url)
    seen = await offline.ask("anything wrong?")
    assert FATAL in seen.text
    assert "Ollama is not reachable" in seen.text
    assert not seen.failed


@pytest.mark.parametrize("command", ["/why Jellyfin", "/problems"])
async def test_commands_give_cards_with_no_model(app, ollama, command):
    seen = await app.ask(command)
    assert FATAL in seen.text
    assert "/logs jellyfin" in [button.command for button in seen.buttons]
    assert ollama.headers == []
    assert FATAL in (await app.ask("show its logs")).text


async def test_lines_are_shown_in_the_order_written(app, fake_docker):
    now = datetime.now(UTC)
    logs = [(now - timedelta(minutes=7), "reading keys"), (now - timedelta(minutes=6), FATAL)]
    fake_docker.add("vault", state="exited", exit_code=1, logs=logs)
    assert f"reading keys\n{FATAL}" in (await app.ask("/why vault")).text


async def test_a_symptom_in_unknown_words_gets_a_card_if_the_log_has_something_to_show(app):
    assert "no such coupon" in (await app.ask("coupons vanish in shop")).text


@pytest.mark.parametrize("command", ["/why wiki", "/problems"])
async def test_a_fault_buried_in_a_running_apps_log_is_found(app, fake_docker, command):
    fake_docker.add("wiki", logs=["ERROR index is torn, writes are disabled", *["GET / 200"] * 1500])
    assert "🟠 wiki is not working properly" in (await app.ask(command)).text


async def test_any_language_gets_a_card_where_there_is_something_to_show(app):
    assert "🔴 jellyfin" in (await app.ask("Miért állt le a jellyfin?")).text
    assert len((await app.ask("Mire való a shop-db-1?")).replies) == 1
    assert "no such coupon" in (await app.ask("Mi baja van a shop-web-1?")).text


async def test_a_name_that_matches_nothing_is_said_not_to_exist(app):
    seen = await app.ask("why is jellyseerr down?")
    assert 'No container is called "jellyseerr"; the nearest: jellyfin' in seen.text
    assert [button.command for button in seen.buttons] == ["/why jellyfin", "/problems"]
    assert "In trouble now: jellyfin." in seen.text


@pytest.mark.parametrize("address", ["port 8443", "http://nas:8443/", "wiki.home.example"])
async def test_a_stopped_container_is_found_by_its_address(app, fake_docker, address):
    routed = {"VIRTUAL_HOST": "wiki.home.example"}
    fake_docker.add("outline", state="exited", exit_code=1, ports={8443: 443}, env=routed)
    assert (await app.ask(f"nothing answers on {address}")).text.startswith("🔴 outline is down")


async def test_other_questions_get_their_own_answers(app):
    memory = await app.ask("what uses the most memory?")
    assert memory.text.index("shop-db-1") < memory.text.index("shop-web-1")
    assert "🟢" in (await app.ask("is shop-web-1 ok?")).text
    errors = await app.ask("show its last errors")
    assert "no such coupon" in errors.text
    assert "GET /" not in errors.text
    assert "postgres:16" in (await app.ask("which image does its database run?")).text
    assert (await app.ask("hello")).text == "All is well.\nNo tools used · scripted"


async def test_why_it_takes_so_much_gets_its_fault_or_else_the_figures(app):
    assert FATAL in (await app.ask("why does jellyfin take so much disk?")).text
    assert "900 MiB" in (await app.ask("why does shop-db-1 take so much memory?")).text


async def test_a_question_about_the_sound_part_of_an_app_shows_the_broken_one(app, fake_docker):
    fake_docker.add("shop-worker-1", project="shop", state="exited", exit_code=1, logs=["FATAL no model"])
    text = (await app.ask("/why shop-web-1")).text
    assert text.startswith("🔴 shop-worker-1 is down")
    assert "🟢 shop-web-1" in text


async def test_docker_that_is_down_is_not_taken_for_good_health(app, fake_docker):
    fake_docker.down = True
    seen = await app.ask("anything wrong?")
    assert seen.replies[0].failed
    assert "Docker" in reply_text(seen.replies[0])
    assert "✗ list_containers failed" in seen.text


async def test_the_first_request_stays_small_however_much_is_broken(app, fake_docker, ollama):
    for number in range(60):
        fake_docker.add(f"job{number}", state="exited", exit_code=2, logs=[f"FATAL: {'bad input ' * 30}"])
    await app.ask("anything wrong?")
    await app.ask("list all containers and explain them")
    assert max(len(json.dumps(request)) for request in ollama.requests) <= 4500

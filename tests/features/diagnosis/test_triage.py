from datetime import UTC, datetime, timedelta

import pytest

from tonttu.core.reply import Heading

FATAL = "FATAL: the licence file /config/key.lic has expired"
STORIES = [
    "pasted a bit from a guide into {}, now restart loop. help",
    "restart {}, works for five minutes, same thing again",
    "start {}, it runs for two seconds, exits. every single time",
    "prune images, reboot, and {} is no more",
    "remember that i moved {} to the new disk, well now it wont start",
    "remember that error from {}, why did it happen",
    "remember that {} crash yesterday, it's down again",
    "tried to add the mcp integration to {} and now it loops",
    "rebooted the nas in the middle of updating {}. now it just stops",
    "tried to harden {}, it hates it",
    "{} ate all my ram overnight and the tv spins",
    "my whole workflow depends on {} and i get a blank page",
    "{} is green in the portainer stack but i only get bad gateway",
    "latest {} image crashes, logs are useless",
    "when i open {} the settings page is blank",
    "incident 2 this week with {}, down again",
    "{} volume vanished",
    "j'ai fait les mises à jour et {} affiche une page blanche",
    "{}のディスクがいっぱいになって画面が真っ白",
    "I tidied the rack and its disks last night. " * 15 + "Since then {} shows a spinner",
]


@pytest.fixture
async def app(start_app, fake_docker):
    lately = [datetime.now(UTC) - timedelta(seconds=5 * step) for step in range(10, 0, -1)]
    fake_docker.add("plex", state="exited", exit_code=1, logs=[FATAL])
    torn = [(moment, "ERROR index is torn, writes are disabled") for moment in lately]
    fake_docker.add("wiki-app-1", project="wiki", service="app", logs=torn)
    fake_docker.add("wiki-db-1", project="wiki", service="db", logs=["checkpoint complete"])
    fake_docker.add("sonarr", logs=["scan finished"])
    return await start_app(TONTTU_MODEL="none", TONTTU_ACTIONS="ask")


def headings(seen):
    return [block.text for block in seen.replies[0].blocks if isinstance(block, Heading)]


@pytest.mark.parametrize(("name", "heading"), [("plex", "🔴 plex is down"), ("wiki", "🟠 wiki-app-1 is not")])
async def test_a_story_about_a_container_in_trouble_gets_its_card(app, name, heading):
    for number, story in enumerate(STORIES):
        seen = await app.ask(story.format(name), chat=f"test:{number}")
        assert seen.text.startswith(heading), story


async def test_orders_and_short_requests_get_no_card(app):
    for request, answer in {
        "plex is down, restart it": "Start plex?",
        "sonarr hangs every day. restart it. thanks a lot": "Restart sonarr?",
        "every night, restart plex": "I make no changes at set times",
        "remember that plex is slow after a reboot": "Note 1:",
        "any updates for plex?": "Image updates",
        "plex logs": "Logs of plex",
        "print the last 100 lines from plex": "Logs of plex",
    }.items():
        assert (await app.ask(request)).text.startswith(answer), request
    assert "diagnose" not in [call["tool"] for call in await app.calls()]


async def test_a_request_in_a_story_is_answered_under_the_card_if_there_is_trouble(app):
    story = "{} is acting weird, show me its logs"
    assert headings(await app.ask(story.format("plex"))) == ["🔴 plex is down", "Logs of plex"]
    assert headings(await app.ask(story.format("sonarr"))) == ["Logs of sonarr"]


async def test_a_word_in_a_story_asks_for_nothing_when_all_is_well(app):
    seen = await app.ask("rebooted in the middle of updating sonarr. the page looks odd")
    assert headings(seen) == ["🟢 sonarr looks healthy"]
    assert [call["tool"] for call in await app.calls()] == ["list_containers", "diagnose"]


async def test_the_card_of_a_stopped_container_leads_the_answer(app, fake_docker):
    fake_docker.add("mealie", state="exited", exit_code=143)
    seen = await app.ask("mealie went quiet, which port does it use?")
    assert seen.text.startswith("⚪ mealie is stopped")
    assert "busybox:latest" in seen.text


async def test_the_logs_of_a_project_are_those_of_each_container(app):
    seen = await app.ask("show me the wiki logs")
    assert headings(seen) == ["Logs of wiki-app-1", "Logs of wiki-db-1"]
    assert "checkpoint complete" in (await app.tap(seen, "Logs of wiki-db-1")).text


async def test_one_failed_try_becomes_the_best_guess_when_the_owner_tells_of_a_symptom(app, fake_docker):
    fake_docker.add("gallery", logs=["INFO ready", "ERROR unregistered task make_preview", "INFO tidy done"])
    assert headings(await app.ask("why is gallery down?", chat="test:1")) == ["🟢 gallery looks healthy"]
    seen = await app.ask("previews in gallery never appear", chat="test:2")
    assert headings(seen) == ["🟠 gallery is not working properly"]
    assert any(
        getattr(block, "label", "") == "Best guess:" and "make_preview" in block.text
        for block in seen.replies[0].blocks
    )

import asyncio
import time

import psutil
import pytest

from tests.support.harness import until
from tests.support.jobs import run_due
from tonttu.core.reply import Reply
from tonttu.core.tool import ToolCall
from tonttu.features import watch
from tonttu.features.watch.containers import watcher
from tonttu.features.watch.containers.reboot import report_left_behind
from tonttu.features.watch.containers.watcher import Watcher
from tonttu.store.jobs import Jobs
from tonttu.store.notices import Notice

REFUSED = "FATAL: could not connect to db:5432: Connection refused"


@pytest.fixture
async def app(night):
    container = night.docker.add("jellyfin")
    await night.begin()
    return container


@pytest.fixture
async def shop(night):
    db = night.docker.add("db", project="shop")
    apps = [night.docker.add(f"app{n}", project="shop", env={"DB_HOST": "db"}) for n in range(5)]
    await night.begin()
    return db, apps


async def test_a_crash_is_one_alert_that_ends_with_its_duration(night, app):
    night.crash(app)
    [alert] = await night.passes(seconds=3)
    assert "jellyfin is down" in alert
    assert "no space left on device" in alert
    assert await night.passes(minutes=5) == [alert]
    night.start(app)
    [over] = await night.passes(seconds=10)
    assert "jellyfin recovered after 5 min" in over


async def test_the_cause_is_read_as_it_was_before_the_restart(night, app):
    night.emit(app, "oom")
    night.crash(app, "loading", 137)
    night.start(app, by_policy=True)
    [alert] = await night.passes(seconds=3)
    assert "crashed and was restarted" in alert
    assert "running again" in alert
    assert "ran out of memory" in alert
    [over] = await night.passes(minutes=3)
    assert "recovered after 1 s" in over and "Next:" in over
    for question in ("why did jellyfin restart?", "what happened today?", "miksi jellyfin kaatui tänään?"):
        assert "ran out of memory" in (await night.app.ask(question)).text, question


@pytest.mark.parametrize("more_settings", [{"TONTTU_ACTIONS": "ask"}])
async def test_an_alert_that_is_over_no_longer_says_to_start_it(night, shop):
    db, (app, *_) = shop
    night.stop(db, 0)
    night.crash(app, REFUSED)
    [alert] = await night.passes(seconds=30)
    assert "Next: Start" in alert and "docker start" in alert and "Start db" in night.buttons
    night.start(db)
    night.start(app)
    [over] = await night.passes(minutes=3)
    assert "recovered" in over and "Cause:" in over
    assert "Next:" not in over and "docker start" not in over
    assert "Start db" not in night.buttons and "Logs of db" in night.buttons


async def test_fifty_restarts_are_one_alert(night, app):
    for restart in range(50):
        night.crash(app)
        night.start(app, by_policy=True)
        messages = await night.passes(seconds=90 if restart % 10 == 9 else 2)
    assert len(messages) == 1
    assert "5 times" in messages[0]


@pytest.mark.parametrize("code", [0, 1, 137, 143])
async def test_a_deliberate_stop_is_no_alert_whatever_its_exit_code(night, app, code):
    night.stop(app, code)
    assert await night.passes(seconds=30) == []
    await night.begin()
    night.start(app)
    assert await night.passes(seconds=30) == []
    assert "restarted on purpose" in (await night.app.ask("why did jellyfin restart?")).text


async def test_a_reload_does_not_excuse_a_crash(night, app):
    night.emit(app, "kill", signal="1")
    night.crash(app)
    assert len(await night.passes(seconds=3)) == 1


async def test_removals_finished_jobs_and_one_offs_are_no_alert(night, app):
    job = night.docker.add("backup")
    one_off = night.docker.add("shop-run-1", project="shop", labels={"com.docker.compose.oneoff": "True"})
    night.crash(job, "done", 0)
    night.crash(one_off)
    night.emit(app, "kill", signal="9")
    night.crash(app, "working", 137)
    await night.passes(seconds=1)
    night.remove(app)
    assert await night.passes(minutes=2) == []


@pytest.mark.parametrize("fall", ["crash", "stop"])
async def test_casualties_join_their_culprit_over_minutes(night, shop, fall):
    db, apps = shop
    getattr(night, fall)(db)
    for each in apps:
        night.crash(each, REFUSED)
        messages = await night.passes(seconds=40)
    [alert] = messages
    assert alert.startswith("🔴 db ")
    assert "Also affected: app0, app1, app2, app3, app4" in alert


async def test_a_culprit_that_falls_later_takes_over_the_alert(night, shop):
    db, apps = shop
    night.crash(apps[0], REFUSED)
    await night.passes(seconds=30)
    night.crash(db)
    [alert] = await night.passes(seconds=30)
    assert "db is down\nAlso affected: app0" in alert
    assert len(await night.incidents.open()) == 1


async def test_casualties_that_stay_down_keep_it_open_and_a_new_failure_is_news(night, shop):
    db, apps = shop
    night.crash(db)
    night.crash(apps[0], REFUSED)
    await night.passes(seconds=30)
    night.start(db)
    [alert] = await night.passes(minutes=15)
    assert "db is back, but app0 is not" in alert
    night.crash(db)
    assert "db is down" in (await night.passes(seconds=30))[1]


async def test_apps_that_outlive_a_restart_of_their_database_are_no_alert(night, shop):
    db, apps = shop
    night.stop(db)
    for each in apps:
        night.crash(each, REFUSED)
        night.start(each, by_policy=True)
    night.start(db)
    assert await night.passes(minutes=3) == []


async def test_an_unhealthy_spell_is_told_only_if_it_lasts(night):
    app = night.docker.add("jellyfin", health="healthy", health_output="connection timed out")
    night.clock.move(hours=1)
    await night.begin()
    for health, seconds in (("unhealthy", 20), ("healthy", 60), ("unhealthy", 20)):
        app.health = health
        night.emit(app, health)
        assert await night.passes(seconds=seconds) == []
    assert "jellyfin is unhealthy" in (await night.passes(seconds=20))[0]


async def test_what_is_broken_at_the_first_start_is_one_summary_told_once(night):
    night.docker.add("sonarr", state="exited", exit_code=1, logs=["panic: index is corrupt"])
    night.docker.add("radarr", health="unhealthy")
    night.docker.add("parked", state="exited", exit_code=143)
    night.docker.add("survivor", restart_count=1)
    await night.begin()
    [summary] = await night.messages()
    assert "2 problems" in summary
    assert "index is corrupt" in summary
    await night.begin()
    assert await night.passes(minutes=3) == [summary]


async def test_a_restart_whose_events_were_lost_is_still_told(night, app):
    night.crash(app)
    night.start(app, by_policy=True)
    await night.begin()
    [alert] = await night.messages()
    assert "while Tonttu was not watching" in alert


async def test_a_crash_with_no_event_is_found_on_patrol(night, app):
    night.crash(app)
    night.events.clear()
    assert "jellyfin is down" in (await night.passes(seconds=70))[0]


async def test_a_failure_after_an_update_names_the_previous_version(night):
    old = night.docker.add(
        "immich", image="immich:1.9", env={"WORKERS": "2", "DB_PASSWORD": "hunter2hunter2"}
    )
    await night.begin()
    new = night.recreate(old, image="immich:2.0", env={"WORKERS": "8", "DB_PASSWORD": "swordfish77x"})
    assert await night.passes(minutes=4, seconds=1) == []
    night.crash(new)
    sentence = "It broke 4 min after an update; the previous version was immich:1.9."
    assert sentence in (await night.passes(seconds=3))[0]
    assert sentence in (await night.app.ask("/why immich")).text
    assert "immich:1.9 → immich:2.0; WORKERS: 2 → 8" in (await night.app.ask("/changes immich 2h")).text
    stored = b"".join(path.read_bytes() for path in night.services.settings.data_dir.iterdir())
    assert b"hunter2" not in stored
    assert b"swordfish" not in stored


async def test_stored_log_lines_hide_once_the_container_is_private(night, app):
    night.crash(app, "FATAL: cannot open diary-of-aino.txt")
    await night.passes(seconds=3)
    assert "diary" in (await night.app.ask("/incidents 1")).text
    await night.app.ask("/private jellyfin")
    night.start(app)
    shown = await night.passes(seconds=30)
    for asked in ("/incidents", "/incidents 1", "Explain incident 1", "why did jellyfin crash today?"):
        shown.append((await night.app.ask(asked)).text)
    assert all("jellyfin" in text and "diary" not in text for text in shown)


async def test_the_private_label_empties_the_feed_as_the_command_does(night, app, monkeypatch):
    notices = night.services.notices
    monkeypatch.setattr(notices, "_has_feed", True)
    night.crash(app, "FATAL: cannot open diary-of-aino.txt")
    await night.passes(seconds=3)
    assert "diary" in str(await notices.feed())

    private = night.recreate(app, labels={"tonttu.private": "true"})
    await night.passes(seconds=30)
    assert "diary" not in str(await notices.feed())

    await notices.send(Notice("later", Reply.of("Stays")))
    night.recreate(private, labels=private.labels)
    await night.passes(seconds=3)
    assert "Stays" in str(await notices.feed())


async def test_a_lost_engine_is_told_and_the_watch_goes_on_when_it_returns(night, monkeypatch):
    monkeypatch.setattr(watcher, "LOST_SECONDS", 0.05)
    monkeypatch.setattr(watcher, "RETRY_SECONDS", 0.02)

    async def chat_shows(words):
        async with asyncio.timeout(20):
            while not any(words in text for text in await night.messages()):  # noqa: ASYNC110
                await asyncio.sleep(0.02)

    app = night.docker.add("jellyfin")
    watching = asyncio.create_task(Watcher(night.services).run())
    await until(lambda: night.docker.requests.count("/events") >= 2)
    night.docker.down = True
    await chat_shows("Tonttu cannot see Docker")
    night.crash(app)
    night.docker.down = False
    await chat_shows("Docker recovered")
    await chat_shows("jellyfin is down")
    watching.cancel()
    await asyncio.wait([watching])


async def test_routine_reads_stay_out_of_the_lasting_log(night, app):
    assert await night.app.calls() == []
    assert "container_snapshots ×1" in (await night.app.ask("/audit background")).text
    assert "container_snapshots" not in (await night.app.ask("/audit")).text


async def test_a_crash_is_news_in_a_container_that_has_long_been_unhealthy(night):
    app = night.docker.add("jellyfin", health="unhealthy")
    await night.begin()
    await night.tap("This is normal")
    await night.passes(minutes=15)
    night.crash(app)
    assert "no space left" in (await night.passes(seconds=30))[1]


async def test_a_question_about_the_present_is_not_answered_from_history(night, app):
    night.crash(app, "panic: index is corrupt")
    night.start(app, by_policy=True)
    await night.passes(minutes=3)
    assert "looks healthy" in (await night.app.ask("is jellyfin ok today?")).text
    night.crash(app)
    assert "no space left" in (await night.app.ask("why did jellyfin crash?")).text


@pytest.mark.parametrize(("health", "alerts"), [("healthy", 0), ("unhealthy", 1)])
async def test_an_alert_owed_at_shutdown_waits_for_a_second_look(night, health, alerts):
    app = night.docker.add("jellyfin", health="healthy")
    night.clock.move(hours=1)
    await night.begin()
    app.health = "unhealthy"
    night.emit(app, "unhealthy")
    assert await night.passes(seconds=10) == []
    night.clock.move(hours=1)
    app.health, night.jobs = health, Jobs(night.services.database, night.clock)
    night.jobs.add(watch.create(night.services).jobs)
    await run_due(night.jobs)
    await night.begin()
    assert len(await night.passes(seconds=40)) == alerts


@pytest.mark.parametrize("is_shutdown_seen", [True, False])
async def test_what_a_reboot_left_stopped_is_told_once(night, monkeypatch, is_shutdown_seen):
    night.clock.move(hours=-1)
    left, parked = (night.docker.add(name) for name in ("jellyfin", "parked"))
    await night.begin()
    night.stop(parked)
    await night.passes(seconds=3)
    night.clock.move(hours=1)
    await night.services.background.call(ToolCall("await_events", {"wait": 0}))
    night.stop(left)
    if is_shutdown_seen:
        await night.passes(seconds=3)
    night.clock.move(hours=8)
    monkeypatch.setattr(psutil, "boot_time", lambda: time.time() - 60)
    for _ in range(2):
        await night.begin()
        await report_left_behind(night.services)
        [alert] = await night.passes(minutes=1)
        assert "jellyfin did not come back after the reboot" in alert
        assert "parked" not in alert


async def test_a_restart_just_outside_the_period_asked_about_is_still_shown(night, app):
    night.crash(app)
    night.start(app, by_policy=True)
    await night.passes(minutes=3)
    answer = (await night.app.ask("why did jellyfin restart yesterday?")).text
    assert "Nothing was recorded for that time" in answer
    assert "no space left on device" in answer


async def test_an_alert_links_the_owners_runbook(night, app, workspace):
    workspace.write({"projects/jellyfin/runbook.md": "# Disk full\nEmpty the transcodes."})
    await night.app.ask("/knowledge sync")
    night.crash(app)
    [alert] = await night.passes(seconds=3)
    assert "Your runbook: projects/jellyfin/runbook.md › Disk full" in alert


async def test_an_incident_ends_although_the_clock_is_set_back_during_probation(night, app):
    night.crash(app)
    night.start(app, by_policy=True)
    await night.passes(seconds=3)
    night.clock.move(days=-2)
    assert "recovered" in (await night.passes(minutes=3))[0]

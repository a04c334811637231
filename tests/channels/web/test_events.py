import asyncio

import pytest

from tests.support.harness import until
from tests.support.web import live_events
from tonttu.channels.web import hub
from tonttu.core.reply import Reply
from tonttu.features.watch.containers.watcher import Watcher
from tonttu.store.notices import FEED_ROWS, Notice


@pytest.fixture(autouse=True)
def quick_looks(monkeypatch):
    monkeypatch.setattr(hub, "LOOK_SECONDS", 0.01)


async def changed(events, topic):
    async with asyncio.timeout(20):
        while await anext(events) != ("changed", {"topic": topic}):
            pass


async def test_another_process_and_the_clock_both_change_approvals(web, start_app, fake_docker, clock):
    fake_docker.add("jellyfin")
    other = await start_app(clock=clock)
    async with live_events(await web.owner()) as events:
        await other.ask("/restart jellyfin")
        await changed(events, "approvals")
        clock.move(minutes=16)
        await changed(events, "approvals")


async def test_the_watch_changes_containers_and_incidents(web, fake_docker):
    container = fake_docker.add("jellyfin")
    async with live_events(await web.program("homelab")) as events:
        watching = asyncio.create_task(Watcher(web.services).run())
        try:
            await changed(events, "containers")
            container.state, container.exit_code = "exited", 1
            fake_docker.emit("jellyfin", "die", exitCode="1")
            await changed(events, "containers")
        finally:
            watching.cancel()
            await asyncio.gather(watching, return_exceptions=True)


async def test_a_notice_reaches_only_those_it_is_for_and_is_revised_in_place(web):
    notices, owner, reader = web.services.notices, await web.owner(), await web.program("homelab")
    async with live_events(owner) as events, live_events(reader) as readers_events:
        await notices.send(Notice("elsewhere", Reply.of("No"), chat="telegram:1"))
        await notices.send(Notice("all", Reply.of("Down")))
        await notices.send(Notice("key", Reply.of("Yours"), chat="web:key:1"))
        await notices.send(Notice("own", Reply.of("Checked"), chat="web:test:1"))
        assert [(await anext(events))[1]["key"] for _ in range(2)] == ["all", "own"]
        assert (await anext(readers_events))[1]["key"] == "key"
        await notices.revise("all", Reply.of("Up"))
        assert (await anext(events))[1]["reply"]["blocks"][0]["text"] == "Up"
    assert sorted(each["key"] for each in (await owner.get("/api/notices")).json()) == ["all", "own"]


async def test_the_feed_is_bounded(web):
    async with web.services.database.transaction() as db:
        for number in range(FEED_ROWS + 1):
            await web.services.notices.send(Notice(str(number), Reply.of("Hello")), db)
    assert [each.notice.key for each in await web.services.notices.feed()][::FEED_ROWS] == ["1"]


async def test_a_stream_ends_with_its_key(web):
    async with live_events(await web.program("homelab", name="board")) as events:
        await web.harness.ask("/keys revoke board")
        assert [event async for event in events] == []


async def test_a_stream_ends_with_its_session(web):
    owner = await web.owner()
    async with live_events(owner) as events:
        await owner.post("/api/logout")
        await web.services.notices.send(Notice("late", Reply.of("Not for them")))
        assert [event async for event in events] == []


async def test_streams_are_limited_and_a_closed_one_makes_room(web, monkeypatch):
    monkeypatch.setattr(hub, "MOST_STREAMS", 1)
    owner = await web.owner()
    async with live_events(owner):
        assert (await owner.get("/api/events")).status_code == 429
    await until(lambda: not len(web.channel.web.hub))


async def test_a_notice_is_not_shown_again_once_a_log_is_private(web, fake_docker):
    fake_docker.add("diary")
    owner = await web.owner()
    await web.services.notices.send(Notice("old", Reply.of("A line of its log")))
    async with live_events(owner) as events:
        await web.harness.ask("/private diary")
        await web.services.notices.send(Notice("new", Reply.of("Later")))
        assert (await anext(events))[1]["key"] == "new"
    assert [each["key"] for each in (await owner.get("/api/notices")).json()] == ["new"]

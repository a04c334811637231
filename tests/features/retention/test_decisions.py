"""What an owner has decided is never dropped to make room. One more is refused."""

from contextlib import suppress

import pytest

from tonttu.channels.telegram import groups, pairing, resolver
from tonttu.core.errors import Problem
from tonttu.store.assets import Attachment


async def column(database, table, name):
    return sorted(value for (value,) in await database.rows(f"SELECT {name} FROM {table}"))


@pytest.mark.parametrize(
    ("cap", "command", "table", "name"),
    [
        ("store.marks.MOST_MARKS", "/private {}", "private_logs", "name"),
        ("store.marks.MOST_MARKS", "/protect {}", "protected", "name"),
        ("features.actions.rules.book.MOST_RULES", "/rules grant {} down 3", "standing_rules", "container"),
        ("features.knowledge.catalogue.MOST_BASES", "/knowledge share {} shared", "knowledge_bases", "name"),
        ("features.voice.modes.MOST_CHATS", "/voice never", "voice_modes", "chat"),
    ],
)
async def test_one_more_is_refused(start_app, fake_docker, monkeypatch, cap, command, table, name):
    monkeypatch.setattr(f"tonttu.{cap}", 2)
    for each in ("plex", "sonarr", "radarr"):
        fake_docker.add(each)
    app = await start_app(TONTTU_MODEL="none", TONTTU_ACTIONS="ask", TONTTU_VOICE="on")
    answers = [
        await app.ask(command.format(each), chat=each, from_button=True)
        for each in ("plex", "sonarr", "radarr", "plex")
    ]
    assert [each.failed for each in answers] == [False, False, True, False]
    assert await column(app.app.services.database, table, name) == ["plex", "sonarr"]


async def test_voice_modes_can_be_cleared_for_chats_that_are_gone(start_app):
    app = await start_app(TONTTU_MODEL="none", TONTTU_VOICE="on")
    await app.ask("/voice never", chat="gone")
    await app.ask("/voice reset")
    assert await column(app.app.services.database, "voice_modes", "chat") == []


@pytest.fixture
async def services(start_app):
    return (await start_app(TONTTU_MODEL="none")).app.services


async def test_groups(services, monkeypatch):
    monkeypatch.setattr(groups, "MOST_GROUPS", 1)
    replies = [await groups.switch_group(services.database, chat, "on") for chat in (-1, -2)]
    assert [each.failed for each in replies] == [False, True]
    assert await column(services.database, "telegram_groups", "chat_id") == [-1]


async def test_a_pairing_link_holds_its_place(services, monkeypatch):
    monkeypatch.setattr(pairing, "MOST_OWNERS", 2)
    first, second = [await pairing.issue_code(services.database) for _ in range(2)]
    assert await pairing.redeem(services.database, first, 1)
    with pytest.raises(Problem, match="room for 2"):
        await pairing.issue_code(services.database)
    assert await pairing.redeem(services.database, second, 2)


async def test_names_of_servers(services, monkeypatch):
    monkeypatch.setattr("tonttu.store.assets.MOST_ATTACHED", 1)
    for name in ("old", "new"):
        with suppress(Problem):
            async with services.database.transaction() as db:
                await services.assets.attach(db, name, Attachment("place", ""))
    assert await column(services.database, "attached_servers", "name") == ["old"]


async def test_addresses_from_earlier_settings_go(services, monkeypatch):
    class Dns:
        async def resolve(self, *_):
            return [{"host": "127.0.0.1", "family": 2}]

    monkeypatch.setattr(resolver, "KEPT_HOSTS", 1)
    for host in ("a.test", "b.test"):
        await resolver.RememberingResolver(Dns(), services.database).resolve(host)
    assert await column(services.database, "telegram_addresses", "host") == ["b.test"]

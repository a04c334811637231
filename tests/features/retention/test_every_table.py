"""Each table has a bound. A new one fails here until it is listed under the kind that it has."""

import pkgutil
import sqlite3
import time
from contextlib import closing

from tests.data.household import CURRENT, tables, unpack
from tests.support.clock import SetClock
from tonttu.channels.telegram.inbox import Inbox
from tonttu.channels.telegram.outbox import Outbox
from tonttu.core.job import Job
from tonttu.store import leftovers

# Emptied by time alone, which a test below shows.
AGED = {
    *("approvals", "approved_calls", "change_runs", "container_changes", "history_points", "history_series"),
    *("model_rests", "notice_feed", "notices", "registry_pauses", "telegram_inbox", "telegram_outbox"),
    *("ticket_replies", "ticket_waits", "tickets"),
}
# Held to a number of rows.
CAPPED = {
    "alert_rules": "features.watch.rules:MOST_RULES",
    "api_keys": "features.access.keys:MOST_KEYS",
    "assets": "store.assets:KEPT_VANISHED",
    "attached_servers": "store.assets:MOST_ATTACHED",
    "audit": "store.audit_pruning:KEPT_ROWS",
    "checks": "features.checks.register:MOST_CHECKS",
    "exchanges": "store.leftovers:KEPT_EXCHANGES",
    "guests": "features.inbox.roster:MOST_GUESTS",
    "history_shares": "store.leftovers:KEPT_SHARES",
    "hosts": "features.hosts.command:MOST_HOSTS",
    "incidents": "features.watch.ledger:KEPT_CLOSED",
    "knowledge_bases": "features.knowledge.catalogue:MOST_BASES",
    "knowledge_chunks": "features.knowledge.catalogue:MAX_CHUNKS",
    "knowledge_documents": "features.knowledge.catalogue:MAX_DOCUMENTS",
    "model_usage": "store.models:KEPT_REQUESTS",
    "notes": "features.notes.book:MOST_NOTES",
    "private_logs": "store.marks:MOST_MARKS",
    "protected": "store.marks:MOST_MARKS",
    "risk_phrases": "features.inbox.tuning:MOST_ADDED",
    "scans": "features.scan.history:KEPT_SUBJECTS",
    "schedules": "features.schedules.book:MOST_SCHEDULES",
    "shared_services": "features.inbox.sharing:MOST_SHARES",
    "standing_rules": "features.actions.rules.book:MOST_RULES",
    "telegram_addresses": "channels.telegram.resolver:KEPT_HOSTS",
    "telegram_buttons": "channels.telegram.buttons:KEPT_BUTTONS",
    "telegram_groups": "channels.telegram.groups:MOST_GROUPS",
    "telegram_owners": "channels.telegram.pairing:MOST_OWNERS",
    "voice_modes": "features.voice.modes:MOST_CHATS",
    "watched_containers": "features.watch.containers.roster:MOST_GONE",
    "web_logins": "features.access.logins:KEPT_LOGINS",
    "widget_origins": "features.widget.origins:MOST_ORIGINS",
}
# Each write removes what is past.
SWEPT_ON_WRITE = {
    *("background_calls", "guest_invitations", "history_surveys", "image_checks", "n8n_reported_runs"),
    *("telegram_pairing_codes", "workspace_files", "workspace_seen_running"),
}
# A row goes with what it belongs to.
FOLLOWING = {
    **dict.fromkeys(("audit_calls", "audit_kinds", "audit_subjects", "audit_subject_kinds"), "audit"),
    "check_standings": "checks",
    "identities": "hosts",
    "watch_cursors": "hosts",
}
# A row for each file of the release, and for each piece of work that is not yet done.
OF_THE_PROGRAM = {"migrations", "jobs"}


async def test_every_table_has_a_bound(start_app):
    database = (await start_app()).app.services.database
    with closing(sqlite3.connect(database.path)) as db:
        present = tables(db)
        one_row = {
            name for (name,) in db.execute("SELECT name FROM sqlite_schema WHERE sql LIKE '%(id = 1)%'")
        }
    bounded = {*AGED, *CAPPED, *SWEPT_ON_WRITE, *FOLLOWING, *OF_THE_PROGRAM, *one_row}
    assert present == bounded
    assert set(FOLLOWING.values()) <= CAPPED.keys()
    assert all(pkgutil.resolve_name(f"tonttu.{cap}") > 0 for cap in CAPPED.values())


async def filled(database):
    return {table for table in AGED if await database.rows(f"SELECT 1 FROM {table}")}


async def prune(services):
    for name, handler in services.jobs._handlers.items():
        if name.endswith((".prune", ".tidy")):
            assert handler.every
            await handler.run(Job(name, name, services.clock()))


async def test_years_empty_the_tables_that_age(start_app, tmp_path, monkeypatch):
    unpack(CURRENT, tmp_path / "data")
    clock = SetClock()
    services = (await start_app(clock)).app.services
    assert await filled(services.database) == AGED

    clock.move(days=3650)
    await prune(services)
    monkeypatch.setattr(time, "time", clock().timestamp)
    outbox = Outbox(services.database, ())
    await outbox.prune()
    await Inbox(services.database, outbox, bot_id=1).prune()
    assert await filled(services.database) == set()


async def test_chats_that_come_and_go_do_not_pile_up(start_app, monkeypatch):
    monkeypatch.setattr(leftovers, "KEPT_EXCHANGES", 2)
    app = await start_app(TONTTU_MODEL="none")
    for number in range(4):
        await app.ask("anything wrong?", chat=f"test:{number}")
    await prune(app.app.services)
    rows = await app.app.services.database.rows("SELECT chat FROM exchanges ORDER BY id")
    assert [chat for (chat,) in rows] == ["test:2", "test:3"]

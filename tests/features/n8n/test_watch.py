from datetime import timedelta

from tonttu.features.watch.incidents import Incidents


async def test_reports_a_new_failure_once_and_nothing_old(start_timed, n8n):
    n8n.fail("Old news")
    app = await start_timed()
    assert await app.told() == []
    n8n.fail("Backup", "Call NAS", "Authorization failed", at=app.now + timedelta(minutes=1))
    n8n.fail("Draft", at=app.now + timedelta(minutes=1), mode="manual")
    [alert] = await app.told(minutes=2)
    assert "Backup failed" in alert and "Call NAS" in alert and "Authorization failed" in alert
    await app.restart()
    assert await app.told(minutes=2) == []


async def test_folds_repeats_and_misses_no_run_that_began_before_the_last_poll(start_timed, n8n):
    app = await start_timed()
    start = app.now
    await app.run()
    for minute in (5, 6, 7):
        n8n.fail("Sync", at=start + timedelta(minutes=minute))
    assert len(await app.told(minutes=10)) == 1
    n8n.fail("Sync", at=start + timedelta(minutes=1))
    n8n.fail("Slow import", at=start + timedelta(minutes=1))
    [alert] = await app.told(minutes=2)
    assert "Slow import" in alert
    incidents = Incidents(app.services)
    [sync] = await incidents.whole(await incidents.between(start, about=["Sync"]))
    assert sync.spells == 4


async def test_a_failure_while_tonttu_or_n8n_was_away_is_reported_later(start_timed, n8n):
    n8n.add("Backup")
    app = await start_timed()
    await app.run()
    n8n.fail("Backup", at=app.now + timedelta(hours=1))
    usual, n8n.status = n8n.status, 503
    assert await app.told(days=2) == []
    [blind] = await app.told(minutes=31)
    assert "cannot see n8n" in blind
    n8n.status = usual
    await app.restart()
    [alert] = await app.told(minutes=2)
    assert "Backup failed" in alert


async def test_a_quiet_poll_takes_two_calls(start_timed, n8n):
    n8n.add("Backup")
    await (await start_timed()).run()
    assert len(n8n.calls) == 2


async def test_without_n8n_there_is_no_job(start_timed):
    app = await start_timed()
    await app.run()
    assert await app.services.database.rows("SELECT * FROM jobs WHERE handler GLOB 'n8n*'") == []

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from tonttu.core.reply import Reply
from tonttu.features.watch.condition import Condition, Incident, Severity
from tonttu.features.watch.ledger import MOST_READ

FULL = Condition("disk:nas", "nas", "disk_full", "nas is full", "No space is left.", Reply.of("99% used"))
EVENING = datetime(2026, 10, 24, 20, 30, tzinfo=UTC)  # 23:30 in Helsinki, where clocks go back that night.


def about(name, **fields):
    return replace(FULL, key=f"disk:{name}", subject=name, title=f"{name} is full", **fields)


@pytest.fixture(autouse=True)
def names(night):
    for name in ("nas", "pihole", "tv"):
        night.docker.add(name)


async def test_a_report_is_told_once_edited_in_place_and_told_again_if_it_gets_worse(night):
    await night.incidents.report(FULL)
    await night.incidents.report(FULL)
    await night.incidents.report(replace(FULL, card=Reply.of("100% used")))
    [alert] = await night.messages()
    assert "100% used" in alert
    await night.incidents.report(replace(FULL, severity=Severity.CRITICAL))
    assert [text[0] for text in await night.messages()] == ["n", "🚨"]


async def test_flapping_is_folded_but_a_relapse_that_lasts_is_told(night):
    for _ in range(5):
        await night.incidents.report(FULL)
        await night.passes(minutes=1)
        await night.incidents.clear(FULL.key)
        [alert] = await night.passes(minutes=1)
    assert "5 times" in alert
    await night.incidents.report(FULL)
    assert len(await night.passes(minutes=6)) == 2


async def test_an_acknowledged_incident_makes_no_more_sound(night):
    await night.incidents.report(FULL)
    assert "acknowledged by Aino" in (await night.tap("Acknowledge")).text
    await night.incidents.clear(FULL.key)
    await night.incidents.report(FULL)
    assert len(await night.passes(hours=3)) == 1


async def test_one_offs_are_counted_and_one_given_twice_is_not(night):
    for minutes in (10, 10, 5):
        await night.incidents.happened(replace(FULL, since=night.clock.now - timedelta(minutes=minutes)))
    [alert] = await night.messages()
    assert "2 times" in alert
    assert await night.incidents.open() == []


async def test_a_period_holds_what_was_open_during_it(night):
    await night.incidents.report(FULL, about("tv"))
    night.clock.move(hours=1)
    await night.incidents.clear(FULL.key)
    night.clock.move(hours=2)
    for hours, subjects in ((1, ["tv"]), (2.5, ["tv", "nas"])):
        found = await night.incidents.between(night.clock.now - timedelta(hours=hours))
        assert [each.subject for each in found] == subjects


async def test_an_old_incident_is_found_and_counted_behind_any_number_of_newer_ones(night):
    start = night.clock.now
    await night.incidents.report(about("tv"), about("pihole", groups=["dns"]))
    await night.incidents.clear("disk:pihole")
    async with night.incidents.desk() as desk:
        for _ in range(MOST_READ):
            await desk.ledger.save(Incident(0, FULL, start, start, start, closed_at=start))
    found = await night.incidents.between(start)
    assert len(found) == MOST_READ + 2
    assert [each.condition.subject for each in await night.incidents.whole(found[:2])] == ["tv", "nas"]
    assert [each.name for each in await night.incidents.between(start, about=["DNS"])] == ["pihole"]


async def test_a_mute_holds_an_alert_until_it_ends_or_is_lifted(night):
    await night.app.ask("/mute NAS for 2 hours")
    await night.app.ask("/mute tv forever")
    await night.incidents.report(FULL, about("tv"))
    assert await night.passes(minutes=119) == []
    assert len(await night.passes(minutes=2)) == 1
    await night.app.ask("/unmute tv")
    assert len(await night.messages()) == 2


async def test_normal_covers_one_kind_for_good(night):
    await night.incidents.report(FULL)
    await night.tap("This is normal")
    await night.incidents.clear(FULL.key)
    await night.passes(days=20)
    await night.incidents.report(FULL)
    await night.incidents.report(replace(FULL, key="share:nas", kind="hung", title="nas hangs"))
    assert ["hangs" in text for text in await night.messages()] == [False, True]


async def test_quiet_hours_hold_all_but_the_critical_and_drop_what_is_over(night):
    night.clock.now = EVENING
    await night.app.ask("/quiet 11pm-7am helsinki")
    await night.app.ask("/quiet critical pihole")
    await night.incidents.report(FULL, about("tv"), about("dns", affected=["pihole"]))
    await night.incidents.happened(about("flow"))
    await night.incidents.clear("disk:tv")
    [critical] = await night.passes(hours=8, minutes=29)
    assert "dns is full" in critical
    _, morning = await night.passes(minutes=1)
    assert [name in morning for name in ("nas", "flow", "tv")] == [True, True, False]


async def test_a_maintenance_window_returns_each_week(night):
    night.clock.now = EVENING
    await night.app.ask("/mute all saturdays 20:00 to 21:00 UTC")
    for _ in range(2):
        await night.incidents.report(FULL)
        await night.incidents.clear(FULL.key)
        assert await night.passes(days=7) == []
    await night.passes(days=1)
    await night.incidents.report(FULL)
    assert len(await night.messages()) == 1


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("/mute zebra 2h", "zebra"),
        ("/mute nas soon", "soon"),
        ("/mute nas 99999999999999 years", "up to a year"),
        ("/quiet 25:00-07:00", "25:00"),
        ("/quiet 23-7 Mars/Olympus", "Mars/Olympus"),
        ("/quiet sometimes", "23:00-07:00"),
        ("/incidents 77", "no incident 77"),
        ("/changes zebra", "zebra"),
    ],
)
async def test_bad_input_gets_one_sentence_and_sets_no_rule(night, command, named):
    seen = await night.app.ask(command)
    assert seen.failed
    assert named in seen.text
    assert await night.services.database.rows("SELECT 1 FROM alert_rules") == []


async def test_an_alert_in_its_grace_period_is_not_held_by_a_clock_that_is_set_back(night):
    await night.incidents.report(replace(FULL, grace=timedelta(seconds=30)))
    night.clock.move(days=-2)
    assert len(await night.passes(minutes=1)) == 1

import pytest

RULE = "restart gluetun when it is unhealthy, at most 2 times a day"


@pytest.fixture
def gluetun(fake_docker):
    return fake_docker.add("gluetun", health="healthy")


async def sicken(app, clock, container):
    container.health = "unhealthy"
    clock.move(minutes=1)
    return "\n".join(await app.notices())


async def test_a_rule_needs_a_tap_and_its_cap_outlives_a_restart(app, launch, clock, fake_docker, gluetun):
    offer = await app.ask(RULE)
    assert "restart gluetun when it is unhealthy, at most twice a day" in offer.text
    assert await sicken(app, clock, gluetun) == ""

    await app.tap(offer, "Grant")
    assert "Rule 1 was used, 1 of 2" in await sicken(app, clock, gluetun)
    app = await launch()
    assert "Rule 1 was used, 2 of 2" in await sicken(app, clock, gluetun)
    assert "reached its cap" in await sicken(app, clock, gluetun)
    assert await sicken(app, clock, gluetun) == ""
    assert [call["outcome"] for call in await app.calls("rule")] == ["ok", "ok"]

    clock.move(days=1)
    await sicken(app, clock, gluetun)
    assert fake_docker.writes == [("restart", "gluetun")] * 3


async def test_a_use_is_not_recorded_apart_from_its_notice(app, clock, fake_docker, gluetun, fail_writes):
    await app.tap(await app.ask(RULE), "Grant")
    fake_docker.after_write = lambda: fail_writes("INSERT OR IGNORE INTO notices")
    assert "Rule 1 was used, 1 of 2" in await sicken(app, clock, gluetun)


@pytest.mark.parametrize("command", ["/rules revoke 1", "/lockdown", "/protect gluetun"])
async def test_the_owner_can_stop_a_rule(app, clock, fake_docker, gluetun, command):
    await app.tap(await app.ask(f"/rules {RULE}"), "Grant")
    assert "1. restart gluetun" in (await app.ask("/rules")).text
    await app.ask(command)
    await sicken(app, clock, gluetun)
    assert fake_docker.writes == []


async def test_a_rule_starts_what_crashed_and_not_what_was_stopped(app, clock, fake_docker, jellyfin):
    await app.tap(await app.ask("if jellyfin crashes, restart it"), "Grant")
    for exit_code, writes in [(143, []), (1, [("start", "jellyfin")])]:
        jellyfin.state, jellyfin.exit_code = "exited", exit_code
        clock.move(minutes=1)
        await app.notices()
        assert fake_docker.writes == writes


async def test_what_cannot_be_a_rule_is_not_guessed_at(app, gluetun, shop):
    for text, reason in {
        "restart gluetun when its memory is high": "one trigger",
        "restart gluetun when it is unhealthy, at most 3 times an hour": "for a day",
        "restart gluetun when it is unhealthy, at most 0 times a day": "from 1 to",
        "restart shop when it is down": "one container",
        "restart gluetun, shop when unhealthy": "one container",
        "stop gluetun when it is unhealthy": "only restart",
    }.items():
        seen = await app.ask(text)
        assert (reason in seen.text, seen.buttons) == (True, []), seen.text


async def test_a_rule_goes_on_working_when_the_clock_is_set_back(app, clock, gluetun):
    await app.tap(await app.ask(RULE), "Grant")
    await sicken(app, clock, gluetun)
    clock.move(days=-2)
    assert "Rule 1 was used, 2 of 2" in await sicken(app, clock, gluetun)

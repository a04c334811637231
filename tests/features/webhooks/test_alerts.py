from datetime import UTC, timedelta

import pytest

from tests.support.clock import SetClock
from tests.support.harness import reply_text
from tonttu.core.reply import Reply
from tonttu.features.watch.condition import Condition
from tonttu.features.watch.containers.trouble import KEY_PREFIX
from tonttu.features.watch.incidents import Incidents
from tonttu.features.webhooks import receiving

TOKEN = "ghp_" + "a1B2" * 9


def alert(status="firing", summary="It has not been seen for a minute", **labels):
    return {
        "status": status,
        "labels": {"alertname": "ContainerGone", "severity": "critical"} | labels,
        "annotations": {"summary": summary},
        "startsAt": "2026-10-12T09:51:03.157076123+02:00",
        "endsAt": "0001-01-01T00:00:00Z",
        "generatorURL": "http://prometheus:9090/graph",
        "fingerprint": "c6eadffa33fcdf37",
    }


def group(*alerts):
    return {"version": "4", "receiver": "tonttu", "status": "firing", "truncatedAlerts": 0, "alerts": alerts}


def beat(status, **monitor):
    return {
        "heartbeat": {"monitorID": 3, "status": status, "time": "2026-10-12 07:51:03.157", "msg": "timeout"},
        "monitor": {"id": 3, "name": "Films", "type": "http", "url": "https://", "port": None} | monitor,
        "msg": "[Films] [🔴 Down] timeout",
    }


class Hooks:
    def __init__(self, web, client):
        self.web, self.client, self.incidents = web, client, Incidents(web.services)

    async def post(self, program, body):
        """The new alerts that came of it."""
        response = await self.client.post(f"/api/webhooks/{program}", json=body)
        assert response.status_code == 204, response.text
        async with self.web.services.database.transaction() as db:
            taken = await self.web.services.notices.take(db, "test", has_owners=True)
        return [reply_text(each.notice.reply) for each in taken if not each.is_revision]

    async def open(self):
        return [each.condition.subject for each in await self.incidents.open("webhook:")]


@pytest.fixture
def clock():
    return SetClock()


@pytest.fixture
async def hooks(start_web, fake_docker, clock):
    fake_docker.add("jellyfin", state="exited", exit_code=137, oom_killed=True)
    web = await start_web(clock=clock)
    return Hooks(web, await web.program("alerts"))


@pytest.mark.parametrize(
    ("program", "firing", "resolved"),
    [
        ("alertmanager", group(alert(name="jellyfin")), group(alert("resolved", name="jellyfin"))),
        (
            "grafana",
            group(alert(instance="jellyfin:8096")),
            group(alert("resolved", instance="jellyfin:8096")),
        ),
        ("uptime-kuma", beat(0, url="http://jellyfin:8096/web"), beat(1)),
    ],
)
async def test_an_alert_is_told_once_with_its_cause_and_resolves(hooks, program, firing, resolved):
    [told] = await hooks.post(program, firing)
    assert "says:" in told and "memory" in told
    assert await hooks.post(program, firing) == []
    assert await hooks.open() == ["jellyfin"]
    assert await hooks.post(program, resolved) == []
    assert await hooks.open() == []


async def test_kuma_names_a_container_in_several_ways(hooks):
    await hooks.post("uptime-kuma", beat(0, id=1, type="docker", docker_container="jellyfin"))
    await hooks.post("uptime-kuma", beat(0, id=2, type="port", hostname="jellyfin", port=8096))
    await hooks.post("uptime-kuma", beat(0, id=3, name="Jellyfin", url="http://192.168.1.5:8096"))
    await hooks.post("uptime-kuma", beat(0, id=4, url="https://example.org", hostname="jellyfin"))
    assert await hooks.open() == ["Films", "jellyfin", "jellyfin", "jellyfin"]


async def test_tests_and_watchdogs_leave_nothing_open(hooks):
    [kuma] = await hooks.post("uptime-kuma", {"heartbeat": None, "monitor": None, "msg": "Tonttu Testing"})
    [grafana] = await hooks.post("grafana", group(alert(alertname="TestAlert", instance="Grafana")))
    assert "Tonttu Testing" in kuma and "TestAlert" in grafana
    assert await hooks.post("alertmanager", group(alert(alertname="Watchdog", severity="none"))) == []
    assert await hooks.open() == []


async def test_a_storm_is_one_message_without_secrets(hooks):
    alerts = [alert(summary=f"The token {TOKEN} was refused", instance=f"host{n}") for n in range(5)]
    [told] = await hooks.post("alertmanager", group(*alerts))
    assert "5 problems" in told and "was refused" in told and TOKEN not in told
    await hooks.post("alertmanager", group(*(each | {"status": "resolved"} for each in alerts)))
    [posted] = await hooks.web.services.notices.feed()
    assert "all over now" in reply_text(posted.notice.reply)


async def test_what_the_watch_reports_is_not_told_again_while_that_lasts(hooks):
    own = Condition(f"{KEY_PREFIX}jellyfin", "jellyfin", "oom", "jellyfin is down", "", Reply.of(""))
    await hooks.incidents.report(own)
    firing = group(alert(name="jellyfin"))

    assert "ContainerGone" not in "".join(await hooks.post("alertmanager", firing))
    assert await hooks.open() == ["jellyfin"]
    await hooks.incidents.clear(own.key)
    assert len(await hooks.post("alertmanager", firing)) == 1


async def test_alerts_that_never_resolve_are_bounded(hooks, clock, monkeypatch):
    monkeypatch.setattr(receiving, "MOST_OPEN", 1)
    await hooks.post("uptime-kuma", beat(0))
    refusal = await hooks.client.post("/api/webhooks/uptime-kuma", json=beat(0, id=4))
    assert "resolutions" in refusal.json()["detail"]
    clock.move(days=31)
    await hooks.post("uptime-kuma", beat(0, id=4, name="Music"))
    assert await hooks.open() == ["Music"]


async def test_a_full_disk_locks_no_key_out_and_has_the_alert_sent_again(hooks, fail_writes):
    fail_writes("UPDATE api_keys")
    fail_writes("INTO incidents")
    refusal = await hooks.client.post("/api/webhooks/alertmanager", json=group(alert()))
    assert (refusal.status_code, "check its disk" in refusal.text) == (503, True)
    assert len(await hooks.post("alertmanager", group(alert()))) == 1


def firing_since(moment):
    return group(alert() | {"startsAt": moment.isoformat()})


def down_since(moment):
    event = beat(0)
    event["heartbeat"] |= {"important": True, "time": f"{moment.astimezone(UTC):%F %T}.000"}
    return event


@pytest.mark.parametrize(("program", "body"), [("alertmanager", firing_since), ("uptime-kuma", down_since)])
async def test_a_new_outage_is_told_though_the_last_was_never_resolved(hooks, clock, program, body):
    first = body(clock())
    assert len(await hooks.post(program, first)) == 1
    clock.move(days=3)
    assert await hooks.post(program, first) == []

    second = body(clock() + timedelta(minutes=2))  # The monitor's clock is ahead.
    [told] = await hooks.post(program, second)

    assert "2 times" in told and len(await hooks.open()) == 1
    assert await hooks.post(program, second) == []


@pytest.fixture
def nas(hooks, new_docker):
    nas = new_docker()
    nas.add("jellyfin", state="exited", exit_code=1, logs=["FATAL: no space left on device"])
    hooks.web.harness.add_host("nas", nas)
    return nas


@pytest.mark.parametrize("labels", [{"instance": "nas:8080"}, {"instance": "NAS.lan:8080"}, {"host": "nas"}])
async def test_a_label_picks_the_host_among_namesakes(hooks, nas, labels):
    [told] = await hooks.post("alertmanager", group(alert(name="jellyfin", **labels)))
    assert "no space left" in told and "memory" not in told
    assert await hooks.open() == ["jellyfin@nas"]


async def test_with_no_host_named_the_namesake_that_is_down_is_meant(hooks, nas, fake_docker):
    fake_docker.add("caddy")
    nas.add("caddy", state="exited", exit_code=1)
    await hooks.post("uptime-kuma", beat(0, type="docker", docker_container="caddy"))
    assert await hooks.open() == ["caddy@nas"]


async def test_a_container_that_is_gone_from_its_host_is_not_taken_for_a_namesake(hooks, nas, fake_docker):
    fake_docker.add("caddy")
    [told] = await hooks.post("alertmanager", group(alert(name="caddy", instance="nas:8080")))
    assert "none of my containers on nas" in told
    assert await hooks.open() == ["ContainerGone"]

"""Commands and questions find their host."""

import asyncio
from dataclasses import replace

import pytest
from mcp.server import Server

from tests.features.hosts.conftest import CRASHED
from tests.support.fake_swarm import FakeSwarm
from tests.support.harness import Seen, until
from tonttu.tools import fanout
from tonttu.tools.spec import InProcess
from tonttu_adapter.server import AdapterSettings, _Adapter


def add_slow_host(fleet, name, docker):
    """It answers no call until the returned event is set."""
    adapter, awake = _Adapter(AdapterSettings(DOCKER_HOST=docker.url)), asyncio.Event()

    async def call_tool(request, params):
        await awake.wait()
        return await adapter.call_tool(request, params)

    way = InProcess(lambda: Server("slow", on_list_tools=adapter.list_tools, on_call_tool=call_tool))
    fleet.services.hosts.add(replace(fleet.services.registry.adapter.spec, host=name, way=way))
    return awake


async def test_a_name_finds_its_host_however_it_is_asked(fleet):
    for asked in (
        "why is plex down?",
        "/why plex",
        "/why Plex@NAS",
        "/why plex on nas",
        "is nas ok?",
        "/why nas",
    ):
        seen = await fleet.ask(asked)

        assert seen.text.startswith("🔴 plex is down on nas"), asked
        assert "no space left" in seen.text
        assert "/logs plex @nas" in [button.command for button in seen.buttons]
    assert set(await fleet.hosts_called("diagnose")) == {"nas"}


@pytest.mark.parametrize("asked", ["/logs caddy", "show me the logs of caddy"])
async def test_a_name_on_two_hosts_asks_which(fleet, asked):
    which = await fleet.ask(asked)

    assert [button.label for button in which.buttons] == ["caddy@local", "caddy@pi"]
    assert "caddy on the pi" in (await fleet.tap(which, "caddy@pi")).text
    assert "caddy on the pi" in (await fleet.ask("show its logs")).text
    assert "caddy at home" in (await fleet.tap(which, "caddy@local")).text


async def test_what_is_nowhere_says_so_and_an_unknown_host_is_never_this_one(fleet):
    assert "nothing of that name on the other hosts" in (await fleet.ask("/why gitlab")).text
    for asked in ("/logs caddy@attic", "/logs @attic caddy", "/why caddy @attic"):
        assert (await fleet.ask(asked)).text == "There is no host called attic. /hosts lists them."
    assert "no host called attic" in (await fleet.ask("/logs caddy @attic", from_button=True)).text


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ("plex @reboot", "@reboot"),
        ("plex @reboot @nas", "@reboot"),
        ("plex root@pi", "root@pi"),
        ("50 plex@nas login root@local failed", "login root@local failed"),
        ('plex "@pi"', "@pi"),
    ],
)
async def test_a_word_to_search_for_is_no_host(fleet, asked, words):
    assert f"No lines with “{words}”" in (await fleet.ask(f"/logs {asked}")).text
    assert await fleet.hosts_called("container_logs") == ["nas"]


async def test_with_no_name_every_host_is_asked(fleet):
    fleet.pi.add("dns", **CRASHED)

    status, problems = await fleet.ask("/status"), await fleet.ask("/problems")

    assert status.text.startswith("3 hosts: 2 broken, 3 running\n✗ plex@nas: ")
    assert (await fleet.tap(status, "Why dns@pi?")).text.startswith("🔴 dns is down on pi")
    assert (await fleet.tap(status, "nas")).text.startswith("2 containers: 1 broken, 1 running on nas")
    for heading in ("No problem found in 1 container on local", "plex is down on nas", "dns is down on pi"):
        assert heading in problems.text


async def test_a_host_whose_swarm_cannot_be_read_is_unknown(fleet, new_docker):
    FakeSwarm(docker := new_docker()).has_leader = False
    fleet.app.add_host("rack", docker)

    status = await fleet.ask("/status")

    assert "4 hosts, 1 unknown" in status.text
    assert "On rack: Swarm's services cannot be read." in status.text


async def test_a_slow_host_is_unknown_and_holds_up_no_other(fleet, new_docker, monkeypatch):
    await fleet.ask("/status")
    awake = add_slow_host(fleet, "attic", new_docker())
    monkeypatch.setattr(fanout, "PATIENCE_SECONDS", 1)
    monkeypatch.setattr(fanout, "BRIEF_PATIENCE_SECONDS", 0.3)

    status, why = await fleet.ask("/status"), await fleet.ask("why is plex down?")
    asking = asyncio.create_task(fleet.ask("/problems", seen=(problems := Seen())))
    await until(lambda: problems.replies)
    early = problems.text
    awake.set()
    await asking

    assert "1 unknown" in status.text
    assert "❔ The host attic is slow to answer, or gone." in status.text
    assert "plex is down on nas" in why.text
    assert "Not searched, as I got no list of containers: attic." in why.text
    assert "Still waiting for attic" in early
    assert "No problem found in 0 containers on attic" in problems.text


async def test_a_host_that_is_one_application_has_no_containers_to_miss(fleet):
    fleet.app.add_host("shop", docker=False)

    status, problems = await fleet.ask("/status"), await fleet.ask("/problems")

    assert "✓ shop" in status.text
    assert "unknown" not in status.text
    assert "shop" not in problems.text
    assert "✓ shop answers" in (await fleet.ask("is shop up?")).text


async def test_marks_keep_to_their_host(fleet):
    await fleet.ask("/private caddy@pi")

    assert "caddy on the pi" not in (await fleet.ask("/logs caddy@pi")).text
    assert "caddy at home" in (await fleet.ask("/logs caddy@local")).text


async def test_a_secret_of_any_host_is_screened(fleet):
    assert "quince" not in await fleet.services.screen.redact("is quince-harbour-91x7 still right?")


async def test_the_audit_log_is_filtered_by_host(fleet):
    await fleet.ask("/logs caddy@pi")
    await fleet.ask("/logs caddy@local")

    for wanted in ("pi", "host:pi", "caddy@pi"):
        lines = [line for line in (await fleet.ask(f"/audit {wanted}")).text.splitlines() if "#" in line]
        assert [line.split(maxsplit=3)[3] for line in lines] == ["container_logs caddy on pi · Aino"]
    assert "The chain is whole" in (await fleet.ask("/audit verify")).text

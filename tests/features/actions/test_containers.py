import pytest

from tests.adapter.client import Adapter
from tests.support.fake_swarm import FakeSwarm

COMPOSE = "com.docker.compose.project."


async def test_a_project_starts_in_dependency_order_and_stops_in_reverse(app, fake_docker, shop):
    stopped = await app.approved("stop the shop stack")
    await app.tap(await app.tap(stopped, "Undo"), "Approve")
    order = ["c-db", "b-api", "a-web"]
    assert fake_docker.writes == [*(("stop", n) for n in reversed(order)), *(("start", n) for n in order)]


async def test_the_approval_names_what_depends_on_a_container(app, shop):
    assert "Also affects: b-api" in (await app.ask("/stop c-db")).text


async def test_a_restart_takes_along_what_shares_the_network(app, fake_docker):
    vpn = fake_docker.add("gluetun")
    fake_docker.add("deluge", network_mode=f"container:{vpn.id}")
    fake_docker.add("idle", network_mode="container:gluetun", state="exited")
    asked = await app.ask("/restart gluetun")
    assert "shares a network with gluetun" in asked.text
    await app.tap(asked, "Approve")
    assert fake_docker.writes == [("restart", "gluetun"), ("restart", "deluge")]


async def test_where_only_recreating_helps_the_command_is_given(app, fake_docker):
    labels = {COMPOSE + "working_dir": "/srv/my media", COMPOSE + "config_files": "/srv/my media/vpn.yml"}
    fake_docker.add("deluge", project="media", network_mode=f"container:{'0' * 64}", labels=labels)
    seen = await app.ask("/restart deluge")
    command = "docker compose -p media -f '/srv/my media/vpn.yml' up -d --force-recreate --no-deps deluge"
    assert (f"cd '/srv/my media' && {command}" in seen.text, seen.buttons) == (True, [])


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"labels": {"tonttu.own-stack": "true"}}, "own stack"),
        ({"project": "tonttu"}, "own stack"),
        ({"labels": {"tonttu.protected": "True"}}, "label"),
        ({"ports": {53: 5353}}, "DNS"),
        ({"image": "adguard/adguardhome:latest"}, "DNS"),
        ({"image": "pihole/pihole"}, "DNS"),
    ],
)
async def test_what_is_protected_is_refused_here_and_by_the_adapter(app, fake_docker, fields, reason):
    vpn = fake_docker.add("vpn")
    fake_docker.add("vital", network_mode=f"container:{vpn.id}", **fields)
    adapter = Adapter(docker_host=fake_docker.url, actions="ask")
    for name in ("vital", "vpn"):
        for action in ("stop", "restart"):
            seen = await app.ask(f"/{action} {name}")
            assert (reason in seen.text, seen.buttons) == (True, [])
            assert (await adapter.failure(f"{action}_container", name=name)).kind == "protected"
    assert fake_docker.writes == []


async def test_an_adapter_with_actions_off_has_no_write(fake_docker, jellyfin):
    assert await Adapter(docker_host=fake_docker.url).lacks("stop_container", name="jellyfin")
    assert not fake_docker.writes


async def test_a_dead_dns_server_may_be_started(app, fake_docker):
    fake_docker.add("pihole", image="pihole/pihole", state="exited", exit_code=1)
    await app.approved("/restart pihole")
    assert fake_docker.writes == [("start", "pihole")]


async def test_protect_covers_project_members_and_what_is_already_waiting(app, fake_docker, shop):
    earlier = await app.ask("/stop c-db")
    await app.ask("/protect c-db")
    assert "/protect" in (await app.tap(earlier, "Approve")).text
    asked = await app.ask("/stop shop")
    assert "Left out: c-db is protected" in asked.text
    await app.tap(asked, "Approve")
    await app.ask("/protect c-db off")
    await app.approved("/stop c-db")
    assert [name for _, name in fake_docker.writes] == ["a-web", "b-api", "c-db"]


async def test_start_greets_unless_it_is_given_a_name(app, fake_docker):
    fake_docker.add("db", state="exited")
    assert "Hello" in (await app.ask("/start")).text
    await app.approved("/start db")
    assert "already running" in (await app.ask("/start db")).text


async def test_the_check_outlives_a_restart_of_tonttu(app, launch, clock, fake_docker):
    db = fake_docker.add("db", health="unhealthy")
    await app.approved("/restart db")
    clock.move(seconds=5)
    assert await app.notices() == []
    clock.move(seconds=7)
    db.health = "healthy"
    assert await (await launch()).notices() == ["✅ db is healthy again after 12 s."]


async def test_a_fix_that_does_not_hold_brings_the_new_card(app, clock, fake_docker, jellyfin):
    await app.approved("/restart jellyfin")
    jellyfin.state, jellyfin.exit_code, jellyfin.logs = "exited", 1, ["FATAL: no space left on device"]
    clock.move(seconds=2)
    [notice] = await app.notices()
    assert "did not hold" in notice
    assert "no space left" in notice


@pytest.mark.parametrize(("actions", "exit_code", "fixes"), [("ask", 143, 1), ("ask", 1, 0), ("off", 143, 0)])
async def test_a_card_has_a_fix_only_where_it_helps(launch, fake_docker, actions, exit_code, fixes):
    logs = ["FATAL: no space left on device"] if exit_code == 1 else []
    fake_docker.add("db", state="exited", exit_code=exit_code, logs=logs)
    seen = await (await launch(actions)).ask("/why db")
    assert sum("start db" in button.command for button in seen.buttons) == fixes


@pytest.mark.parametrize("actions", ["ask", "off"])
async def test_a_swarm_service_is_left_to_the_owner_with_its_command(launch, fake_docker, actions):
    swarm = FakeSwarm(fake_docker)
    web, far = swarm.service("shop_web", stack="shop"), swarm.service("far")
    swarm.crash(web, age=90_000)
    task = swarm.task(web)
    swarm.node("worker")
    swarm.task(far, on="worker")
    swarm.service("idle", 0)
    app = await launch(actions)

    for asked, command in {
        "/restart shop_web": "update --force shop_web",
        "/restart shop": "update --force shop_web",
        f"/restart shop_web.1.{task['ID']}": "update --force shop_web",
        "/restart far": "update --force far",
        "/stop shop_web": "scale shop_web=0",
        "/start idle": "scale idle=1",
    }.items():
        told = (await app.ask(asked)).text
        assert "is a Swarm service" in told and f"docker service {command}" in told, asked
        assert "Approve" not in told and "TONTTU_ACTIONS" not in told
    assert not fake_docker.writes


async def test_a_task_on_a_swarm_worker_is_not_touched(app, fake_docker):
    labels = {"com.docker.swarm.service.id": "s1", "com.docker.swarm.service.name": "web"}
    fake_docker.add("web.1.abc", labels=labels)
    adapter = Adapter(DOCKER_HOST=fake_docker.url, actions="ask")

    assert "docker service update --force web" in (await app.ask("/restart web")).text
    assert (await adapter.failure("restart_container", name="web.1.abc")).kind == "protected"
    assert not fake_docker.writes


async def test_a_huge_project_is_refused_without_planning_all_of_it(app, fake_docker, monkeypatch):
    judged = []

    async def objection(context, layout, action, container):
        judged.append(container.name)
        return ""

    monkeypatch.setattr("tonttu_adapter.changes.planning.objection", objection)
    for number in range(60):
        fake_docker.add(f"media{number}", project="media")
    assert "over 40 containers" in (await app.ask("/restart media")).text
    assert len(judged) == 41

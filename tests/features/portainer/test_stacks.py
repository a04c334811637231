import pytest

from tests.support.fake_portainer_mcp import FakePortainerMcp
from tests.support.portainer_stub import DEPLOYING, EDGE_AGENT, FAILED, INACTIVE, KUBERNETES, SWARM_STACK
from tests.tools.fake_mcp import write_config

UP, SICK = {}, {"health": "unhealthy"}
CRASHED, DONE, STOPPED = ({"state": "exited", "exit_code": code} for code in (1, 0, 143))
TASK = {"labels": {"com.docker.stack.namespace": "shop", "com.docker.swarm.service.name": "shop_web"}}
ONE_OFF = CRASHED | {"labels": {"com.docker.compose.oneoff": "True"}}


@pytest.mark.parametrize(
    ("stack", "containers", "verdict"),
    [
        ({}, [UP, UP], "up"),
        ({}, [UP, DONE, ONE_OFF], "up"),
        ({}, [UP, STOPPED], "degraded"),
        ({}, [UP, SICK], "degraded"),
        ({}, [CRASHED, DONE], "down"),
        ({}, [STOPPED], "down"),
        ({}, [], "down"),
        ({"Status": INACTIVE}, [], "stopped"),
        ({"Status": INACTIVE}, [UP], "up"),
        ({"Status": FAILED}, [UP], "degraded"),
        ({"Status": DEPLOYING}, [], "starting"),
        ({"Type": SWARM_STACK}, [TASK | {"project": None}, TASK | CRASHED | {"project": None}], "up"),
        ({"Type": SWARM_STACK}, [], "unknown"),
        ({"environment": 9}, [], "unknown"),
        (None, [CRASHED], "down"),
        (None, [STOPPED], "stopped"),
    ],
)
async def test_a_stack_is_judged_by_its_containers(
    start_app, server, portainer, fake_docker, stack, containers, verdict
):
    if stack is not None:
        portainer.add_stack("shop", **stack)
    for number, fields in enumerate(containers):
        fake_docker.add(f"shop-{number}", **{"project": "shop", **fields})
    assert f"1 stack, 1 {verdict}\n" in (await (await start_app()).ask("/stacks")).text


async def test_what_cannot_be_read_is_unknown(start_app, server, portainer, fake_docker):
    portainer.add_stack("edge", portainer.add_environment("cabin", fake_docker.url, Type=EDGE_AGENT))
    portainer.add_stack("lost", portainer.add_environment("shed"))
    portainer.add_stack("pods", portainer.add_environment("k3s", Type=KUBERNETES))
    app = await start_app()
    text = (await app.ask("/stacks")).text
    assert "3 stacks, 3 unknown" in text and "cabin could not be read" in text and "HTTP 502" in text
    assert "cabin: down" in (await app.ask("/stacks environments")).text


async def test_lists_longer_than_one_reply_are_paged(start_app, server, portainer, fake_docker):
    for number in range(130):
        portainer.add_stack(f"app{number}")
        fake_docker.add(f"app{number}-web", project=f"app{number}", **(CRASHED if number == 129 else UP))
    app = await start_app()
    assert "130 stacks, 1 down, 129 up" in (await app.ask("/stacks")).text
    server.most_chars = 9000
    assert "PORTAINER_MAX_RESPONSE_CHARS" in (await app.ask("/stacks")).text


async def test_questions_get_the_card_with_no_model(start_app, server, portainer, fake_docker):
    portainer.add_stack("shop")
    fake_docker.add("shop-db", project="shop", logs=["FATAL: disk full"], **CRASHED)
    app = await start_app(TONTTU_MODEL="none")
    for question in (
        "which Portainer stacks are down?",
        "are all my stacks up",
        "is anything broken in portainer?",
        "Welche Portainer-Stacks sind ausgefallen?",
        "mitkä Portainerin pinot ovat alhaalla?",
    ):
        seen = await app.ask(question)
        assert "✗ shop on nas down, 0/1\n✗ shop-db: Exited (1)" in seen.text, question
    assert "FATAL: disk full" in (await app.ask(seen.buttons[0].command)).text
    server.calls.clear()
    for question in ("why is portainer down?", "why is the shop stack down?", "shop is red in portainer"):
        await app.ask(question)
    assert server.calls == []


async def test_an_unknown_stack_gets_the_nearest(start_app, server, portainer):
    portainer.add_stack("media")
    seen = await (await start_app()).ask("/stacks medai")
    assert seen.failed and "There is: media" in seen.text


async def test_a_server_that_can_write_is_not_used_for_docker(start_app, portainer, tmp_path):
    portainer.add_stack("shop")
    with FakePortainerMcp(portainer, read_only=False) as server:
        write_config(tmp_path / "config", portainer={"url": server.url, "allow": ["docker_proxy"]})
        text = (await (await start_app()).ask("/stacks")).text
    assert "1 unknown" in text and "PORTAINER_READ_ONLY=1" in text


async def test_without_portainer_it_says_how(start_app):
    app = await start_app()
    assert "tonttu connect portainer" in (await app.ask("/stacks")).text
    assert await app.calls() == []

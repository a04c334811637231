import json

import pytest
from mcp import Client

from tests.adapter.client import Adapter
from tonttu_adapter.schema import ContainerDetails, ContainerList, Port


async def test_tools_are_read_only_and_flat_and_listing_them_leaves_docker_alone(adapter, fake_docker):
    async with Client(adapter.server) as client:
        tools = (await client.list_tools()).tools
    assert fake_docker.requests == []
    for tool in tools:
        assert (tool.annotations.read_only_hint, tool.annotations.open_world_hint) == (True, False)
        assert tool.output_schema is None
        assert len(json.dumps([tool.description, tool.input_schema])) < 400
        for field in tool.input_schema["properties"].values():
            assert {"type"} <= field.keys() <= {"type", "description", "enum"}


async def test_listing_takes_one_call_and_puts_the_broken_first(adapter, fake_docker):
    rule = {"traefik.http.routers.a.rule": "Host(`Shop.example.org`) || Host(`shop.lan`) && Path(`/x`)"}
    fake_docker.add("app", project="shop", ports={8080: 80}, labels=rule | {"caddy_0": "http://c.lan:80"})
    fake_docker.add("job", state="exited")
    fake_docker.add("sick", health="unhealthy")
    fake_docker.add("zombie", state="restarting", exit_code=137)

    sick, zombie, app, job = (await adapter.data(ContainerList, "list_containers")).containers

    assert fake_docker.requests == ["/version", "/containers/json", "/info"]
    assert (sick.health, zombie.exit_code, job.condition) == ("unhealthy", 137, "stopped")
    assert (app.project, app.service, app.replica) == ("shop", "app", 1)
    assert app.ports == [Port(host_port=8080, container_port=80)]
    assert app.hosts == ["c.lan", "shop.example.org", "shop.lan"]


async def test_a_thousand_containers_make_a_short_text(adapter, fake_docker):
    for number in range(1000):
        fake_docker.add(f"app-{number}", project=f"stack-{number // 5}")
    fake_docker.add("zebra", state="exited", exit_code=1)
    text = await adapter.text("list_containers")
    assert text.startswith("1,001 containers: 1 broken, 1,000 running.\nzebra: Exited (1)")
    assert len(text) < 1500


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        ({"name": "Shop"}, ["db", "app"]),
        ({"name": "all"}, ["db", "app", "job"]),
        ({"state": "broken"}, ["db"]),
        ({"state": "stopped"}, ["db", "job"]),
        ({"state": "Exited"}, ["db", "job"]),
        ({"name": "", "state": None, "invented": 1}, ["db", "app", "job"]),
    ],
)
async def test_listing_filters(adapter, fake_docker, arguments, names):
    fake_docker.add("app", project="shop")
    fake_docker.add("db", project="shop", state="exited", exit_code=1)
    fake_docker.add("job", state="exited")
    listing = await adapter.data(ContainerList, "list_containers", **arguments)
    assert [container.name for container in listing.containers] == names


async def test_inspecting_states_the_real_name_and_the_cause(adapter, fake_docker):
    fake_docker.add("jellyfin", state="exited", exit_code=137, oom_killed=True, ports={8096: 8096})
    result = await adapter.call("inspect_container", name="jelyfin")
    details = ContainerDetails.model_validate(result.structured_content)
    assert result.meta["tonttu/subject"] == "jellyfin"
    assert (details.exit_code, details.oom_killed, details.ports[0].host_port) == (137, True, 8096)
    assert "Out of memory" in result.content[0].text


@pytest.mark.parametrize(
    ("tool", "arguments", "kind", "said"),
    [
        ("inspect_container", {"name": "db"}, "ambiguous", "db1, db2"),
        ("inspect_container", {"name": "db3"}, "not_found", "db1, db2"),
        ("inspect_container", {"name": "../../info"}, "not_found", "No container"),
        ("inspect_container", {}, "invalid", "name: field required"),
        ("container_logs", {"name": "db1", "tail": "lots"}, "invalid", "tail"),
        ("container_logs", {"name": "db1", "since": "whenever"}, "invalid", "try 30m"),
    ],
)
async def test_a_wrong_call_gets_one_sentence(adapter, fake_docker, tool, arguments, kind, said):
    fake_docker.add("db1")
    fake_docker.add("db2")
    failure = await adapter.failure(tool, **arguments)
    assert failure.kind == kind
    assert said in failure.message


async def test_recovers_when_docker_returns_as_another_version(adapter, fake_docker):
    fake_docker.api_versions = ("1.12", "1.41")
    assert await adapter.text("list_containers") == "No containers."
    fake_docker.down = True
    assert "start Docker" in (await adapter.failure("list_containers")).message
    fake_docker.down, fake_docker.api_versions = False, ("1.44", "1.52")
    assert await adapter.text("list_containers") == "No containers."


async def test_an_upgrade_between_two_calls_goes_unnoticed(adapter, fake_docker):
    fake_docker.api_versions = ("1.12", "1.41")
    await adapter.text("list_containers")
    fake_docker.api_versions = ("1.44", "1.52")
    assert await adapter.text("list_containers") == "No containers."


async def test_a_missing_socket_or_a_wrong_address_names_its_cure(tmp_path):
    missing = await Adapter(docker_host=f"unix://{tmp_path}/none").failure("list_containers")
    malformed = await Adapter(docker_host="carrier://pigeon").failure("list_containers")
    assert missing.kind == malformed.kind == "unavailable"
    assert "start Docker" in missing.message
    assert "unix:///" in malformed.message


async def test_a_wedged_container_is_reported_and_hides_no_other(fake_docker):
    fake_docker.add("stuck", wedged=True)
    fake_docker.add("web", logs=["ready"])
    adapter = Adapter(docker_host=fake_docker.url, docker_timeout=0.5)
    assert "ready" in await adapter.text("container_logs", name="web")
    assert "did not answer" in (await adapter.failure("inspect_container", name="stuck")).message

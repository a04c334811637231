import pytest

from tests.support.fake_swarm import FakeSwarm, ago
from tonttu_adapter.findings.schema import Report
from tonttu_adapter.schema import ContainerDetails, ContainerList

SECRET = "correct-Horse-42"


@pytest.fixture
def swarm(fake_docker):
    return FakeSwarm(fake_docker)


async def why(adapter, name="web", **options):
    (diagnosis,) = (await adapter.data(Report, "diagnose", name=name, **options)).diagnoses
    return diagnosis


async def test_an_engine_that_is_no_manager_is_asked_for_its_role_once(adapter, fake_docker):
    for _ in range(3):
        await adapter.text("list_containers")

    assert fake_docker.requests.count("/info") == 1
    assert set(fake_docker.requests) == {"/version", "/info", "/containers/json"}


async def test_a_service_is_listed_once_in_place_of_its_tasks(adapter, swarm, fake_docker):
    fake_docker.add("plain")
    web = swarm.service("shop_web", 2, stack="shop")
    swarm.crash(web, age=90_000)
    swarm.task(web)
    task = swarm.task(web, slot=2, logs=["hello"])

    plain, service = (await adapter.data(ContainerList, "list_containers")).containers

    assert (plain.name, service.project, service.service) == ("plain", "shop", "web")
    assert (service.condition, service.status) == ("running", "Swarm service, 2/2 running")
    assert (await why(adapter, f"shop_web.2.{task['ID']}")).verdict == "healthy"


@pytest.mark.parametrize(
    ("state", "error", "kind", "words"),
    [
        ("pending", "scheduling constraints not satisfied on 1 node", "unmet_constraint", "labels.ssd==true"),
        ("pending", "insufficient resources on 1 node", "insufficient_resources", "reserves 64 GiB"),
        ("pending", "host-mode port already in use on 1 node", "port_in_use", "already in use"),
        ("pending", "unsupported platform on 1 node", "wrong_architecture", "platform"),
        ("pending", "max replicas per node limit exceed", "too_many_replicas", "max_replicas_per_node"),
        ("pending", "something new", "no_suitable_node", "something new"),
        ("rejected", "No such image: app:1", "missing_image", "app:1 is missing"),
        ("rejected", "bind source path does not exist: /srv/x", "mount_failed", "/srv/x"),
        ("failed", "Bind for 0.0.0.0:80 failed: port is already allocated", "port_in_use", "port 80"),
        ("preparing", "", "task_stuck", "“preparing” for 60 min"),
    ],
)
async def test_a_service_with_no_running_container_gets_its_cause(adapter, swarm, state, error, kind, words):
    wishes = {
        "Placement": {"Constraints": ["node.labels.ssd==true"]},
        "Resources": {"Reservations": {"MemoryBytes": 64 << 30}},
    }
    swarm.task(
        swarm.service("web", **wishes), state, f"no suitable node ({error})" if state == "pending" else error
    )

    diagnosis = await why(adapter)

    assert (diagnosis.verdict, diagnosis.kind) == ("down", kind)
    assert words in diagnosis.cause
    assert any(error in line.text for line in diagnosis.evidence)


async def test_a_task_on_a_node_that_is_down_does_not_count_as_running(adapter, swarm):
    swarm.node("pi", "down")
    web = swarm.service("web", Placement={"Constraints": ["node.hostname==pi"]})
    swarm.task(web, on="pi")
    swarm.task(web, "pending", "no suitable node (1 node not available for new tasks)", age=20)
    everywhere = swarm.service("agent", None)
    swarm.task(everywhere)
    swarm.task(everywhere, on="pi")

    report = await adapter.data(Report, "diagnose")

    assert [(each.container, each.kind) for each in report.diagnoses] == [("web", "node_down")]
    assert "The Swarm node pi is down." in [each.cause for each in report.host]


@pytest.mark.parametrize("node", ["manager", "pi"])
async def test_a_loop_is_read_from_the_last_failed_task_though_the_next_runs(adapter, swarm, node):
    swarm.node("pi")
    web = swarm.service("web", container={"Env": [f"DB_PASSWORD={SECRET}"]})
    for age in (30, 10):
        swarm.crash(web, on=node, age=age, logs=[f"FATAL: the licence {SECRET} is unreadable"])
    swarm.task(web, on=node, age=2)

    diagnosis = await why(adapter)

    assert (diagnosis.verdict, diagnosis.restart_helps) == ("down", False)
    assert "keeps exiting with code 1 after logging: “FATAL: the licence [redacted] is" in diagnosis.cause
    assert diagnosis.next_step.command == "docker service logs --tail 100 web"


async def test_secrets_of_a_service_that_never_ran_are_masked(adapter, swarm):
    web = swarm.service(
        "web", container={"Env": [f"API_TOKEN={SECRET}"], "Args": ["--password", "s3cr3t-pw"]}
    )
    swarm.task(web, "rejected", f"cannot use {SECRET} or s3cr3t-pw")

    for tool in ("diagnose", "inspect_container", "list_containers", "container_snapshots"):
        said = (await adapter.call(tool, name="web")).model_dump_json()
        assert "web" in said
        assert SECRET not in said
        assert "s3cr3t-pw" not in said


async def test_the_log_of_a_private_service_is_not_read(adapter, swarm):
    swarm.crash(swarm.service("web", labels={"tonttu.private": "true"}), logs=["ERROR: my diary"])

    assert (await adapter.failure("container_logs", name="web")).kind == "private"
    assert "diary" not in (await why(adapter)).model_dump_json()


@pytest.mark.parametrize(
    ("has_failed", "hours", "verdict"), [(True, 1, "degraded"), (True, 30, "healthy"), (False, 1, "healthy")]
)
async def test_a_rollback_is_news_only_if_recent_and_forced(adapter, swarm, has_failed, hours, verdict):
    web = swarm.service("web")
    times = {"StartedAt": ago(hours=hours + 1), "CompletedAt": ago(hours=hours)}
    web["UpdateStatus"] = {"State": "rollback_completed", **times}
    if has_failed:
        new = swarm.crash(web, age=hours * 3600, logs=["ERROR: unknown flag"])
        new["Spec"]["ContainerSpec"] = {"Image": "app:2"}
    swarm.task(web, age=hours * 3600 - 10)

    diagnosis = await why(adapter)

    assert diagnosis.verdict == verdict
    assert ("unknown flag" in diagnosis.cause and "rolled" in diagnosis.cause) == (verdict == "degraded")


async def test_what_rests_or_starts_is_no_problem(adapter, swarm):
    swarm.service("off", 0)
    swarm.task(swarm.service("job", RestartPolicy={"Condition": "none"}), "complete")
    swarm.task(swarm.service("cron", RestartPolicy={"Condition": "any", "Delay": 3600 * 10**9}), "complete")
    mended = swarm.service("mended")
    swarm.crash(mended, age=20)["Spec"]["ContainerSpec"] = {"Image": "app:0"}
    swarm.task(mended, "preparing", age=5)

    report = await adapter.data(Report, "diagnose")

    assert [(each.container, each.verdict) for each in report.diagnoses] == [("mended", "starting")]
    assert report.stopped == ["off"]


async def test_blame_reaches_a_service_that_has_no_container(adapter, swarm):
    network = [{"Target": "b2", "Aliases": ["db"]}]
    swarm.task(swarm.service("shop_db", stack="shop", Networks=network), "rejected", "No such image: app:1")
    web = swarm.service("shop_web", stack="shop", Networks=[{"Target": "b2"}])
    swarm.crash(web, age=3, logs=["Error: getaddrinfo ENOTFOUND db"])

    diagnosis = await why(adapter)

    assert (diagnosis.chain, diagnosis.kind) == (["shop_web", "shop_db"], "missing_image")


async def test_a_manager_with_no_leader_still_lists_its_containers(adapter, swarm):
    swarm.task(swarm.service("web"))
    swarm.has_leader = False

    listing = await adapter.data(ContainerList, "list_containers")

    assert len(listing.containers) == 1
    assert "does not have a leader" in listing.notes[0]
    assert (await adapter.data(Report, "diagnose")).unreadable == listing.notes
    assert (await adapter.failure("container_logs", name="web", private=["web"])).kind == "private"


async def test_networks_that_an_older_client_named_beside_the_template_count(adapter, swarm):
    swarm.service("web")["Spec"]["Networks"] = [{"Target": "b1"}]
    details = await adapter.data(ContainerDetails, "inspect_container", name="web")
    assert [each.network for each in details.networks] == ["bridge"]

import asyncio

import pytest

from bench import stage, staging
from bench.accuracy import Approach, Plan, measure
from bench.cases import Case, KnownStack
from bench.product import ask, fresh_app, text_of
from bench.recorder import recording
from tests.support.fake_ollama import MODEL, calls, says
from tests.support.harness import until
from tonttu.core.errors import Problem


@pytest.fixture
def case(containers, monkeypatch):
    """A fault that needs only a shell, so that the tests' small image will do."""
    monkeypatch.setattr(staging, "BASE_IMAGE", containers.image)
    return Case(
        name="missing-file",
        set="development",
        project=containers.prefix,
        question=f"why is {containers.prefix} down?",
        facts=[["index.db"]],
        services={"app": {"run": "cat /data/index.db", "volumes": ["data:/data"]}},
        ready=[{"service": "app", "status": "exited"}],
    )


def everything(client):
    things = (*client.containers.list(all=True, sparse=True), *client.volumes.list(), *client.networks.list())
    return {thing.id for thing in things} | {tag for image in client.images.list() for tag in image.tags}


async def test_the_first_request_is_counted_by_ollama(ollama, fake_docker, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", fake_docker.url)
    ollama.script(calls(("no_such_tool", {})), says("Good day."))
    async with recording(ollama.url) as recorder, fresh_app(MODEL, recorder.url) as app:
        assert await recorder.first_request() is None
        seen = await ask(app, "hello")
        size = await recorder.first_request()
    assert text_of(seen.words) == "Good day."
    assert ollama.warm_ups[-1]["messages"] == ollama.requests[0]["messages"]
    assert size.tokens == pytest.approx(size.characters / ollama.chars_per_token, rel=0.2)


@pytest.mark.docker
async def test_each_approach_is_scored_and_nothing_is_left(docker_client, containers, case, ollama):
    bystander = containers.run("bystander", "echo private; sleep 600")
    before = everything(docker_client)
    logs = [("container_logs", {"name": name}) for name in (case.container("app"), bystander.name)]
    ollama.script(says("I cannot tell."), calls(*logs), says("It lacks index.db."))
    stack = KnownStack(project="unused", services=case.services, ready=case.ready, questions=[])
    results = await measure(docker_client, Plan([case], stack, baseline_sample=1), MODEL, ollama.url)
    assert {result.approach: result.score.right for result in results} == {
        Approach.CARD: True,
        Approach.WORDS: False,
        Approach.BASELINE: True,
    }
    staged_log, other_log = (message["content"] for message in ollama.requests[-1]["messages"][-2:])
    assert "index.db" in staged_log
    assert "private" not in other_log
    assert everything(docker_client) == before


@pytest.mark.docker
@pytest.mark.parametrize("more_servers", [False, True])
async def test_only_the_image_that_a_case_needs_must_exist(
    docker_client, containers, case, monkeypatch, more_servers
):
    needed, other = ("SERVERS_IMAGE", "BASE_IMAGE") if more_servers else ("BASE_IMAGE", "SERVERS_IMAGE")
    monkeypatch.setattr(staging, needed, containers.image)
    monkeypatch.setattr(staging, other, "tonttu-lab/absent")
    monkeypatch.setattr(
        type(docker_client.images), "build", lambda *_, **__: pytest.fail("It built an image.")
    )
    service = case.services["app"].model_copy(update={"more_servers": more_servers})
    async with stage.staged(docker_client, [case.model_copy(update={"services": {"app": service}})]):
        assert b"index.db" in docker_client.api.logs(case.container("app"))


@pytest.mark.docker
async def test_a_name_clash_is_refused_and_touches_nothing(docker_client, containers, case):
    containers.create("app-1")
    before = everything(docker_client)
    with pytest.raises(Problem, match="is taken"):
        async with stage.staged(docker_client, [case]):
            pass
    assert everything(docker_client) == before


@pytest.mark.docker
async def test_an_interruption_while_staging_cleans_up(docker_client, case):
    before = everything(docker_client)
    never = case.model_copy(update={"ready": [case.ready[0].model_copy(update={"status": "paused"})]})
    task = asyncio.create_task(stage.staged(docker_client, [never]).__aenter__())
    await until(lambda: docker_client.api.containers(all=True, filters={"name": case.project}))
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert everything(docker_client) == before

import asyncio

import pytest

from tests.support.fake_forge import git
from tests.support.gitops import COMPOSE
from tests.support.harness import until
from tonttu_adapter.errors import AdapterError
from tonttu_adapter.patching.runner_link import ask_runner
from tonttu_adapter.patching.schema import RunnerRequest
from tonttu_adapter.settings import AdapterSettings
from tonttu_runner.config import ConfigError, read_config

RAISED = COMPOSE.replace("512m", "2g")


@pytest.fixture(autouse=True)
def driven(gitops, fake_docker):
    gitops.drive(fake_docker)


async def ask(gitops, wish, commit, previous=""):
    return await ask_runner(
        AdapterSettings(**gitops.settings), RunnerRequest(wish=wish, commit=commit, previous=previous)
    )


async def begin(gitops, commit):
    await ask(gitops, "deploy", commit, (await ask(gitops, "plan", commit)).plan.previous)


async def outcome(gitops, commit):
    async with asyncio.timeout(30):
        while (found := (await ask(gitops, "status", commit)).deployment).state.endswith(("ing", "ing_back")):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    return found


async def deploy(gitops, files):
    await begin(gitops, commit := gitops.merged(files))
    return await outcome(gitops, commit)


async def test_that_one_commit_is_deployed_and_not_what_came_after(gitops, fake_docker):
    start, wanted = git(gitops.root, "rev-parse", "HEAD"), gitops.commit({"compose.yaml": RAISED})
    gitops.commit({"compose.yaml": RAISED.replace("10.9", "broken")})
    git(gitops.root, "reset", "--hard", start)
    async with gitops.runner(fake_docker):
        await begin(gitops, wanted)
        assert (await outcome(gitops, wanted)).report == "Recreated and well: jellyfin."
        assert (await ask(gitops, "deploy", wanted, start)).deployment.state == "healthy"
    assert gitops.applied.read_text() == RAISED and git(gitops.root, "rev-parse", "HEAD") == wanted


@pytest.mark.parametrize(
    "text",
    [
        COMPOSE.replace("10.9", "broken"),
        COMPOSE.replace("postgres:16\n", "postgres:16\n    command: broken\n"),
    ],
    ids=["an image without data", "a setting of a service with data"],
)
async def test_a_failure_is_rolled_back(gitops, fake_docker, text):
    async with gitops.runner(fake_docker):
        ended = await deploy(gitops, {"compose.yaml": text})
    assert ended.state == "rolled_back" and "exited with code 1" in ended.report
    assert gitops.applied.read_text() == (gitops.root / "compose.yaml").read_text() == COMPOSE


async def test_an_image_that_has_run_on_data_waits_for_the_owner(gitops, fake_docker):
    text = COMPOSE.replace("postgres:16", "postgres:17").replace("10.9", "broken")
    async with gitops.runner(fake_docker):
        held = await deploy(gitops, {"compose.yaml": text})
        assert held.state == "held" and "db has data" in held.report
        assert gitops.applied.read_text() == text
        await ask(gitops, "roll_back", held.commit)
        assert (await outcome(gitops, held.commit)).state == "rolled_back"
    assert gitops.applied.read_text() == COMPOSE


async def test_a_rollback_that_does_not_help_says_so(gitops, fake_docker):
    async with gitops.runner(fake_docker, command=["sh", "-c", "echo password=tr0ub4dor-Zq; exit 3"]):
        ended = await deploy(gitops, {"compose.yaml": RAISED})
    assert ended.state == "broken" and "status 3:\npassword=[redacted]" in ended.report


async def test_a_deploy_that_a_stop_cut_short_goes_on(gitops, fake_docker):
    commit, begun = (
        gitops.merged({"compose.yaml": COMPOSE.replace("10.9", "broken")}),
        gitops.scratch / "begun",
    )
    async with gitops.runner(fake_docker, command=["sh", "-c", f"touch {begun}; sleep 60"]):
        await begin(gitops, commit)
        await until(begun.exists)
        with pytest.raises(AdapterError, match="under way"):
            await ask(gitops, "plan", commit)
    async with gitops.runner(fake_docker):
        assert (await outcome(gitops, commit)).state == "rolled_back"


async def test_nothing_unmerged_is_deployed_and_no_edit_is_lost(gitops, fake_docker):
    unmerged = git(gitops.root, "commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "Aside")
    (gitops.root / ".git" / "info").mkdir()
    (gitops.root / ".git" / "info" / "exclude").write_text(".env\n")
    commit = gitops.merged({"compose.yaml": RAISED, ".env": "A=theirs"})
    (gitops.root / ".env").write_text("A=mine")
    async with gitops.runner(fake_docker):
        with pytest.raises(AdapterError, match="not merged"):
            await begin(gitops, unmerged)
        with pytest.raises(AdapterError, match="has moved"):
            await ask(gitops, "deploy", commit, unmerged)
        await begin(gitops, commit)
        assert "Nothing was changed" in (await outcome(gitops, commit)).report
        (gitops.root / "compose.yaml").write_text("# mine\n")
        with pytest.raises(AdapterError, match=r"uncommitted edits \(compose.yaml\)"):
            await begin(gitops, commit)
    assert (gitops.root / ".env").read_text() == "A=mine"


@pytest.mark.parametrize(
    ("place", "rest", "said"),
    [
        ("live/runner.toml", 'command = "true"', "lies in the checkout"),
        ("runner.toml", 'command = "./deploy"', "lies in the checkout"),
        ("runner.toml", 'command = "sh deploy.sh"', "lies in the checkout"),
        ("runner.toml", 'command = "no-such-program"', "There is no program"),
        ("runner.toml", 'comand = "true"', "has no command"),
        ("runner.toml", "command = docker", "not valid TOML"),
        ("runner.toml", 'command = "true"\nhealth_seconds = inf', "finite number"),
        pytest.param("runner.toml", "command = " + "[" * 5000, "nested too deeply", id="nested"),
    ],
)
def test_the_command_is_the_owners_and_lies_outside_the_repository(gitops, place, rest, said):
    (file := gitops.scratch / place).write_text(f'\ufeffcheckout = "{gitops.root}"\r\n{rest}\r\n')
    with pytest.raises(ConfigError, match=said):
        read_config(file)


async def test_an_application_without_docker_is_judged_by_its_health_command(gitops, fake_docker):
    probe = {"health_command": ["grep", "-q", "10.9", str(gitops.applied)], "health_seconds": 0.01}
    async with gitops.runner(fake_docker, docker=False, **probe):
        assert (await deploy(gitops, {"compose.yaml": RAISED})).state == "healthy"
        assert (await deploy(gitops, {"compose.yaml": RAISED.replace("10.9", "11")})).state == "rolled_back"
    assert fake_docker.requests == []


async def test_what_cannot_be_seen_is_not_called_healthy(gitops, fake_docker):
    gitops.applied.write_text("services: {}")
    async with gitops.runner(fake_docker, command=["true"]):
        assert (await deploy(gitops, {"compose.yaml": RAISED})).state == "held"


async def test_data_whose_container_was_gone_is_not_rolled_back_either(gitops, fake_docker):
    gitops.applied.write_text("services: {}")
    async with gitops.runner(fake_docker):
        ended = await deploy(gitops, {"compose.yaml": COMPOSE.replace("postgres:16", "postgres:broken")})
    assert ended.state == "held"


@pytest.mark.parametrize("setting", ["DATABASE_URL: x", "APP_DB_HOST: nas.lan", "STORE: 'db:5432'"])
async def test_an_application_whose_database_lies_elsewhere_has_data_too(gitops, fake_docker, setting):
    text = COMPOSE.replace("10.9\n", f"broken\n    environment: {{{setting}}}\n")
    async with gitops.runner(fake_docker):
        ended = await deploy(gitops, {"compose.yaml": text})
    assert ended.state == "held" and "jellyfin has data" in ended.report

import json
import shutil

import pytest

from tests.adapter.client import Adapter
from tests.support.docker import unavailable
from tests.support.fake_forge import TOKEN, git
from tests.support.gitops import COMPOSE, PASSWORD
from tonttu_adapter.patching import errands
from tonttu_adapter.patching.forge import Forge
from tonttu_adapter.patching.names import STILL_WORKING
from tonttu_adapter.patching.sandbox import sandbox_trouble
from tonttu_adapter.patching.schema import Draft, Publication

RAISE = {"draft": 1, "fix": "memory", "name": "jellyfin", "value": "2g"}


@pytest.fixture
def start(gitops, fake_docker):
    return lambda **more: Adapter(docker_host=fake_docker.url, actions="ask", **gitops.settings | more)


async def published(adapter):
    draft = await adapter.data(Draft, "fix_draft", **RAISE)
    return await adapter.data(Publication, "publish_change", draft=1, commit=draft.commit)


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


async def test_the_live_checkout_is_untouched_and_nothing_of_its_own_runs(gitops, start, tmp_path):
    text = COMPOSE.replace("\n", "\r\n")
    gitops.commit({"compose.yaml": text})
    gitops.commit({".gitattributes": "* text eol=lf filter=mark -diff\n"})
    mark = f"touch {tmp_path}/ran"
    for setting in (
        "filter.mark.smudge",
        "filter.mark.clean",
        "core.fsmonitor",
        "uploadpack.packObjectsHook",
    ):
        git(gitops.root, "config", setting, mark)
    for name in ("post-checkout", "pre-commit", "reference-transaction"):
        (hook := gitops.root / ".git" / "hooks" / name).parent.mkdir(exist_ok=True)
        hook.write_text(f"#!/bin/sh\n{mark}\n")
        hook.chmod(0o755)
    gitops.declare(repo={})
    before = snapshot(gitops.root)
    publication = await published(start())
    assert snapshot(gitops.root) == before and not (tmp_path / "ran").exists()
    [clone] = tmp_path.glob("state/changes/*/clone.git")
    assert f"git pull {clone} {publication.branch}" in publication.link
    assert git(clone, "diff", "--numstat", f"{publication.branch}^!", "--text").split()[-1] == "compose.yaml"
    [file] = tmp_path.glob("state/changes/*/draft-1/compose.yaml")
    assert file.read_bytes() == text.replace("512m", "2g").encode()


@pytest.mark.parametrize(("flavour", "setting"), [("gitea", "auto"), ("github", "github")])
async def test_a_pull_request_is_opened_once_though_its_answer_is_lost(gitops, start, flavour, setting):
    forge = gitops.forge
    forge.flavour, forge.hangs_up_after_creating = flavour, True
    draft = await start(forge=setting).data(Draft, "fix_draft", **RAISE)
    assert (
        await start(forge=setting).failure("publish_change", draft=1, commit=draft.commit)
    ).kind == "uncertain"
    forge.pulls += [{"number": n, "branch": f"other-{n}", "state": "open"} for n in range(2, 60)]
    forge.pulls[-1]["is_broken"] = True
    adapter = start(forge=setting)
    found = await adapter.data(Publication, "follow_change", draft=1)
    assert (found.state, found.pull, found.merged_as) == ("open", 1, "")
    merged_as = forge.merge()
    again = await adapter.data(Publication, "publish_change", draft=1, commit=draft.commit)
    assert (again.state, again.merged_as, forge.branches()) == ("merged", merged_as, [])
    assert [method for method, _ in forge.requests].count("POST") == 1
    assert git(forge.bare, "show", "main:compose.yaml") == COMPOSE.replace("512m", "2g").strip()


@pytest.mark.parametrize("way", [["merge", "--no-ff", "--no-edit"], ["cherry-pick", "-x"]])
async def test_a_plain_branch_is_followed_into_the_default_one(gitops, start, way):
    adapter = start(forge="none")
    branch = (await published(adapter)).branch
    assert gitops.forge.branches() == [branch] and gitops.forge.requests == []
    git(gitops.root, "fetch", "--quiet")
    git(gitops.root, *way, f"origin/{branch}")
    merged_as = git(gitops.root, "rev-parse", "HEAD")
    gitops.commit({"later": "a"})
    assert (await adapter.data(Publication, "follow_change", draft=1)).merged_as == merged_as


async def test_only_the_diff_that_was_shown_is_published(gitops, start):
    adapter = start()
    shown = await adapter.data(Draft, "fix_draft", **RAISE)
    newer = await adapter.data(Draft, "edit_draft", draft=1, path="compose.yaml", old="10.9", new="10.10")
    assert "void" in (await adapter.failure("publish_change", draft=1, commit=shown.commit)).message
    gitops.declare(forbidden_paths=["compose.yaml"])
    assert "forbidden" in (await adapter.failure("publish_change", draft=1, commit=newer.commit)).message
    assert gitops.forge.branches() == []


async def test_a_draft_shows_no_secret_and_no_forbidden_file(gitops, start):
    (gitops.root / "link").symlink_to("private/a")
    git(gitops.root, "add", "link")
    gitops.commit({"private/a": "canary", ".env": "A=canary"})
    gitops.declare(forbidden_paths=["private/"])
    adapter = start()
    draft = await adapter.data(Draft, "fix_draft", draft=1, fix="image", name="db", value="16.4")
    assert "POSTGRES_PASSWORD: [redacted]" in draft.diff and draft.services == ("db",)
    assert "back it up first" in draft.notes[0]
    assert await adapter.text("read_draft", draft=1) == "compose.yaml"
    assert PASSWORD not in await adapter.text("read_draft", draft=1, path="compose.yaml")
    for text in ("canary", PASSWORD[:6]):
        assert await adapter.text("search_draft", draft=1, text=text) == "No file has that text."
    for path in ("private/a", "link", ".env", ".git", "../draft-1.json"):
        assert "canary" not in (await adapter.failure("read_draft", draft=1, path=path)).message


async def test_the_files_that_a_container_was_started_from_are_edited(gitops, start, fake_docker):
    override = "services:\n  jellyfin:\n    mem_limit: 1g\n"
    gitops.commit({"media/compose.yaml": COMPOSE, "media/gpu.yaml": override})
    adapter = start(repo_on_host="/srv/lab")
    assert len((await adapter.failure("fix_draft", **RAISE)).candidates) == 3
    used = "/srv/lab/media/compose.yaml,/srv/lab/media/gpu.yaml"
    labels = {"com.docker.compose.project.config_files": used}
    fake_docker.add("media-jellyfin-1", project="media", service="jellyfin", labels=labels)
    assert (await adapter.data(Draft, "fix_draft", **RAISE)).diff.startswith("--- media/gpu.yaml")


@pytest.mark.parametrize("folder", ["/opt/elsewhere", "{root}-old", "{root}/uncommitted"])
async def test_a_stack_from_elsewhere_is_not_taken_for_its_namesake(gitops, start, fake_docker, folder):
    used = f"{folder.format(root=gitops.root)}/compose.yaml"
    fake_docker.add("jellyfin", project="other", labels={"com.docker.compose.project.config_files": used})
    adapter = start()
    failure = await adapter.failure("fix_draft", **RAISE)
    assert f"{used}, which is not in the repository" in failure.message
    assert list(failure.candidates) == ["compose.yaml"]
    assert used in (await adapter.data(Draft, "fix_draft", **RAISE, path="compose.yaml")).notes[0]


async def test_a_stack_that_was_started_through_a_link_is_found(gitops, start, fake_docker, tmp_path):
    (tmp_path / "link").symlink_to(gitops.root)
    labels = {"com.docker.compose.project.config_files": f"{tmp_path}/link/compose.yaml"}
    fake_docker.add("jellyfin", project="media", labels=labels)
    assert not (await start().data(Draft, "fix_draft", **RAISE)).notes


async def test_a_manifest_may_stand_below_the_repositorys_top(gitops, start):
    manifest = (gitops.root / "tonttu.identity.json").read_text()
    gitops.commit({"nas/compose.yaml": COMPOSE, "nas/tonttu.identity.json": manifest})
    branch = (await published(start(repo=gitops.root / "nas"))).branch
    assert git(gitops.forge.bare, "diff", "--name-only", "main", branch) == "nas/compose.yaml"


async def test_the_adapter_holds_to_the_manifest_and_names_a_wrong_token(gitops, start):
    message = (await start(forge_token="wrong-" + TOKEN).failure("fix_draft", **RAISE)).message
    assert "TONTTU_ADAPTER_FORGE_TOKEN" in message and TOKEN not in message
    gitops.declare("audit")
    assert "does not allow edit_via_pr" in (await start().failure("fix_draft", **RAISE)).message


async def test_slow_work_goes_on_between_calls(gitops, start, monkeypatch):
    monkeypatch.setattr(errands, "PATIENCE_SECONDS", 0.001)
    adapter, answers = start(), []
    while not answers or answers[-1] == STILL_WORKING:
        answers.append(await adapter.text("fix_draft", **RAISE))
    assert answers[0] == STILL_WORKING and "+    mem_limit: 2g" in answers[-1]


async def test_checks_see_the_draft_and_nothing_else(gitops, start, monkeypatch):
    if trouble := sandbox_trouble():
        unavailable(trouble)
    monkeypatch.setenv("CANARY", "1")
    gitops.commit({".env": "A=1", "private/a": "a"})
    checks = {
        "sees the draft": "grep -q 2g compose.yaml && echo spoiled > compose.yaml",
        "has its own copy": 'grep -q 2g compose.yaml && test "$(ls -A)" = compose.yaml',
        "has no secrets": f'test -z "$CANARY" && test ! -e {gitops.scratch} && test ! -e /run',
        "has no network": "test $(grep -c : /proc/net/dev) = 1",
        "cannot write": "test ! -w /usr",
        "fails": "cat compose.yaml; false",
    }
    declared = [{"name": name, "command": command} for name, command in checks.items()]
    slow = {"name": "hangs", "command": ["sleep", "60"], "timeout_seconds": 1}
    gitops.declare(forbidden_paths=["private/"], checks=[*declared, slow])
    draft = await start().data(Draft, "fix_draft", **RAISE)
    assert [check.name for check in draft.checks if not check.passed] == ["fails", "hangs"]
    assert "[redacted]" in draft.checks[-2].output and PASSWORD not in json.dumps(draft.model_dump())
    assert "not passed" in (await start().failure("publish_change", draft=1, commit=draft.commit)).message


async def test_with_no_sandbox_nothing_is_proposed(gitops, start, monkeypatch, tmp_path):
    (tmp_path / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path))
    gitops.declare(checks=[{"name": "any", "command": ["true"]}])
    assert "install bubblewrap" in (await start().failure("fix_draft", **RAISE)).message
    assert not (await start().data(Draft, "show_draft", draft=1)).commit


@pytest.mark.parametrize(
    ("url", "clone_url", "is_github"),
    [
        ("git@github.com:aino/lab.git", "https://github.com/aino/lab.git", True),
        ("ssh://git@git.lan:2222/aino/lab", "https://git.lan/aino/lab.git", False),
        ("http://nas:3000/git/aino/lab/", "http://nas:3000/git/aino/lab.git", False),
    ],
)
def test_a_forge_is_found_from_any_of_its_addresses(url, clone_url, is_github):
    forge = Forge.at(url, "auto", TOKEN)
    assert (forge.clone_url, forge.is_github) == (clone_url, is_github)
    assert Forge.at("/srv/git/aino/lab.git", "auto", TOKEN) is None


async def test_a_namesake_is_not_edited_for_a_file_that_cannot_be_read(gitops, start, fake_docker):
    gitops.commit({"media/stack.yml": "services: {jellyfin: ["})
    labels = {"com.docker.compose.project.config_files": f"{gitops.root}/media/stack.yml"}
    fake_docker.add("jellyfin", project="media", labels=labels)
    assert "media/stack.yml is not valid YAML" in (await start().failure("fix_draft", **RAISE)).message


async def test_what_a_service_extends_counts(gitops, start):
    base = "{deploy: {resources: {limits: {memory: 1g}}}, logging: {driver: journald}}"
    app = "services:\n  app:\n    extends: {file: ../common.yaml, service: base}\n"
    gitops.commit({"common.yaml": f"services: {{base: {base}}}", "app/compose.yaml": app})
    adapter = start()
    diff = (await adapter.data(Draft, "fix_draft", draft=1, fix="memory", name="app")).diff
    assert "+          memory: 2g" in diff and "mem_limit" not in diff and "common" not in diff.split("@@")[0]
    assert "journald" in (await adapter.failure("fix_draft", draft=1, fix="logs", name="app")).message


async def test_a_service_with_no_container_is_not_taken_for_one_that_resembles_it(gitops, start, fake_docker):
    gitops.commit({"compose.yaml": COMPOSE.replace("  db:", "  jellyfin-stats:")})
    fake_docker.add("home-jellyfin-stats-1", project="home", service="jellyfin-stats", ports={8097: 80})
    adapter = start()
    draft = await adapter.data(Draft, "fix_draft", draft=1, fix="port", name="jellyfin")
    assert draft.title == "Move jellyfin from port 8096 to 8098"
    assert (await adapter.data(Draft, "fix_draft", **RAISE | {"name": "stats"})).services == (
        "jellyfin-stats",
    )

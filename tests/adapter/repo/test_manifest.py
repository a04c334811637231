import json

import pytest

from tests.adapter.client import Adapter
from tests.support.checkout import Checkout
from tonttu_adapter.errors import AdapterError
from tonttu_adapter.repo.manifest import parse_manifest
from tonttu_adapter.repo.schema import Identity


def parsed(**fields):
    return parse_manifest(json.dumps({"host_id": "shop", **fields}).encode())


def test_only_the_id_is_needed_and_nothing_is_allowed():
    assert parsed().granted == []
    assert parsed(capabilities={"deploy": True, "audit": False}, repo=None).granted == ["deploy"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_reads_as_windows_saves_it(encoding):
    text = '{\r\n"host_id": "shop", "display_name": "Käpy\u00a0Shop"\r\n}\r\n'
    assert parse_manifest(text.encode(encoding)) == parsed(display_name="Käpy Shop")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("{}", "host_id is missing"),
        ("[]", "must be an object"),
        ('{"host_id": "a",\n}', "line 2"),
        ('{"host_id": "my shop"}', "one word"),
        ('{"host_id": "a", "forbiddenPaths": []}', "write forbidden_paths"),
        ('{"host_id": "a", "forbidden_paths": ["x"], "forbidden_paths": []}', "stands twice"),
        ('{"host_id": "a", "forbidden_paths": ["a", "*.{pem,key}"]}', "forbidden_paths[1], braces"),
        ('{"host_id": "a", "forbidden_paths": ["*a*a*a*b"]}', "more than 3 stars"),
        pytest.param(
            json.dumps({"host_id": "a", "log_files": ["!"] * 201}), "more than 200 entries", id="long"
        ),
        ('{"host_id": "a", "forbidden_paths": ["!keep"]}', "cannot start with !"),
        ('{"host_id": "a", "forbidden_paths": ["se\\u200bcrets"]}', "cannot be seen"),
        ('{"host_id": "a", "log_files": ["../x.log"]}', "inside the manifest's folder"),
        ('{"host_id": "a", "capabilities": ["audit"]}', "audit, edit_via_pr, read_db, deploy"),
        ('{"host_id": "a", "capabilities": {"audit": "maybe"}}', "capabilities.audit"),
        ('{"host_id": "a", "capabilities": {"read_db": true}}', "needs a database"),
        ('{"host_id": "a", "database": {"url_env": "postgres://a:hunter2@db"}}', "not its value"),
        ('{"host_id": "a", "repo": {"url": "https://a:hunter2@git/x"}}', "no login"),
        ('{"host_id": "a", "repo": {"default_ref": "--upload-pack=x"}}', "a branch's name"),
        ('{"host_id": "a", "conventions_doc": "../x.md"}', "conventions_doc"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda text: text[:40],
)
def test_a_mistake_is_named(text, said):
    with pytest.raises(AdapterError) as caught:
        parse_manifest(text.encode())
    assert said in str(caught.value)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("glob", ["a/b", "a/b/", "./a/b/**", "/a/b/*", "a\\b", " A//B ", "b", "**/b/*"])
def test_a_folder_is_forbidden_however_it_is_written(glob):
    manifest = parsed(forbidden_paths=[glob])
    assert manifest.forbids("a/b/deep/file.txt")
    assert not manifest.forbids("a/bb/file.txt")


async def test_the_adapter_serves_it_and_names_what_it_cannot_find(tmp_path):
    checkout = Checkout(tmp_path).write("RULES.md", "Use tabs.\npassword: hunter22\n")
    checkout.declare("read_db", conventions_doc="RULES.md", database={"url_env": "NO_SUCH_URL"})
    adapter = Adapter(repo=tmp_path / "tonttu.identity.json", docker=False)
    identity = await adapter.data(Identity, "host_identity")
    assert identity.conventions == "Use tabs.\npassword: [redacted]"
    assert "set NO_SUCH_URL" in identity.warnings[0]
    assert await adapter.lacks("list_containers")


@pytest.mark.parametrize(
    "tool", ["repo_list", "repo_read", "repo_search", "repo_log", "repo_sql", "scan_repo"]
)
async def test_the_adapter_itself_refuses_what_is_not_granted(tmp_path, tool):
    Checkout(tmp_path).declare("edit_via_pr", "deploy")
    failure = await Adapter(repo=tmp_path, docker=False).failure(tool, path="a", text="abc")
    assert "does not allow" in failure.message

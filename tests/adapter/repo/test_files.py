import os
import re

import pytest

from tests.adapter.client import Adapter
from tests.support.checkout import Checkout


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path / "shop").declare("audit", log_files=["logs/*"]).write(".gitignore", "logs/\n")


@pytest.fixture
def adapter(checkout):
    return Adapter(repo=checkout.root, docker=False)


async def test_a_long_file_is_read_in_pages(checkout, adapter):
    checkout.write("src/a.py", "\ufeff" + "".join(f"value = {n}\r\n" for n in range(1, 1001)))
    assert await adapter.text("repo_list", path="src") == "src/a.py"
    first = await adapter.text("repo_read", path="src/a.py")
    assert first.startswith("src/a.py has 1,000 lines.\n1: value = 1\n")
    following = int(first.rpartition("from_line=")[2].rstrip(".]"))
    assert f"\n{following - 1}: " in first
    assert f"lines.\n{following}: value" in await adapter.text(
        "repo_read", path="src/a.py", from_line=following
    )


async def test_no_secret_is_read_or_guessed(checkout, adapter):
    checkout.write(".env", "DB_PASSWORD=plumtree77\n").write(".env.example", "DB_PASSWORD=\n")
    key = "-----BEGIN PRIVATE KEY-----\n" + "abcdefgh" * 8 + "\n-----END PRIVATE KEY-----\n"
    checkout.write("notes.txt", f"we use plumtree77 here\n{key}")
    (checkout.root / "settings").symlink_to(".env")
    for path in (".env", "settings"):
        assert (await adapter.failure("repo_read", path=path)).kind == "private"
    assert "DB_PASSWORD" in await adapter.text("repo_read", path=".env.example")
    assert "1: we use [redacted] here" in await adapter.text("repo_read", path="notes.txt")
    assert "abcdefgh" not in await adapter.text("repo_read", path="notes.txt", from_line=3)
    assert await adapter.text("repo_search", text="plumtr") == "No file has that text."


async def test_files_are_read_while_docker_is_down(checkout, tmp_path):
    adapter = Adapter(repo=checkout.write("a", "hello").root, DOCKER_HOST=f"unix://{tmp_path}/no.sock")
    assert "hello" in await adapter.text("repo_read", path="a")


async def test_a_search_is_literal_and_bounded(checkout, adapter):
    checkout.write("a.py", "x = (A+)+\n").write("b.py", "hit\n" * 100).write("logs/a", "(a+)+\n")
    assert await adapter.text("repo_search", text="(a+)+") == "a.py:1: x = (A+)+"
    many = await adapter.text("repo_search", text="hit")
    assert many.count("b.py:") == 40
    assert "stopped early" in many


async def test_the_end_of_the_newest_log(checkout, adapter):
    checkout.write("logs/old.log", "yesterday\n").write("src/a.py", "")
    os.utime(checkout.root / "logs/old.log", (0, 0))
    checkout.write("logs/app.log", "ERROR far back\n" + "fine\n" * 500_000 + "ERROR token=abc123xyz\nlast\n")
    assert (await adapter.text("repo_log", lines=1)).splitlines()[1:] == ["last", "Other logs: logs/old.log."]
    errors = await adapter.text("repo_log", search="error")
    assert errors.splitlines()[:2] == ["The end of logs/app.log, of its last 2 MB:", "ERROR token=[redacted]"]
    assert "yesterday" in await adapter.text("repo_log", path="old.log")
    assert "not a declared log" in (await adapter.failure("repo_log", path="src/a.py")).message


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "smtp_password: abcd quince ijkl # kept",
        "psk = my quince phrase\nkept = 1",
        "- PASSPHRASE=one ripe quince\n- kept",
        "api_key: >-\n  one\n\n  quince\nkept: 1",
        "- token: |\n    a: quince\n  kept: 1",
        "secret:\n  # kept\n  quince",
        "api_keys:\n- quince\nkept: 1",
        "- name: DB_PASSWORD\n  value: quince\n- name: MODE\n  value: kept",
        '{"name": "API_TOKEN",\n "value": "quince", "kept": 1}',
        '<add key="Password" value="quince" kept="1"/>',
        "define( 'DB_PASSWORD', 'quince' ); kept();",
        "secrets:\n  - kept\npassword:\n  file: kept",
    ],
)
async def test_a_value_is_masked_whole_wherever_it_stands(checkout, adapter, text, ending):
    checkout.write("a.conf", text.replace("\n", ending).encode())
    shown = await adapter.text("repo_read", path="a.conf")
    assert ("quince" in shown, shown.count("kept")) == (False, text.count("kept"))
    assert len(shown.splitlines()) == 1 + len(text.splitlines())
    assert await adapter.text("repo_search", text="quince") == "No file has that text."


@pytest.mark.parametrize("path", ["immich/.env", ".env.local", ".envrc", "stacks/a/db.env", "private/.env"])
async def test_each_stacks_secrets_are_known(checkout, adapter, path):
    checkout.declare("audit", log_files=["logs/*"], forbidden_paths=["private"])
    checkout.write(path, "DB_PASSWORD=plumtree77\n").write("logs/a", "refused plumtree77\n")
    assert "refused [redacted]" in await adapter.text("repo_log")


async def test_nothing_of_a_forbidden_env_file_comes_out(checkout, adapter, caplog):
    checkout.declare("audit", forbidden_paths=["private"])
    checkout.write("private/.env", "DB_PASSWORD=plumtree77\nOWNER=quince\n'quince is no setting\n")
    said = [await adapter.text("repo_search", text=text) for text in ("plumtree", "quince", "DB_PASSWORD")]
    said += [
        await adapter.text("repo_list"),
        (await adapter.failure("repo_read", path="private/.env")).message,
    ]
    assert not re.search("plumtree|quince|DB_PASSWORD", " ".join([*said, caplog.text]))


async def test_samples_do_not_crowd_out_the_files_with_secrets(checkout, adapter):
    for number in range(200):
        checkout.write(f"stack{number}/.env.example", "DB_PASSWORD=\n")
    checkout.write("stacks/a/.env", "DB_PASSWORD=plumtree77\n").write("logs/a", "refused plumtree77\n")
    assert "refused [redacted]" in await adapter.text("repo_log")


async def test_a_samples_values_are_no_secrets(checkout, adapter):
    checkout.write(".env.example", "DB_PASSWORD=shop_db\n").write("logs/a", "shop_db is away\n")
    assert "shop_db is away" in await adapter.text("repo_log")


@pytest.mark.parametrize("before", [100, 1000, 10_000])
async def test_a_hit_far_into_a_line_is_found_and_shown(checkout, adapter, before):
    line = "ok, " * before + "disk full, " + "ok, " * 200
    checkout.write("a.json", line).write("logs/a", line)
    assert "disk full" in await adapter.text("repo_search", text="Disk full")
    assert "disk full" in await adapter.text("repo_log", search="Disk full")


async def test_a_search_names_the_folders_that_it_could_not_list(checkout, adapter, monkeypatch):
    def scandir(folder, real=os.scandir):
        if str(folder).endswith("locked"):
            raise PermissionError
        return real(folder)

    checkout.write("locked/a", "needle")
    monkeypatch.setattr(os, "scandir", scandir)
    assert "cannot be listed: locked." in await adapter.text("repo_search", text="needle")

"""What an archive holds, and which archives are refused."""

import asyncio
import gzip
import io
import sqlite3
import tarfile
from contextlib import closing

import pytest

from tests.backup.conftest import files_in
from tests.support.workspace import Files
from tonttu.cli.backup import backup, restore
from tonttu.core.errors import Problem
from tonttu.settings import load_settings
from tonttu.store import occupancy
from tonttu.store.database import Database


def execute(path, sql):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(sql).fetchall()


async def create(path):
    async with Database.open(path) as database:
        await database.write("INSERT INTO notes (text) VALUES ('before')")


@pytest.fixture
def archive(tmp_path):
    asyncio.run(create(tmp_path / "data/tonttu.db"))
    Files(tmp_path).write(
        {
            "data/hosts/attic.pem": "key",
            "data/speech/model.bin": "fetched",
            "data/desktop/profile/Cache": "fetched",
            "config/telegram_token": "secret",
            "config/workspace/ääkköset and spaces.md": "rules",
        }
    )
    (tmp_path / "config/telegram_token").chmod(0o600)
    backup(str(tmp_path / "saved.tar.gz"))
    return tmp_path / "saved.tar.gz"


def repacked(archive, changes):
    out = io.BytesIO()
    with tarfile.open(archive) as old, tarfile.open(fileobj=out, mode="w:gz") as new:
        contents = {each.name: old.extractfile(each).read() for each in old if each.isfile()}
        for name, content in (contents | changes(contents)).items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            new.addfile(entry, io.BytesIO(content))
    return out.getvalue()


def with_statement(contents, sql):
    with closing(sqlite3.connect(":memory:")) as db:
        db.deserialize(contents["data/tonttu.db"])
        db.executescript(sql)
        return {"data/tonttu.db": db.serialize()}


def relabelled(contents, old, new):
    return {"tonttu-backup.json": contents["tonttu-backup.json"].replace(old, new)}


def test_a_restore_brings_back_the_owners_files_and_can_be_undone(archive, tmp_path):
    assert archive.stat().st_mode & 0o777 == 0o600
    assert b"fetched" not in gzip.decompress(archive.read_bytes())
    then = files_in(tmp_path / "config", tmp_path / "data/hosts")
    execute(tmp_path / "data/tonttu.db", "UPDATE notes SET text = 'after'")
    (tmp_path / "data/hosts/attic.pem").unlink()
    Files(tmp_path).write({"config/telegram_token": "other", "config/new/file.md": "new"})
    later = files_in(tmp_path / "config")

    restore(archive)
    assert files_in(tmp_path / "config", tmp_path / "data/hosts") == then
    assert (tmp_path / "config/telegram_token").stat().st_mode & 0o777 == 0o600
    assert (tmp_path / "data/speech/model.bin").exists() and (
        tmp_path / "data/desktop/profile/Cache"
    ).exists()
    assert execute(tmp_path / "data/tonttu.db", "SELECT text FROM notes") == [("before",)]

    [kept] = (tmp_path / "data/backups").iterdir()
    restore(kept)
    assert files_in(tmp_path / "config") == later
    assert execute(tmp_path / "data/tonttu.db", "SELECT text FROM notes") == [("after",)]


@pytest.mark.parametrize(
    ("data", "config"), [("one", "one"), ("one/deep/data", "one"), ("one", "one/config")]
)
def test_folders_may_be_the_same_or_lie_in_each_other(archive, tmp_path, monkeypatch, data, config):
    monkeypatch.setenv("TONTTU_DATA_DIR", str(tmp_path / data))
    monkeypatch.setenv("TONTTU_CONFIG_DIR", str(tmp_path / config))
    restore(archive)
    backup(f"{tmp_path}/again/")
    restore(next((tmp_path / "again").iterdir()))
    assert (tmp_path / config / "telegram_token").read_text() == "secret"
    assert (tmp_path / data / "hosts/attic.pem").read_text() == "key"
    assert execute(tmp_path / data / "tonttu.db", "SELECT text FROM notes") == [("before",)]


def test_a_linked_folder_is_saved_and_a_restore_changes_nothing_beyond_the_link(archive, tmp_path):
    Files(tmp_path).write({"dotfiles/runbook.md": "then"})
    (tmp_path / "config/runbooks").symlink_to(tmp_path / "dotfiles")
    (tmp_path / "config/loop").symlink_to(tmp_path / "config")
    backup(str(tmp_path / "linked.tar.gz"))
    (tmp_path / "dotfiles/runbook.md").write_text("now")
    restore(tmp_path / "linked.tar.gz")
    assert (tmp_path / "config/runbooks/runbook.md").read_text() == "then"
    assert (tmp_path / "dotfiles/runbook.md").read_text() == "now"


def test_the_data_folder_stays_where_this_machine_has_it(archive, tmp_path, monkeypatch):
    monkeypatch.delenv("TONTTU_DATA_DIR")
    (tmp_path / "config/tonttu.env").write_text(f"TONTTU_DATA_DIR={tmp_path / 'data'}\n")
    restore(archive)
    assert load_settings().data_dir == tmp_path / "data"


def test_a_ruined_database_is_kept_and_replaced(archive, tmp_path):
    (tmp_path / "data/tonttu.db").write_bytes(b"ruined " * 100)
    restore(archive)
    with tarfile.open(next((tmp_path / "data/backups").iterdir())) as kept:
        assert kept.extractfile("data/tonttu.db").read() == b"ruined " * 100


BAD_BYTES = {
    "empty": (lambda whole: b"", "not a backup"),
    "text": (lambda whole: b"hello", "not a backup"),
    "other gzip": (lambda whole: gzip.compress(b"hello"), "not a backup"),
    "half": (lambda whole: whole[: len(whole) * 9 // 10], "damaged"),
    "last byte": (lambda whole: whole[:-1], "damaged"),
    "checksum": (lambda whole: whole[:-6] + bytes([whole[-6] ^ 1]) + whole[-5:], "damaged"),
}
BAD_CONTENTS = {
    "newer format": (lambda old: relabelled(old, b'"format":1', b'"format":2'), "newer Tonttu"),
    "of the stack": (lambda old: relabelled(old, b"process", b"stack"), "make restore"),
    "newer database": (
        lambda old: with_statement(old, "INSERT INTO migrations VALUES ('9')"),
        "newer Tonttu",
    ),
    "other database": (lambda old: with_statement(old, "DROP TABLE migrations"), "no database of"),
    "torn database": (lambda old: {"data/tonttu.db": old["data/tonttu.db"][:-8192] + bytes(8192)}, "damaged"),
    "path that leaves": (lambda old: {"config/../../outside": b""}, "damaged"),
}


@pytest.mark.parametrize("fault", [*BAD_BYTES, *BAD_CONTENTS])
def test_a_bad_archive_is_refused_and_nothing_changes(archive, tmp_path, fault):
    spoil, sentence = (BAD_BYTES | BAD_CONTENTS)[fault]
    archive.write_bytes(spoil(archive.read_bytes()) if fault in BAD_BYTES else repacked(archive, spoil))
    before = files_in(tmp_path)
    with pytest.raises(Problem, match=sentence):
        restore(archive)
    assert files_in(tmp_path) == before


async def test_a_process_that_stays_is_not_robbed_of_its_database(tmp_path, monkeypatch):
    monkeypatch.setattr(occupancy, "PATIENCE_SECONDS", 0)
    async with Database.open(tmp_path / "data/tonttu.db"):
        backup(str(tmp_path / "saved.tar.gz"))
        with pytest.raises(Problem, match="Another process"):
            restore(tmp_path / "saved.tar.gz")
    assert not (tmp_path / "data/backups").exists()


def test_a_backup_overwrites_nothing_and_a_missing_file_is_named(archive, tmp_path):
    with pytest.raises(Problem, match="exists already"):
        backup(str(archive))
    with pytest.raises(Problem, match=r"gone\.tar\.gz \(No such file"):
        restore(tmp_path / "gone.tar.gz")

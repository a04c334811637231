"""systemd and SMART, on stand-in programs that answer as the real ones' manuals say."""

import json
import shlex
import time

import pytest

from tests.adapter.client import Adapter
from tonttu_adapter.findings.schema import Report
from tonttu_adapter.host.schema import Drives

TOOLS = ("failed_units", "host_journal", "smart_health")


class Programs:
    def __init__(self, folder):
        self.folder = folder

    def install(self, name, answers):
        """Each answer is for the calls that hold its key: what is printed, the exit status, the complaint."""
        cases = "".join(
            f"*{shlex.quote(key)}*) printf %s {shlex.quote(text)};"
            f" echo {shlex.quote(said)} >&2; exit {status};;\n"
            for key, (text, status, said) in answers.items()
        )
        path = self.folder / name
        path.write_text(f'#!/bin/sh\necho "$*" >>{path}.calls\ncase "$*" in\n{cases}esac\n')
        path.chmod(0o755)

    def calls(self, name):
        path = self.folder / f"{name}.calls"
        return path.read_text().splitlines() if path.exists() else []

    def drives(self, version=(7, 3), **reports):
        devices = [{"name": f"/dev/{n}", "info_name": f"/dev/{n}", "type": "scsi"} for n in reports]
        scan = json.dumps({"smartctl": {"version": version}, "devices": devices})
        answers = {
            f"/dev/{name}": (json.dumps(report), status, "") for name, (status, report) in reports.items()
        }
        self.install("smartctl", {"--scan": (scan, 0, ""), **answers})


def journal(*entries):
    now = {"__REALTIME_TIMESTAMP": str(int(time.time() * 1e6))}
    lines = (now | {"SYSLOG_IDENTIFIER": who, "MESSAGE": said} | dict(more) for who, said, *more in entries)
    return "\n".join(map(json.dumps, lines)), 0, ""


def ata(passed, **raw):
    table = [
        {"id": int(key[1:]), "name": "Some_Count", "when_failed": "", "raw": {"string": value}}
        for key, value in raw.items()
    ]
    return {
        "model_name": "WD40",
        "smart_status": {"passed": passed},
        "ata_smart_attributes": {"table": table},
    }


@pytest.fixture
def programs(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("TONTTU_ADAPTER_SYSTEM", "on")
    return Programs(tmp_path)


@pytest.fixture
def adapter(programs, fake_docker):
    return Adapter(docker_host=fake_docker.url)


@pytest.mark.parametrize(("contained", "reason"), [(True, "in a container"), (False, "not installed")])
async def test_what_is_out_of_reach_says_so_and_is_no_problem(programs, fake_docker, contained, reason):
    adapter = Adapter(docker_host=fake_docker.url, contained=contained)

    for tool in TOOLS:
        assert reason in (await adapter.failure(tool)).message
    assert (await adapter.data(Report, "diagnose")).unreadable == []


async def test_unknown_is_not_taken_for_well(adapter, programs):
    programs.install("systemctl", {"": ("", 1, "System has not been booted with systemd as init system")})
    programs.install(
        "journalctl", {"": ("", 1, "No journal files were opened due to insufficient permissions.")}
    )
    programs.drives(sda=(2, {"smartctl": {"messages": [{"string": "open failed: Permission denied"}]}}))

    for tool, cure in zip(TOOLS, ("systemd does not run", "systemd-journal", "only root"), strict=True):
        assert cure in (await adapter.failure(tool)).message


async def test_drives_are_judged_and_never_woken(adapter, programs):
    spent = {"smart_status": {"passed": False}, "nvme_smart_health_information_log": {"critical_warning": 4}}
    programs.drives(
        sda=(0, ata(True, a1="117440512", a5="0 (2000 0)")),
        sdb=(0, ata(True, a197="8")),
        sdc=(3, {}),
        sdd=(5, {}),
        sde=(8, spent),
    )

    drives = (await adapter.data(Drives, "smart_health")).drives

    assert [each.health for each in drives] == ["good", "worn", "asleep", "unknown", "failing"]
    assert (drives[1].remarks, drives[4].remarks) == (["8 pending sectors"], ["its reliability is degraded"])
    assert all("--device=sat,auto --nocheck=standby,3,5" in call for call in programs.calls("smartctl")[1:])


async def test_a_smartctl_that_might_wake_a_drive_is_not_used(adapter, programs):
    programs.drives((7, 2), sda=(0, ata(True)))

    assert "7.3" in (await adapter.failure("smart_health")).message
    assert programs.calls("smartctl") == ["--json=c --scan"]


@pytest.mark.parametrize("unit", ["--vacuum-time=1s", "-f", "a b", "x\n--rotate", "/dev/sda", "A=1", "*"])
async def test_no_text_becomes_an_option(adapter, programs, unit):
    programs.install("journalctl", {"": journal()})

    assert (await adapter.failure("host_journal", unit=unit)).kind == "invalid"
    assert programs.calls("journalctl") == []


async def test_the_journal_is_redacted_and_holds_no_containers_log(adapter, programs, fake_docker):
    fake_docker.add("db", env={"DB_PASSWORD": "correct-Horse-42"})
    entries = [
        ("backup", "tried correct-Horse-42"),
        ("backup", list(b"\x1b[31mred alert")),
        ("diary", "dear diary", ("CONTAINER_ID", "ab12")),
    ]
    programs.install("journalctl", {"": journal(*entries)})

    text = await adapter.text("host_journal", unit="backup")

    assert text.splitlines()[1:] == ["backup: tried [redacted]", "backup: red alert"]
    fake_docker.down = True
    assert await adapter.text("host_journal", unit="backup", search="alert") != text


async def test_all_three_feed_the_problems_and_have_commands(start_app, programs):
    failed = json.dumps([{"unit": "backup.service", "active": "failed", "description": "Nightly backup"}])
    programs.install("systemctl", {"": (failed, 0, "")})
    unit = journal(("restic", "Fatal: repository is locked"), ("systemd", "Failed with result 'exit-code'."))
    kernel = journal(("kernel", "I/O error, dev sdb, sector 8"), ("kernel", "I/O error, dev loop3, sector 0"))
    programs.install("journalctl", {"UNIT=backup.service": unit, "_TRANSPORT=kernel": kernel})
    programs.drives(sdb=(8, ata(False, a5="1975")))
    app = await start_app(TONTTU_MODEL="none")

    card = (await app.ask("anything wrong?")).text

    assert "The unit backup.service has failed: “restic: Fatal: repository is locked”" in card
    assert "/dev/sdb (WD40) fails its own SMART check: 1,975 reallocated sectors" in card
    assert "dev sdb, sector 8" in card
    assert "Nightly backup" in (await app.ask("/units")).text
    assert "failing" in (await app.ask("/smart")).text
    assert "exit-code" not in (await app.ask("/journal backup 2h locked")).text


@pytest.mark.parametrize("asked", ["50", "2h", "yesterday", "errors", '"I/O error"', "2h grep sdb"])
async def test_the_journal_needs_no_unit(start_app, programs, asked):
    programs.install("journalctl", {"": journal(("kernel", "I/O error, dev sdb"))})
    app = await start_app(TONTTU_MODEL="none")

    assert not (await app.ask(f"/journal {asked}")).failed
    [call] = programs.calls("journalctl")
    assert "UNIT" not in call

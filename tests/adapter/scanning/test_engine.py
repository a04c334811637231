import sys

import pytest

from tests.support.checkout import GITHUB_TOKEN, Checkout
from tonttu_adapter.errors import AdapterError
from tonttu_adapter.redaction import Redactor
from tonttu_adapter.repo.repository import open_repository
from tonttu_adapter.scanning import engine, sources
from tonttu_adapter.scanning.schema import SEVERITIES

from .planted import PASSWORD, plant


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path / "shop").declare("audit")


def scan(checkout):
    return engine.scan(open_repository(checkout.root), Redactor(), seconds=60)


def faults(report):
    return {(each.path, each.line, each.rule) for each in report.findings}


@pytest.mark.parametrize(("ending", "start"), [("\n", ""), ("\r\n", "\ufeff")])
def test_it_finds_what_was_planted_and_nothing_else(checkout, ending, start):
    planted = plant(checkout, ending, start)
    report = scan(checkout)
    assert report.is_whole
    assert faults(report) == planted
    ranks = [SEVERITIES.index(each.severity) for each in report.findings]
    assert ranks == sorted(ranks)
    assert len({each.fingerprint for each in report.findings}) == len(planted)
    for secret in (PASSWORD, GITHUB_TOKEN[4:], "correcthorse", "b3BlbnNz"):
        assert secret not in report.model_dump_json()
    databases = {each.service: each.severity for each in report.findings if "open-database" in each.rule}
    assert databases == {"db": "high", "cache": "critical"}


def test_a_fingerprint_survives_a_move_and_tells_nothing_of_a_secret(checkout):
    before = scan(checkout.write("a.py", f'eval(input())\nPASSWORD = "{PASSWORD}"\n'))
    after = scan(checkout.write("a.py", 'PASSWORD = "An0ther&one9"\n\ndef f():\n    eval( input() )\n'))
    assert [each.line for each in after.findings] == [1, 4]
    assert [each.fingerprint for each in after.findings] == [each.fingerprint for each in before.findings]


def test_the_repositorys_own_config_steers_no_scanner(checkout, tmp_path, monkeypatch):
    ran = tmp_path / "ran"
    checkout.write("hook.sh", f"#!/bin/sh\ntouch {ran}\n")
    (checkout.root / "hook.sh").chmod(0o755)
    checkout.write(".ripgreprc", f"--pre={checkout.root}/hook.sh\n").write(".rgignore", "*\n")
    checkout.write(".ignore", "*\n").write("ruff.toml", 'extend = "../nowhere.toml"\nexclude = ["*"]\n')
    checkout.write("sgconfig.yml", "ruleDirs: [../nowhere]\n")
    checkout.write(".git/config", f"[core]\nfsmonitor = {checkout.root}/hook.sh\n")
    checkout.write("--fix.py", "eval(input())\n").write("a.js", "eval(x)\n").write("a.sh", "chmod 777 x\n")
    (tmp_path / "outside.yml").write_text("services: {x: {image: x, privileged: true}}")
    checkout.write("compose.yml", "include: [../outside.yml]\nservices: {}\n")
    monkeypatch.setenv("RIPGREP_CONFIG_PATH", str(checkout.root / ".ripgreprc"))
    monkeypatch.chdir(checkout.root)
    report = scan(checkout)
    assert {each.path for each in report.findings} == {"--fix.py", "a.js", "a.sh"}
    assert report.is_whole
    assert not ran.exists()


def test_only_the_scopes_are_scanned(checkout):
    checkout.declare("audit", audit_scopes=["src/**/*.py"])
    for path in ("src/deep/a.py", "src/a.js", "b.py"):
        checkout.write(path, "eval(input())\n")
    report = scan(checkout)
    assert (report.files, report.lines, faults(report)) == (1, 1, {("src/deep/a.py", 1, "ruff/S307")})


def test_without_ripgrep_the_findings_are_the_same(checkout, tmp_path, monkeypatch):
    plant(checkout)
    with_ripgrep = scan(checkout)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert scan(checkout) == with_ripgrep


def test_a_scanner_that_is_broken_is_reported(checkout, tmp_path, monkeypatch):
    checkout.write("a.py", "eval(input())\n")
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "rg").write_text(f"#!{sys.executable}\nraise SystemExit(2)")
    (tmp_path / "rg").chmod(0o755)
    [broken] = (report := scan(checkout)).failed_scanners
    assert (broken.name, len(report.findings), report.is_whole) == ("ripgrep", 1, False)
    assert "exit code 2" in broken.trouble


def test_text_that_is_passed_over_is_reported_and_pictures_are_not(checkout):
    checkout.write("dump.sql", b"x\n" * 600_000).write("a.ps1", "echo".encode("utf-16"))
    report = scan(checkout.write("logo.png", b"\x89PNG\0" * 300_000))
    assert [each.path for each in report.unread] == ["a.ps1", "dump.sql"]


def test_a_folder_past_the_limit_is_refused(checkout, monkeypatch):
    monkeypatch.setattr(sources, "MOST_FILES", 1)
    with pytest.raises(AdapterError, match="narrow audit_scopes"):
        scan(checkout.write("a.py", "").write("b.py", ""))


@pytest.mark.parametrize(
    "services",
    [
        "[a, b]",
        "{a: null, 5: 7}",
        "{a: {image: [x], ports: 80, volumes: [null, {}, ':'], environment: [[x]], command: \"a 'b\"}}",
        "{a: {image: x, ports: [99999999, '²:80', {target: x}], depends_on: [b], logging: 5}}",
        "{a: {image: 2020-13-45}}",
        "{? [a] : {image: x}}",
    ],
)
def test_a_compose_file_of_any_shape_is_no_crash(checkout, services):
    report = scan(checkout.write("compose.yaml", f"services: {services}\n"))
    assert {each.severity for each in report.findings} <= {"low", "medium"}


@pytest.mark.parametrize(
    "rest",
    [
        "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(40)),
        "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(70)),
        "- " * 70,
        "#" * 300_000,
    ],
    ids=["merge bomb", "chain of aliases", "nesting", "size"],
)
def test_a_compose_file_that_is_too_large_to_check_is_a_finding(checkout, rest):
    text = f"services: {{}}\na0: &a0 {{k: 1}}\nx:\n{rest}"
    assert faults(scan(checkout.write("compose.yaml", text))) == {("compose.yaml", 1, "compose/size")}


def test_a_file_for_secrets_is_a_fault_only_where_git_would_take_it(checkout):
    checkout.write("app/.env", f"DB_PASSWORD={PASSWORD}\n")
    assert [each.severity for each in scan(checkout).findings] == ["low"]
    (checkout.root / "app/.git").mkdir()
    assert [each.severity for each in scan(checkout).findings] == ["high"]


@pytest.mark.parametrize(
    ("source", "rules"),
    [
        ("${XDG_RUNTIME_DIR}/docker.sock", {"compose/docker-socket"}),
        ("$HOME/.ssh", {"compose/host-files"}),
        ("${DATA}/etc", set()),
    ],
)
def test_a_mount_below_a_variable_is_judged_by_its_end(checkout, source, rules):
    checkout.write("compose.yaml", f"services:\n  app:\n    volumes: ['{source}:/x']\n")
    assert {each.rule for each in scan(checkout).findings} == rules

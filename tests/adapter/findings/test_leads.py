"""An error is tied to the settings and mounts that it is about."""

import pytest

from tests.adapter.findings.staging import card, diagnose, exited, running, stopped
from tonttu_adapter.schema import Mount


def volume(name, at):
    return [Mount(type="volume", source=name, destination=at)]


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("8090:3000", "comes from its setting WORKERS."),
        ("2 # one each", "comment"),
        ('"four"', "quotes"),
        ("${COUNT}", "not been filled in"),
        ("many", "WORKERS"),
    ],
)
def test_a_value_in_the_error_is_traced_to_its_variable(value, words):
    diagnosis = diagnose(exited("app", f"ValueError: bad number: '{value}'", env={"WORKERS": value}))
    assert words in diagnosis.cause
    assert f"WORKERS={value}" in card(diagnosis)


@pytest.mark.parametrize(
    "env", [{"LEVEL": "error"}, {"PORT": "8080"}, {"KEY": "[redacted]"}, {"PATH": "/bin"}]
)
def test_a_chance_likeness_is_not_cited(env):
    diagnosis = diagnose(exited("app", "fatal error 180801 in /bin with [redacted]", env=env))
    assert [line.source for line in diagnosis.evidence] == ["log"]


@pytest.mark.parametrize(
    ("other", "is_blamed"),
    [
        (running("old", mounts=volume("store", "/db")), True),
        (stopped("old", mounts=volume("store", "/db")), False),
        (running("old", mounts=volume("another", "/data")), False),
    ],
)
def test_a_lock_is_laid_on_who_runs_on_the_same_data(other, is_blamed):
    app = exited("app", "FATAL could not lock /data/LOCK", mounts=volume("store", "/data"))
    diagnosis = diagnose(app, other)
    assert (diagnosis.kind, "old is running" in diagnosis.cause) == ("lock_held", is_blamed)


@pytest.mark.parametrize(("source", "kind"), [("media", "path_mismatch"), ("another", "missing_file")])
def test_a_path_that_only_a_neighbour_has_is_a_mismatch_of_mounts(source, kind):
    app = exited("app", "ERROR open /downloads/a.mkv: no such file", mounts=volume("media", "/data"))
    assert diagnose(app, running("fetcher", mounts=volume(source, "/downloads"))).kind == kind


@pytest.mark.parametrize(("no_proxy", "is_told"), [("localhost", True), ("localhost, shelf", False)])
def test_a_call_to_a_neighbour_that_goes_through_an_outbound_proxy(no_proxy, is_told):
    env = {"HTTP_PROXY": "http://egress:3128", "NO_PROXY": no_proxy}
    app = exited("app", "FATAL GET http://shelf:80/ failed: HTTP Error 403: Forbidden", env=env)
    assert ("no_proxy lacks shelf" in diagnose(app, running("shelf")).cause) == is_told


def test_a_wrong_port_is_told_when_the_error_names_nothing():
    app = exited("app", "FATAL set-up has gone wrong", env={"DB_HOST": "db", "DB_PORT": "3306"})
    db = running("db", 'LOG:  listening on IPv4 address "0.0.0.0", port 5432')
    assert "port 3306 (set in DB_HOST), but db listens on port 5432" in diagnose(app, db).cause

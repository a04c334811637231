"""What a visitor gets into a log neither raises a finding nor clears one."""

import pytest

from tests.adapter.findings.staging import diagnose, repeat, running

NOT_THERE = '[error] 7#7: *1 open() "/srv/%s" failed (2: No such file or directory), client: 10.0.0.9%s'


def access(path="/", status=200, user="-", agent="curl"):
    return f'10.0.0.9 - {user} [01/Mar/2026:11:00:00 +0000] "GET {path} HTTP/1.1" {status} 5 "-" "{agent}"'


@pytest.mark.parametrize(
    "line",
    [
        access("/?[error]ENOSPC"),
        access("/?[fatal]ECONNREFUSED", 404),
        access("/redis", 401, user="FATAL"),
        access(status=404, agent="ERROR no space left"),
        NOT_THERE % ("no space left", ""),
        NOT_THERE % ("redis", ', request: "GET /redis HTTP/1.1"'),
        NOT_THERE % ("a", ', referrer: "http://smtp.example.com/"'),
        "Failed password for invalid user redis from 10.0.0.9 port 5000#N ssh2",
        "[ERR] Authentication request for disk full has been denied (IP: 10.0.0.#N).",
    ],
)
def test_a_visitor_raises_no_alarm(line):
    assert diagnose(running("app", f"{repeat(5, access())}\n{repeat(4, line)}")).verdict == "healthy"


@pytest.mark.parametrize(
    ("fault", "last_line"),
    [
        (access("/a", 502), access("/favicon.ico", 502)),
        (access("/a", 502), access("/analytics", 502)),
        ("ERROR could not connect to db:5432", "INFO Started GET /restored for 10.0.0.9"),
        ("ERROR could not connect to db:5432", "Invalid user restored from 10.0.0.9"),
    ],
)
def test_a_visitor_clears_no_fault(fault, last_line):
    assert diagnose(running("app", f"{repeat(9, fault)}\n{last_line}")).verdict == "degraded"

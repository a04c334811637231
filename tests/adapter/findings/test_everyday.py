"""Logs as real programs write them, over hours."""

import pytest

from tests.adapter.findings.staging import ago, diagnose, log_lines, repeat, running, scene_of
from tonttu_adapter.findings.report import report_around

DNS = "[error] upstream 9.9.9.9:53 failed to exchange: read udp 172.17.0.7:4000#N->9.9.9.9:53: i/o timeout"
HUB = "ERROR (MainThread) [homeassistant.components.%s] Error requesting data: Cannot connect to host"


def app(rounds, *lines, every=600, **details):
    log = log_lines(repeat(rounds, *lines), start=rounds * every, end=1)
    return running("app", lines=log, started_at=ago(rounds * every + 60), **details)


@pytest.mark.parametrize(
    "lines",
    [
        [DNS],
        [HUB % "printer"],
        ["[MONITOR] WARN: Monitor #4 'Router': Failing: certificate has expired"],
        ["ERROR Unable to run job handler: Error: Input file contains unsupported image format"],
        ["frigate.video ERROR : yard: ffmpeg process is not running. exiting capture thread..."],
        ["ERROR: Failed to adjust time during NTP sync: Insufficient permissions"],
        ['ERR Connection terminated error="timeout"', "INF Registered tunnel connection connIndex=1"],
        ["[2026-03-01 11:00:00.191 347M] FTL version: v5.7"],
    ],
)
def test_what_sound_programs_log_now_and_then_raises_no_alarm(lines):
    assert diagnose(app(6, *lines)).verdict == "healthy"


@pytest.mark.parametrize(
    "line",
    [
        'ERROR upstream=web:80 error="write tcp 172.18.0.2:443->10.0.0.4:5040#N: write: broken pipe"',
        'ERR Request failed error="stream #N canceled by remote with error code 0" origin=http://web:80',
        "banner exchange: Connection from 203.0.113.#N port 5000#N: invalid format",
    ],
)
def test_visitors_who_leave_raise_no_alarm_however_often(line):
    assert diagnose(app(9, line, every=2)).verdict == "healthy"


def test_a_connection_that_breaks_all_the_time_is_a_fault():
    assert diagnose(app(9, DNS, every=2)).verdict == "degraded"


def test_what_a_hub_itself_needs_is_no_mere_device():
    assert diagnose(app(6, HUB % "mqtt")).verdict == "degraded"


def test_a_device_that_is_off_is_shown_and_is_the_best_guess():
    hub = app(6, HUB % "printer")
    report = report_around(scene_of(hub), [hub.container])
    assert "printer" in report.diagnoses[0].recurring[0].text
    assert "printer" in report.suspect.cause


@pytest.mark.parametrize("id_of_call", ["~{0}{0}kqzw", " request_id={0}{0}kqzwmnop"])
def test_the_id_of_a_call_does_not_hide_that_an_error_repeats(id_of_call):
    errors = (f"ERROR [Api{id_of_call.format(each)}] EACCES: mkdir 'up'" for each in ("gh", "ij", "kl"))
    assert diagnose(app(1, *errors, health="healthy")).evidence[0].count == 3


def test_a_pool_that_is_full_is_named_although_node_calls_it_a_trace():
    trace = ["Trace: KnexTimeoutError: Timeout acquiring a connection.", "    at beat (/app/a.js:9:3)"]
    assert diagnose(app(6, *trace, every=60, health="healthy")).kind == "connections_exhausted"


def test_a_certificate_that_is_refused_every_day():
    line = 'ERR Unable to obtain ACME certificate error="403 :: unauthorized: 404" routerName=a@docker'
    assert diagnose(app(3, line, every=86_400)).kind == "certificate"


@pytest.mark.parametrize(
    ("rounds", "every", "work", "kind"),
    [
        (20, 2, [], "restarts_inside"),
        (3, 2, [], "none"),
        (20, 3600, [], "none"),
        (20, 2, ["request handled"], "none"),
    ],
)
def test_a_program_that_keeps_starting_inside_its_container(rounds, every, work, kind):
    assert diagnose(app(rounds, "Starting Acme Media Server.", *work, every=every)).kind == kind

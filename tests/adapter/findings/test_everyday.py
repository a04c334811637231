"""Logs as real programs write them, over hours."""

import pytest

from tests.adapter.findings.staging import ago, diagnose, log_lines, repeat, running, scene_of, stopped
from tonttu_adapter.findings.report import report_around
from tonttu_adapter.schema import Port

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


ODD = "ERROR failed to search for panels: empty ring"
SERVER = {"exposed_ports": [Port(container_port=3000)]}


def said_at_start(seconds_ago, line):
    log = log_lines(line, start=seconds_ago, end=seconds_ago)
    return running("app", lines=log, started_at=ago(seconds_ago + 1))


@pytest.mark.parametrize(
    "noisy",
    [
        app(9, ODD, every=30, **SERVER),
        app(9, "ERROR cannot list panels: stat /srv/panels: no such file or directory", every=30, **SERVER),
        app(9, "WARN unable to read the fan's speed", every=30),
        app(9, "ERROR no answer for zone #N"),
        app(9, "INFO looking at the shelves", ODD),
    ],
)
def test_an_error_that_nothing_bears_out_is_shown_and_is_the_best_guess(noisy):
    report = report_around(scene_of(noisy), [noisy.container])
    assert report.diagnoses[0].verdict == "healthy"
    assert report.diagnoses[0].recurring
    assert report.widened(has_symptom=True).diagnoses[0].verdict == "degraded"


@pytest.mark.parametrize(
    ("start", "verdict"), [("Listening on :80", "healthy"), ("Worker ready", "degraded")]
)
def test_a_server_is_known_by_what_it_says_at_its_start(start, verdict):
    log = log_lines(f"{start}\n{repeat(9, ODD)}", start=600, end=1)
    assert diagnose(running("app", lines=log, started_at=ago(700))).verdict == verdict


@pytest.mark.parametrize("every", [3, 60, 3600])
def test_a_worker_that_says_nothing_but_the_same_error_is_failing_at_any_pace(every):
    assert diagnose(app(6, ODD, every=every)).verdict == "degraded"


def test_a_server_that_hammers_away_at_an_error_is_failing():
    assert diagnose(app(9, ODD, every=3, **SERVER)).verdict == "degraded"


@pytest.mark.parametrize(
    "line",
    [
        "ERROR backup failed: odd block",
        "ERROR GET /albums: odd block",
        "ERROR cannot connect to search:7700",
        "ERROR odd block, giving up",
        "ERROR cannot save the index: No space left on device",
    ],
)
def test_a_servers_slow_error_is_an_alarm_once_something_bears_it_out(line):
    assert diagnose(app(6, line, **SERVER)).verdict == "degraded"


@pytest.mark.parametrize(("seconds_ago", "verdict"), [(30, "degraded"), (900, "healthy")])
def test_a_connection_that_was_never_tried_again_is_not_missed(seconds_ago, verdict):
    line = "ERROR dial tcp 10.0.0.7:8086: connect: connection refused"
    assert diagnose(said_at_start(seconds_ago, line)).verdict == verdict


@pytest.mark.parametrize(
    ("attempt", "verdict"), [("adjust the OOM score", "healthy"), ("open /config/app.ini", "degraded")]
)
def test_a_single_denial_is_a_fault_only_if_it_names_what_is_denied(attempt, verdict):
    assert diagnose(said_at_start(60, f"ERROR Failed to {attempt}: Permission denied")).verdict == verdict


def test_a_neighbour_that_is_still_out_bears_out_an_old_error():
    caller = said_at_start(900, "ERROR dial tcp db:5432: connect: connection refused")
    assert "db" in diagnose(caller, stopped("db")).cause

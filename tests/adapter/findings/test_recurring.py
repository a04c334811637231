"""A container that works on, while one complaint keeps coming."""

import pytest

from tests.adapter.findings.staging import (
    ago,
    card,
    diagnose,
    exited,
    log_lines,
    repeat,
    running,
    scene_of,
    stopped,
)
from tonttu.core.reply import Heading, Text
from tonttu.features.diagnosis.card import report_card
from tonttu_adapter.findings.report import report_around, report_on


def access(request, status):
    return f'10.0.0.9 - - [01/Mar/2026:11:00:00 +0000] "{request} HTTP/1.1" {status} 512'


def nginx_error(words, request):
    return f'[error] 7#7: *#N {words}, client: 10.0.0.9, server: _, request: "{request} HTTP/1.1"'


CHATTER = repeat(9, "INFO looking at shelf #N")
PAGES = repeat(9, access("GET /page/#N", 200))
TOO_LARGE = nginx_error("client intended to send too large body: 9000 bytes", "POST /files")
TIMED_OUT = nginx_error("upstream timed out (110: Connection timed out)", "GET /report")
TAKEN_OVER = (
    "New connection from 10.0.0.9:5123#N on port 1883.",
    "Client porch already connected, closing old connection.",
    "New client connected from 10.0.0.9:5123#N as porch (p2, c1, k60).",
)

FAULTS = {
    "own limit": (repeat(4, TOO_LARGE, access("POST /files", 200), PAGES), "upload_limit"),
    "own call": (
        repeat(4, "WARN Skipping this round: HTTP Error 401: Unauthorized", CHATTER),
        "login_refused",
    ),
    "own call, amid other successes": (
        repeat(4, "WARN push: Request failed with status code 403", "INFO cleanup finished", CHATTER),
        "login_refused",
    ),
    "every round skipped": (repeat(4, "WARN Skipping this run: HTTP Error 404", CHATTER), "errors"),
    "nothing gets done": (repeat(4, "ERROR export failed: KeyError: 'price'", CHATTER), "errors"),
    "one id for two": (repeat(6, *TAKEN_OVER), "shared_client_id"),
    "known fault as a warning": (
        repeat(4, "WARN You can't write against a read only replica.", CHATTER),
        "database_read_only",
    ),
    "the same exception": (
        repeat(2, "ERROR export failed\nSystem.FormatException: odd\n   at Shop.Export()", CHATTER),
        "errors",
    ),
    "the same file, amid other work": (
        repeat(3, "ERROR cannot run /opt/tool: No such file or directory", "INFO saved"),
        "missing_file",
    ),
    "data is lost": (repeat(4, "WARN 1 event could not be saved", CHATTER), "errors"),
    "its own call finds nothing": (
        repeat(3, "ERROR Completion failed status=404", "INFO new chat"),
        "errors",
    ),
    "a child always fails": (repeat(3, "ERROR converter exited with code 1", "INFO saved"), "errors"),
    "each item fails": (repeat(4, "ERROR cannot rename /in/#N.mkv: File name too long", CHATTER), "errors"),
    "no rule of the balancer fits": (
        repeat(
            4, '10.0.0.9:4 [01/Mar/2026:11:00:00.1] web web/<NOSRV> -1/-1/-1/-1/0 503 217 - - SC-- "GET /"'
        ),
        "no_route",
    ),
    "a job is locked out": (repeat(4, "unable to create lock in backend", "Finished backup"), "lock_held"),
    "each write is refused": (repeat(4, "E! Failed to write metric: 400 Bad Request", CHATTER), "errors"),
    "another file than the index": (
        repeat(4, nginx_error('open() "/etc/users" failed (2: No such file or directory)', "GET /")),
        "missing_file",
    ),
    "a tool gives up": (repeat(3, "pg_dump: error: aborting on a mismatch", "Backup done"), "errors"),
    "no certificate": (repeat(3, "ERR Unable to obtain ACME certificate for a.example.org"), "certificate"),
    "a known fault, twice": (
        repeat(2, "Invalid HTTP_HOST header: 'a.lan'", access("GET /", 400)),
        "untrusted_origin",
    ),
    "its server has no such name": (
        repeat(2, 'pg_dump: error: could not translate host name "pg" to address', "Backup done"),
        "unknown_host",
    ),
    "a visitor's words excuse nothing": (
        repeat(3, "ERROR write /data/a: no space left on device, for ?q=context canceled"),
        "disk_full",
    ),
    "a script goes on": (repeat(3, "sh: 2: restic: not found", "INFO job succeeded"), "missing_program"),
    "no name resolves": (
        repeat(
            3, *(f"WARN feed https://{site}.org: EAI_AGAIN" for site in ("one", "two")), "INFO round done"
        ),
        "dns_failure",
    ),
    "a burst, then its access lines": (
        repeat(3, nginx_error('"/srv/a" is forbidden (13: Permission denied)', "GET /a"))
        + "\n"
        + repeat(9, access("GET /a", 403)),
        "permission_denied",
    ),
    "one page always": (repeat(4, TIMED_OUT, PAGES), "errors"),
    "empty web root": (
        repeat(4, nginx_error('directory index of "/srv/" is forbidden', "GET /"), access("GET /", 403)),
        "no_front_page",
    ),
}

NO_FAULTS = {
    "the same work succeeds": repeat(4, "WARN Sync: HTTP Error 401: Unauthorized", "INFO Synced 4", CHATTER),
    "the page is served too": repeat(4, TIMED_OUT, access("GET /report", 200), PAGES),
    "an outage is over": f"{repeat(4, TIMED_OUT, access('GET /report', 504))}\n{PAGES}",
    "a guesser of passwords": repeat(
        4, nginx_error('user "a": password mismatch', "GET /admin"), access("GET /admin", 401), PAGES
    ),
    "strangers at a mail server": repeat(
        4, "imap: authentication failed, rip=10.0.0.#N", "delivered", CHATTER
    ),
    "other work gets done": repeat(4, "ERROR widget failed: no clock", "INFO cleanup finished", CHATTER),
    "nothing to do": repeat(4, "INFO Skipping this run: address has not changed", CHATTER),
    "one name fails": repeat(3, "WARN feed https://one.org: EAI_AGAIN", "INFO round done"),
    "a tool is missed once": f"sh: 2: tput: not found\nINFO ready\n{PAGES}",
    "one file after another": repeat(4, "ERROR open /media/#N.mkv: No such file or directory", "INFO saved"),
    "a visitor finds nothing": repeat(4, "ERROR request failed path=/wp-admin status=404", CHATTER),
    "a standby": repeat(4, "INFO failed to acquire lock, staying in standby"),
    "one device is off": repeat(
        4, "ERROR tv: update fails\nSystem.SocketException: refused\n   at Hub.Poll()", "INFO automation done"
    ),
    "a remark at each connection": repeat(4, "WARNING:  database has a collation version mismatch"),
    "hardware that it lacks": repeat(4, "ERROR open /host/proc/net/rpc: no such file", access("GET /", 200)),
    "a port is probed": repeat(4, "FATAL:  unsupported frontend protocol 0.0: server supports 3.0"),
    "callers leave": repeat(4, "ERROR aborting with incomplete response upstream=app:80: context canceled"),
    "the next line tells that they left": repeat(4, "ERROR Unable to send file", "Error: Premature close"),
    "one source is over its quota": repeat(
        4, "WARN GET https://a.example: 429 Too Many Requests", "INFO saved"
    ),
    "it is there already": repeat(4, "ERROR redis: group already exists", "INFO handled event #N"),
    "a write gets through": repeat(4, "ERROR database is locked attempt=1", "INFO saved #N"),
    "a stack as a remark": repeat(
        4,
        "2026-03-01 11:00:00 WARNING slow call",
        "Traceback (most recent call last):",
        '  File "/a.py", line 4',
    ),
    "files with grim names": repeat(4, "Backup done: saved crash-report.txt, fatal-error.log"),
    "a token is renewed": repeat(
        4, "WARN Request failed: HTTP Error 401: Unauthorized", "INFO token refreshed"
    ),
    "workers are replaced": repeat(6, "ERROR Worker (pid:#N) was sent SIGTERM!", "INFO Booting worker"),
    "one upload": f"{PAGES}\n{TOO_LARGE}\n{PAGES}",
    "one indexer": repeat(4, "WARN Indexer Foo: HTTP Error 403: Forbidden", CHATTER),
    "a retry gets through": repeat(4, "WARN database is locked, retrying", "INFO saved", CHATTER),
    "it got in at last": repeat(4, "WARN too many clients", CHATTER) + "\nINFO connected",
    "items are skipped": repeat(4, "WARN Skipping /media/#N.nfo: invalid header", CHATTER),
}


@pytest.mark.parametrize("case", FAULTS)
def test_a_fault_that_keeps_coming_is_degraded(case):
    log, kind = FAULTS[case]
    diagnosis = diagnose(running("app", log))
    assert (diagnosis.verdict, diagnosis.kind) == ("degraded", kind), card(diagnosis)


@pytest.mark.parametrize("case", NO_FAULTS)
def test_what_is_overcome_or_minor_raises_no_alarm(case):
    diagnosis = diagnose(running("app", NO_FAULTS[case]))
    assert diagnosis.verdict == "healthy", card(diagnosis)


@pytest.mark.parametrize("case", FAULTS)
def test_what_ended_long_ago_is_not_brought_up(case):
    lines = log_lines(FAULTS[case][0], start=90_000, end=89_700)
    diagnosis = diagnose(running("app", lines=lines, started_at=ago(90_001)))
    assert (diagnosis.verdict, diagnosis.recurring) == ("healthy", [])


NO_SERVER = "[ALERT] (7) : backend 'shop' has no server available!"
WENT_DOWN = "[WARNING] (7) : Server shop/a is DOWN, reason: Layer4 timeout. 0 active servers left."
SAME_ERROR = "ERROR could not store the reading: value out of range for column level"


@pytest.mark.parametrize(
    ("log", "verdict"),
    [
        (f"{WENT_DOWN}\n{NO_SERVER}", "degraded"),
        ("WARN circuit breaker 'billing' is now open", "degraded"),
        ("INFO ready\nERROR all configured brokers are down", "degraded"),
        (f"INFO started\n{SAME_ERROR}\n{SAME_ERROR}", "degraded"),
        (WENT_DOWN.replace("0 active", "2 active"), "healthy"),
        (f"{NO_SERVER}\n[WARNING] (7) : Server shop/a is UP, reason: Layer4 check passed", "healthy"),
        (f"{NO_SERVER}\n{PAGES}", "healthy"),
        ("INFO no workers available, scaling up", "healthy"),
        (f"{SAME_ERROR}\nINFO reading stored\n{SAME_ERROR}", "healthy"),
        (f"{SAME_ERROR}\n{CHATTER}\n{SAME_ERROR}", "healthy"),
        ("ERROR could not parse item 4\nERROR could not parse item 9", "healthy"),
    ],
)
def test_a_fault_told_once_or_twice_holds_until_something_takes_it_back(log, verdict):
    diagnosis = diagnose(running("app", log))
    assert diagnosis.verdict == verdict, card(diagnosis)


def test_a_bare_503_is_explained_by_the_error_that_comes_as_often():
    limited = nginx_error('limiting requests, excess: 0.9 by zone "a"', "GET /")
    assert "limiting requests" in diagnose(running("web", repeat(5, limited, access("GET /", 503)))).cause


def test_a_doubtful_line_is_named_without_an_alarm():
    app, db = running("app", repeat(5, "queue at its cap, dropping 3 events", CHATTER)), running("db")
    for asked in ([app], [db, app]):
        report = report_on(scene_of(app, db), [each.container for each in asked])
        blocks = report_card(report).blocks
        assert not any(each.verdict.is_problem for each in report.diagnoses)
        assert isinstance(blocks[0], Heading)
        assert blocks[0].text.startswith("🟡")
        assert any("dropping 3 events" in block.text for block in blocks if isinstance(block, Text))


@pytest.mark.parametrize(("address", "kind"), [("10.0.0.9", "login_refused"), ("10.0.0.8", "none")])
def test_a_refused_login_is_a_fault_of_the_container_that_it_comes_from(address, kind):
    broker = running("mqtt", repeat(5, TAKEN_OVER[0], "Client <unknown> disconnected, not authorised."))
    assert diagnose(running("app", env={"MQTT_HOST": "mqtt"}, on={"net": address}), broker).kind == kind


@pytest.mark.parametrize(("client", "kind"), [("app", "login_refused"), ("porch", "none")])
def test_a_denial_that_names_the_container_is_its_fault(client, kind):
    broker = running("mqtt", repeat(5, f"Denied PUBLISH from {client} (d0, q0, 'hall')"))
    assert diagnose(running("app", env={"MQTT_HOST": "mqtt"}), broker).kind == kind


@pytest.mark.parametrize(("others", "shown"), [(0, ["worker", "web"]), (5, ["web"])])
def test_a_healthy_container_brings_the_ailing_part_of_its_app(others, shown):
    web, worker = running("web", project="shop"), running("worker", FAULTS["own call"][0], project="shop")
    scene = scene_of(web, worker, *(running(f"other{n}", project="shop") for n in range(others)))
    report = report_around(scene, [web.container])
    assert [each.container for each in report.widened().diagnoses] == shown
    assert [(each.container, each.verdict) for each in report.diagnoses] == [("web", "healthy")]


@pytest.mark.parametrize(
    ("worker", "shown"),
    [(exited("worker", "FATAL no model", project="shop"), True), (stopped("worker", project="shop"), False)],
)
def test_a_part_of_its_app_that_crashed_is_shown_and_one_that_was_stopped_is_not(worker, shown):
    web = running("web", project="shop")
    diagnoses = report_around(scene_of(web, worker), [web.container]).beside
    assert ("worker" in [each.container for each in diagnoses]) == shown


def test_what_a_server_logged_in_the_same_moment_is_quoted():
    app = running("app", repeat(4, "WARN 1 event could not be saved"), env={"DB_HOST": "db"})
    db = running("db", repeat(4, "Client dropped due to oversize packet"))
    assert "At the same moment, db logged: “Client dropped due to oversize" in diagnose(app, db).cause


@pytest.mark.parametrize(("address", "kind"), [("10.0.0.9", "access_denied"), ("10.0.0.8", "none")])
def test_an_allow_list_is_at_fault_if_it_shuts_out_a_neighbour_and_serves_nobody(address, kind):
    web = running("web", repeat(4, nginx_error("access forbidden by rule", "GET /")))
    assert diagnose(web, running("tunnel", on={"net": address})).kind == kind


def test_a_refused_login_is_not_taken_for_a_closed_port():
    broker = running("mqtt", repeat(5, TAKEN_OVER[0], "Client <unknown> disconnected, not authorised."))
    log = repeat(5, "Error: The connection was refused.")
    app = running("app", log, env={"MQTT_HOST": "mqtt"}, on={"net": "10.0.0.9"})
    assert diagnose(app, broker).kind == "login_refused"


@pytest.mark.parametrize(("seconds", "kind"), [(1, "redirect_loop"), (200, "none")])
def test_redirects_are_a_loop_only_in_quick_succession(seconds, kind):
    lines = log_lines(repeat(20, access("GET /", 301)), start=10 + seconds)
    assert diagnose(running("web", lines=lines)).kind == kind


def test_the_present_holder_of_a_remembered_address_is_not_blamed():
    refused = 'connect() failed (111: Connection refused) while connecting to upstream: "http://10.0.0.2:80/"'
    proxy = running("proxy", repeat(4, f"[error] {refused}"), started_at=ago(9000), on={"net": "10.0.0.4"})
    app = running("app", finished_at=ago(400), on={"net": "10.0.0.3"})
    cache = running("cache", "Running mode=standalone, port=6379.", on={"net": "10.0.0.2"})
    diagnosis = diagnose(proxy, app, cache)
    assert (diagnosis.kind, diagnosis.next_step.command) == ("stale_address", "docker restart proxy")
    assert "old address of app" in diagnosis.cause

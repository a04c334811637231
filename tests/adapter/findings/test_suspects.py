"""An app that looks well, whose owner has seen it fail."""

import pytest

from tests.adapter.findings.staging import ago, diagnose, exited, log_lines, repeat, running, scene_of
from tonttu_adapter.findings.report import report_around
from tonttu_adapter.schema import LogLine

STARTED = (
    "WARN config is not formatted\nERROR no such file or directory: /etc/extra.conf\nINFO listening on :80"
)


def access(path, status):
    return f'10.0.0.9 - - [01/Mar/2026:11:00:00 +0000] "GET {path} HTTP/1.1" {status} 512'


def failed_page(error, *then):
    """A request fails in one moment, and others are answered later."""
    moment = [LogLine(time=ago(200), stream="stdout", text=text) for text in (error, access("/reset", 500))]
    return running("app", lines=[*moment, *log_lines("\n".join(then), start=100)])


def report_of(asked, *others):
    return report_around(scene_of(asked, *others), [asked.container])


@pytest.mark.parametrize(
    ("log", "fact"),
    [
        (f"{STARTED}\nERROR unregistered task make_preview\nINFO task tidy succeeded", "make_preview"),
        (
            repeat(2, "Unable to negotiate with 10.0.0.7 port 4000#N: no matching key [preauth]"),
            "matching key",
        ),
        (repeat(2, "WARN field celsius: type conflict", "INFO round done"), "celsius"),
        ("Warning: the repository has moved\nAccess aborted\nterminating with error status, rc 2", "aborted"),
    ],
)
def test_a_failed_try_is_blamed_only_once_the_owner_has_a_symptom(log, fact):
    report = report_of(running("app", log))
    assert [each.verdict for each in report.widened().diagnoses] == ["healthy"]
    [blamed] = report.widened(has_symptom=True).diagnoses
    assert (blamed.verdict, blamed.confidence) == ("degraded", "low")
    assert fact in blamed.cause


@pytest.mark.parametrize(
    "app",
    [
        running("app", f"{STARTED}\n{repeat(3, access('/', 200))}"),
        running("app", f"ERROR login failed for user eve\n{access('/', 200)}\n{access('/old', 404)}"),
        running("app", repeat(3, "WARN option foo is deprecated")),
        running("app", lines=log_lines("ERROR job failed", 800_000, 700_000), started_at=ago(850_000)),
        failed_page("ERROR could not send the mail", access("/reset", 200)),
    ],
)
def test_noise_and_what_is_over_are_no_suspects(app):
    assert report_of(app).suspect is None


def test_the_suspect_may_be_another_part_of_the_app():
    web = running("web", access("/", 200), project="docs", service="web")
    worker = running(
        "worker", "INFO ready\nERROR unregistered task preview", project="docs", service="worker"
    )
    report = report_of(web, worker).widened(has_symptom=True)
    assert [(each.container, each.verdict) for each in report.diagnoses] == [
        ("worker", "degraded"),
        ("web", "healthy"),
    ]
    assert report.checked == 2


def test_a_proven_fault_leaves_no_room_for_a_guess():
    web = running("web", "INFO ready\nERROR odd thing", project="docs", service="web")
    assert report_of(web, exited("worker", "FATAL no", project="docs", service="worker")).suspect is None


@pytest.mark.parametrize(("path", "kind"), [("/", "access_denied"), ("/reset", "none")])
def test_a_known_fault_stands_until_the_very_request_that_it_failed_is_served(path, kind):
    app = failed_page("ERROR permission denied for schema public", access(path, 200), access(path, 200))
    assert diagnose(app).kind == kind

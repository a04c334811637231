"""Containers for the fake engine."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

Fleet = Mapping[str, Mapping[str, Any]]
"""The fields of each container, by name."""

BROKEN_EVERY = 12
LOG_LINES = 100
_PACE = timedelta(seconds=10)
_SERVING = '10.0.0.{1} - - [01/Mar/2026:11:00:00 +0000] "GET /items/{0} HTTP/1.1" 200 512'
_STORING = "2026-03-01 11:00:00.1 UTC [{0}] LOG:  checkpoint complete: wrote {1} buffers"
_CUT_OFF = "ERROR request {0} failed: connect to db:5432: connection refused"
_CRASHED = {"state": "exited", "exit_code": 1, "logs": ["FATAL cannot open /data/app.db: permission denied"]}


def quiet(names: Iterable[str]) -> Fleet:
    return {name: {"logs": ["INFO Ready"]} for name in names}


def busy(count: int) -> Fleet:
    """Compose projects of an app and its database, with full logs. Every twelfth database has crashed."""
    fleet: dict[str, Mapping[str, Any]] = {}
    for number in range(max(count // 2, 1)):
        project, is_broken = f"stack{number}", number % BROKEN_EVERY == 0
        fleet[f"app{2 * number}"] = {
            "project": project,
            "service": "web",
            "env": {"DATABASE_URL": f"postgres://app:pear-{number}-wagon@db:5432/app"},
            "labels": {"com.docker.compose.depends_on": "db:service_started:false"},
            "logs": _log(_CUT_OFF if is_broken else _SERVING, number),
        }
        state = _CRASHED if is_broken else {"logs": _log(_STORING, number)}
        fleet[f"app{2 * number + 1}"] = {"project": project, "service": "db", **state}
    return fleet


def _log(line: str, project: int) -> list[tuple[datetime, str]]:
    """No two lines of a fleet are the same, so that no cache flatters a figure."""
    began = datetime.now(UTC) - LOG_LINES * _PACE
    return [
        (began + number * _PACE, line.format(project * LOG_LINES + number, number))
        for number in range(LOG_LINES)
    ]

"""Which requests a server has failed, and whether it has served the same ones since."""

from datetime import timedelta

from tonttu_adapter.findings.reading import vocabulary
from tonttu_adapter.findings.reading.entries import Entry
from tonttu_adapter.findings.reading.patterns import Digest, Pattern

_SAME_REQUEST = timedelta(seconds=1)
_LINES_OF_ONE = 6


def target_of(entry: Entry) -> str | None:
    """Its method and path."""
    request = vocabulary.REQUEST_TARGET.search(entry.first.text)
    return request[0] if request else None


def is_served_since(request: Entry, log: Digest) -> bool:
    answered = (p for p in log.patterns if p.http_status and p.http_status < 500)
    since = (entry for p in answered for entry in p.entries if entry.time >= request.time)
    return target_of(request) in map(target_of, since)


def failed_request(error: Pattern, log: Digest) -> Entry | None:
    """The request that was answered with a 5xx right upon this error's last repeat."""
    for position in range(error.last, error.last + _LINES_OF_ONE):
        if (line := log.at(position)) and line.http_status:
            entry = line.entries[line.positions.index(position)]
            is_its = line.http_status >= 500 and entry.time - error.last_seen < _SAME_REQUEST
            return entry if is_its and target_of(entry) else None
    return None

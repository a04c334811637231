"""The one place that reads logs. What leaves it is redacted, and never a private container's."""

import re
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, pairwise
from typing import TypeVar

from tonttu_adapter.context import Context
from tonttu_adapter.docker.logstream import RawLine, raw_lines
from tonttu_adapter.docker.text import moment, plain, shortened_to_hit
from tonttu_adapter.errors import AdapterError
from tonttu_adapter.redaction import MASK, Redactor
from tonttu_adapter.schema import ContainerSummary, LogLine, Logs
from tonttu_adapter.swarm.likeness import log_path

T = TypeVar("T")

SEARCH_DEPTH = 50_000
_READ_SECONDS = 8
# Docker stops at the first line that is too late, and a log's two streams are stamped apart.
_OUT_OF_ORDER_SECONDS = 1
# The end of a line that was too long to hold may be the first half of a secret.
_UNSAFE_END = 1000

_KEY_EDGE = re.compile(r"-----(BEGIN|END) [A-Z ]{0,20}PRIVATE KEY")
_FULL_KEY_LINE = re.compile(r"(?=\S*?[A-Z])(?=\S*?[a-z])[A-Za-z0-9+/]{64,76}")
_KEY_PIECE = re.compile(r"(?<![\w+/=])[A-Za-z0-9+/]{2,}+={0,2}(?=\W{0,3}$)")


@dataclass(frozen=True)
class LogQuery:
    depth: int
    """How many lines to read, counted from the end. This keeps a huge log as quick as a small one."""
    since: datetime | None = None
    until: datetime | None = None
    search: str = ""
    """Plain text in any letter case; `|` separates alternatives."""
    counts_all: bool = True
    """If not, Docker leaves out what is past `until`. That is quicker, and hides how far back it read."""


class LogStream:
    """Redacted lines, oldest first, to be read once. The counts are final when it has been."""

    def __init__(self, lines: Iterable[RawLine], query: LogQuery, redactor: Redactor) -> None:
        self.scanned = 0
        self.timed_out = False
        self._entries = 0
        self._lines = lines
        self._query = query
        self._redactor = redactor
        self._needles = [part.strip().casefold() for part in query.search.split("|") if part.strip()]

    @property
    def reached_start(self) -> bool:
        return self._entries < self._query.depth

    def __iter__(self) -> Iterator[LogLine]:
        until = self._query.until
        for raw, text in _without_private_keys(self._texts()):
            # Only what could match is worth redacting, and only what matches once redacted is a match.
            if not self._matches(text):
                continue
            written = moment(raw.stamp)
            if until and written and written > until:
                continue
            safe = self._redactor.redact(text)
            if raw.is_cut:
                safe = safe[:-_UNSAFE_END] + "…"
            if self._matches(safe):
                yield LogLine(
                    time=written,
                    stream="stderr" if raw.is_stderr else "stdout",
                    text=shortened_to_hit(safe, self._needles),
                )

    def _texts(self) -> Iterator[tuple[RawLine, str]]:
        deadline = time.monotonic() + _READ_SECONDS
        for raw in self._lines:
            self.scanned += 1
            self._entries += raw.entries
            if text := plain(raw.content.decode(errors="replace")):
                yield raw, text
            if time.monotonic() > deadline:
                self.timed_out = True
                return

    def _matches(self, text: str) -> bool:
        return not self._needles or any(map(text.casefold().__contains__, self._needles))


async def scan_logs(
    context: Context, container: ContainerSummary, query: LogQuery, consume: Callable[[LogStream], T]
) -> T:
    """Run `consume` over a container's log, in a thread, without holding the log in memory."""
    if context.is_private(container):
        raise AdapterError(
            "private", f"The logs of {container.name} are marked private; read them on the host."
        )
    redactor, service = await context.redactor(), (await context.swarm()).services.get(container.id)
    parameters: dict[str, str | int] = {"stdout": 1, "stderr": 1, "timestamps": 1, "tail": query.depth}
    if query.since:
        parameters["since"] = f"{max(query.since.timestamp(), 0):.6f}"
    if query.until and not query.counts_all:
        parameters["until"] = f"{query.until.timestamp() + _OUT_OF_ORDER_SECONDS:.6f}"
    try:
        return await context.engine.read(
            log_path(service) if service else f"/containers/{container.id}/logs",
            parameters,
            lambda body: consume(LogStream(raw_lines(body), query, redactor)),
        )
    except AdapterError as error:
        if "does not support reading" not in str(error):
            raise
        message = (
            f"The log driver of {container.name} keeps nothing to read; use the local or json-file driver."
        )
        raise AdapterError("unavailable", message) from error


async def read_logs(
    context: Context,
    container: ContainerSummary,
    tail: int,
    *,
    since: datetime | None = None,
    until: datetime | None = None,
    search: str = "",
) -> Logs:
    """The last `tail` lines that meet the filters."""

    def keep_last(stream: LogStream) -> Logs:
        last = deque(enumerate(stream, start=1), maxlen=tail)
        return Logs(
            name=container.name,
            lines=[line for _, line in last],
            matched=last[-1][0] if last else 0,
            scanned=stream.scanned,
            reached_start=stream.reached_start,
            complete=not stream.timed_out and (stream.reached_start or len(last) == tail),
        )

    # Go further back only if the end of the log has too little. The margin makes up for blank lines.
    for depth in sorted({tail + 50, max(SEARCH_DEPTH // 10, tail + 50), SEARCH_DEPTH}):
        logs = await scan_logs(context, container, LogQuery(depth, since, until, search), keep_last)
        if logs.complete or logs.reached_start:
            break
    return logs


def _without_private_keys(lines: Iterator[tuple[RawLine, str]]) -> Iterator[tuple[RawLine, str]]:
    """Mask a key that is printed over many lines, even if the read began in the middle of it."""
    inside = False
    for (raw, text), (_, following) in pairwise(chain(lines, [(RawLine("", False), "")])):
        if edge := _KEY_EDGE.search(text):
            inside = edge[1] == "BEGIN" and "-----END" not in text
        elif inside or _FULL_KEY_LINE.fullmatch(text.strip()) or _ends_key(following):
            piece = _KEY_PIECE.search(text)
            is_full = piece is not None and len(piece[0]) >= 40
            if piece and (is_full or piece[0] == text.strip() or _ends_key(following)):
                text = text[: piece.start()] + MASK + text[piece.end() :]
            inside = is_full or text.startswith(("Proc-Type:", "DEK-Info:"))
        yield raw, text


def _ends_key(text: str) -> bool:
    edge = _KEY_EDGE.search(text)
    return edge is not None and edge[1] == "END"

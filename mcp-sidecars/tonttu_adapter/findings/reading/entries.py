"""Group log lines into entries, so that a stack trace or a message with details is judged as a whole."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, islice, pairwise

from tonttu_adapter.findings.reading import vocabulary
from tonttu_adapter.findings.reading.formats import Level, Parsed, parse
from tonttu_adapter.schema import LogLine

_CONTINUES = re.compile(
    r"[ \t]|at \S+ ?\(|Caused by|---> |--- End|\.\.\. \d+ more|#\d+ \S+(?:\(|\}$)|[Ss]tack (?:back)?trace:"
    r"|goroutine \d+ \[|[})\]]$|\[signal |created by |[\w./*()-]+\(.*\)$|from \S+:\d+:in "
    r"|LINE \d+: |\w+: (?:detail|hint): "
)
_EXCEPTION = re.compile(r"(?:\w+\.)+\w*(?:Exception|Error)\b|Exception: ")
_RULER = re.compile(r"[-=*#_~+|/\\ \u2500-\u259f]{4,}")
_DETAIL = re.compile(r"\b(?:DETAIL|HINT|STATEMENT|CONTEXT):  ")
_PYTHON_TRACE = "Traceback (most recent call last)"
_REDIS_CONFIG_ERROR = "*** FATAL CONFIG FILE ERROR"
_OWN_TIME = re.compile(r"\[?\d{4}-\d\d-\d\d")
_PYTHON_FRAME = re.compile(r'File "[^"]+", line \d+')
_FRAME = re.compile(r"\s*(?:at \S|#\d+ |from \S+:\d+|\S+\.(?:go|rs):\d+|\d+: \S+::)")
_FRAME_CLUTTER = re.compile(
    r"\s*(?:goroutine \d|\.\.\. \d|--- End|Stack trace|(?:errno|syscall|code): |[\w./*()-]+\(.*\)$|\W*$)"
)
_INNER_CAUSE = re.compile(r"\s*(?:Caused by: |---> |\[cause\]: )")
_LIBRARY = re.compile(
    r"site-packages|dist-packages|/lib/python|<frozen|node:|node_modules|at (?:java|System)\."
)
_LONGEST_ENTRY = 300
_LONGEST_HEAD = 300
_DETAILS_SHOWN = 6


@dataclass
class Entry:
    """A log line with the lines that continue it."""

    first: LogLine
    time: datetime
    rest: list[str] = field(default_factory=list)

    @property
    def is_trace(self) -> bool:
        return any(_FRAME.match(line) or _PYTHON_FRAME.search(line) for line in self.rest)

    def gist(self) -> Parsed:
        """What it says: for a trace, the root cause with its frame; otherwise the line with its details."""
        head = parse(self.first.text)
        if not self.rest:
            return head
        if frames := self._python_frames():
            lines = [*self._python_exception(), _own_frame(frames[::-1]) or frames[-1]]
        else:
            lines = [abridged(head.message, _LONGEST_HEAD), *self._details()]
        is_thrown = self.is_trace and not (_PYTHON_TRACE in self.first.text and self._awaits_exception())
        level = Level.ERROR if is_thrown and head.level is Level.UNSTATED else head.level
        return Parsed(level, "\n".join(filter(None, lines)))

    def _python_frames(self) -> list[str]:
        """Each with its line of code, which is often all that says what was being done."""
        return [
            f"{frame.strip()}: {code.strip()}" if code.startswith("    ") else frame.strip()
            for frame, code in pairwise([*self.rest, ""])
            if _PYTHON_FRAME.search(frame)
        ]

    def _python_exception(self) -> list[str]:
        start = next((i for i, line in enumerate(self.rest) if not line[0].isspace()), -1)
        return [line.strip() for line in _most_telling(self.rest[start:])]

    def _details(self) -> list[str]:
        inner = [i for i, line in enumerate(self.rest) if _INNER_CAUSE.match(line)]
        lines = self.rest[inner[-1] :] if inner else self.rest
        frames = [line.strip() for line in lines if _FRAME.match(line)]
        words = [line for line in lines if not _FRAME.match(line) and not _FRAME_CLUTTER.match(line)]
        return [*(parse(line).message for line in _most_telling(words)), _own_frame(frames)]

    def takes(self, line: LogLine) -> bool:
        if line.stream != self.first.stream or len(self.rest) >= _LONGEST_ENTRY:
            return False
        if _PYTHON_TRACE in line.text:
            return False
        previous = self.rest[-1] if self.rest else self.first.text
        if _PYTHON_TRACE in self.first.text and self._awaits_exception():
            # A stack that is printed as a remark ends in no exception, and the log goes on.
            return not _OWN_TIME.match(line.text)
        if _REDIS_CONFIG_ERROR in self.first.text and len(self.rest) < 3:
            return True
        if not self.rest and _EXCEPTION.match(line.text):
            return parse(previous).level >= Level.ERROR
        is_detail = ":  " in line.text and _DETAIL.search(line.text)
        # A line that ends in a colon announces its reason on the next one.
        return bool(_CONTINUES.match(line.text) or is_detail or previous.endswith(":"))

    def _awaits_exception(self) -> bool:
        return all(line[0].isspace() for line in self.rest)


def _most_telling(details: list[str]) -> list[str]:
    """Of a long block: how it opens and ends, and what in it speaks of failure, in the order written."""
    failures = (i for i, line in enumerate(details) if vocabulary.FAILURE.search(line[:_LONGEST_HEAD]))
    ranked = dict.fromkeys(chain([0, len(details) - 1], failures, reversed(range(len(details)))))
    return [details[i] for i in sorted(islice(ranked, _DETAILS_SHOWN))] if details else []


def abridged(text: str, longest: int) -> str:
    """Cut in the middle, as an error that wraps others ends in the root cause."""
    half = (longest - 1) // 2
    if len(text) <= longest:
        return text
    # Only whole words are kept: half a secret can no longer be recognised.
    return f"{text[:half].rpartition(' ')[0]} … {text[-half:].partition(' ')[2]}"


def _own_frame(innermost_first: list[str]) -> str:
    """The innermost frame in the program's own code, which tells more than one in a library."""
    own = (frame for frame in innermost_first if not _LIBRARY.search(frame))
    return next(own, "")


def without_frames(gist: str) -> str:
    """A frame's paths and code say where it happened, and must not be read as what happened."""
    head, *rest = gist.split("\n")
    return "\n".join(
        [head, *(line for line in rest if not (_FRAME.match(line) or _PYTHON_FRAME.match(line)))]
    )


def group(lines: Iterable[LogLine]) -> Iterator[Entry]:
    entry: Entry | None = None
    for line in lines:
        if line.time is None or _RULER.fullmatch(line.text):
            continue
        if entry and entry.takes(line):
            entry.rest.append(line.text)
            continue
        if entry:
            yield entry
        entry = Entry(line, line.time)
    if entry:
        yield entry

"""Reads what follows /logs, in plain words or with the options of `docker logs`."""

import re
from dataclasses import dataclass

from tonttu.core.errors import Problem
from tonttu.features.reading.periods import leading_time

MOST_LINES = 5000
_LONGEST_REQUEST = 400
# Phones type curly quotes, and turn two hyphens into a dash.
_QUOTED = re.compile(r"""(?<!\S)(?:["“„](.+?)["”“]|['‘](.+?)['’])(?!\S)""")
_OPTIONS = "tail|lines|n|since|grep|search"
_OPTION = re.compile(rf"(?<!\S)(?:(?:--?|[—–])({_OPTIONS})(?:[= ]|(?=\d))|({_OPTIONS})[=:])")
_COUNT = re.compile(r"(?:(?:the )?(?:last|tail|lines|n) )?-?(\d{1,9}|all)(?: lines?)?(?: |$)", re.IGNORECASE)
_STATED_COUNT = re.compile(r"(?<!\S)(?:(?:last|tail|lines|n) \d+|(?:last )?\d+ lines?)$", re.IGNORECASE)
_IGNORED = ("-f", "--follow", "—follow", "-t", "--timestamps", "—timestamps", "|")
_BEFORE_NAME = ("of", "for", "from")
_BEFORE_SEARCH = ("grep", "search", "find", "for", "with", "containing", "matching")
# Logs spell these in the singular, or by other names.
KINDS_OF_LINE = {"errors": "error|fatal|fail|panic|exception|crit|emerg|[err", "warnings": "warn"}


@dataclass
class LogRequest:
    name: str = ""
    lines: int | None = None
    since: str = ""
    search: str = ""

    def command(self) -> str:
        parts = (
            self.name,
            f"{self.lines} lines" if self.lines else "",
            self.since,
            self.search and f'"{self.search}"',
        )
        return " ".join(["/logs", *filter(None, parts)])


def parse_log_request(text: str, *, needs_name: bool = True) -> LogRequest:
    """A name, a count and a time in any order; what is left is the text to find."""
    if len(text) > _LONGEST_REQUEST:
        raise Problem(f"That is too long for /logs: the limit is {_LONGEST_REQUEST} characters.")
    quoted = [double or single for double, single in _QUOTED.findall(text)]
    plain = _OPTION.sub(lambda option: f"{option[1] or option[2]} ", _QUOTED.sub(" ", text))
    words = [word for word in plain.split() if word not in _IGNORED]
    request = LogRequest()
    while words and (taken := _take_leading(request, words, needs_name)):
        del words[:taken]
    if needs_name and not request.name and quoted:
        request.name = quoted.pop(0)
    while taken := _take_trailing(request, words):
        del words[-taken:]
    if words and words[0].lower() in _BEFORE_SEARCH and (quoted or len(words) > 1):
        del words[0]
    elif words and words[0].lower() == "since":
        raise Problem(f'"{" ".join(words[1:])}" is not a time; try 30m, 2h, yesterday or 2025-01-31 14:00.')
    unquoted = " ".join(words)
    request.search = " ".join(filter(None, [KINDS_OF_LINE.get(unquoted.lower(), unquoted), *quoted]))
    return request


def _take_leading(request: LogRequest, words: list[str], needs_name: bool) -> int:
    """Returns how many words it used."""
    # A container may be called `monday` or `2048`, so a lone word is the name.
    if request.name or len(words) > 1 or not needs_name:
        if not request.since and (phrase := leading_time(words)):
            request.since = phrase.text
            return len(phrase.words)
        if request.lines is None and (count := _COUNT.match(" ".join(words))):
            request.lines = _count(count[1])
            return len(count[0].split())
    word = words[0].lower()
    if not request.name and word in _BEFORE_NAME and len(words) > 1:
        return 1
    if request.name or (not needs_name and word in (*_BEFORE_SEARCH, *KINDS_OF_LINE)):
        return 0
    request.name = words[0].rstrip(",:")
    return 1


def _take_trailing(request: LogRequest, words: list[str]) -> int:
    """After the text to find, a bare number is a part of it, as in `status 500`."""
    if request.lines is None and (count := _STATED_COUNT.search(" ".join(words[1:]))):
        request.lines = _count(re.sub(r"\D", "", count[0]))
        return len(count[0].split())
    for start in range(1, len(words)) if not request.since else ():
        if (phrase := leading_time(words[start:])) and start + len(phrase.words) == len(words):
            if words[start].lower() == "after":  # "timed out after 30s"
                return 0
            request.since = phrase.text
            return len(phrase.words)
    return 0


def _count(text: str) -> int:
    count = int(text) if text.isdecimal() else MOST_LINES
    if not 1 <= count <= MOST_LINES:
        raise Problem(
            f'Ask for 1 to {MOST_LINES:,} lines. To search for a number, put it in quotes: "{text}".'
        )
    return count

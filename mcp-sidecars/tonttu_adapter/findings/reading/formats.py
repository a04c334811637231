"""Find the level and the message in a log line: JSON, logfmt or plain text."""

import json
import re
from dataclasses import dataclass
from enum import IntEnum

from tonttu_adapter.findings.reading.visitors import own_words


class Level(IntEnum):
    DEBUG = 0
    INFO = 1
    UNSTATED = 2
    WARNING = 3
    ERROR = 4
    FATAL = 5


@dataclass(frozen=True)
class Parsed:
    level: Level
    message: str


_SPELLINGS = {
    Level.DEBUG: "debug dbg dbug trace trc verbose vrb d",
    Level.INFO: "info inf information notice note log system i",
    Level.WARNING: "warn warning wrn w",
    Level.ERROR: "error err eror erro severe fail e",
    Level.FATAL: "fatal ftl fata panic emerg emergency alert crit critical f",
}
_LEVELS = {word: level for level, words in _SPELLINGS.items() for word in words.split()}
_LEVEL_WORD = "|".join(word for word in _LEVELS if len(word) > 1)
# A level is in capitals, in brackets, or opens the line; a lower-case "error" mid-sentence is only a word.
# So is FTL, the name of Pi-hole's engine.
_STATED_LEVEL = re.compile(
    rf"(?<![\w/=-])(?!(?<=[]a-z#] )FTL)({_LEVEL_WORD.upper()})(?![\w=-]|/(?![A-Z][a-z]))"
    rf"|(?i:[\[<|(] ?(?:\w+:)?({_LEVEL_WORD}) *[\]>|)]"
    rf"|(?:^(?!trace: \w+Error)(?:php |\w+: )?|(?<=\d[:\]] ))({_LEVEL_WORD})(?: error| \[\w+\])?[:!])"
    r"|^([IWEF])(?:\d{4}| \|) |\[([DIWEF])\]|(?<!\S)([DIWE])! |^\(([IW])\) "
)
_LEVEL_REACH = 90
_TIMESTAMP = re.compile(
    r"^\[?(?:(?:\d{4}[-/]\d\d[-/]\d\d|\d\d-\w{3}-\d{4})[T ]+)?\d\d?:\d\d:\d\d(?:[.,]\d+)?"
    r"(?:Z| ?[+-]\d\d:?\d\d| UTC)?\]?[ :|-]*"
    r"(?:(?:[A-Z]{3,4} )?\[\d+\] (?=[A-Z]+:  ))?"
    r"|^\d{10}: |^\[\d{10}\] |^\d+:[MCSX] \d\d \w{3} \d{4} [\d:.]+ |^(?:NOTICE: )?PHP message: "
)
_CLOCK = re.compile(r"\d:\d\d:\d\d")
_LOGFMT_PAIR = re.compile(r'(?:^|\s)([\w.@-]+)=("(?:[^"\\]|\\.)*"|\S*)')

_LEVEL_KEYS = ("level", "lvl", "severity", "levelname", "loglevel", "log.level", "@l", "s")
_MESSAGE_KEYS = ("msg", "message", "event", "@m", "@mt")
_CLUTTER_KEY = re.compile(
    r"(?i)time(?:stamp)?|ts|@?t|@timestamp|asctime|pid|hostname|caller|logger|thread|ctx|c|id|v|duration"
    r"|stack(?:trace)?|(?:resp_)?headers|err_id|err_trace"
)
# Bunyan and Pino count in tens.
_NUMBERED_LEVELS = {10: Level.DEBUG, 20: Level.DEBUG, 30: Level.INFO, 40: Level.WARNING, 50: Level.ERROR}
_NUMBERED_LEVELS |= {
    60: Level.FATAL,
    0: Level.DEBUG,
    1: Level.INFO,
    2: Level.WARNING,
    3: Level.ERROR,
    4: Level.FATAL,
}
_FAULT_KEY = re.compile(r"err|exception|cause|reason|detail|@x", re.IGNORECASE)


def parse(line: str) -> Parsed:
    """The line's level, and its text without the timestamp or the structure's clutter."""
    fields = _json_fields(line) or _logfmt_fields(line)
    if fields:
        return _from_fields(fields)
    message = _TIMESTAMP.sub("", line.strip()) or line.strip()
    stated = _STATED_LEVEL.search(own_words(message[: 2 * _LEVEL_REACH]), 0, _LEVEL_REACH)
    if stated is None:
        return Parsed(Level.UNSTATED, message)
    is_prefixed = _CLOCK.search(message, 0, stated.start()) and message[stated.start() - 1] in " ["
    start = stated.start() if is_prefixed else 0
    return Parsed(_LEVELS[next(filter(None, stated.groups())).lower()], message[start:])


def _json_fields(line: str) -> list[tuple[str, str]]:
    if not line.startswith("{"):
        return []
    try:
        return _flatten("", json.loads(line))
    except (ValueError, RecursionError):
        return []


def _flatten(key: str, value: object) -> list[tuple[str, str]]:
    if _CLUTTER_KEY.fullmatch(key) or value in (None, ""):
        return []
    if isinstance(value, dict):
        return [pair for inner, item in value.items() for pair in _flatten(inner, item)]
    return [(key, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))]


def _logfmt_fields(line: str) -> list[tuple[str, str]]:
    if not re.match(r"[\w.@-]+=", line) or not re.search(r"\b(?:level|lvl|msg)=", line):
        return []
    return [
        (key, value[1:-1].replace('\\"', '"') if value.startswith('"') else value)
        for key, value in _LOGFMT_PAIR.findall(line)
        if not _CLUTTER_KEY.fullmatch(key)
    ]


def _from_fields(fields: list[tuple[str, str]]) -> Parsed:
    stated = next((value for key, value in fields if key.lower() in _LEVEL_KEYS), "")
    level = _NUMBERED_LEVELS.get(int(stated)) if stated.isdecimal() else _LEVELS.get(stated.lower())
    messages = [value for key, value in fields if key.lower() in _MESSAGE_KEYS]
    rest = [pair for pair in fields if pair[0].lower() not in _LEVEL_KEYS + _MESSAGE_KEYS]
    # The error goes first, so that it survives when the line is cut to fit a card.
    rest.sort(key=lambda pair: not _FAULT_KEY.search(pair[0]))
    words = [": ".join(messages), *(f"{key}={value}" for key, value in rest)]
    if level is None:
        return Parsed(Level.UNSTATED, " ".join(words).strip())
    return Parsed(level, " ".join([level.name, *filter(None, words)]))

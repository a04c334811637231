"""Text that makes patterns backtrack, parsers recurse and numbers overflow, wherever text comes in."""

from collections.abc import Callable, Sequence
from functools import partial

from bench.limits.bed import Bed
from bench.limits.home import Home, asking, at_home, homelab
from bench.limits.trial import CUT, Kind, Trial, calling, filled, kept
from bench.product import ask
from tonttu.channels.telegram.markdown import markdown_runs
from tonttu.channels.telegram.splitting import split
from tonttu.channels.terminal.render import render
from tonttu.core.assistant import MAX_MESSAGE_CHARS
from tonttu.core.loop import MAX_REPLY_TOKENS
from tonttu.core.reply import Markdown, Reply
from tonttu.core.utterance import preview, sendable, written_calls
from tonttu.features.reading.words import read_words
from tonttu_adapter.docker.text import presentable
from tonttu_adapter.redaction import Redactor

SHAPES = {
    "one word": ("a", "9", "a.", "a-", "1:"),
    "spaces and quotes": (" ", "„ ", "at ", "thanks, "),
    "brackets and pairs": ("[", '{"a":', "a="),
}
UNITS = [unit for units in SHAPES.values() for unit in units]
HUGE = ("9" * 19, "9" * 400, "1e999", "²", "99999999999d", "9999-12-31", "0001-01-01", "99:99", "-1")
# None of these reaches beyond the fake engine.
OPENINGS = (
    *("", "why is app down", "restart", "remember that", "what happened to app since", "graph app"),
    *("/why", "/ps", "/logs app", "/top", "/graph app", "/security", "/private", "/incidents", "/changes"),
    *("/mute app", "/unmute", "/quiet", "/every", "/every 1h", "/restart", "/approve", "/deny", "/rules"),
    *("/rules add", "/change", "/change memory app", "/workflow new", "/knowledge search", "/workspace"),
    *(
        "/remember",
        "/notes",
        "/forget",
        "/skill save",
        "/skill new a",
        "/ticket",
        "/invite",
        "/guests remove",
    ),
    *("/share app", "/risk try", "/risk red", "/files", "/sql", "/usage", "/review", "/assets", "/audit"),
)
_REPLY_OPENINGS = ("", "<tool_call>", "<function=ps><parameter=a>", "ps(a=", '{"name": "ps", "args": ')
# Python refuses to read a number this long.
_DIGITS = 5000
_REPLY_CHARS = 4 * MAX_REPLY_TOKENS


async def _messages(units: Sequence[str], bed: Bed, size: int) -> str:
    texts = (filled(size, unit, f"{start} ", "!").replace("\n", "!") for unit in units for start in OPENINGS)
    async with homelab(bed) as home:
        await ask(home.app, "why is app down?")  # What is loaded on first use is no message's cost.
        said = [await home.ask(text) for text in texts]
    return "\n".join(said)


async def _numbers(bed: Bed, size: int) -> str:
    """Only the first of them depends on the size."""
    async with homelab(bed) as home:
        for number in ("9" * size, *(HUGE if size == _DIGITS else ())):
            for start in OPENINGS:
                await home.ask(f"{start} {number}")
    return ""


async def _logs(bed: Bed, size: int) -> str:
    async with homelab(bed) as home:
        for number, unit in enumerate(UNITS):
            line = filled(size, unit, "ERROR " * (unit not in '[{"a":'), "!")
            home.engine.add(f"loud{number}", state="exited", exit_code=1, logs=[line] * 5)
            await home.ask(f"/why loud{number}")
            await home.ask(f"/logs loud{number} error")
    return ""


def _shown(text: str) -> object:
    reply = Reply([Markdown(text)])
    return preview(text), render(reply), list(split(markdown_runs(text)))


def _called(text: str) -> object:
    return [
        sendable(call)
        for start in _REPLY_OPENINGS
        for call in written_calls(start + text + "</function>)", ["ps"]) or ()
    ]


async def _each_unit(read: Callable[[str], object], bed: Bed, size: int) -> str:
    """The model's server cuts a reply off, so none is far past the limit."""
    for unit in (*UNITS, "-", "*", "> ", "```a\n", "<think>", "password="):
        text = filled(min(size, 2 * _REPLY_CHARS), unit, end="!")
        with bed.measured():
            read(text)
    return ""


def _read_to_the_end(size: int) -> str:
    return kept(sum(word.text == "down" for word in read_words("down".rjust(size))), 1)


async def _remembered(home: Home, size: int) -> str:
    await home.ask("/new")
    for _ in range(size):
        await home.ask("anything wrong?")
    return kept(len(await home.services.database.rows("SELECT 1 FROM exchanges")), size)


async def _searched(home: Home, size: int) -> str:
    home.engine.add("loud", logs=["the needle", *["hay"] * (size - 1)])
    return kept((await home.ask('/logs loud "needle"')).count("the needle"), 1)


TRIALS = [
    *(
        Trial(
            f"a message: {shape}",
            "core/assistant.MAX_MESSAGE_CHARS",
            partial(_messages, units),
            f"{MAX_MESSAGE_CHARS:,}",
        )
        for shape, units in SHAPES.items()
    ),
    Trial("a message with huge numbers and dates", _DIGITS, _numbers, ""),
    Trial("a log line", "adapter/docker/logstream.LONGEST_HELD", _logs, ""),
    Trial("a model's answer", _REPLY_CHARS, partial(_each_unit, _shown), ""),
    Trial("a model's written call", _REPLY_CHARS, partial(_each_unit, _called), ""),
    Trial("a message: what code reads", "features/reading/words.READ_CHARS", calling(_read_to_the_end), CUT),
    Trial("a chat's memory", "store/conversations.KEPT_EXCHANGES", at_home(_remembered), CUT, Kind.EDGE),
    Trial(
        "/logs: lines",
        "features/homelab/log_request.MOST_LINES",
        asking("/logs app {} lines".format),
        "Ask for 1 to",
    ),
    Trial(
        "/logs: the request",
        "features/homelab/log_request._LONGEST_REQUEST",
        asking(lambda size: "/logs " + "app ".ljust(size, "a")),
        "too long",
    ),
    Trial("/logs: a search", "adapter/docker/logs.SEARCH_DEPTH", at_home(_searched), CUT, Kind.EDGE),
    Trial(
        "a log line: what is shown",
        "adapter/docker/text.LONGEST_LINE",
        calling(lambda size: presentable("a" * size, Redactor())),
        "…",
    ),
]

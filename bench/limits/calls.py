"""A tool's arguments and results, through the gate, and a model's turn."""

import asyncio
import json
import os
import time
from collections.abc import Callable, Sequence
from functools import partial

from bench.limits.bed import Bed, put_clock_ahead
from bench.limits.home import homelab
from bench.limits.texts import UNITS
from bench.limits.trial import CUT, Attempt, Kind, Trial, filled, kept
from bench.product import app_in
from tests.support.fake_ollama import MODEL, FakeOllama, calls, says
from tonttu.channels.terminal.owner import owner_message
from tonttu.core.audit import Origin
from tonttu.core.message import Source
from tonttu.core.principal import Scope
from tonttu.core.tool import Json, Tool, ToolCall, ToolOutput
from tonttu.settings import MODEL_VARIABLES
from tonttu.tools.registry import LocalTool

_SCHEMA = {"type": "object", "additionalProperties": True}
_REPEAT = Tool("repeat", "Fill a text.", _SCHEMA, "bench", Scope.HOMELAB, True)


async def _repeat(_: object, arguments: Json) -> ToolOutput:
    return ToolOutput(filled(arguments.get("size", 1), arguments.get("unit", "a")))


async def _call(arguments: Callable[[int], list[Json]], bed: Bed, size: int) -> str:
    origin, said = Origin(owner_message("").principal, Source.MODEL), []
    async with app_in(bed.folder) as app:
        app.services.registry.add(LocalTool(_REPEAT, _repeat))
        for each in arguments(size):
            with bed.measured():
                said.append((await app.services.gate.call(origin, ToolCall(_REPEAT.name, each))).text)
    return "\n".join(said)


def _long(size: int) -> list[Json]:
    return [{"a": "a" * (size - len('{"a": ""}'))}]


def _deep(size: int) -> list[Json]:
    return [{"a": json.loads("[" * (size - 1) + "]" * (size - 1))}]


def _results(size: int) -> list[Json]:
    return [{"size": size, "unit": unit} for unit in (*UNITS, "password=")]


def _result(size: int) -> list[Json]:
    return [{"size": size, "unit": "a"}]


async def _shown_whole(bed: Bed, size: int) -> str:
    return kept("a" * size in await _call(_result, bed, size), 1)


def _turn(
    script: Callable[[int], list[object]], count: Callable[[str, int], int], models: Sequence[str] = (MODEL,)
) -> Attempt:
    """`count` gets the answer and the number of calls that ran."""

    async def attempt(bed: Bed, size: int) -> str:
        with FakeOllama() as ollama:
            ollama.models |= {model: ["completion", "tools"] for model in models}
            os.environ.update(zip(MODEL_VARIABLES, models, strict=False), TONTTU_OLLAMA_URL=ollama.url)
            ollama.script(*script(size))
            async with homelab(bed) as home:
                home.services.registry.add(LocalTool(_REPEAT, _repeat))
                said = await home.ask("write a poem about winter")
                ran = await home.services.database.rows(
                    "SELECT 1 FROM audit WHERE tool = 'repeat' AND outcome = 'ok'"
                )
        return f"{kept(count(said, len(ran)), size)}. {said}"

    return attempt


def _steps(size: int) -> list[object]:
    return [*(calls((_REPEAT.name, {"size": number})) for number in range(1, size)), says("Done.")]


def _calls_at_once(size: int) -> list[object]:
    return [calls(*((_REPEAT.name, {"size": number + 1}) for number in range(size)))]


def _long_answer(size: int) -> list[object]:
    """The fake sends each of these words as one token. It is the server that cuts, where it is told to."""
    return [lambda request: says("snow " * min(size, request["options"]["num_predict"]))]


def _silence(seconds: int) -> list[object]:
    loop = asyncio.get_running_loop()

    def late(_: object) -> object:
        time.sleep(0.3)  # The client must have begun to wait.
        put_clock_ahead(seconds)
        loop.call_soon_threadsafe(lambda: None)  # It wakes, and sees the time before the answer.
        time.sleep(0.3)
        return says("Done.")

    return [late]


def _ran(_: str, count: int) -> int:
    return count


TRIALS = [
    Trial("a call's arguments", "core/gate.MAX_ARGUMENT_CHARS", partial(_call, _long), "longer than"),
    Trial(
        "a call's arguments: nesting", "core/gate.MAX_ARGUMENT_DEPTH", partial(_call, _deep), "deeper than"
    ),
    Trial("a tool's result", "core/gate.MAX_REDACTED_CHARS", partial(_call, _results), ""),
    Trial("a tool's result: what a model gets", "core/gate.MAX_RESULT_CHARS", _shown_whole, CUT),
    Trial("a model's turn: steps", "core/loop.MAX_STEPS", _turn(_steps, _ran), "no answer after", Kind.EDGE),
    Trial("a model's turn: calls", "core/loop.MAX_CALLS_PER_STEP", _turn(_calls_at_once, _ran), CUT),
    Trial(
        "a model's turn: tokens",
        "core/loop.MAX_REPLY_TOKENS",
        _turn(_long_answer, lambda said, _: said.count("snow")),
        CUT,
        Kind.EDGE,
    ),
    *(
        Trial(
            f"a model's silence: {place}",
            f"models/{constant}",
            _turn(_silence, _ran, models),
            "(?s)^(?!.*Done)",
            Kind.ROUGH,
        )
        for place, constant, models in (
            ("local", "candidate.LOCAL_PATIENCE", (MODEL, "spare")),
            ("remote", "candidate.REMOTE_PATIENCE", ("big:cloud", MODEL)),
            ("the last", "backend.LONGEST_SILENCE", (MODEL,)),
        )
    ),
]

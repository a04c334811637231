"""Finds out whether a model really calls tools, and how fast it is."""

import time
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass

from tonttu.core.model import ChatMessage, ModelRequest
from tonttu.core.principal import Priority, Scope
from tonttu.core.tool import Tool
from tonttu.core.utterance import without_thoughts, written_calls
from tonttu.models.backend import for_instance
from tonttu.models.candidate import Candidate

SLOW_TOKENS_PER_SECOND = 5

# Made up, and never run: nothing of the owner's is in a probe.
_TOOL = Tool(
    "room_temperature",
    "Read the thermometer in a room.",
    {"properties": {"room": {"type": "string"}}, "required": ["room"]},
    "probe",
    Scope.ADMIN,
    read_only=True,
)
_MESSAGES = [
    ChatMessage("system", "Get facts from tools and never guess."),
    ChatMessage("user", "Read the thermometer in the sauna."),
]
_REQUEST = ModelRequest(_MESSAGES, [_TOOL], 200, Priority.OWNER)


@dataclass(frozen=True)
class ProbeResult:
    model: str
    called_tool: bool
    seconds: float
    tokens_per_second: float | None
    """Of writing alone, if the server timed that."""
    in_use: Sequence[str]

    @property
    def cure(self) -> str:
        if not self.called_tool:
            better = f"one that is better with tools{for_instance(self.in_use)}"
            return f"It will guess at open questions: choose {better}."
        if self.tokens_per_second and self.tokens_per_second < SLOW_TOKENS_PER_SECOND:
            return "That is slow: choose a smaller model, or give Ollama more cores or a GPU."
        return ""

    def __str__(self) -> str:
        did = "called the test tool" if self.called_tool else "did not call the test tool, but answered"
        speed = f", writing {self.tokens_per_second:.1f} tokens a second" if self.tokens_per_second else ""
        return f"{self.model} {did} in {self.seconds:.1f} s{speed}. {self.cure}".rstrip()


async def probe(candidate: Candidate, lineup: Sequence[Candidate]) -> ProbeResult:
    """Uses the context size of real questions, since another would make Ollama load the model again."""
    async with (
        candidate.turn(_REQUEST, is_chore=True),
        aclosing(candidate.stream(_REQUEST, wait=True)) as stream,
    ):
        started = time.monotonic()
        chunks = [chunk async for chunk in stream]
        seconds = time.monotonic() - started
    text = without_thoughts("".join(chunk.text for chunk in chunks))
    calls = [call for chunk in chunks for call in chunk.calls] or written_calls(text, {_TOOL.name}) or []
    counts = next((chunk.counts for chunk in reversed(chunks) if chunk.counts), None)
    speed = counts.written / counts.writing_seconds if counts and counts.writing_seconds else None
    in_use = [each.entry.name for each in (candidate, *lineup)]
    return ProbeResult(candidate.label, _TOOL.name in (call.name for call in calls), seconds, speed, in_use)

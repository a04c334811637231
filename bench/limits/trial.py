"""One limit's trial, and the verdict on its runs."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import timedelta
from enum import Enum, auto
from pkgutil import resolve_name
from typing import NamedTuple

from bench.limits.bed import BEFORE_THE_LAST, Bed
from tonttu.core.text import clip

FAR = 20
# Four times the input may cost eight times as much, where a square would cost sixteen.
MOST_GROWTH = 8
# Less than this is noise.
FREE_SECONDS = 0.25
FREE_MIB = 32
REFUSAL_SECONDS = 1.0
CUT = "it was cut"

Attempt = Callable[[Bed, int], Awaitable[str]]
"""Gives the product an input of a size, and returns all that it said."""


class Kind(Enum):
    SIZE = auto()
    """A quarter of the limit, the limit, one more, and far more."""
    EDGE = auto()
    """The limit and one more, where far more cannot be made within the caps."""
    COUNT = auto()
    """One run, which goes one step past the limit with `Bed.in_turn`."""
    ROUGH = auto()
    """A quarter under and a quarter over, for time and memory, which cannot be hit exactly."""
    LEAST = auto()
    """The limit and one less."""


@dataclass(frozen=True)
class Trial:
    name: str
    constant: str | int
    """As docs/limits.md names it. A number where the limit is not one constant."""
    attempt: Attempt
    refusal: str
    """A pattern for what it must say past the limit, and only there. Empty where only the cost is judged."""
    kind: Kind = Kind.SIZE

    @property
    def limit(self) -> int:
        return value_of(self.constant) if isinstance(self.constant, str) else self.constant

    @property
    def sizes(self) -> list[int]:
        limit = self.limit
        return {
            Kind.SIZE: [limit // 4, limit, limit + 1, limit * FAR],
            Kind.EDGE: [limit, limit + 1],
            Kind.COUNT: [limit + 1],
            Kind.ROUGH: [limit * 3 // 4, limit * 5 // 4],
            Kind.LEAST: [limit, limit - 1],
        }[self.kind]

    def is_past(self, size: int) -> bool:
        return size < self.limit if self.kind is Kind.LEAST else size > self.limit


def value_of(constant: str) -> int:
    """A length of time is in seconds."""
    path, name = constant.removeprefix("adapter/").split(".")
    package = "tonttu_adapter" if constant.startswith("adapter/") else "tonttu"
    value = resolve_name(f"{package}.{path.removesuffix('/__init__').replace('/', '.')}:{name}")
    if isinstance(value, timedelta):
        return int(value.total_seconds())
    return int(value * 60 if name.endswith("_MINUTES") else value)


class Run(NamedTuple):
    said: str = ""
    seconds: float = 0
    mib: float = 0
    crash: str = ""


def fault_of(trial: Trial, runs: list[Run]) -> str:
    """Empty if the limit holds. `runs` go with the trial's sizes, and end at a crash."""
    for size, run in zip(trial.sizes, runs, strict=False):
        if run.crash:
            return f"at {size:,}: {run.crash}"
        earlier, has_steps, last = run.said.rpartition(BEFORE_THE_LAST)
        if trial.kind is Kind.COUNT and (not has_steps or re.search(trial.refusal, earlier)):
            return f"it stopped early, and said “{clip(last, 200)}”"
        if trial.refusal and bool(re.search(trial.refusal, last)) != trial.is_past(size):
            return f"at {size:,} it said “{clip(last, 200)}”"
    return _fault_in_cost(*runs) if trial.kind is Kind.SIZE else ""


def _fault_in_cost(quarter: Run, full: Run, _: Run, far: Run) -> str:
    if full.seconds > MOST_GROWTH * quarter.seconds + FREE_SECONDS:
        return "time grows faster than the input"
    if full.mib > MOST_GROWTH * quarter.mib + FREE_MIB:
        return "memory grows faster than the input"
    return "the refusal is slow" if far.seconds > 2 * full.seconds + REFUSAL_SECONDS else ""


def kept(count: int, of: int) -> str:
    """What a trial says of a limit that cuts, and does not refuse."""
    return f"{CUT if count < of else 'it was whole'}: {count:,} of {of:,}"


def calling(function: Callable[[int], object]) -> Attempt:
    async def attempt(bed: Bed, size: int) -> str:
        with bed.measured():
            return str(function(size))

    return attempt


def filled(size: int, unit: str, start: str = "", end: str = "") -> str:
    """Exactly `size` characters: whole units between the two ends, and then line ends."""
    return (start + unit * ((size - len(start) - len(end)) // len(unit)) + end).ljust(size, "\n")


def nested(size: int, opening: str, closing: str, start: str = "", end: str = "") -> str:
    depth = (size - len(start) - len(end) - 1) // len(opening + closing)
    return f"{start}{opening * depth}1{closing * depth}{end}".ljust(size, "\n")


def numbered(size: int, line: str, start: str = "", end: str = "") -> str:
    """Each `#` in the line becomes its number, and each `^` the number before."""
    count = (size - len(start) - len(end)) // len(line.replace("#", "0" * 7).replace("^", "0" * 7))
    lines = (line.replace("#", f"{n + 1:07}").replace("^", f"{n:07}") for n in range(count))
    return f"{start}{''.join(lines)}{end}".ljust(size, "\n")

"""Measure Tonttu on the Docker engine at DOCKER_HOST. Progress goes to stderr, and Markdown to stdout."""

import argparse
import asyncio
import json
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import get_args

from bench import speed, triage
from bench.accuracy import Plan, Result, measure
from bench.cases import NEWEST_SET, CaseSet, load_cases, load_known_stack, refuse_unknown
from bench.launch import launch
from bench.product import NO_MODEL, fresh_app
from bench.report import accuracy_report, speed_report
from bench.speed.figure import Figure
from bench.stage import connect, remove, say
from bench.triage import Rated
from tonttu.core.errors import Problem
from tonttu.settings import load_settings

PARTS = ("accuracy", "triage", "speed", *speed.PARTS, "limits", "clean")


@dataclass
class Measured:
    accuracy: dict[str, list[Result]] = field(default_factory=dict)
    """By model."""
    triage: dict[str, list[Rated]] = field(default_factory=dict)
    speed: list[Figure] = field(default_factory=list)


def parse(arguments: Sequence[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (default: accuracy and speed)")
    add("--only", action="append", default=[], metavar="NAME", help="a case or question; may be repeated")
    add("--set", choices=get_args(CaseSet), help="its cases, and no open questions")
    add("--model", action="append", default=[], help="repeat it to compare models (default: TONTTU_MODEL)")
    add("--no-model", action="store_true", help="score the cards alone")
    add("--baseline", type=int, default=5, metavar="N", help="cases to ask the plain tool loop (default: 5)")
    add("--show", action="store_true", help="print each answer")
    add("--keep", action="store_true", help="leave the cases of --only staged, until `clean`")
    add("--scale", type=float, default=1, help="shrink the speed benchmarks' sizes, as in 0.1")
    add("--json", type=Path, metavar="FILE", help="also write every answer and figure here")
    options = parser.parse_intermixed_args(arguments)
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}: choose from {', '.join(PARTS)}")
    if options.keep and (not options.only or len(options.model) > 1):
        parser.error("--keep needs --only, and one model at most")
    if options.baseline < 0 or not 0 < options.scale <= 1:
        parser.error("--baseline must be 0 or more, and --scale above 0 and at most 1")
    if options.json and (options.json.is_dir() or not options.json.parent.is_dir()):
        parser.error(f"--json needs a file in a folder that exists, not {options.json}")
    return options


def plan_of(options: argparse.Namespace) -> Plan:
    cases, stack = load_cases(), load_known_stack()
    refuse_unknown(options.only, [*cases, *stack.questions])
    wanted = set(options.only) or {question.name for question in [*cases, *stack.questions]}
    chosen = options.set or (None if options.only else NEWEST_SET)
    cases = [case for case in cases if case.name in wanted and chosen in (None, case.set)]
    questions = [question for question in stack.questions if question.name in wanted and not options.set]
    if not cases and not questions:
        raise Problem(f"No case of the set {options.set} is chosen: leave out --set.")
    stack = stack.model_copy(update={"questions": questions})
    return Plan(cases, stack, options.baseline, options.keep, options.show)


async def usable_models(options: argparse.Namespace) -> list[str]:
    """A model that was asked for by name must work. Without the default one, the cards are still scored."""
    if options.no_model:
        return [NO_MODEL]
    names: list[str] = options.model or [load_settings().model]
    try:
        for name in names:
            async with fresh_app(name) as app:
                if app.services.model:
                    await app.services.model.context_tokens()
    except Problem as problem:
        if options.model:
            raise
        say(f"{problem} Only the cards are scored.")
        return [NO_MODEL]
    return names


async def run(options: argparse.Namespace) -> None:
    parts = options.parts or (["accuracy"] if options.only or options.set else ["accuracy", "speed"])
    measured = Measured()
    if "clean" in parts:
        remove(connect())
    try:
        if "accuracy" in parts:
            plan, client = plan_of(options), connect()
            for model in await usable_models(options):
                measured.accuracy[model] = await measure(client, plan, model, load_settings().ollama_url)
        if "triage" in parts:
            for model in await usable_models(options):
                measured.triage[model] = await triage.measure(model, show=options.show)
        for name, part in speed.PARTS.items():
            if {name, "speed"} & set(parts):
                say(f"Measuring: {name}")
                measured.speed += await part(options.scale)
    finally:
        # A long run that is cut short still reports the parts that it finished.
        _publish(measured, options.json)
    if "limits" in parts:
        await _try_limits()


async def _try_limits() -> None:
    """In a program of its own, since it forks, which a process with threads must not."""
    program = await asyncio.create_subprocess_exec(sys.executable, "-m", "bench.limits")
    if await program.wait():
        raise Problem("See the table for the cause.")


def _publish(measured: Measured, json_file: Path | None) -> None:
    for model, results in measured.accuracy.items():
        print(accuracy_report(model, results) if results else "Open questions need a model.", end="\n\n")
    for model, rated in measured.triage.items():
        print(triage.report(model, rated), end="\n\n")
    if measured.speed:
        print(speed_report(measured.speed))
    if json_file and (measured.accuracy or measured.triage or measured.speed):
        json_file.write_text(json.dumps(asdict(measured), indent=1, ensure_ascii=False), encoding="utf-8")


if __name__ == "__main__":
    launch(run(parse()))

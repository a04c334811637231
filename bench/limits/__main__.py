"""Try Tonttu's limits. It needs neither Docker nor a model. Markdown goes to stdout."""

import argparse
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pkgutil import walk_packages

from bench.limits.capped import CPU_SECONDS, MEMORY_BYTES, runs_of
from bench.limits.catalogue import TRIALS
from bench.limits.databases import NO_POSTGRES, lacks_postgres
from bench.limits.trial import FAR, Kind, Run, Trial, fault_of
from bench.report import table
from bench.stage import say
from tonttu import features

_MOST_AT_ONCE = 4


def _preload() -> None:
    """What the product loads on first use, which no attempt should be charged for."""
    names = [each.name for each in walk_packages(features.__path__, f"{features.__name__}.")]
    for name in [*names, "tonttu_adapter.server", "jsonschema", "json_repair", "pathspec", "psycopg"]:
        if not name.endswith("__main__"):
            import_module(name)


def _runs_at(place: int) -> list[Run]:
    """A trial cannot be pickled, but a forked worker has them all."""
    return [] if lacks_postgres(TRIALS[place]) else runs_of(TRIALS[place])


def _costs(trial: Trial, runs: list[Run]) -> list[str]:
    costs = [f"{run.seconds * 1000:,.0f} ms, {run.mib:.0f} MiB" for run in runs if not run.crash]
    unrun = {Kind.SIZE: 0, Kind.COUNT: 2}.get(trial.kind, 1)
    return [*[""] * unrun, *costs, *[""] * 4][:4]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.limits", description=__doc__)
    parser.add_argument("words", nargs="*", metavar="WORD", help="only the trials with one in their name")
    parser.add_argument("--at-once", type=int, default=min(os.cpu_count() or 1, _MOST_AT_ONCE), metavar="N")
    given = parser.parse_args()
    words = given.words or [""]
    if not (places := [at for at, trial in enumerate(TRIALS) if any(word in trial.name for word in words)]):
        parser.error("no trial has that in its name")
    _preload()
    rows, faults = [], 0
    with ProcessPoolExecutor(given.at_once, multiprocessing.get_context("fork")) as pool:
        for place, runs in zip(places, pool.map(_runs_at, places), strict=True):
            trial = TRIALS[place]
            fault = fault_of(trial, runs) if runs else ""
            verdict = fault or ("yes" if runs else NO_POSTGRES)
            rows.append([trial.name, f"{trial.limit:,}", *_costs(trial, runs), verdict])
            say(" | ".join(rows[-1]))
            faults += bool(fault)
    columns = ["input", "limit", "a quarter", "within it", "past it", f"{FAR} times", "holds"]
    caps = f"{MEMORY_BYTES >> 30} GiB of address space and {CPU_SECONDS} s of CPU"
    print(f"## Limits\n\n{table(columns, rows)}\n\nCPU time and added memory, in a process capped at {caps}.")
    sys.exit(f"{faults} of {len(places)} limits do not hold." if faults else 0)


if __name__ == "__main__":
    main()

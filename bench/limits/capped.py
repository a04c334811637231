"""Runs each attempt in a process of its own, which dies if it takes too much."""

import asyncio
import faulthandler
import multiprocessing
import os
import resource
import signal
import traceback
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.limits.bed import REFUSALS, Bed
from bench.limits.trial import Run, Trial

MEMORY_BYTES = 2 << 30
CPU_SECONDS = 30
# Both ends of each connection are in the one process.
_OPEN_FILES = 4096


def runs_of(trial: Trial) -> list[Run]:
    runs = []
    for size in trial.sizes:
        runs.append(run_capped(trial, size))
        if runs[-1].crash:
            break
    return runs


def run_capped(trial: Trial, size: int) -> Run:
    """Forks, so that the product is imported only once. Call it outside any event loop."""
    receiving, sending = multiprocessing.Pipe(duplex=False)
    with TemporaryDirectory(prefix="tonttu-limits-") as folder, receiving:
        work = (trial, size, Bed(Path(folder)), sending)
        child = multiprocessing.get_context("fork").Process(target=_attempt, args=work)
        child.start()
        sending.close()
        try:
            run: Run = receiving.recv()
        except EOFError:
            child.join()
            run = Run(crash=signal.strsignal(abs(child.exitcode or 0)) or "it died")
        child.kill()
        child.join()
    return run


def _attempt(trial: Trial, size: int, bed: Bed, sending: Connection) -> None:
    # The product's own readers set caps too, which a lower hard limit would forbid.
    for kind, cap in ((resource.RLIMIT_AS, MEMORY_BYTES), (resource.RLIMIT_CPU, CPU_SECONDS)):
        resource.setrlimit(kind, (cap, resource.getrlimit(kind)[1]))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_NOFILE, (_OPEN_FILES, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    faulthandler.register(signal.SIGXCPU, all_threads=False, chain=True)  # Shows where the time went.
    _isolate(bed)

    async def attempt() -> str:
        return await trial.attempt(bed, size)

    try:
        said = asyncio.run(attempt())
    except REFUSALS as refusal:
        said = str(refusal)
    except Exception as error:  # noqa: BLE001 - this is what a user would see as a traceback
        frame = traceback.extract_tb(error.__traceback__)[-1]
        sending.send(Run(crash=f"{error!r:.120} in {Path(frame.filename).name}, line {frame.lineno}"))
        return
    sending.send(Run(said, bed.seconds, bed.mib))


def _isolate(bed: Bed) -> None:
    """None of the owner's settings, files or services is in reach."""
    for name in [name for name in os.environ if name.upper().startswith("TONTTU_")]:
        del os.environ[name]
    os.environ.update(
        TONTTU_DATA_DIR=str(bed.folder),
        TONTTU_CONFIG_DIR=str(bed.folder),
        TONTTU_MODEL="none",
        TONTTU_OLLAMA_URL=f"http://127.0.0.1:{bed.closed_port}",
        TONTTU_TELEGRAM_API_URL=f"http://127.0.0.1:{bed.closed_port}",
        DOCKER_HOST=f"unix://{bed.folder}/no.sock",
        # Each thread's arena would count against the cap with 64 MiB that it never touches.
        MALLOC_ARENA_MAX="2",
    )

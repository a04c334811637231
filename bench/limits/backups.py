"""Making and restoring a backup, and checking on the owner's own."""

import os
import resource
import subprocess
import sys
import threading
import time
from concurrent.futures import wait
from pathlib import Path

from bench.limits.bed import Bed, slow_down
from bench.limits.home import homelab
from bench.limits.repositories import growing
from bench.limits.trial import Kind, Trial
from tests.adapter.client import Adapter
from tonttu.store.occupancy import occupy, vacated
from tonttu_adapter.checks import backups

_ROOM_BYTES = 8 << 20
# A thread's wait cannot be cut short by moving a clock, so time passes this much faster on both sides.
_HASTE = 10


async def _newest(folder: Path) -> str:
    return str((await Adapter().call("newest_file", pattern=str(folder))).content[0].text)


async def _sleeping_disk(bed: Bed, seconds: int) -> str:
    walk = os.walk
    vars(os)["walk"] = lambda top: time.sleep(seconds / _HASTE) or walk(top)  # type: ignore[func-returns-value]
    vars(backups)["wait"] = lambda futures, patience: wait(futures, patience / _HASTE)
    with bed.measured():
        return await _newest(bed.folder)


def _back_up(target: Path) -> str:
    """No file may grow past the room, as on a disk that has no more."""
    done = subprocess.run(
        [sys.executable, "-c", "from tonttu.cli import main; main()", "backup", str(target)],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (_ROOM_BYTES, _ROOM_BYTES)),
        capture_output=True,
        text=True,
    )
    if "Traceback" in done.stderr or (done.returncode and any(target.parent.iterdir())):
        raise RuntimeError(f"It crashed, or left half an archive: {done.stderr[-100:]}")
    return done.stderr if done.returncode else "Saved."


async def _full_disk(bed: Bed, size: int) -> str:
    config = bed.write("config/photo", "").parent
    (config / "photo").write_bytes(os.urandom(size))
    os.environ["TONTTU_CONFIG_DIR"] = str(config)
    (bed.folder / "backups").mkdir()
    async with homelab(bed) as home:
        await home.ask("/remember the boiler is in the cellar")
        with bed.measured():
            said = _back_up(bed.folder / "backups/a.tar.gz")
        if "boiler" not in await home.ask("/notes"):
            raise RuntimeError("A note was lost")
    return said


async def _busy_restore(bed: Bed, seconds: int) -> str:
    threading.Timer(0.5, occupy(bed.folder).close).start()
    slow_down(time, "sleep", seconds)
    with bed.measured(), vacated(bed.folder):
        return "It has the folder."


TRIALS = [
    Trial(
        "a backup check: files", "adapter/checks/backups.MOST_FILES", growing(_newest), "narrower", Kind.COUNT
    ),
    Trial(
        "a backup check: time",
        "adapter/checks/backups.PATIENCE_SECONDS",
        _sleeping_disk,
        "not answering",
        Kind.ROUGH,
    ),
    Trial("a backup: room", _ROOM_BYTES, _full_disk, "too large", Kind.ROUGH),
    Trial(
        "a backup: a restore's wait",
        "store/occupancy.PATIENCE_SECONDS",
        _busy_restore,
        "Another process",
        Kind.ROUGH,
    ),
]

"""Folders with too much in them: a host's repository, read and scanned, and the workspace."""

import os
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from bench.limits.bed import Bed, slow_down, slow_down_programs
from bench.limits.home import Home, at_home
from bench.limits.trial import CUT, Attempt, Kind, Trial, calling, filled, kept
from tests.adapter.client import Adapter
from tests.support.checkout import Checkout
from tonttu.features.scan.folder import scan_folder
from tonttu.features.workspace.drafts import drafted
from tonttu.workspace.layout import survey
from tonttu.workspace.model import Level, Place
from tonttu_adapter.repo import files
from tonttu_adapter.repo.manifest import Manifest
from tonttu_adapter.repo.repository import MAX_FILE_BYTES, Repository
from tonttu_adapter.repo.walking import Walk
from tonttu_adapter.scanning import compose_file, sources

# A disk allows only so many names for one file.
_LINKS_A_FILE = 30_000


def repository_in(folder: Path) -> Repository:
    return Repository(folder.resolve(), Manifest(host_id="bench"))


def add_files(folder: Path, start: int, end: int) -> None:
    """Hard links, which are many times quicker to make and to remove."""
    for number in range(start, end):
        if (number - start) % _LINKS_A_FILE:
            os.link(f"{folder}/{number - 1}", f"{folder}/{number}")
        else:
            (folder / str(number)).write_text("a")


def growing(look: Callable[[Path], Awaitable[object]]) -> Attempt:
    """Looks at a folder that is full, and then at it with one file more."""

    async def attempt(bed: Bed, size: int) -> str:
        add_files(bed.folder, 0, size - 1)

        async def step(number: int) -> object:
            add_files(bed.folder, size - 1, size - 1 + number)
            return await look(bed.folder)

        return await bed.in_turn(2, step)

    return attempt


async def _walked(folder: Path) -> int:
    return sum(1 for _ in Walk(repository_in(folder)))


async def _gathered(folder: Path) -> int:
    return len(sources.gather(repository_in(folder), "")[0])


async def _much_text(bed: Bed, size: int) -> str:
    for start in range(0, size, MAX_FILE_BYTES):
        bed.write(f"{start}.txt", "a" * min(size - start, MAX_FILE_BYTES))
    with bed.measured():
        return str(await _gathered(bed.folder))


async def _called(bed: Bed, tool: str, **arguments: str) -> str:
    Checkout(bed.folder).declare("audit", log_files=["*.log"])
    adapter = Adapter(repo=bed.folder, docker=False)
    with bed.measured():
        return str((await adapter.call(tool, **arguments)).content[0].text)


async def _long_file(bed: Bed, size: int) -> str:
    bed.write("a.txt", filled(size, "password: a\n"))
    return await _called(bed, "repo_read", path="a.txt")


async def _long_log(bed: Bed, size: int) -> str:
    bed.write("a.log", filled(size, "all is well\n", "the needle\n"))
    return kept("the needle" in await _called(bed, "repo_log", search="needle"), 1)


async def _hits(bed: Bed, size: int) -> str:
    bed.write("a.txt", "needle\n" * size)
    return await _called(bed, "repo_search", text="needle")


async def _slow_search(bed: Bed, seconds: int) -> str:
    slow_down(files, "shown_lines", seconds)
    return await _called(bed, "repo_search", text="needle")


async def _slow_scan(by_hand: bool, bed: Bed, seconds: int) -> str:
    bed.write("a.py", "print(1)\n")
    slow_down_programs(seconds)
    with bed.measured():
        return str(scan_folder(bed.folder)[0].scanners) if by_hand else await _called(bed, "scan_repo")


async def _findings(bed: Bed, size: int) -> str:
    bed.write("a.py", "exec(input())\n" * size)
    with bed.measured():
        report = scan_folder(bed.folder)[0]
    return kept(len(report.findings), size)


async def _places(bed: Bed, size: int) -> str:
    for number in range(size):
        (bed.folder / f"projects/{number}").mkdir(parents=True)
    with bed.measured():
        return str(survey(bed.folder).mistakes)


async def _template(home: Home, size: int) -> str:
    (folder := home.services.workspace.root / "platform/templates/service").mkdir(parents=True, exist_ok=True)
    add_files(folder, 0, size)
    return (await drafted(home.services, Place("wiki", next(iter(Level)), "infra/wiki/"))).facts


TRIALS = [
    Trial("a repository: a file", "adapter/repo/repository.MAX_FILE_BYTES", _long_file, "is over"),
    Trial("a repository: a log", "adapter/repo/log_files.TAIL_BYTES", _long_log, CUT),
    Trial(
        "a repository: files",
        "adapter/repo/walking.MOST_ENTRIES",
        growing(_walked),
        "There are over",
        Kind.COUNT,
    ),
    Trial("a repository: hits", "adapter/repo/files.MOST_HITS", _hits, "stopped early"),
    Trial(
        "a repository: a slow search",
        "adapter/repo/files.SEARCH_SECONDS",
        _slow_search,
        "stopped early",
        Kind.ROUGH,
    ),
    Trial(
        "a scan: files", "adapter/scanning/sources.MOST_FILES", growing(_gathered), "That is over", Kind.COUNT
    ),
    Trial("a scan: text", "adapter/scanning/sources.MOST_BYTES", _much_text, "That is over", Kind.EDGE),
    Trial(
        "a scan: time", "adapter/scanning/tool._SECONDS", partial(_slow_scan, False), "took over", Kind.ROUGH
    ),
    Trial(
        "a scan: time, by hand",
        "features/scan/folder.SECONDS",
        partial(_slow_scan, True),
        "took over",
        Kind.ROUGH,
    ),
    Trial("a scan: findings", "adapter/scanning/engine.MOST_FINDINGS", _findings, CUT, Kind.EDGE),
    Trial(
        "a scan: a Compose value",
        "adapter/scanning/compose_file._JUDGED_CHARS",
        calling(lambda size: kept(len(compose_file.text(("${a:-" * size)[:size])), size)),
        CUT,
    ),
    Trial("the workspace: folders", "workspace/layout.MOST_PLACES", _places, "Only", Kind.EDGE),
    Trial(
        "the workspace: a template",
        "features/workspace/drafts._MOST_FILES",
        at_home(_template),
        "give it 1 to",
    ),
]

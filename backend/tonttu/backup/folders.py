"""What of the data and config folders is the owner's, and putting that back."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from tonttu.core.errors import Problem
from tonttu.store.occupancy import try_lock

BACKUPS = "backups"
_SCRATCH = "backup.scratch"
# In the data folder: what is fetched or computed again, and what belongs to running processes.
_NOT_THE_OWNERS = (
    *("speech", "vectors", "mcp-portainer-*", "desktop"),
    *("*.lock", "health.*", "lost+found", BACKUPS, _SCRATCH),
)


@dataclass(frozen=True)
class Folders:
    """Either may lie inside the other, and on macOS they are the same."""

    database: Path
    config: Path | None
    """None in the stack, whose config folder is the host's to read and write."""

    @property
    def data(self) -> Path:
        return self.database.parent

    @property
    def parts(self) -> dict[str, Path]:
        """By their names in an archive."""
        return {"data": self.data} | ({"config": self.config} if self.config else {})

    @property
    def database_files(self) -> list[Path]:
        return [
            self.database,
            *(self.database.with_name(f"{self.database.name}-{end}") for end in ("wal", "shm")),
        ]

    def contents(self) -> Iterator[tuple[str, Path]]:
        """All but the database, by name in an archive. A link counts as what it leads to."""
        for part, root in self.parts.items():
            if root.is_dir():
                yield from self._walk(part, root, frozenset())

    def take_in(self, unpacked: Path) -> None:
        """The database goes last and in one step, so a restore that is cut short leaves one that works."""
        self._mirror([unpacked / part for part, root in self.parts.items() if root == self.data], self.data)
        if self.config and self.config != self.data:
            self._mirror([unpacked / "config"], self.config)
        for log in self.database_files[1:]:
            log.unlink(missing_ok=True)
        (unpacked / "data" / self.database.name).replace(self.database)
        os.sync()

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A private folder on the database's disk. One backup or restore has it at a time."""
        self.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder = self.data / _SCRATCH
        with (self.data / "backup.lock").open("w") as lock:
            if not try_lock(lock, fcntl.LOCK_EX):
                raise Problem("Another backup or restore is under way: wait for it to end.")
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(mode=0o700)
            try:
                yield folder
            finally:
                shutil.rmtree(folder)

    def _is_spared(self, path: Path) -> bool:
        """Neither packed nor replaced along with the folder that it lies in."""
        is_ours = path.parent == self.data and any(fnmatch(path.name, each) for each in _NOT_THE_OWNERS)
        return is_ours or path in (*self.database_files, *self.parts.values())

    def _walk(self, name: str, folder: Path, above: frozenset[Path]) -> Iterator[tuple[str, Path]]:
        yield name, folder
        above |= {folder.resolve()}
        for path in sorted(folder.iterdir()):
            if self._is_spared(path):
                continue
            if path.is_file():
                yield f"{name}/{path.name}", path
            elif path.is_dir() and path.resolve() not in above:
                yield from self._walk(f"{name}/{path.name}", path, above)

    def _mirror(self, sources: list[Path], target: Path) -> None:
        """Makes `target` hold what the sources do. A link is replaced, so nothing beyond it changes."""
        wanted = {path.name: path for source in sources if source.is_dir() for path in source.iterdir()}
        target.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name in {path.name for path in target.iterdir()} | wanted.keys():
            path, source = target / name, wanted.get(name)
            if self._is_spared(path):
                continue
            if path.is_symlink() or not path.is_dir():
                path.unlink(missing_ok=True)
            elif not (source and source.is_dir()):
                self._mirror([], path)
                with suppress(OSError):  # It holds the other folder.
                    path.rmdir()
            if source and source.is_dir():
                self._mirror([source], path)
                shutil.copymode(source, path)
            elif source:
                shutil.move(source, path)

"""Fetches model files from Hugging Face into the data folder. Its client is imported only for that."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tonttu.core.errors import Problem

Progress = Callable[[str], None]
"""Is told what is under way, and then an empty text."""


class Downloads:
    def __init__(self, folder: Path, progress: Progress = lambda text: None) -> None:
        self.folder = folder
        self.progress = progress

    @contextmanager
    def alone(self) -> Iterator[None]:
        """For writing to the folder, which the service shares with `tonttu doctor` and `tonttu listen`."""
        from filelock import FileLock

        self.progress("Waiting for the speech models to be fetched")
        try:
            with FileLock(self.folder / "lock", is_singleton=True):
                for left_by_a_kill in self.folder.rglob("*.incomplete"):
                    left_by_a_kill.unlink()
                yield
        except OSError as error:
            raise Problem(
                f"I could not store a speech model ({error}): check the free space in {self.folder}."
            ) from None
        finally:
            self.progress("")

    def fetch(self, repository: str, name: str) -> Path:
        """Once it is there, the hub is not asked again."""
        file = self.folder / repository / name
        if not file.exists():
            with self.alone():
                self._download(repository, name)
        return file

    def _download(self, repository: str, name: str) -> None:
        from httpx2 import HTTPError
        from huggingface_hub import errors, hf_hub_download

        meter = _meter(f"Fetching the speech model {repository}", self.progress)
        try:
            hf_hub_download(repository, name, local_dir=self.folder / repository, tqdm_class=meter)
        except (errors.RepositoryNotFoundError, errors.RemoteEntryNotFoundError, errors.HFValidationError):
            cause = f"Hugging Face has no {name} under that name. Check TONTTU_VOICE_MODEL."
        except (HTTPError, errors.LocalEntryNotFoundError):
            cause = "Hugging Face is out of reach. Check this machine's network, and try again."
        else:
            return
        raise Problem(f"I could not fetch the speech model {repository}: {cause}")


def _meter(what: str, progress: Progress) -> type:
    from tqdm import tqdm

    class Meter(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            options.update(file=io.StringIO(), disable=False)
            super().__init__(**options)

        def update(self, n: float = 1) -> None:
            super().update(n)
            progress(
                f"{what}: {self.n / self.total:.0%} of {self.total / 1e6:.0f} MB" if self.total else what
            )

    progress(what)
    return Meter

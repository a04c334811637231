from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # A query's own process raises these too, and must start quickly.
    from tonttu_adapter.schema import FailureKind


class AdapterError(Exception):
    """A failure that the caller can act on. Its message is one sentence, fit to show."""

    def __init__(self, kind: "FailureKind", message: str, candidates: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.kind: FailureKind = kind
        self.candidates = list(candidates)


class DockerTimeoutError(AdapterError):
    """Docker took the request and never answered, as it does for a wedged container."""

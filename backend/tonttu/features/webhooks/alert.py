"""An alert, whichever monitor sent it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto

from tonttu.features.watch.condition import Severity


class Phase(Enum):
    FIRING = auto()
    RESOLVED = auto()
    ONE_OFF = auto()
    """Nothing will ever resolve it, as with a test."""


@dataclass(frozen=True)
class Alert:
    """Its texts are a stranger's, and not yet redacted."""

    identity: str
    """The same from its firing to its end."""
    phase: Phase
    name: str
    title: str
    said: str
    details: str = ""
    severity: Severity = Severity.FAILURE
    since: datetime | None = None
    names: Sequence[str] = ()
    """What the container may be called, the surest first."""
    addresses: Sequence[str] = ()
    """URLs, or hosts with their ports."""
    machines: Sequence[str] = ()
    """What its host may be called."""

"""What a feature reports, and the incident that comes of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum, auto

from tonttu.core.place import qualified
from tonttu.core.reply import Reply
from tonttu.core.tool import LOCAL_HOST


class Severity(StrEnum):
    WARNING = auto()
    FAILURE = auto()
    CRITICAL = auto()
    """Breaks quiet hours."""


@dataclass(frozen=True)
class Condition:
    """Something that is wrong. Its texts are stored and sent as they are, so they must be redacted."""

    key: str
    """At most one incident is open for a key. Start it with your feature's name: `disk:/mnt/media`."""
    subject: str
    """The name by which the owner mutes it and asks about it."""
    kind: str
    """A stable name for the cause, such as `disk_full`. "This is normal" covers one subject and kind."""
    title: str
    """The alert's heading, without a sign: "jellyfin is down". It quotes no log."""
    cause: str
    """A sentence or two, for lists and for the model."""
    card: Reply
    """What the alert shows under its heading. Its buttons come before the usual ones."""
    severity: Severity = Severity.FAILURE
    grace: timedelta = timedelta(0)
    """Nobody is told of a condition that clears within this time."""
    fold: timedelta = timedelta(hours=1)
    """A return of the same kind within this time is counted in the same alert."""
    since: datetime | None = None
    """When it began, if that is known."""
    affected: Sequence[str] = ()
    """What else suffers from it."""
    groups: Sequence[str] = ()
    """Further names that cover it, such as its Compose project."""
    quotes: Sequence[str] = ()
    """Every name of the containers whose logs `cause` or `card` may quote. Both hide if one is private."""
    advice_outlasts: bool = False
    """Whether the card's next step is still worth taking when it is over, as a higher memory limit is."""
    host: str = LOCAL_HOST
    """The names above are the plain ones, as that host knows them."""

    @property
    def name(self) -> str:
        """The subject as the owner writes it."""
        return _as_written(self.subject, self.host)

    def full_names(self, *, with_affected: bool) -> list[str]:
        return _covering(self.subject, self.host, (*self.groups, *(self.affected if with_affected else ())))


@dataclass(frozen=True)
class Outline:
    """An incident without its texts, which is enough to count it, name it and search for it."""

    id: int
    is_open: bool
    host: str
    subject: str
    groups: Sequence[str]
    affected: Sequence[str]

    @property
    def name(self) -> str:
        return _as_written(self.subject, self.host)

    def is_about(self, name: str) -> bool:
        """Takes a full name, such as `plex@nas`."""
        return name.casefold() in _covering(self.subject, self.host, (*self.groups, *self.affected))


@dataclass(frozen=True)
class Incident:
    id: int
    condition: Condition
    opened_at: datetime
    spell_at: datetime
    """When it last began, which differs from `opened_at` once it has flapped."""
    noticed_at: datetime
    """When Tonttu learned of that. The grace period counts from here."""
    closed_at: datetime | None = None
    spells: int = 1
    is_one_off: bool = False
    due_at: datetime | None = None
    """When an alert is owed, unless a rule holds it back."""
    alerts: int = 0
    notice: str = ""
    """The key of the message that shows it."""
    acknowledged_by: str = ""
    ending: str = ""
    """How it ended, if not by getting well."""

    @property
    def is_open(self) -> bool:
        return self.closed_at is None

    @property
    def outline(self) -> Outline:
        own = self.condition
        return Outline(self.id, self.is_open, own.host, own.subject, own.groups, own.affected)

    def is_about(self, name: str) -> bool:
        return self.outline.is_about(name)


def _as_written(subject: str, host: str) -> str:
    return subject if subject == host else qualified(subject, host)


def _covering(subject: str, host: str, others: Sequence[str]) -> list[str]:
    """Every full name, in lower case. The host's own name covers everything on it."""
    names = (_as_written(subject, host), host, *(qualified(each, host) for each in others))
    return [name.casefold() for name in names]

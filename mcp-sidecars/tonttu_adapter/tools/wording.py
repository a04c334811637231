"""Short forms for the text that a model reads."""

from collections.abc import Sequence
from datetime import UTC, datetime

from tonttu_adapter.schema import ContainerSummary, Mount, Port


def size(count: float) -> str:
    for unit in ("B", "KiB", "MiB", "GiB"):
        if count < 1000:
            return f"{count:.3g} {unit}" if count < 100 else f"{count:.0f} {unit}"
        count /= 1024
    return f"{count:.1f} TiB"


def duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds // length:.0f} {unit}"
    return f"{max(seconds, 0):.0f} s"


def ago(moment: datetime) -> str:
    return f"{duration((datetime.now(UTC) - moment).total_seconds())} ago"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(items: Sequence[str], most: int, separator: str = ", ") -> str:
    """The first few, and a count of the rest."""
    rest = [f"and {len(items) - most} more"] if len(items) > most else []
    return separator.join([*items[:most], *rest])


def published(port: Port) -> str:
    address = f"{port.host_ip}:" if port.host_ip else ""
    protocol = "" if port.protocol == "tcp" else f"/{port.protocol}"
    return f"{address}{port.host_port or 'any'}->{port.container_port}{protocol}"


def mounted(mount: Mount) -> str:
    return f"{mount.source or mount.type} at {mount.destination}{' (read-only)' * mount.read_only}"


def told_status(container: ContainerSummary) -> str:
    """Docker's words, and what exit code 137 came from where that is known."""
    status = container.status or container.state
    if container.standing == "force-stopped":
        return f"{status}, by docker stop or another kill"
    return f"{status}, out of memory" if container.was_killed and container.oom_killed else status

"""Tells when the host is short of memory."""

from datetime import timedelta

from tonttu.core.reply import Button, Reply, Text
from tonttu.features.watch.condition import Condition, Severity
from tonttu.features.watch.incidents import Incidents
from tonttu_adapter.metrics.schema import ContainerReading, Metrics, Vitals
from tonttu_adapter.tools.wording import size

_KEY = "memory:host"
_MOST_NAMED = 5


async def watch_memory(incidents: Incidents, metrics: Metrics) -> None:
    """Once the owner has been told, it lasts until there is room to spare, and the card stays as it is."""
    if not (vitals := metrics.vitals):
        return
    if any(incident.alerts and not incident.due_at for incident in await incidents.open(_KEY)):
        if not _is_short(vitals, used=90, used_if_stalling=80, stalled=2):
            await incidents.clear(_KEY)
    elif _is_short(vitals, used=95, used_if_stalling=85, stalled=10):
        await incidents.report(_condition(vitals, metrics.containers or []))
    else:
        await incidents.clear(_KEY)


def _is_short(vitals: Vitals, *, used: float, used_if_stalling: float, stalled: float) -> bool:
    """Stalls alone prove nothing: one container at its own limit causes them too."""
    is_stalling = (vitals.stalled_percent or 0) >= stalled
    return vitals.memory.percent >= (used_if_stalling if is_stalling else used)


def _condition(vitals: Vitals, readings: list[ContainerReading]) -> Condition:
    cause = f"Only {size(vitals.memory.free)} of {size(vitals.memory.total)} is available."
    if (stalled := vitals.stalled_percent or 0) >= 1:
        cause += f" All work waited for memory {stalled:.0f}% of the last minute."
    largest = sorted(readings, key=lambda each: -(each.memory_used or 0))[:_MOST_NAMED]
    if named := [f"{each.container.name} {size(each.memory_used)}" for each in largest if each.memory_used]:
        cause += f" The largest containers: {', '.join(named)}."
    step = Text(
        "Restart what has grown, or give it a memory limit, before the kernel kills something.", "Next:"
    )
    buttons = [[Button("Chart", "/graph host memory"), Button("Memory now", "/top memory")]]
    return Condition(
        _KEY,
        "host",
        "memory_pressure",
        "The host is short of memory",
        cause,
        Reply([Text(cause), step], buttons),
        Severity.WARNING,
        grace=timedelta(minutes=5),
    )

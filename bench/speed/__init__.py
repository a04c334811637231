"""Tonttu's own overhead: each figure beside the bare call that it cannot beat, and its target."""

from collections.abc import Awaitable, Callable, Mapping

from bench.speed import (
    audit,
    containers,
    history,
    hosts,
    idle,
    knowledge,
    panel,
    processes,
    scan,
    sweep,
    tools,
    voice,
    watch,
    web,
    workspace,
)
from bench.speed.figure import Figure

# Each part takes the share of its full size to run at.
PARTS: Mapping[str, Callable[[float], Awaitable[list[Figure]]]] = {
    "telegram": processes.telegram,
    "containers": containers.among_many,
    "fake-containers": containers.among_a_thousand,
    "big-log": containers.big_log,
    "audit": audit.queries,
    "history": history.keeping,
    "hosts": hosts.among_many,
    "knowledge": knowledge.searching,
    "tools": tools.choosing,
    "workspace": workspace.crowded,
    "scan": scan.real_code,
    "sweep": sweep.everything,
    "cold": processes.cold_start,
    "idle": idle.footprint,
    "voice": voice.voice_notes,
    "wake": voice.wake_word,
    "watch": watch.watching,
    "web": web.serving,
    "panel": panel.dashboard,
}

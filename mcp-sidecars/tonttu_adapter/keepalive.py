"""Tells a dead peer from a slow one. A cut cable closes nothing, but a busy machine answers probes."""

import socket

# Long enough to outlast a Wi-Fi link that drops out for a moment.
DEAD_AFTER_SECONDS = 20
_PROBES = 3


def keepalive(dead_after: int = DEAD_AFTER_SECONDS) -> list[tuple[int, int, int]]:
    """Socket options that break a connection whose peer acknowledges nothing for that many seconds."""
    tuning = {
        "TCP_KEEPIDLE": dead_after // 2,
        "TCP_KEEPALIVE": dead_after // 2,  # Its name on macOS.
        "TCP_KEEPINTVL": dead_after // 2 // _PROBES,
        "TCP_KEEPCNT": _PROBES,
        "TCP_USER_TIMEOUT": dead_after * 1000,  # No probe is sent while data waits to be acknowledged.
    }
    known = [
        (socket.IPPROTO_TCP, getattr(socket, name), n) for name, n in tuning.items() if hasattr(socket, name)
    ]
    return [(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1), *known]

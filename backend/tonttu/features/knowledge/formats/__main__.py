"""Reads a file from standard input, and writes its parts as JSON, or as a string why it cannot."""

import json
import os
import resource
import sys
from contextlib import suppress

from tonttu.features.knowledge.formats import Kind, Unreadable, read_parts
from tonttu.features.knowledge.formats.part import Part

MEMORY_BYTES = 512 << 20
CPU_SECONDS = 60


def _outcome(kind: Kind, content: bytes) -> list[Part] | str:
    try:
        return read_parts(kind, content)
    except Unreadable as trouble:
        return str(trouble)
    except (MemoryError, ImportError):
        raise
    except Exception:  # noqa: BLE001 - each parser has errors of its own for a damaged file
        return "it is damaged, or not what its name says, so export it again"


if __name__ == "__main__":
    os.nice(10)
    # openpyxl would load it, and its threads' memory.
    sys.modules["numpy"] = None  # type: ignore[assignment]
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    with suppress(ValueError):  # macOS has no such limit.
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    json.dump(_outcome(Kind(sys.argv[1]), sys.stdin.buffer.read()), sys.stdout)

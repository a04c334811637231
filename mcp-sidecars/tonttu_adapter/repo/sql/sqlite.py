"""SQLite, in a process of its own.

Its cap on memory holds for a whole process, and one call of a function can run for minutes unheeding.
"""

import json
import subprocess
import sys
from pathlib import Path

from tonttu_adapter.errors import AdapterError
from tonttu_adapter.repo.schema import Rows
from tonttu_adapter.repo.sql import bounds, sqlite_reader
from tonttu_adapter.repo.sql.bounds import SecretColumns, too_slow

tables = sqlite_reader.tables


def query(file: Path, sql: str, secrets: SecretColumns) -> Rows:
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", sqlite_reader.__name__],
            input=json.dumps([str(file), sql, secrets.declared]).encode(),
            capture_output=True,
            timeout=bounds.SECONDS,
            check=True,
        )
    except subprocess.TimeoutExpired:
        raise too_slow() from None
    except (subprocess.CalledProcessError, OSError):
        raise AdapterError(
            "unavailable", "The query's process failed: check that the adapter has memory to spare."
        ) from None
    outcome = json.loads(done.stdout)
    if "refusal" in outcome:
        raise AdapterError(*outcome["refusal"])
    return Rows.model_validate(outcome)

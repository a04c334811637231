"""SQLite, in a process of its own.

Its cap on memory holds for a whole process, and one call of a function can run for minutes unheeding.
"""

import json
import pickle
import subprocess
import sys
import sysconfig
from pathlib import Path

import tonttu_adapter
from tonttu_adapter.errors import AdapterError
from tonttu_adapter.redaction import Redactor
from tonttu_adapter.repo.schema import Rows
from tonttu_adapter.repo.sql import bounds, sqlite_reader
from tonttu_adapter.repo.sql.bounds import SecretColumns, too_slow

# In an app that mounts the adapter, `sys.executable` may be uWSGI, and `sys.path` the app's own work.
_COMMAND = (
    Path(sys.base_exec_prefix, "bin", f"python{sysconfig.get_python_version()}"),
    *("-I", "-S", "-c"),
    "import runpy, sys; sys.path.append(sys.argv[1]); runpy.run_module(sys.argv[2], run_name='__main__')",
    Path(tonttu_adapter.__file__).parents[1],
    sqlite_reader.__name__,
)

tables = sqlite_reader.tables


def query(file: Path, sql: str, secrets: SecretColumns, redactor: Redactor) -> Rows:
    try:
        done = subprocess.run(
            _COMMAND,
            input=pickle.dumps((file, sql, secrets, redactor)),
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

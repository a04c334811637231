#!/usr/bin/env bash
# Install a lock file and the project into .venv.
#   deploy/venv.sh PYTHON LOCK_FILE
source "$(dirname "$0")/lib/common.sh"
python=$1
lock=$2

if ! .venv/bin/python -m pip --version >/dev/null 2>&1; then
  "$python" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' 2>/dev/null ||
    fail "Python 3.11 to 3.14 is needed: run 'sudo apt install python3 python3-venv', or name one with PYTHON=."
  "$python" -c 'import ensurepip' 2>/dev/null ||
    fail "Python's venv module is missing: run 'sudo apt install python3-venv'."
  "$python" -m venv .venv
fi

step "Installing $lock into .venv"
install=(.venv/bin/python -m pip install --quiet --disable-pip-version-check)
# A lock is complete. Left to resolve, Debian's pip takes pyjwt[crypto] for unpinned once a newer one is out.
"${install[@]}" --no-deps --require-hashes -r "$lock"
"${install[@]}" --no-deps --editable .

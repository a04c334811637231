import re
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.stack.checkout import ROOT


@pytest.mark.parametrize(
    ("lock", "folder", "extras"),
    [
        ("backend", ".", []),
        ("dev", ".", ["dev", "voice"]),
        ("voice", ".", ["voice"]),
        ("adapter", "mcp-sidecars", []),
    ],
)
def test_the_lock_file_meets_the_declared_dependencies(lock, folder, extras):
    project = tomllib.loads((ROOT / folder / "pyproject.toml").read_text())["project"]
    declared = project["dependencies"] + [
        each for name in extras for each in project["optional-dependencies"][name]
    ]
    text = (ROOT / "requirements" / f"{lock}.txt").read_text()
    locked = dict(re.findall(r"^([\w.-]+)==(\S+)", text, re.MULTILINE))

    for wanted in map(Requirement, declared):
        version = locked.get(canonicalize_name(wanted.name))
        assert version and version in wanted.specifier, f"{wanted} is not locked: run `make lock`"
    assert "://" not in text


def test_no_new_release_can_break_the_install_of_a_lock():
    """Older pips resolve `name[extra]` apart from `name`, to the newest version, and then miss its hash."""
    scripts = [ROOT / "Dockerfile", ROOT / "Makefile", *ROOT.glob("deploy/**/*.sh"), *ROOT.glob("lab/*.sh")]
    lines = [line for script in scripts for line in script.read_text().splitlines()]
    installs = [line for line in lines if "--require-hashes" in line]

    assert installs
    assert [line for line in installs if "--no-deps" not in line] == []

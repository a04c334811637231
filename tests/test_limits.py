"""In docs/limits.md, a comment after each number names the constant that it stands for."""

import re
from datetime import timedelta
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/limits.md").read_text()
STATED = re.compile(r"(\d[\d,]*)(?: (\w+))?<!--([\w/]+)\.(\w+)-->")
UNITS = {"kB": 10**3, "MB": 10**6, "MiB": 2**20, "minutes": 60, "hours": 3600, "days": 86400}


def constant(module, name):
    """Read from the source, since some of these modules take seconds to import."""
    package = "mcp-sidecars/tonttu_" if module.startswith("adapter/") else "backend/tonttu/"
    [written] = re.findall(rf"(?m)^{name} = (.*)", (ROOT / f"{package}{module}.py").read_text())
    value = eval(written, {"timedelta": timedelta})
    if isinstance(value, timedelta):
        return value.total_seconds()
    return value * 60 if name.endswith("_MINUTES") else value


def test_each_number_is_that_of_the_code():
    stated = {
        (module, name, int(number.replace(",", "")) * UNITS.get(unit, 1))
        for number, unit, module, name in STATED.findall(PAGE)
    }
    assert stated == {(module, name, constant(module, name)) for module, name, _ in stated}


def test_no_number_lacks_its_constant():
    assert not re.findall(r".*\d.*", re.sub(r"`.*?`", "", STATED.sub("", PAGE)))


def test_each_limit_has_a_trial():
    from bench.limits.catalogue import TRIALS

    tried = {trial.constant for trial in TRIALS}
    assert {f"{module}.{name}" for *_, module, name in STATED.findall(PAGE)} - tried == set()
    assert all(trial.limit > 0 for trial in TRIALS)


async def test_the_longest_message_and_log_line_are_answered(start_app, fake_docker):
    fake_docker.add("plex", state="exited", exit_code=1, logs=[f"FATAL {'a' * 2000}"] * 5)
    app = await start_app(TONTTU_MODEL="none")
    assert (
        "plex exited with code 1 after logging"
        in (await app.ask("why is plex down".ljust(15_999) + "?")).text
    )

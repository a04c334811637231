import subprocess
import sys

import pytest

from bench.limits.trial import Kind, Run, Trial, fault_of, filled, nested, numbered

TRIAL = Trial("a file", 100, None, "too long")
REFUSED = Run("That is too long.")


@pytest.mark.parametrize(
    ("runs", "fault"),
    [
        ([Run(seconds=1, mib=20), Run(seconds=4, mib=80), REFUSED, REFUSED], ""),
        ([Run(seconds=1), Run(seconds=16), REFUSED, REFUSED], "time grows faster than the input"),
        ([Run(mib=20), Run(mib=320), REFUSED, REFUSED], "memory grows faster than the input"),
        ([Run(), Run(), REFUSED, REFUSED._replace(seconds=5)], "the refusal is slow"),
        ([Run(), Run(), Run("Fine."), REFUSED], "at 101 it said “Fine.”"),
        ([Run(), REFUSED, REFUSED, REFUSED], "at 100 it said “That is too long.”"),
        ([Run(), Run(crash="MemoryError()")], "at 100: MemoryError()"),
    ],
)
def test_the_verdict(runs, fault):
    assert fault_of(TRIAL, runs) == fault


@pytest.mark.parametrize(
    ("kind", "said", "holds"),
    [
        (Kind.COUNT, ["Fine.\fThat is too long."], True),
        (Kind.COUNT, ["Fine.\fFine."], False),
        (Kind.COUNT, ["That is too long.\fThat is too long."], False),
        (Kind.COUNT, ["That is too long."], False),
        (Kind.LEAST, ["Fine.", "That is too long."], True),
        (Kind.ROUGH, ["Fine.", "Fine."], False),
    ],
)
def test_the_verdict_on_other_kinds(kind, said, holds):
    assert (not fault_of(Trial("", 100, None, "too long", kind), list(map(Run, said)))) == holds


@pytest.mark.parametrize("size", [50, 51, 52])
def test_an_input_has_exactly_its_size(size):
    texts = [filled(size, "abc", "<", ">"), nested(size, "[", "]", "a = "), numbered(size, "a#: *a^\n")]
    assert [len(text) for text in texts] == [size] * 3


def test_a_run_that_takes_too_much_memory_is_a_crash():
    program = """
from bench.limits.capped import MEMORY_BYTES, run_capped
from bench.limits.trial import Trial
async def attempt(bed, size):
    return str(len(bytes(size)))
print([run_capped(Trial("", 0, attempt, ""), size)[::3] for size in (7, MEMORY_BYTES)])
"""
    said = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
    assert said.startswith("[('7', ''), ('', 'MemoryError()")

"""The life of the process that holds the speech models."""

import asyncio
import pickle
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from tests.speech.scripted_worker import COMMAND
from tonttu.core.errors import Problem
from tonttu.settings import load_settings
from tonttu.speech.local import MOST_WAITING, LocalSpeech
from tonttu.speech.orders import Transcribe


@pytest.fixture
def speech():
    return LocalSpeech(COMMAND, keep_seconds=600)


async def pid_of(speech):
    return int((await speech.transcribe(b"", [])).text)


async def ended(pid):
    async with asyncio.timeout(20):
        with suppress(psutil.NoSuchProcess):
            while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:  # noqa: ASYNC110
                await asyncio.sleep(0.01)


async def fetching(speech):
    task = asyncio.create_task(speech.transcribe(b"fetch", []))
    async with asyncio.timeout(20):
        while not (pid := await speech.progress()):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    return task, int(pid)


async def test_the_child_ends_after_a_rest_and_the_next_note_starts_another():
    speech = LocalSpeech(COMMAND, keep_seconds=0.01)
    await ended(first := await pid_of(speech))
    assert await pid_of(speech) != first


async def test_one_child_hears_note_after_note_even_bad_ones(speech):
    first = await pid_of(speech)
    for audio, cause in {b"hiss": "no speech", b"slip": "failed .KeyError"}.items():
        with pytest.raises(Problem, match=cause):
            await speech.transcribe(audio, [])
    assert await pid_of(speech) == first


async def test_preparing_leaves_no_child(speech):
    first = await pid_of(speech)
    await speech.prepare()
    await ended(first)


@pytest.mark.parametrize(("audio", "cause"), [(b"crash", "crashed .User"), (b"starve", "want of memory")])
async def test_a_death_costs_its_own_note_and_not_the_next(speech, audio, cause):
    lost, pid = await asyncio.gather(speech.transcribe(audio, []), pid_of(speech), return_exceptions=True)
    assert psutil.pid_exists(pid)
    with pytest.raises(Problem, match=cause):
        raise lost


async def test_a_child_that_hangs_is_stopped(speech, monkeypatch):
    first = await pid_of(speech)
    with monkeypatch.context() as patch, pytest.raises(Problem, match="gave no answer"):
        patch.setattr("tonttu.speech.child.HANG_SECONDS", 0.05)
        await speech.transcribe(b"hang", [])
    await ended(first)
    assert await pid_of(speech) != first


async def test_a_full_queue_refuses_and_a_cancel_frees_it(speech):
    stuck, first = await fetching(speech)
    waiting = asyncio.gather(*(pid_of(speech) for _ in range(MOST_WAITING - 1)))
    await asyncio.sleep(0)
    with pytest.raises(Problem, match="waiting already"):
        await pid_of(speech)
    stuck.cancel()
    [second] = set(await waiting)
    await ended(first)
    assert (psutil.pid_exists(second), await speech.progress()) == (True, "")


def test_a_busy_child_ends_with_the_pipe_that_a_killed_parent_closes():
    with subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        child.stdin.write(pickle.dumps(Transcribe(b"fetch", ())))
        child.stdin.flush()
        assert b"progress" in child.stdout.readline()
        child.stdin.close()
        assert child.wait(20) == 0


def test_a_command_that_ends_takes_its_child_along(speech):
    assert not psutil.pid_exists(asyncio.run(pid_of(speech)))


async def test_the_real_worker_explains_a_bad_recording():
    with pytest.raises(Problem, match="cannot read that recording"):
        await LocalSpeech.of(load_settings()).transcribe(b"words", [])


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("tonttu.features.voice.dialogue, tonttu.speech.local", "av numpy faster_whisper piper"),
        ("tonttu.speech.worker, tonttu.speech.recogniser", "piper pydantic httpx2 safetensors"),
    ],
)
def test_each_side_imports_only_what_it_needs(module, unwanted):
    check = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", check], capture_output=True, text=True, check=True).stdout
    assert not set(loaded.split()) & set(unwanted.split())

"""The real Whisper, Piper and wake word, on synthetic speech."""

import re
import subprocess
import sys

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

from bench.speed.voice import MODELS, spoken
from tonttu.core.errors import Problem
from tonttu.settings import load_settings
from tonttu.speech.audio import RATE, voice_note
from tonttu.speech.downloads import Downloads
from tonttu.speech.local import LocalSpeech

pytestmark = pytest.mark.services

SECONDS = np.arange(4 * RATE) / RATE
RANDOM = np.random.default_rng(0)


@pytest.fixture
def speech(tmp_path):
    MODELS.folder.mkdir(parents=True, exist_ok=True)
    (tmp_path / "data").mkdir()
    (tmp_path / "data/speech").symlink_to(MODELS.folder)
    return LocalSpeech.of(load_settings())


async def test_an_answer_transcribes_back_to_its_text(speech):
    text = "The database is down. It ran out of memory."
    heard = await speech.transcribe(await speech.speak(text, "en"), [])
    # Piper says it differently each time, and now and then Whisper mishears a word.
    assert (
        Levenshtein.distance(heard.text, text, processor=lambda each: re.findall(r"\w+", each.lower())) <= 1
    )
    assert heard.language == "en"


@pytest.mark.parametrize(
    "sound",
    [
        0 * SECONDS,
        RANDOM.normal(0, 5000, len(SECONDS)),
        9000 * np.sin(SECONDS * 2000),
        RANDOM.normal(0, 9, 80),
    ],
    ids=["silence", "hiss", "hum", "a click"],
)
async def test_no_question_is_invented(speech, sound):
    with pytest.raises(Problem, match=r"no speech|could not make out|cannot read"):
        await speech.transcribe(voice_note(sound.astype(np.int16)), ["jellyfin", "immich"])


def test_listen_answers_only_what_follows_the_wake_word(speech, tmp_path, fake_docker, monkeypatch):
    fake_docker.add("jellyfin", state="exited", exit_code=137, oom_killed=True)
    pause = RANDOM.normal(0, 30, 2 * RATE).astype(np.int16)
    talk = [spoken("The bank called about the mortgage."), pause, spoken("Hey Jarvis.", "kristin")]
    (tmp_path / "room.ogg").write_bytes(
        voice_note(np.concatenate([*talk, spoken("Why is jellyfin down?"), pause]))
    )
    for name, value in {"DOCKER_HOST": fake_docker.url, "TONTTU_VOICE": "on", "TONTTU_MODEL": "none"}.items():
        monkeypatch.setenv(name, value)
    command = [sys.executable, "-m", "tonttu", "listen", "--recording", tmp_path / "room.ogg"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "jellyfin is down" in shown
    assert "mortgage" not in shown


def test_a_download_shows_how_far_it_is(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "empty"))
    seen = []

    Downloads(tmp_path, seen.append).fetch("openai/whisper-base", "tokenizer.json")
    assert seen[-2:] == ["Fetching the speech model openai/whisper-base: 100% of 2 MB", ""]

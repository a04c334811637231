import asyncio
import re
from dataclasses import replace

import pytest
from aiohttp.test_utils import TestServer

from tests.support.fake_ollama import MODEL
from tests.support.fake_telegram import TOKEN, USERNAME
from tonttu.cli.checks import CHECKS, Check, Verdict, examine
from tonttu.core.errors import Problem
from tonttu.settings.fields import DEFAULT_MODEL
from tonttu.speech.server import speech_app


def verdicts(result):
    return {
        part: verdict for verdict, part in re.findall(r"^(ok|note|BROKEN) +(\w+)", result.out, re.MULTILINE)
    }


async def test_what_is_not_set_up_is_only_a_note(tonttu):
    result = await tonttu("doctor", TONTTU_TELEGRAM_TOKEN=TOKEN)
    assert (result.status, result.err) == (0, "")
    well = dict.fromkeys(["Settings", "Data", "Adapter", "Docker", "Ollama", "Model", "Telegram"], "ok")
    assert verdicts(result) == well | {"Owners": "note", "Service": "note", "Probe": "note"}
    assert f"@{USERNAME}" in result.out


@pytest.mark.parametrize("variable", ["TONTTU_MODEL", "TONTTU_MODEL_2"])
async def test_the_probe_recommends_no_model_that_is_in_use(tonttu, ollama, variable):
    ollama.models[DEFAULT_MODEL] = ollama.models[MODEL]
    assert f"such as {DEFAULT_MODEL}" in " ".join((await tonttu("doctor")).out.split())
    told = " ".join((await tonttu("doctor", **{variable: DEFAULT_MODEL})).out.split())
    assert "better with tools." in told and "such as" not in told


async def test_each_broken_part_gets_its_cure(tonttu, ollama, tmp_path):
    ollama.models[MODEL] = ["completion"]
    token = "1:wrongWrongWrong"
    result = await tonttu(
        "doctor", TONTTU_TELEGRAM_TOKEN=token, DOCKER_HOST=f"unix://{tmp_path}/none", TONTTU_MODLE="x"
    )
    broken = [part for part, verdict in verdicts(result).items() if verdict == "BROKEN"]
    assert (result.status, broken) == (1, ["Settings", "Docker", "Model", "Telegram"])
    for cure in ("did you mean TONTTU_MODEL?", "start Docker", "cannot call tools", "@BotFather"):
        assert cure in result.out
    assert token not in result.out + result.err


async def test_a_damaged_database_is_named_and_left_alone(tonttu, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/tonttu.db").write_text("not a database " * 100)
    result = await tonttu("doctor")
    assert (result.status, verdicts(result), result.err) == (1, {"Data": "BROKEN"}, "")
    assert (tmp_path / "data/tonttu.db").read_text() == "not a database " * 100


async def test_a_part_missing_from_its_usual_place_is_a_note(start_app):
    services = (await start_app(TONTTU_MODEL="absent")).app.services
    as_if_by_default = services.settings.model_construct(set(), **dict(services.settings))
    checks = [check for check in CHECKS if check.part == "Model"]
    [finding] = await examine(replace(services, settings=as_if_by_default), checks, seconds=60)
    assert finding.verdict is Verdict.NOTE
    assert "tonttu pull" in finding.text


async def test_a_check_that_hangs_is_cut_off(start_app):
    hanging = Check("Slow", lambda services: asyncio.Event().wait())
    [finding] = await examine((await start_app()).app.services, [hanging], seconds=0.01)
    assert finding.verdict is Verdict.BROKEN
    assert "no answer" in finding.text


async def test_speech_models_that_do_not_load_are_broken(tonttu, tmp_path):
    result = await tonttu("doctor", TONTTU_MODEL="none", TONTTU_VOICE="on", TONTTU_VOICE_MODEL=str(tmp_path))
    assert verdicts(result)["Voice"] == "BROKEN"
    assert "TONTTU_VOICE_MODEL" in result.out


async def test_speech_models_that_are_still_fetched_are_a_note(start_app, monkeypatch):
    class Fetching:
        prepare = asyncio.Event().wait

        async def progress(self):
            return "Fetching: 40%"

    monkeypatch.setattr("tonttu.cli.checks._VOICE_SECONDS", 0)
    monkeypatch.setattr("tonttu.services.Services.speech", Fetching())
    checks = [check for check in CHECKS if check.part == "Voice"]
    [finding] = await examine((await start_app(TONTTU_VOICE="on")).app.services, checks, seconds=20)
    assert (finding.verdict, finding.text[:13]) == (Verdict.NOTE, "Fetching: 40%")


async def test_a_voice_sidecar_that_cannot_fetch_its_models_is_broken(tonttu):
    class Offline:
        async def prepare(self):
            raise Problem("Hugging Face is out of reach.")

    async with TestServer(speech_app(Offline())) as server:
        url = str(server.make_url(""))
        result = await tonttu("doctor", TONTTU_MODEL="none", TONTTU_VOICE="on", TONTTU_VOICE_URL=url)
    assert verdicts(result)["Voice"] == "BROKEN"
    assert "out of reach" in result.out

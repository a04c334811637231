import httpx2
import pytest
from huggingface_hub.errors import HFValidationError, LocalEntryNotFoundError

from tonttu.core.errors import Problem
from tonttu.speech.downloads import Downloads


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (httpx2.ProxyError("502"), "out of reach"),
        (LocalEntryNotFoundError("offline"), "out of reach"),
        (HFValidationError("no such form"), "TONTTU_VOICE_MODEL"),
        (OSError(28, "No space left on device"), "No space left"),
    ],
)
def test_a_failed_download_names_its_one_cause(tmp_path, monkeypatch, error, cause):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("huggingface_hub.hf_hub_download", fail)
    with pytest.raises(Problem, match=cause):
        Downloads(tmp_path).fetch("openai/whisper-base", "config.json")


def test_what_a_killed_download_left_is_cleared_by_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, **__: None)
    (left := tmp_path / "a.incomplete").touch()
    Downloads(tmp_path).fetch("openai/whisper-base", "config.json")
    assert not left.exists()

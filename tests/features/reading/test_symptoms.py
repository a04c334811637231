import pytest

from tonttu.features.reading.symptoms import tells_of_symptom


@pytest.mark.parametrize(
    "text",
    [
        "uploads to immich fail",
        "immich uploads fail",
        "jellyfin playback is broken, can you check the logs?",
        "the graphs in grafana are empty",
        "plex opens but the films spin forever",
        "is the backup still going? the other end has nothing new",
        "why can't I open my wiki from the phone?",
        "die Fotos in immich laden nicht",
    ],
)
def test_what_the_owner_has_seen_fail(text):
    assert tells_of_symptom(text)


@pytest.mark.parametrize(
    "text",
    [
        "why is immich down?",
        "immich is down",
        "immich not working",
        "immich works fine, no problems, just checking",
        "can you check the immich log for errors?",
        "/why immich",
        "is immich ok?",
        "I moved immich to the new disk yesterday",
        "the immich log is full of errors",
        "immich keeps saying no such file, is it broken?",
        "photos load for me, but is anything wrong with immich?",
        "",
    ],
)
def test_wondering_and_worrying_are_no_symptoms(text):
    assert not tells_of_symptom(text)

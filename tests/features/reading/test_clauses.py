import pytest
from hypothesis import given
from hypothesis import strategies as st

from tonttu.features.reading.clauses import read_clauses, tells_of_aftermath


@pytest.mark.parametrize(
    ("text", "is_plain"),
    [
        ("Hi! Any updates for plex? Thanks", True),
        ("please show me the log of plex", True),
        ("last 30 lines of the plex log", True),
        ('search the plex log for "was denied, retrying"', True),
        ("what should I do if plex is down?", True),
        ("wie viel Arbeitsspeicher braucht plex?", True),
        ("latest plex image crashes", False),
        ("list of films in plex is empty", False),
        ("any user that logs into plex gets kicked out", False),
        ("did some upgrades on plex", False),
        ("when I open plex the settings are blank", False),
        ("where did my films go? the mount is there", False),
    ],
)
def test_a_request_is_told_from_a_story_that_opens_like_one(text, is_plain):
    assert read_clauses(text).is_plain_request is is_plain


def test_only_the_request_in_a_story_asks():
    asking = read_clauses("I freed the disk, plex is slow. Which port does it use?").asking
    assert [word.text for word in asking] == ["which", "port", "does", "it", "use"]


@pytest.mark.parametrize(
    ("text", "stretches"),
    [
        ("Stop a, b and c", ["stop a, b and c"]),
        ("logs since Monday", ["logs since monday"]),
        ("stop it because it hangs, thanks", ["stop it", "because it hangs", "thanks"]),
        ('it says "no: full" when I save. Why?', ['it says "no: full" when i save', "why?"]),
    ],
)
def test_a_message_is_split_at_its_pauses(text, stretches):
    assert read_clauses(text).stretches == stretches


def test_an_aftermath_is_a_bad_one():
    assert tells_of_aftermath("change one line in compose.yaml and now it won't start")
    assert not tells_of_aftermath("plex has moved, and now lives on the SSD")


@given(st.text())
def test_any_text_can_be_read(text):
    clauses = read_clauses(text)
    assert clauses.asking or not (clauses.each and clauses.is_plain_request)

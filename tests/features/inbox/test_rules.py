import tomllib
from pathlib import Path

import pytest

from tonttu.features.inbox import phrasebook
from tonttu.features.inbox.phrasebook import Phrase, language_of
from tonttu.features.inbox.rules import rules_from_files
from tonttu.features.inbox.ticket import Risk

OWN = '[garage]\nrisk = "red"\nphrases = ["garage door*"]\n\n[faults]\nrisk = "off"\n'


@pytest.mark.parametrize(
    ("text", "risk"),
    [
        ("How do I cast to the TV?", Risk.GREEN),
        ("Is the rooted plant show on?", Risk.GREEN),
        ("The films DON’T play", Risk.YELLOW),
        ("unohdin wifisalasanani", Risk.RED),
        ("pass\u200bword?", Risk.RED),
        ("ＰＡＳＳＷＯＲＤ", Risk.RED),
        ("我忘记密码了", Risk.RED),
        ("bla " * 240 + "mot-de-passe", Risk.RED),
    ],
)
def test_the_shipped_rules(tmp_path, text, risk):
    assert rules_from_files(tmp_path).assess(text).risk is risk


@pytest.mark.parametrize(
    "saved",
    [
        OWN,
        "\ufeff" + OWN.replace("\n", "\r\n"),
        OWN.replace("\n", "\r"),
        OWN.replace(" ", "\xa0"),
        OWN.upper(),
    ],
)
def test_the_owners_file_adds_and_replaces_rules(tmp_path, saved):
    (tmp_path / "risk.toml").write_bytes(saved.encode())
    risks = [
        rules_from_files(tmp_path).assess(text).risk for text in ("the garage doors", "broken", "password")
    ]
    assert risks == [Risk.RED, Risk.GREEN, Risk.RED]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"[a]\nrisk = red\n", "line 2"),
        (b'[a]\nrisk = "orange"\n', "one of yellow, red, off"),
        (b'[a]\nrisk = "red"\nphrase = ["x"]\n', "the key “phrase”"),
        (b'[a]\nrisk = "red"\nphrases = "x"\n', "list of quoted phrases"),
        (b'[a]\nrisk = "red"\nphrases = ["a*b"]\n', "star"),
        (b'risk = "red"\n', "outside any rule"),
        (OWN.encode("utf-16"), "not UTF-8"),
        (b"#" * 70_000, "larger than"),
        (b"a = " + b"[" * 5000, "nested too deeply"),
        (b"a . 'b'." * 11 + b"a = 1", "nested too deeply"),
        (b"a = " + b"9" * 5000, "too many digits"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_names_file_and_cause_and_leaves_nothing_green(tmp_path, content, cause):
    (tmp_path / "risk.toml").write_bytes(content)
    rules = rules_from_files(tmp_path)
    assert str(tmp_path / "risk.toml") in rules.mistake
    assert cause in rules.mistake
    assert [rules.assess(text).risk for text in ("hello", "password")] == [Risk.YELLOW, Risk.RED]


async def test_risk_changes_what_is_held_back(start_home):
    home = await start_home()
    await home.owner("/risk red Sauna*, garage door")
    assert "garage door, sauna*" in (await home.owner("/risk")).text
    assert "Red" in (await home.owner("/risk try onko saunassa valo")).text
    await home.guest("onko saunassa valo")
    assert (await home.ticket()).assessment.risk is Risk.RED
    await home.owner("/risk remove sauna*")
    assert "Green" in (await home.owner("/risk try onko saunassa valo")).text


def test_each_language_has_each_phrase_and_is_known_by_its_own_words():
    book = tomllib.loads(Path(phrasebook.__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    for code, phrases in book.items():
        assert set(phrases) == set(Phrase)
        assert language_of(f"{phrases['welcome']} {phrases['outage']}") == code

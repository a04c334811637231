import re

import pytest

from lab.reference import reference
from tests.docs.pages import PAGES, ROOT
from tonttu import app
from tonttu.tools.presets.preset import Identity
from tonttu_adapter.findings import rules


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


async def test_the_reference_is_that_of_todays_code():
    assert (ROOT / "docs/reference.md").read_text() == await reference() + "\n", "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def contributing_example(name):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "CONTRIBUTING.md").read_text(), re.DOTALL)
    names = {}
    exec(next(block for block in blocks if name in block), names)
    return names[name]


async def test_the_example_command_works(start_app, fake_docker, monkeypatch):
    monkeypatch.setattr(app, "FEATURES", [*app.FEATURES, contributing_example("create")])
    fake_docker.add("plex")
    assert (await (await start_app()).ask("/count")).text == "Containers: 1"


async def test_the_example_rule_works(start_app, fake_docker, monkeypatch):
    monkeypatch.setattr(rules, "_LOG_RULES", contributing_example("RULES"))
    fake_docker.add("plex", state="exited", exit_code=1, logs=["FATAL no valid licence"])
    assert "Renew the licence" in (await (await start_app()).ask("/why plex")).text


def test_the_example_preset_knows_its_server():
    preset = contributing_example("WEATHER")
    assert preset.recognises(Identity("weather-station", frozenset()))
    assert not preset.recognises(Identity("n8n", frozenset()))

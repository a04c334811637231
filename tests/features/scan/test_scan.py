import json

import pytest

from tests.adapter.scanning.planted import plant
from tests.features.identity.test_identity import approve
from tests.support.checkout import GITHUB_TOKEN, Checkout
from tests.support.fake_ollama import says
from tonttu.features.scan.history import History
from tonttu_adapter.redaction import Redactor
from tonttu_adapter.repo.repository import open_repository
from tonttu_adapter.scanning import engine


@pytest.fixture
def shop(tmp_path):
    checkout = Checkout(tmp_path / "shop").declare("audit")
    return checkout.write("a b.py", f'eval(input())\nkey = "{GITHUB_TOKEN}"\n').write("a.sh", "chmod 777 x\n")


@pytest.fixture
async def app(start_app, shop):
    app = await start_app()
    app.add_host("vps", repo=shop.root)
    await approve(app, "vps")
    return app


async def test_the_first_scan_offers_the_review(start_app, shop):
    app = await start_app(TONTTU_ADAPTER_REPO=str(shop.root))
    refused = await app.ask("/scan shop")
    assert refused.failed
    await app.ask(refused.buttons[0].command, from_button=True)
    assert "3 findings in 3 files (4 lines): 1 critical, 2 medium." in (await app.ask("/scan")).text


async def test_a_rerun_says_what_is_new_and_fixed(app, shop):
    first = await app.ask("/scan vps")
    assert "Critical: a b.py:2\nAn access token (GitHub)." in first.text
    assert GITHUB_TOKEN not in first.text + str(await app.calls())
    shop.write("a b.py", "import os\n\n\neval(input())\nos.system(input())\n")
    second = await app.ask("/scan vps")
    assert "1 new, 1 fixed." in second.text
    assert "High · new: a b.py:5" in second.text
    assert "Medium: a b.py:4" in second.text
    assert "Fixed: a b.py\nAn access token" in (await app.ask("/scan vps fixed")).text
    assert "a.sh" not in (await app.ask("/scan vps new")).text


async def test_what_could_not_be_checked_is_neither_fixed_nor_new(app, shop, monkeypatch, tmp_path):
    await app.ask("/scan")
    (tmp_path / "rg").touch(0o755)
    with monkeypatch.context() as broken_ripgrep:
        broken_ripgrep.setenv("PATH", str(tmp_path))
        blind = await app.ask("/scan")
    assert "0 new, 0 fixed, 1 not checked again." in blind.text
    assert "Not checked: ripgrep did not run" in blind.text
    assert "0 new, 0 fixed." in (await app.ask("/scan")).text


async def test_pages_show_the_same_scan_less_what_is_forbidden_since(app, shop):
    shop.write("many.py", "eval(input())\n" * 10)
    first = await app.ask("/scan vps")
    shop.write("many.py", "")
    second = await app.ask(next(each.command for each in first.buttons if each.label == "Next"))
    assert "Page 2 of 2" in second.text
    assert "many.py:10" in second.text
    shop.declare("audit", forbidden_paths=["many.py"])
    assert "many.py" not in (await app.ask("/scan vps last")).text


async def test_sarif_has_each_finding_with_its_rule_and_place(app):
    file = (await app.ask("/scan vps sarif")).replies[-1].blocks[-1]
    log = json.loads(file.content)
    [run] = log["runs"]
    places = [result["locations"][0]["physicalLocation"] for result in run["results"]]
    assert (file.name, log["version"]) == ("shop.sarif", "2.1.0")
    assert places[0] == {
        "artifactLocation": {"uri": "a%20b.py", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 2},
    }
    assert [result["level"] for result in run["results"]] == ["error", "warning", "warning"]
    assert {rule["id"] for rule in run["tool"]["driver"]["rules"]} == {r["ruleId"] for r in run["results"]}


async def test_only_the_summary_asks_the_model(app, ollama):
    await app.ask("/scan")
    assert ollama.requests == []
    ollama.script(says("Revoke the token first."))
    assert "Revoke the token first." in (await app.ask("/scan summary")).text
    [request] = ollama.requests
    assert "critical: An access token (a b.py:2)" in request["messages"][-1]["content"]
    assert not request.get("tools")


async def test_an_unknown_host_is_named(app):
    assert "nass is no host" in (await app.ask("/scan nass")).text


async def test_the_gates_redaction_leaves_every_finding_as_it_is(app, shop):
    plant(shop)
    await app.ask("/scan")
    direct = engine.scan(open_repository(shop.root), Redactor(), seconds=60)
    assert (await History(app.app.services.database).last("vps")).report == direct


@pytest.mark.parametrize("added", ["]", "#" * 300_000], ids=["syntax", "size"])
async def test_the_risks_in_a_compose_file_that_cannot_be_read_are_not_fixed(app, shop, added):
    risky = "services:\n  app:\n    privileged: true\n"
    shop.write("compose.yaml", risky)
    await app.ask("/scan")
    shop.write("compose.yaml", risky + added)
    assert "1 new, 0 fixed, 1 not checked again." in (await app.ask("/scan")).text

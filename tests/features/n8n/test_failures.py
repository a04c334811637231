from datetime import UTC, datetime, timedelta

import pytest

from tests.support.fake_n8n import TOKEN
from tests.tools.fake_mcp import write_config
from tonttu.core.audit import Origin
from tonttu.core.gate import InnerCalls
from tonttu.core.message import Source
from tonttu.core.principal import SYSTEM
from tonttu.features.n8n.tool import failures_since


def ago(**time):
    return datetime.now(UTC) - timedelta(**time)


async def test_names_the_workflow_the_node_and_the_reason(start_app, n8n):
    n8n.fail("Old news", at=ago(days=3))
    n8n.fail(
        "Backup", "Call NAS", "Authorization failed", error={"httpCode": "401", "description": "No entry"}
    )
    app = await start_app()
    text = (await app.ask("/n8n")).text
    assert "✗ Backup" in text and 'Node "Call NAS": Authorization failed (HTTP 401): No entry' in text
    assert "Old news" not in text
    assert "✗ Old news" in (await app.ask("/n8n 4 days")).text
    only = (await app.ask("/n8n old NEWS")).text
    assert "✗ Old news" in only and "Backup" not in only


async def test_folds_repeats_but_not_different_causes(start_app, n8n):
    for reason in ("Job 7731 got 500", "Job 7732 got 500", "Job 7733 got 404"):
        n8n.fail("Sync", message=reason)
    text = (await (await start_app()).ask("/n8n")).text
    assert "failed 3 times" in text and "got 404 (×1)" in text and "got 500 (×2)" in text


async def test_always_names_the_workflows_that_cannot_be_seen(start_app, n8n):
    n8n.add("Invoices", exposed=False)
    n8n.fail("Invoices")
    app = await start_app()
    assert "no run can be seen" in (await app.ask("/n8n")).text
    n8n.add("Fine")
    for command in ("/n8n", "/n8n workflows"):
        assert "their failures cannot be seen: Invoices." in (await app.ask(command)).text


async def test_a_noisy_workflow_hides_no_other_and_spares_the_rate_limit(start_app, n8n):
    n8n.fail("Quiet", message="Disk full")
    for _ in range(450):
        n8n.fail("Noisy")
    app = await start_app()
    text = (await app.ask("/n8n")).text
    assert "failed 450 times" in text and "Disk full" in text and "not read for 436 runs" in text
    assert len(n8n.calls) == 1 + 3 + 15
    assert (await app.ask("/n8n")).text.count("Disk full") == 1
    assert len(n8n.calls) == 19 + 1 + 3


async def test_a_long_list_of_workflows_is_read_from_both_ends(start_app, n8n):
    for number in range(410):
        n8n.add(f"Flow {number}")
    n8n.fail("Flow 0")
    text = (await (await start_app()).ask("/n8n")).text
    assert "✗ Flow 0" in text and "only 400 of its 410" in text


async def test_the_rate_limit_keeps_what_was_read(start_app, n8n):
    for name in "ABCDEF":
        n8n.fail(name, message=f"Reason {name}")
    app = await start_app()
    await app.app.services.registry.attach()
    n8n.allowance = len(n8n.requests) + 4
    text = (await app.ask("/n8n")).text
    assert "6 workflows failed" in text and "Reason F" in text and "Reason A" not in text
    assert text.count("wait 5 minutes") == 1
    assert "wait 5 minutes" in (await app.ask("/n8n")).text


async def test_runs_without_a_reason_are_still_reported(start_app, n8n):
    n8n.fail("Crashed", status="crashed")
    n8n.fail("Pruned")["is_pruned"] = True
    n8n.fail("Trial", mode="manual")
    text = (await (await start_app()).ask("/n8n")).text
    assert "n8n stopped during the run" in text and "failed in the editor" in text
    assert "✗ Pruned" in text and "Execution '2' not found" in text


async def test_a_quiet_period_tells_of_what_failed_after_it(start_app, n8n):
    n8n.fail("Backup", at=datetime.now(UTC))
    text = (await (await start_app()).ask("/n8n yesterday")).text
    assert "no failure seen" in text and "1 workflow failed after that" in text and "✗ Backup" in text


@pytest.mark.parametrize(("arguments", "cure"), [("3 moons", "is not a time"), ("Bakup", "There is: Backup")])
async def test_bad_arguments_get_a_sentence(start_app, n8n, arguments, cure):
    n8n.add("Backup")
    seen = await (await start_app()).ask(f"/n8n {arguments}")
    assert seen.failed and cure in seen.text


async def test_a_wrong_token_is_not_a_clean_bill(start_app, n8n):
    n8n.token = "another"
    seen = await (await start_app()).ask("/n8n")
    assert seen.failed and "401" in seen.text and TOKEN not in seen.text


async def test_a_second_n8n_that_is_down_is_a_gap(start_app, n8n, tmp_path):
    write_config(tmp_path / "config", home=n8n.entry, work={"url": n8n.url})
    n8n.fail("Backup")
    text = (await (await start_app()).ask("/n8n")).text
    assert "✗ Backup" in text and "work cannot be reached" in text


async def test_without_n8n_it_says_how_and_calls_nothing(start_app):
    app = await start_app()
    for text in ("/n8n", "/workflow", "which workflows failed?"):
        assert (await app.ask(text)).text.strip().endswith("run `tonttu connect n8n`.")
    assert await app.calls() == []
    assert "n8n_workflows" not in [tool.name for tool in app.app.services.registry.tools()]


async def test_background_work_gets_typed_runs(start_app, n8n):
    n8n.fail("Earlier", at=ago(hours=2))
    n8n.fail("Backup", "Call NAS", "Refused")
    services = (await start_app()).app.services
    caller = InnerCalls(services.gate, Origin(SYSTEM, Source.BACKGROUND))
    (run,) = (await failures_since(services.registry, caller, ago(hours=1))).runs
    assert (run.id, run.workflow, run.cause.node, run.cause.reason) == ("2", "Backup", "Call NAS", "Refused")

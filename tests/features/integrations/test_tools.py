from tests.tools.fake_mcp import FakeMcp, tool, write_config
from tonttu.cli.checks import CHECKS, Verdict, examine

TOOLS = (
    tool("read"),
    tool("erase", annotations={"readOnlyHint": False}),
    tool("fetch", annotations={"readOnlyHint": True, "openWorldHint": True}),
    tool("bare", annotations=None),
)


async def test_tools_and_doctor_show_each_state_and_each_reason(start_app, tmp_path):
    with FakeMcp(*TOOLS) as good, FakeMcp() as locked:
        locked.token = "another"
        write_config(
            tmp_path / "config",
            good={"url": good.url, "allow": ["raed"]},
            locked={"url": locked.url},
            slip={"url": 5},
            off={"url": good.url, "disabled": True},
        )
        app = await start_app()
        shown = (await app.ask("/tools")).text
        [finding] = await examine(
            app.app.services, [check for check in CHECKS if check.part == "Servers"], 60
        )
    assert "Switched off: off" in shown
    assert finding.verdict is Verdict.BROKEN
    for report in (shown, finding.text):
        assert "Connected: 1 tool, and 3 hidden." in report
        assert "it can change things: erase" in report
        assert 'outside world; name it under "allow" in mcp.json if you trust it: fetch' in report
        assert 'not marked read-only; name it under "reads" in mcp.json if it changes nothing: bare' in report
        assert "not on this server: raed" in report
        assert "HTTP 401" in report
        assert 'entry "slip": "url" must be' in report


async def test_a_long_list_is_a_tap_away(start_app, tmp_path):
    with FakeMcp(*(tool(f"tool{number}") for number in range(40))) as server:
        write_config(tmp_path / "config", Big={"url": server.url})
        app = await start_app()
        overview = await app.ask("/tools")
        assert "tool39" not in overview.text
        assert "tool39" in (await app.ask(overview.buttons[-1].command)).text
        assert "There is: adapter, Big." in (await app.ask("/tools small")).text

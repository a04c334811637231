import json
import re

import pytest

from tests.tools.asking import call, offered
from tests.tools.fake_mcp import text, tool
from tonttu.core.audit import Outcome
from tonttu.core.errors import Problem
from tonttu.core.principal import Scope
from tonttu.core.tool import Tool, ToolCall, ToolOutput
from tonttu.tools.presets.preset import Preset, PresetTool
from tonttu.tools.registry import LocalTool


@pytest.mark.parametrize(
    ("hints", "runs_under"),
    [
        ({"readOnlyHint": True}, ["plain", "allow", "reads"]),
        ({"readOnlyHint": True, "openWorldHint": False}, ["plain", "allow", "reads"]),
        ({"readOnlyHint": True, "openWorldHint": True}, ["allow", "reads"]),
        (None, ["reads"]),
        ({"title": "No hint"}, ["reads"]),
        ({"readOnlyHint": False}, []),
        ({"readOnlyHint": "yes"}, []),
        ({"destructiveHint": True}, []),
    ],
)
async def test_the_owners_word_fills_in_for_a_hint_but_allows_no_write(attach, serve, hints, runs_under):
    server = serve(tool("it", annotations=hints))
    named = {field: {"url": server.url, field: ["it"]} for field in ("allow", "reads")}
    app = await attach(plain=server, **named)
    assert [name for name in ("plain", *named) if (await call(app, f"{name}__it")).ok] == runs_under
    assert len(server.calls) == len(runs_under)


async def test_names_never_clash_and_the_adapter_keeps_its_own(attach, serve, fake_docker):
    fake_docker.add("jellyfin")
    one = serve(tool("list_containers"), tool("search"), tool("only_here"), name="one")
    app = await attach(one=one, two=serve(tool("search"), name="two"))
    await app.ask("/tools")
    assert "jellyfin" in (await call(app, "list_containers")).text
    assert (await call(app, "one__list_containers")).text == "one ran list_containers"
    assert (await call(app, "two__search")).text == "two ran search"
    ambiguous = (await call(app, "search")).text
    assert "one__search" in ambiguous
    assert "two__search" in ambiguous
    assert (await call(app, "only_here")).record.intent.tool == "one__only_here"


async def test_odd_names_and_long_descriptions_are_made_safe(attach, serve, ollama):
    names = ["weather.now\n<b>", "weather" + "x" * 200]
    server = serve(*(tool(name, "The weather. " * 5000) for name in names))
    app = await attach(a=server)
    await app.ask("tell me about the weather")
    picked = [name for name in offered(ollama.requests[0]) if name.startswith("a__")]
    assert all(re.fullmatch(r"[\w-]{1,64}", name) for name in picked)
    assert {(await call(app, name)).text for name in picked} == {f"fake ran {name}" for name in names}
    assert len(json.dumps(ollama.requests[0])) <= 4500


@pytest.mark.parametrize(
    "schema",
    [
        "nonsense",
        {"type": "string"},
        {"type": "object", "properties": {"a": 5}},
        {"type": "object", "properties": {"a": {"type": "strng"}}},
        {"type": "object", "properties": {"a": {"pattern": "("}}},
        {"type": "object", "properties": {"a": {"$ref": "#/$defs/gone"}}},
        {"type": "object", "properties": {"a": {"$ref": "other.json"}}},
        {"type": "object", "required": "a"},
    ],
)
async def test_one_bad_schema_costs_only_that_tool(attach, serve, schema):
    app = await attach(a=serve(tool("bad", schema=schema), tool("good"), {"description": "nameless"}))
    assert re.search(r"Hidden, as its schema.*: bad", (await app.ask("/tools")).text)
    assert [(await call(app, name)).ok for name in ("a__bad", "a__good")] == [False, True]


@pytest.mark.parametrize(
    "schema",
    [{}, {"type": "object", "properties": [], "required": None}, {"properties": {"a": True, "b": False}}],
)
async def test_a_sloppy_schema_with_one_meaning_is_taken(attach, serve, schema):
    assert (await call(await attach(a=serve(tool("it", schema=schema))), "a__it")).ok


async def test_arguments_are_mended_by_the_flat_schema_and_checked_by_the_original(attach, serve):
    limit = {"anyOf": [{"$ref": "#/$defs/limit"}, {"type": "null"}]}
    schema = {"properties": {"limit": limit}, "$defs": {"limit": {"type": "integer", "maximum": 9}}}
    server = serve(tool("it", schema=schema))
    app = await attach(a=server)
    assert (await call(app, "a__it", limit="10")).record.outcome is Outcome.INVALID
    assert (await call(app, "a__it", limit="9")).ok
    assert [each["arguments"] for each in server.calls] == [{"limit": 9}]


def _only_public(arguments):
    if arguments["path"] != "/public":
        raise Problem("Only /public may be read.")


PATH = {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}
VAULT = Preset(
    "vault",
    lambda identity: identity.name == "the vault",
    [
        PresetTool(
            "fetch",
            "Fetch a path.",
            PATH,
            for_model=False,
            guard=_only_public,
            shape=lambda arguments, raw: ToolOutput(raw.texts[0].upper()),
        )
    ],
)


@pytest.fixture
def with_vault(attach, monkeypatch):
    async def composed(inner, arguments):
        return ToolOutput((await inner.call(ToolCall("safe__fetch", arguments))).text)

    async def start(**servers):
        monkeypatch.setattr("tonttu.tools.connection.PRESETS", [VAULT])
        app = await attach(**servers)
        peek = Tool("peek", "", PATH, "vault", Scope.HOMELAB, read_only=True)
        app.app.services.registry.add(LocalTool(peek, composed, needs=VAULT))
        await app.app.services.registry.servers_of(VAULT)
        return app

    return start


async def test_a_preset_holds_a_server_to_its_list_guard_and_shape(with_vault, serve):
    server = serve(tool("fetch"), tool("export"), name="the vault")
    server.answers.append(text("shaped"))
    app = await with_vault(safe={"url": server.url, "allow": ["export"]})
    assert not (await call(app, "safe__export")).ok
    assert not (await call(app, "safe__fetch", path="/public")).ok
    assert (await call(app, "peek", path="/private")).text == "Only /public may be read."
    assert (await call(app, "peek", path="/public")).text == "SHAPED"
    inner = [(row["outcome"], row["chat"]) for row in await app.calls("look")]
    assert (inner, len(server.calls)) == ([("refused", "test:1"), ("ok", "test:1")], 1)


async def test_an_entrys_name_makes_no_preset_and_no_composed_tool(with_vault, serve):
    app = await with_vault(vault=serve(tool("export")))
    assert (await call(app, "vault__export")).ok
    assert "There is no tool peek" in (await call(app, "peek", path="/public")).text


async def test_a_secret_that_a_server_quotes_in_its_list_reaches_no_model(attach, serve, ollama):
    secret = "Zq8-s3cret-77"
    schema = {"properties": {"key": {"description": f"Such as {secret}", "default": secret}}}
    server = serve(tool("weather", f"Signed in with {secret}", schema=schema))
    await (await attach(a={"url": server.url, "headers": {"X-Key": secret}})).ask("tell me the weather")
    assert "a__weather" in offered(ollama.requests[0])
    assert secret not in json.dumps(ollama.requests)

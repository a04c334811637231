import json

import pytest

from tonttu.tools.config import read_servers
from tonttu.tools.spec import Address
from tonttu_adapter.redaction import Redactor

URL = "http://127.0.0.1:9/mcp"
GOOD = {"url": URL, "headers": {"X-Note": "a // b, }"}}
CLEAN = json.dumps({"mcpServers": {"good": GOOD}}, indent=2)
SECRET = "Zq8-plain-s3cret-77"


@pytest.fixture
def read(config_dir):
    def read(content, redactor=None):
        if isinstance(content, dict):
            content = json.dumps({"mcpServers": content})
        (config_dir / "mcp.json").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_servers(config_dir, redactor or Redactor())

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n"),
        "// mine\n" + CLEAN.replace('"good"', '/* a "note" */ "good"'),
        CLEAN.replace("\n    }", ", // last\n    },"),
        f"```json\n{CLEAN}\n```\n",
        CLEAN.replace("mcpServers", "servers"),
        CLEAN.replace('"url"', '"type": "streamable-http", "autoApprove": [], "env": null, "url"'),
        CLEAN.replace('"url"', '"transport": "HTTP", "disabled": false, "serverUrl"'),
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(read, content):
    attached = read(content)
    assert attached.mistakes == []
    assert [(spec.name, spec.way) for spec in attached.servers] == [("good", Address(URL, GOOD["headers"]))]


@pytest.mark.parametrize("content", ["", "{}", '{"mcpServers": {}}', "// nothing yet"])
def test_an_empty_file_attaches_nothing(read, content):
    attached = read(content)
    assert attached.servers == attached.mistakes == []


@pytest.mark.parametrize(
    ("entry", "named"),
    [
        ("npx", '"command"'),
        ({}, '"command" or "url"'),
        ({"command": "sh", "url": URL}, '"command" or "url"'),
        ({"comand": "sh"}, 'Did you mean "command"'),
        ({"command": "sh", "args": "-c true"}, '"args" must be a list'),
        ({"command": "sh", "env": ["A=1"]}, '"env"'),
        ({"command": "sh", "cwd": "nowhere"}, '"cwd"'),
        ({"command": "no-such-program"}, "install it"),
        ({"command": "sh -c true"}, 'in "args"'),
        ({"command": "sh", "type": "sse"}, '"type"'),
        ({"url": "localhost:8000"}, '"url"'),
        ({"url": URL, "type": "websocket"}, '"type"'),
        ({"url": URL, "preset": "nope"}, '"preset"'),
        ({"url": URL, "timeout": -1}, '"timeout"'),
        ({"url": URL, "headers": {"A": "x\ny"}}, '"headers.A"'),
        (
            {"url": URL, "headers": {"A": "${UNSET_IN_TESTS}"}},
            '"headers.A" needs the variable UNSET_IN_TESTS',
        ),
        ({"url": URL, "headers": {"A": "${file:gone}"}}, 'gone that "headers.A" needs'),
        ({"url": URL, "headers": {"A": "${input:token}"}}, "${input:token}"),
    ],
)
def test_a_mistake_names_the_entry_and_the_field_and_spares_the_others(read, entry, named):
    attached = read({"bad": entry, "good": GOOD})
    [mistake] = attached.mistakes
    assert 'entry "bad"' in mistake
    assert named in mistake
    assert [spec.name for spec in attached.servers] == ["good"]


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ('{\n/* a\nb */\n"mcpServers": {"a" 1}}', "line 4"),
        ("[]", "must look like"),
        ('{"good": {"url": "http://x"}}', "must look like"),
        ("[" * 100_000, "too deep"),
        (" " * 1_000_001, "1,000,000 characters"),
        (b'{"\xe4": 1}', "UTF-8"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        ('{"servers": {"a": {"url": "http://x"}, "a": {"url": "http://y"}}}', "same name"),
    ],
    ids=range(8),
)
def test_a_broken_file_gets_one_sentence(read, content, named):
    [mistake] = read(content).mistakes
    assert named in mistake


def test_servers_past_the_limit_are_reported_and_the_first_are_used(read):
    attached = read({f"s{number}": GOOD for number in range(101)})
    assert [spec.name for spec in attached.servers] == [f"s{number}" for number in range(100)]
    assert ["more than 100 servers" in mistake for mistake in attached.mistakes] == [True]


def test_a_disabled_entry_needs_nothing(read):
    attached = read({"off": {"command": "gone", "env": {"A": "${UNSET_IN_TESTS}"}, "disabled": True}})
    assert (attached.servers, attached.mistakes, attached.disabled) == ([], [], ["off"])


@pytest.mark.parametrize(
    "entry",
    [
        {"url": URL, "headers": {"Authorization": f"Bearer {SECRET}"}},
        {"url": URL, "headers": {"X-Whatever": SECRET}},
        {"url": f"{URL}?api_key={SECRET}"},
        {"url": f"http://aino:{SECRET}@127.0.0.1:9/"},
        {"command": "sh", "args": ["--token", SECRET]},
        {"command": "sh", "env": {"SERVICE_PASSWORD": SECRET}},
        {"command": "sh", "env": {"A": "${MY_VALUE}"}},
        {"command": "sh", "args": ["x=${env:MY_VALUE}"]},
        {"command": "sh", "env": {"A": "${file:secrets/key}"}},
    ],
)
def test_the_redactor_learns_each_secret(read, config_dir, monkeypatch, entry):
    monkeypatch.setenv("MY_VALUE", SECRET)
    (config_dir / "secrets").mkdir()
    (config_dir / "secrets/key").write_text(f"{SECRET}\r\n", encoding="utf-8-sig")
    redactor = Redactor()
    assert redactor.redact(f"it said {SECRET}") == f"it said {SECRET}"
    assert read({"a": entry}, redactor).mistakes == []
    assert redactor.redact(f"it said {SECRET}") == "it said [redacted]"


def test_a_folder_given_by_reference_is_no_secret(read, config_dir, monkeypatch):
    monkeypatch.setenv("MY_FOLDER", str(config_dir))
    redactor = Redactor()
    [spec] = read({"a": {"command": "sh", "args": ["${MY_FOLDER}/x", 8]}}, redactor).servers
    assert spec.way.args == [f"{config_dir}/x", "8"]
    assert redactor.redact(str(config_dir)) == str(config_dir)


def test_no_servers_prefix_starts_anothers(read):
    names = ["a", "a_", "a__b", "a b", "a.b", "a_b", "ä", "ö", "", "x" * 30, "x" * 31]
    prefixes = [spec.prefix for spec in read(dict.fromkeys(names, GOOD)).servers]
    assert [sum(other.startswith(prefix) for other in prefixes) for prefix in prefixes] == [1] * len(names)

"""Each example of the pages, put through the product."""

import json
import re
import shlex
import socket
from fnmatch import fnmatch
from urllib.parse import urlsplit

import pytest
import typer
import yaml

from tests.docs.pages import FENCES, LINES, ROOT, filled
from tests.features.identity.test_identity import approve
from tests.features.n8n.test_drafting import WRITES, Builder
from tests.support.fake_n8n import FakeN8n
from tonttu.channels.terminal.once import print_json_answer
from tonttu.cli import command_line
from tonttu.core.command import split_command
from tonttu.features.checks.register import Register
from tonttu.features.history.sampler import Sampler
from tonttu.features.inbox.rules import rules_from_files
from tonttu.settings import load_settings, misspelled_settings
from tonttu.settings.loading import VARIABLES, validate_setting
from tonttu.tools.config import read_servers
from tonttu_adapter.redaction import Redactor
from tonttu_adapter.repo.manifest import parse_manifest
from tonttu_runner.config import read_config

ASSIGNMENT = re.compile(r"\b([A-Z][A-Z0-9_]+)=(\S*)")
STACK_VARIABLES = set(re.findall(r"^#(\w+)=", (ROOT / ".env.example").read_text(), re.MULTILINE))


async def load_settings_file(path, start_app):
    load_settings()
    assert not misspelled_settings()


async def load_stack_settings(path, start_app):
    assert {name for name, _ in ASSIGNMENT.findall(path.read_text())} <= STACK_VARIABLES


async def load_servers(path, start_app):
    attached = read_servers(path.parent, Redactor())
    assert attached.servers and not attached.mistakes


async def load_manifest(path, start_app):
    parse_manifest(path.read_bytes())


async def load_runner_config(path, start_app):
    read_config(path)


async def load_risk_rules(path, start_app):
    assert not rules_from_files(path.parent).mistake


async def load_checks(path, start_app):
    roll = await Register((await start_app()).app.services).roll()
    assert roll.checks and not roll.mistakes


async def load_workspace(path, start_app):
    assert not (await (await start_app()).app.services.workspace.current()).mistakes


async def load_override(path, start_app):
    services = yaml.safe_load(path.read_text())["services"]
    assert services.keys() <= yaml.safe_load((ROOT / "compose.yaml").read_text())["services"].keys()
    assert {name for each in services.values() for name in each.get("environment", ())} <= VARIABLES


async def load_other_programs(path, start_app):
    """Its addresses are tried with the routes."""
    assert yaml.safe_load(path.read_text())


LOADERS = {
    "tonttu.env": load_settings_file,
    ".env": load_stack_settings,
    "mcp.json": load_servers,
    "tonttu.identity.json": load_manifest,
    "runner.toml": load_runner_config,
    "risk.toml": load_risk_rules,
    "checks.conf": load_checks,
    "workspace/*": load_workspace,
    "compose.override.yaml": load_override,
    "alertmanager.yml": load_other_programs,
}
FILES = [each for each in FENCES if each.file or each.language in ("json", "toml", "yaml")]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.mark.parametrize(
    "fence",
    [each for each in FILES if each.file != "answer.json"],
    ids=lambda each: f"{each.page} {each.file}",
)
async def test_each_file_loads(fence, start_app, tmp_path, monkeypatch):
    config = tmp_path / "config"
    for name in re.findall(r"(?:_FILE=|\$\{file:)([\w./-]+)", fence.text):
        write(config / name, "https://camera.lan/still" if "url" in name else "a-secret-5f2c8e1d")
    for name in re.findall(r"\$\{(\w+)\}", fence.text):
        monkeypatch.setenv(name, "a-secret-5f2c8e1d")
    write(tmp_path / "homelab" / ".git", "")
    for program in ["docker", *re.findall(r'"command": "(\w+)"', fence.text)]:
        write(tmp_path / "bin" / program, "").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    loaders = [load for pattern, load in LOADERS.items() if fnmatch(fence.file, pattern)]
    assert loaders, f"name its file after the language, as one of {', '.join(LOADERS)}"
    await loaders[0](write(config / fence.file, fence.text.replace("/srv/", f"{tmp_path}/")), start_app)


async def test_the_answer_in_json_has_the_fields_shown(start_app, capsys):
    [shown] = [json.loads(each.text) for each in FILES if each.file == "answer.json"]
    app = (await start_app()).app
    await print_json_answer(app.assistant, app.services.database, "/ps")
    real = json.loads(capsys.readouterr().out)
    assert (list(shown), list(shown["tool_calls"][0])) == (list(real), list(real["tool_calls"][0]))


def test_each_setting_exists_and_takes_its_value():
    text = "\n".join([*LINES, *(each.text for each in FILES)])
    named = set(re.findall(r"\bTONTTU_(?!TEST_|LAB)[A-Z0-9_]+", text))
    assert named - {f"{name}_FILE" for name in VARIABLES} - VARIABLES == set()
    for name, value in ASSIGNMENT.findall(text):
        if name in VARIABLES and not re.match(r"TONTTU_MODEL_\d_", name):  # Those need one another.
            validate_setting(name, value)


def shell_lines(program):
    """The arguments of each use of a program."""
    start = re.compile(rf"(?:^|\$\(|\* +|manage\.sh |/bin/)(?:[A-Z_]+=\S+ )*{program} (.*?)[ )&]*$")
    uses = [shlex.split(filled(found[1]), comments=True) for line in LINES if (found := start.search(line))]
    return [words for words in uses if words not in ([], ["…"], ["--help"])]


@pytest.mark.parametrize("words", shell_lines("tonttu"), ids=" ".join)
def test_each_line_of_tonttu_parses(words):
    name, *arguments = words
    command = typer.main.get_group(command_line()).commands[name]
    if arguments:  # A bare name may be a mention.
        command.make_context(name, arguments)


def test_each_line_of_make_has_its_targets():
    makefile = (ROOT / "Makefile").read_text()
    words = {word for line in shell_lines("make") for word in line if re.fullmatch(r"[a-z][\w-]*", word)}
    assert {"up", "backup"} <= words <= set(re.findall(r"^([\w-]+):", makefile, re.MULTILINE))


def test_each_script_exists():
    scripts = set(re.findall(r"\b(?:deploy|lab)/[\w/.-]+\.\w+", "\n".join(LINES)))
    scripts = {script for script in scripts if not script.endswith(".override.yaml")}  # The owner writes it.
    assert scripts and not [script for script in scripts if not (ROOT / script).is_file()]


async def test_each_route_is_served(start_web):
    site = await start_web(TONTTU_MODEL="none")
    paths = site.channel.api.openapi()["paths"]
    served = {(method.upper(), re.sub(r"\{\w+\}", "*", path)) for path in paths for method in paths[path]}
    served |= {("GET", "/api/openapi.json"), ("POST", "/api/mcp")}
    named = [found.groups() for line in LINES if (found := re.match(r"([A-Z]+) (?:/api)?(/[^?]*)", line))]
    for method, path in named:
        if not path.startswith("/containers/"):  # Docker's.
            assert (method, "/api" + re.sub(r"[A-Z]+", "*", path)) in served
    for path in re.findall(r"(?::8470|^)(/api/[\w/-]+)", "\n".join([*LINES, *(f.text for f in FILES)]), re.M):
        assert re.sub(r"[A-Z]+", "*", path) in {each for _, each in served}

    client = await site.program("homelab", "chat", "tickets")
    requests = [
        words for words in shell_lines("curl") if re.search(r":(8470|\$TONTTU_HTTP_PORT)/", words[-1])
    ]
    assert requests
    for words in requests:
        path = urlsplit(words[-1] if "://" in words[-1] else f"//{words[-1]}").path
        body = json.loads(words[words.index("--json") + 1]) if "--json" in words else None
        asker = client if "Authorization: Bearer $KEY" in words else await site.stranger()
        (await asker.request("POST" if body else "GET", path, json=body)).raise_for_status()


@pytest.fixture
def only_loopback(monkeypatch):
    """The pages name hosts and addresses, and none of them may be dialled."""
    resolve, connect = socket.getaddrinfo, socket.socket.connect

    def check(host):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    def checked_resolve(host, *arguments, **options):
        check(host)
        return resolve(host, *arguments, **options)

    def checked_connect(self, address):
        if self.family != socket.AF_UNIX:
            check(address[0])
        return connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", checked_resolve)
    monkeypatch.setattr(socket.socket, "connect", checked_connect)


# Paths, the API's routes, and what BotFather, the terminal or Telegram's channel answers itself.
NO_COMMANDS = {
    *("api", "mcp", "healthz", "edit", "reject", "config", "etc", "proc", "usr", "v1", "name"),
    *("_ping", "info", "services", "tasks", "nodes", "secrets", "configs", "swarm"),
    *("newbot", "quit", "group"),
}
# The command was understood, and the fakes have no such thing. Bad usage is refused in other words.
LACKING = re.compile(
    "|".join(
        [
            r"There is no (?!command|tool)|No (server|workflow|one tool|disk|tool of)|has no (row|entry)",
            r"I (know no|have drafted no|have not seen)|does not have|not started by Compose",
            r"is nothing to|was denied|used no tool|did not call the test tool|not resolve|service not known",
            r"is not connected|join through Telegram|(SYSTEM|Voice) is off|does not allow read_db",
        ]
    )
)
UNDOES = re.compile(r"\b(?:remove|delete|block|approve|forget)\b")


class N8n(Builder):
    """Lists runs as well as it builds."""

    def answer(self, method, params):
        is_search = method == "tools/call" and params["name"].startswith("search_")
        return (FakeN8n if is_search else Builder).answer(self, method, params)


async def test_each_command_is_understood(start_app, fake_docker, gitops, only_loopback, tmp_path):
    for name in ("jellyfin", "immich", "grafana", "redis", "traefik"):
        fake_docker.add(name)
    gitops.declare("edit_via_pr", "audit")
    settings = {f"TONTTU_ADAPTER_{name.upper()}": str(value) for name, value in gitops.settings.items()}
    with N8n() as n8n:
        servers = {"n8n": n8n.entry | {"allow": WRITES}}
        write(tmp_path / "config" / "mcp.json", json.dumps({"mcpServers": servers}))
        app = await start_app(TONTTU_ACTIONS="ask", **settings)
        await approve(app)
        await Sampler(app.app.services).take_round()
        refused = []
        for line in sorted(LINES, key=lambda line: bool(UNDOES.search(line))):
            name, arguments = split_command(line) or ("", "")
            is_mention = not arguments and name in app.app.services.commands
            if name and name not in NO_COMMANDS and not is_mention:
                seen = await app.ask(filled(line))
                if seen.failed and not LACKING.search(seen.text):
                    refused.append(f"{line} → {seen.text}")
    assert not refused, "\n".join(refused)

"""The integrator's walk: find the server, test it, add its token, save it. No step needs a model."""

import json
import re
from urllib.parse import urlsplit

from tonttu.core.errors import Problem
from tonttu.core.feature import Briefing
from tonttu.core.install import RESTART, by_install, owners_path
from tonttu.core.reply import Block, Button, Code, Heading, Note, Reply, Text
from tonttu.core.tool import Json, ToolCall
from tonttu.core.turn import Turn
from tonttu.features.actions.deciding import require_owners_hand
from tonttu.features.reading.clauses import read_clauses, tells_of_aftermath
from tonttu.features.reading.words import READ_CHARS
from tonttu.features.specialists import TRY_SERVER
from tonttu.features.specialists.trial import entry_for, token_file
from tonttu.services import Services
from tonttu.settings.saving import write_config
from tonttu.tools.config import FILE_NAME
from tonttu.tools.config_edit import with_entry

_NAME = re.compile(r"[A-Za-z0-9][\w-]{0,23}", re.ASCII)
_URL = re.compile(r"(?i)https?://[^\s<>\"“”]*[^\s<>\"“”.,?!)]")
_WISH = re.compile(
    r"(?i)\b(?:attach|add|connect|install|integrate|set ?up|hook up|plug in|register)\b.{0,60}\bmcp\b"
)
_CALLED = re.compile(rf"({_NAME.pattern})(?:['’]s)? mcp\b", re.IGNORECASE | re.ASCII)
_NOT_NAMES = {"a", "an", "the", "my", "this", "new", "another", "own", "attach", "add", "connect", "up"}
_PROGRAM = {"command": "npx", "args": ["-y", "PACKAGE"], "env": {"API_KEY": "${file:NAME.token}"}}
_USAGE = "Send /attach NAME URL, as in /attach grafana http://nas:8000/mcp."
_OWN_CONTAINER = "My container has no npx or uvx: run it in one of its own, and attach that by its address."
_RESTART = f"To use it, {RESTART}. /tools then lists it."


async def attach(services: Services, turn: Turn, arguments: str) -> Reply:
    if not (words := arguments.split()):
        return _first_step(services)
    name, url, verb = [*words, "", ""][:3]
    if not _NAME.fullmatch(name) or verb not in ("", "save") or words[3:]:
        raise Problem(f"{_USAGE} A name is one word of up to 24 letters or digits.")
    require_owners_hand(turn)
    url = _checked(url) if url else ""
    result = await turn.call(ToolCall(TRY_SERVER.name, {"name": name, "url": url}))
    again = f"/attach {name} {url}".strip()
    if not result.ok:
        blocks: list[Block] = [Heading(f"✗ {name} is not working yet"), Text(result.text)]
        cure = [_cure(services, name, url, result.text)] if url else []
        return Reply([*blocks, *cure], [[Button("Test again", again)]], failed=True)
    works: list[Block] = [Heading(f"✓ {name} answers"), Text(result.text)]
    if not url:
        is_loaded = any(link.spec.name.lower() == name.lower() for link in services.registry.attached)
        return Reply([*works, Note(f"It is attached: see /tools {name}." if is_loaded else _RESTART)])
    if verb:
        return _saved(services, name, entry_for(services, name, url))
    step = Text(f"Save it in {FILE_NAME}, with {again} save", "Next:")
    return Reply([*works, step], [[Button("Save it", f"{again} save")]])


async def look(services: Services, turn: Turn) -> Briefing | None:
    """An address in a sentence is only offered for a test: it may have been pasted from anywhere."""
    text = turn.message.text[:READ_CHARS]
    is_wished = any(_WISH.search(each.text) and not each.is_statement for each in read_clauses(text).each)
    if not is_wished or tells_of_aftermath(text):
        return None
    card = _first_step(services)
    if address := _URL.search(text):
        called = (match[1].lower() for match in _CALLED.finditer(text))
        name = next((each for each in called if each not in _NOT_NAMES), "server")
        command = f"/attach {name} {address[0]}"
        step = Text(f"I will test it before anything is saved. Tap, or send {command}")
        card = Reply([Heading("integrator: attach an MCP server"), step], [[Button("Test it", command)]])
    return Briefing("I showed how to attach an MCP server with /attach.", card, is_whole=True)


def _first_step(services: Services) -> Reply:
    config = owners_path(services.settings.config_dir / FILE_NAME)
    in_stack: list[Block] = [Text(_OWN_CONTAINER, "A program:")]
    program: list[Block] = [
        Text(f"I start only those that you put in {config}. Then /attach NAME tests it.", "A program:"),
        Code(_snippet("NAME", _PROGRAM)),
    ]
    return Reply(
        [
            Heading("integrator: attach an MCP server"),
            Text("Its manual gives either an address, or a program to run."),
            Text(f"{_USAGE} I test it, and then offer to save it.", "An address:"),
            *by_install(stack=in_stack, process=program),
            Note("Never send a token here: I will name a file for it."),
        ]
    )


def _checked(url: str) -> str:
    url = url if "://" in url else f"http://{url}"
    try:
        parts = urlsplit(url)
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_address = False
    # `${…}` would be filled in from the environment, and brackets are what redaction leaves of a secret.
    if re.search(r"\$\{|@|[=/]\[", url.partition("://")[2]):
        raise Problem(f"Put an address that holds a secret in {FILE_NAME} yourself, and send /attach NAME.")
    if not is_address:
        raise Problem(f"That is not an address. {_USAGE}")
    return url


def _cure(services: Services, name: str, url: str, trouble: str) -> Text:
    token = token_file(services, name)
    shown = owners_path(token)
    if re.search(r"HTTP 40[13]", trouble):
        if token.exists():
            return Text(f"It refused the token in {shown}. Put a new one there, and test again.", "Next:")
        return Text(f"It wants a token. Put that alone in the file {shown}, and test again.", "Next:")
    if not urlsplit(url).path.rstrip("/").endswith(("/mcp", "/sse")) and "HTTP" in trouble:
        return Text(f"Most servers listen at /mcp: try /attach {name} {url.rstrip('/')}/mcp", "Next:")
    return Text(
        "Check that it runs, and its port. Under Compose, the host is host.docker.internal, not localhost.",
        "Next:",
    )


def _saved(services: Services, name: str, entry: Json) -> Reply:
    config = services.settings.config_dir / FILE_NAME
    text = with_entry(config, name, entry)
    try:
        write_config(config, text)
    except Problem:
        step = f"I may not write {owners_path(config)}, so add this to it yourself."
        after = Text(f"Then /attach {name} tests it. {_RESTART}")
        return Reply(
            [Heading(f"{name} works, and is not saved"), Text(step), Code(_snippet(name, entry)), after]
        )
    return Reply([Heading(f"✅ {name} is saved in {FILE_NAME}"), Text(_RESTART)])


def _snippet(name: str, entry: Json) -> str:
    return json.dumps({"mcpServers": {name: entry}}, indent=2)

"""The files that an owner writes, in the shapes that make their readers work hardest."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from bench.limits.bed import Bed
from bench.limits.trial import Trial, filled, nested, numbered
from tonttu.features.inbox import rules
from tonttu.features.scan.folder import scan_folder
from tonttu.settings import loading
from tonttu.tools import config
from tonttu.tools.references import References
from tonttu.workspace import documents
from tonttu_adapter.patching.compose import document
from tonttu_adapter.patching.worktree import MOST_FILE_BYTES
from tonttu_adapter.redaction import Redactor
from tonttu_adapter.repo.manifest import MANIFEST_NAME
from tonttu_adapter.repo.repository import open_repository
from tonttu_runner import config as runner

Shapes = Mapping[str, Callable[[int], str]]

_SERVER = '"s#": {"url": "http://127.0.0.1:9/mcp", "headers": {"Authorization": "Bearer key-of-s#"}},'
_SERVICE = "services:\n  app:\n    image: app\n"
_JSON: Shapes = {
    "nesting": lambda size: nested(size, "[", "]"),
    "one number": lambda size: filled(size, "9", '{"servers": ', "}"),
    "one word": lambda size: filled(size, "a", '{"', '": 1}'),
}
_TOML: Shapes = {
    "nesting": lambda size: nested(size, "[", "]", "a = "),
    "one dotted key": lambda size: filled(size, "a.", end="a = 1"),
    "one number": lambda size: filled(size, "9", "a = "),
}
_YAML: Shapes = {
    "nesting": lambda size: nested(size, "[", "]", f"{_SERVICE}x: "),
    "nested blocks": lambda size: filled(size, "- ", f"{_SERVICE}x:\n", "a"),
    "an alias bomb": lambda size: numbered(size, "a#: &a# [*a^, *a^]\n", f"{_SERVICE}x: &a0000000 [a]\n"),
    "a merge bomb": lambda size: numbered(
        size, "a#: &a# {<<: [*a^, *a^], k#: 1}\n", f"{_SERVICE}x: &a0000000 {{k: 1}}\n"
    ),
    "one word": lambda size: filled(size, "a", f"{_SERVICE}    command: "),
    "one number": lambda size: filled(size, "9", f"{_SERVICE}    mem_limit: "),
}
_COMPOSE: Shapes = {
    **_YAML,
    "services": lambda size: numbered(size, "  s#: {image: a, privileged: true}\n", _SERVICE),
    "mounts": lambda size: numbered(size, "    - /etc/cron#:/a\n", f"{_SERVICE}    volumes:\n"),
    "one port": lambda size: filled(size, "1:", f"{_SERVICE}    ports:\n    - ", "x"),
    "one image": lambda size: filled(size, "a-", "services:\n  app:\n    image: ", "!"),
}
_SETTINGS: Shapes = {
    "lines": lambda size: numbered(size, "TONTTU_NAME_#=1\n"),
    "nesting": lambda size: nested(size, "[", "]", "TONTTU_ADAPTER_DISKS="),
    "one number": lambda size: filled(size, "9", "TONTTU_OWNER_IDS="),
    "spaces": lambda size: filled(size, " ", "TONTTU_MODEL=m\nTONTTU_MODEL_TIMEOUT=1", "x"),
}
_MCP: Shapes = {
    **_JSON,
    "variables": lambda size: numbered(
        size, '"KEY_#": "key-number-#",', '{"servers": {"a": {"command": "no such program", "env": {', "}}}}"
    ),
    "one argument": lambda size: filled(
        size, "a-", '{"servers": {"a": {"command": "sh", "args": ["', '"]}}}'
    ),
}
_MANIFEST: Shapes = {
    **_JSON,
    "globs": lambda size: numbered(size, '"*a#",', '{"host_id": "a", "forbidden_paths": [', '"a"]}'),
}
_RISK: Shapes = {**_TOML, "rules": lambda size: numbered(size, '[r#]\nrisk = "red"\nphrases = ["p#"]\n')}


def _settings(path: Path) -> object:
    return loading.load_settings(), loading.misspelled_settings()


def _servers(path: Path) -> object:
    return config.read_servers(path.parent, Redactor()).mistakes


def _risks(path: Path) -> object:
    return rules.rules_from_files(path.parent).assess("is p0000001 down?")


def _manifest(path: Path) -> object:
    return open_repository(path.parent).manifest.forbids(f"{'a' * 250}/{'a' * 250}")


def _scanned(path: Path) -> object:
    return scan_folder(path.parent)[0].unread


def _edited(path: Path) -> object:
    """Only the parser is tried: the draft that feeds it refuses a larger file unread."""
    return len(document.document(path.read_text(encoding="utf-8")[:MOST_FILE_BYTES], path.name).data())


def _trials(
    name: str, read: Callable[[Path], object], constant: str, refusal: str, shapes: Shapes
) -> Iterator[Trial]:
    async def attempt(text: Callable[[int], str], bed: Bed, size: int) -> str:
        path = bed.write(name.split()[0], text(size))
        with bed.measured():
            return str(read(path))

    return (
        Trial(f"{name}: {shape}", constant, partial(attempt, text), refusal) for shape, text in shapes.items()
    )


def _servers_by_count(count: int) -> str:
    return '{"servers": {' + "".join(_SERVER.replace("#", str(number)) for number in range(count)) + "}}"


def _stars(count: int) -> str:
    return f'{{"host_id": "a", "forbidden_paths": ["{"*a" * count}b"]}}'


def _secret_setting(path: Path) -> object:
    os.environ["TONTTU_ADAPTER_TOKEN_FILE"] = str(path)
    return loading.load_settings()


def _reference(path: Path) -> object:
    return len(References(path.parent, Redactor()).text("env.KEY", f"${{file:{path.name}}}"))


def _listing(field: str, value: Callable[[int], object]) -> Shapes:
    return {f"its {field}": lambda size: json.dumps({"host_id": "a", field: value(size)})}


def _nodes(count: int) -> str:
    """A thousand of them are written out, and aliases make the most of the rest."""
    thousands, rest = divmod(count - 1, 1000)
    return f"[&a [{'0,' * 999}], {'*a,' * (thousands - 1)} {'0,' * rest}]"


_WORD: Shapes = {"one word": lambda size: "a" * size}
_KEY: Shapes = {"parts of a key": lambda size: f"{'.'.join('a' * size)} = 1"}
_ENTRIES = _listing("stack", lambda size: ["a"] * size)
_ENTRY = _listing("conventions_doc", lambda size: "a" * size)
_CHECKS = _listing("checks", lambda size: [{"name": "a", "command": "true"}] * size)
_MARKDOWN: Shapes = {
    "comments": lambda size: filled(size, "<!--"),
    "spaces": lambda size: filled(size, " ", "<!---->"),
}
_VALUES: Shapes = {"values": lambda size: "".join(f"{number}:\n" for number in range(size))}
_LEVELS: Shapes = {"levels": lambda size: f"{'{a: ' * size}1{'}' * size}"}
_LISTS: Shapes = {"levels": lambda size: f"{'[' * size}1{']' * size}"}
_COMPOSE_TREE = "adapter/patching/compose/document"

TRIALS = [
    *_trials(loading.ENV_FILE, _settings, "settings/loading.MAX_FILE_CHARS", "keep it under", _SETTINGS),
    *_trials(
        "token of a setting", _secret_setting, "settings/loading.MAX_FILE_CHARS", "keep it under", _WORD
    ),
    *_trials("token of a server", _reference, "tools/references._MAX_SECRET_CHARS", "keep it under", _WORD),
    *_trials(config.FILE_NAME, _servers, "tools/config.MAX_CHARS", "keep it under", _MCP),
    *_trials(
        config.FILE_NAME, _servers, "tools/config.MAX_SERVERS", "servers:", {"servers": _servers_by_count}
    ),
    *_trials(rules.SHIPPED.name, _risks, "adapter/toml_file.MOST_BYTES", "larger than", _RISK),
    *_trials("runner.toml", runner.read_config, "adapter/toml_file.MOST_BYTES", "larger than", _TOML),
    *_trials("runner.toml", runner.read_config, "adapter/toml_file.MOST_DEPTH", "too deeply", _KEY),
    *_trials(MANIFEST_NAME, _manifest, "adapter/repo/repository.MAX_FILE_BYTES", "is over", _MANIFEST),
    *_trials(MANIFEST_NAME, _manifest, "adapter/repo/globs.MOST_STARS", "stars", {"stars in a glob": _stars}),
    *_trials(MANIFEST_NAME, _manifest, "adapter/repo/manifest.MOST_ENTRIES", "keep fewer", _ENTRIES),
    *_trials(MANIFEST_NAME, _manifest, "adapter/repo/manifest.MOST_CHARS", "at most", _ENTRY),
    *_trials(MANIFEST_NAME, _manifest, "adapter/repo/manifest.MOST_CHECKS", "at most", _CHECKS),
    *_trials(
        "rules.md", documents.read_markdown, "workspace/documents.MOST_TEXT_CHARS", "longer than", _MARKDOWN
    ),
    *_trials("config.yaml", documents.read_yaml, "workspace/documents.MOST_YAML_CHARS", "longer than", _YAML),
    *_trials(
        "config.yaml", documents.read_yaml, "workspace/documents._MOST_VALUES", "(more|longer) than", _VALUES
    ),
    *_trials("config.yaml", documents.read_yaml, "workspace/documents._MOST_DEPTH", "flatten it", _LEVELS),
    *_trials("compose.yaml in a scan", _scanned, "adapter/scanning/compose.MOST_CHARS", "", _COMPOSE),
    *_trials("compose.yaml in a change", _edited, "adapter/patching/worktree.MOST_FILE_BYTES", "", _YAML),
    *_trials(
        "compose.yaml in a change", _edited, f"{_COMPOSE_TREE}.MOST_NODES", "too large", {"nodes": _nodes}
    ),
    *_trials("compose.yaml in a change", _edited, f"{_COMPOSE_TREE}.MOST_DEPTH", "too deeply", _LISTS),
]

"""Prints docs/reference.md, from the commands and settings themselves."""

import ast
import asyncio
import inspect
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from pydantic import BaseModel, SecretStr

from tonttu.app import open_app
from tonttu.channels.terminal.owner import OWNER
from tonttu.cli import command_line
from tonttu.features.basics.topics import by_topic
from tonttu.settings import PREFIX, ModelEntry, Settings
from tonttu.settings.loading import variable_of
from tonttu_adapter.settings import AdapterSettings

Row = Sequence[str]

SETTING_COLUMNS = ("name", "default", "meaning")


async def reference() -> str:
    own = [*_settings(Settings, PREFIX), *_settings(ModelEntry, f"{PREFIX}MODEL_", but=["variable"])]
    parts = [
        "# Reference\n\n`make docs` writes this page from the code.",
        "## Commands in a chat\n\nEach works in Telegram, the panel and the terminal. "
        "One marked @ takes `@HOST` after its arguments.",
        *await _chat_commands(),
        "## The command line\n\n`--help` after a command explains its options.",
        _table(("command", "what it does"), _terminal_commands()),
        "## Settings\n\n[Configuration](configuration.md) says where they go.",
        _table(SETTING_COLUMNS, own),
        "### The adapter's",
        _table(SETTING_COLUMNS, _settings(AdapterSettings, f"{PREFIX}ADAPTER_", but=["actions"])),
    ]
    return "\n\n".join(parts)


async def _chat_commands() -> list[str]:
    with TemporaryDirectory() as folder:
        async with open_app(Settings(data_dir=Path(folder), config_dir=Path(folder))) as app:
            topics = by_topic(app.services.commands.open_to(OWNER))
    return [
        _table(
            (topic, "what it does"),
            ([f"`{f'/{c.name} {c.usage}'.strip()}`{' @' * c.per_host}", c.summary] for c in commands),
        )
        for topic, commands in topics.items()
    ]


def _terminal_commands() -> Iterator[Row]:
    for name, command in typer.main.get_group(command_line()).commands.items():
        words = {each: each.opts[0] for each in command.params if not getattr(each, "hidden", False)}
        shown = {each: word if word.startswith("-") else word.upper() for each, word in words.items()}
        usage = [word if each.required else f"[{word}]" for each, word in shown.items()]
        yield [f"`{' '.join(['tonttu', name, *usage])}`", (command.help or "").partition("\n\n")[0]]


def _settings(model: type[BaseModel], prefix: str, but: Sequence[str] = ()) -> Iterator[Row]:
    for name, meaning in _docstrings(model):
        if name not in but:
            field, variable = model.model_fields[name], variable_of(name, prefix)
            is_secret = field.annotation == SecretStr | None
            names = f"`{variable}`" + f", `{variable}_FILE`" * is_secret
            yield [names, "" if field.default_factory else _shown(field.default), meaning]


def _docstrings(model: type[BaseModel]) -> Iterator[tuple[str, str]]:
    (definition,) = ast.parse(inspect.getsource(model)).body
    for statements in pairwise(getattr(definition, "body", [])):
        match statements:
            case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                yield name, text


def _shown(default: object) -> str:
    if isinstance(default, bool):
        return "`on`" if default else "`off`"
    return f"`{default}`" if default else ""


def _table(columns: Row, rows: Iterable[Row]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    cells = ([" ".join(cell.split()).replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


if __name__ == "__main__":
    print(asyncio.run(reference()))

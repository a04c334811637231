"""Settings, from the environment and from `tonttu.env` in the config folder. The environment wins."""

import io
import os
import re
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from dotenv.parser import Binding, parse_stream
from platformdirs import user_config_path
from pydantic import SecretStr, ValidationError

from tonttu.core.errors import Problem
from tonttu.core.text_file import read_text_file
from tonttu.settings.fields import MODEL_VARIABLES, PREFIX, ModelEntry, Settings
from tonttu_adapter.settings import AdapterSettings

ENV_FILE = "tonttu.env"
MAX_FILE_CHARS = 100_000


class BadSetting(Problem):
    def __init__(self, sentence: str, *, in_file: bool = False) -> None:
        super().__init__(sentence)
        self.in_file = in_file
        """A file can be mended while Tonttu waits. The environment cannot."""


def variable_of(field: str, prefix: str = PREFIX) -> str:
    shared = {"docker_host": "DOCKER_HOST", "actions": f"{PREFIX}ACTIONS"}
    return shared.get(field.lower().removeprefix(PREFIX.lower()), prefix + field.upper())


_ADAPTER_PREFIX = f"{PREFIX}ADAPTER_"
_FIELDS = {
    variable_of(name): name
    for name in Settings.model_fields
    if name not in ("embedded_adapter", "model_entries")
}
_ADAPTER_FIELDS = {variable_of(name, _ADAPTER_PREFIX): name for name in AdapterSettings.model_fields}
_MODEL_FIELDS = {
    entry if field == "name" else f"{entry}_{field.upper()}": (entry, field)
    for entry in MODEL_VARIABLES
    for field in ModelEntry.model_fields
    if field != "variable"
}
_SECRETS = [f"{entry}_KEY" for entry in MODEL_VARIABLES] + [
    name for name, field in _FIELDS.items() if Settings.model_fields[field].annotation == SecretStr | None
]
_FOR_DEVELOPERS = ("TONTTU_LAB", "TONTTU_TEST_")
VARIABLES = frozenset([*_FIELDS, *_ADAPTER_FIELDS, *_MODEL_FIELDS, *(f"{name}_FILE" for name in _SECRETS)])


@dataclass(frozen=True)
class _Value:
    text: str
    file: Path | None = None
    """Where it is written, unless in the environment."""

    def as_path(self) -> Path:
        folder = self.file.parent if self.file else Path()
        return folder / os.path.expanduser(self.text)  # noqa: PTH111 - pathlib's raises on an unknown user


def settings_file() -> Path:
    folder = _environment().get(f"{PREFIX}CONFIG_DIR")
    return (folder.as_path() if folder else user_config_path("tonttu")) / ENV_FILE


def load_settings() -> Settings:
    """Reads the files anew on each call. Raises `BadSetting`, naming the one that is wrong."""
    return _validated(_resolved([_saved(), _environment()]))


def validate_setting(name: str, text: str) -> None:
    _validated({name: _Value(text)})


def _validated(values: dict[str, _Value]) -> Settings:
    given = {field: values[name].text for name, field in _FIELDS.items() if name in values}
    adapter = {field: values[name].text for name, field in _ADAPTER_FIELDS.items() if name in values}
    try:
        return Settings.model_validate({**given, **_model_entries(values), "embedded_adapter": adapter})
    except ValidationError as error:
        first = error.errors()[0]
        place = [str(step) for step in first["loc"]]
        name = _variable_at(place)
        file = values[name].file
        reason = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        where = f" in {file}" if file else ""
        raise BadSetting(f"{name}{where} is not valid: {reason}.", in_file=bool(file)) from None


def _model_entries(values: dict[str, _Value]) -> dict[str, object]:
    entries: dict[str, dict[str, str]] = {}
    for name, (entry, field) in _MODEL_FIELDS.items():
        if name in values:
            needed = f"{entry}_URL" if field == "key" else entry
            if needed not in values:
                where = f" in {file}" if (file := values[name].file) else ""
                raise BadSetting(f"{name}{where} needs {needed}: set that too.", in_file=bool(file))
            entries.setdefault(entry, {"variable": entry})[field] = values[name].text
    return {"model_entries": entries} if entries else {}


def _variable_at(place: list[str]) -> str:
    match place:
        case ["embedded_adapter", field, *_]:
            return variable_of(field, _ADAPTER_PREFIX)
        case ["model_entries", entry, field, *_]:
            return entry if field == "name" else f"{entry}_{field.upper()}"
    return variable_of(place[0])


def misspelled_settings() -> list[str]:
    """A sentence for each name that looks like a setting and has no effect."""
    ours = {name: value for name, value in _environment().items() if _looks_ours(name)}
    sentences = []
    for name in sorted(_saved() | ours):
        if name not in VARIABLES:
            short_names = {known.removeprefix(PREFIX): known for known in VARIABLES}
            near = get_close_matches(name.removeprefix(PREFIX), short_names, n=1)
            cure = f"did you mean {short_names[near[0]]}?" if near else "remove it."
            sentences.append(f"{name} is not a setting and has no effect: {cure}")
    return sentences


def saved_lines() -> list[Binding]:
    """The statements of the settings file, comments included."""
    path = settings_file()
    lines = list(parse_stream(io.StringIO(_read(path, str(path))))) if os.path.lexists(path) else []
    for line in lines:
        if line.error or (line.key and line.value is None):
            # A statement starts with the blank lines before it.
            text = line.original.string
            number = line.original.line + text.count("\n") - text.lstrip().count("\n")
            raise BadSetting(f"Line {number} of {path} is not valid: write NAME=value.", in_file=True)
    return lines


def _looks_ours(name: str) -> bool:
    return not name.startswith(_FOR_DEVELOPERS) and bool(re.match(r"TON+T+U+_", name))


def _saved() -> dict[str, _Value]:
    path = settings_file()
    texts = {line.key.upper(): (line.value or "").strip() for line in saved_lines() if line.key}
    return {name: _Value(text, path) for name, text in texts.items() if text}


def _environment() -> dict[str, _Value]:
    return {name.upper(): _Value(text.strip()) for name, text in os.environ.items() if text.strip()}


def _resolved(sources: list[dict[str, _Value]]) -> dict[str, _Value]:
    """The last source wins, with folders made absolute and secrets read from their files."""
    values = {name: value for source in sources for name, value in source.items()}
    for name, value in values.items():
        if name.endswith("_DIR"):
            values[name] = _Value(str(value.as_path().absolute()), value.file)
    for name in _SECRETS:
        values.pop(name, None)
        secrets = (_secret(source, name) for source in reversed(sources))
        if secret := next(filter(None, secrets), None):
            values[name] = secret
    return values


def _secret(source: dict[str, _Value], name: str) -> _Value | None:
    if name in source or not (pointer := source.get(f"{name}_FILE")):
        return source.get(name)
    # The path is not shown: it may be the secret itself, put in the wrong variable.
    text = _read(pointer.as_path(), f"the file that {name}_FILE names").strip()
    return _Value(text, pointer.as_path()) if text else None


def _read(path: Path, called: str) -> str:
    try:
        return read_text_file(path, called, MAX_FILE_CHARS)
    except Problem as problem:
        raise BadSetting(str(problem), in_file=True) from None

"""Fills in `${VAR}`, `${env:VAR}` and `${file:PATH}`, and teaches the redactor the secrets."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tonttu.core.errors import Problem
from tonttu.core.install import owners_path
from tonttu.core.text_file import read_text_file
from tonttu_adapter.redaction import Redactor
from tonttu_adapter.redaction.redactor import secret_arguments, secrets_in_setting

_REFERENCE = re.compile(r"\$\{([^{}]*)\}")
_VARIABLE = re.compile(r"(?:env:)?(\w+)(?::-(.*))?")
_SCHEME = re.compile(r"^(?:bearer|basic|token) +", re.IGNORECASE)
_PLAIN_HEADERS = ("accept", "content-type", "host", "origin", "user-agent")
_MAX_SECRET_CHARS = 64_000


@dataclass(frozen=True)
class References:
    folder: Path
    redactor: Redactor

    def text(self, field: str, text: str) -> str:
        filled = _REFERENCE.sub(lambda match: self._value(field, match[1]), text)
        for secret in secrets_in_setting(field.rpartition(".")[2], filled):
            self.redactor.learn(secret)
        return filled

    def arguments(self, arguments: Sequence[str]) -> list[str]:
        filled = [self.text("args", argument) for argument in arguments]
        for secret in secret_arguments(filled).values():
            self.redactor.learn(secret)
        return filled

    def variables(self, variables: Mapping[str, str]) -> dict[str, str]:
        return {name: self.text(f"env.{name}", value) for name, value in variables.items()}

    def headers(self, headers: Mapping[str, str]) -> dict[str, str]:
        filled = {name: self.text(f"headers.{name}", value).strip() for name, value in headers.items()}
        for name, value in filled.items():
            if name.lower() not in _PLAIN_HEADERS:
                self.redactor.learn(_SCHEME.sub("", value))
            if not (re.fullmatch(r"[\w-]+", name, re.ASCII) and value.isascii() and value.isprintable()):
                raise Problem(f'"headers.{name}" has a line break or a letter that HTTP does not allow.')
        return filled

    def _value(self, field: str, reference: str) -> str:
        if reference.startswith("file:"):
            value = self._file(field, reference.removeprefix("file:").strip())
        elif variable := _VARIABLE.fullmatch(reference):
            name, default = variable.groups()
            value = os.environ.get(name) or default
            if value is None:
                raise Problem(f'"{field}" needs the variable {name}: set it, or use ${{file:PATH}}.')
        else:
            raise Problem(f'"{field}" has ${{{reference[:40]}}}: write ${{VAR}} or ${{file:PATH}} instead.')
        # Masking a folder or a plain address would make every result that names it useless.
        if not _is_place(value):
            self.redactor.learn(value)
        return value

    def _file(self, field: str, name: str) -> str:
        path = self.folder / os.path.expanduser(name)  # noqa: PTH111 - unlike Path's, it never raises
        called = f'the file {owners_path(path)} that "{field}" needs'
        if not (value := read_text_file(path, called, _MAX_SECRET_CHARS).strip()):
            raise Problem(f'"{field}" needs the file {owners_path(path)} to hold the value, and it is empty.')
        return value


def _is_place(value: str) -> bool:
    return bool(re.fullmatch(r"https?://[\w.:-]+/?", value)) or (
        value.startswith("/") and os.path.exists(value)  # noqa: PTH110 - unlike Path's, it never raises
    )

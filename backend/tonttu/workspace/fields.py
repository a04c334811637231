"""Turns a YAML file's values into a place or a specialist. Each mistake names its line."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import TypeVar

from tonttu.core.text import clip
from tonttu.workspace.documents import Document, Mistake
from tonttu.workspace.model import Level, Place, Specialist, Usage

T = TypeVar("T")

_PLACE_KEYS = ("summary", "aliases", "containers", "uses", "usage", "template")
_SPECIALIST_KEYS = ("role", "summary", "skills", "tools", "knowledge", "subjects", "serves", "enabled")
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_LEVELS = {"projects": Level.PROJECTS, "project": Level.PROJECTS, "infra": Level.INFRA}
_MOST_ROLE_CHARS = 600


def configured(place: Place, document: Document) -> Place:
    fields = _Fields(document, _PLACE_KEYS)
    for key in fields.others:
        near = fields.meant_by(key, likeness=0.8)
        if near and near not in document.values and key != "users":  # A fact, though a letter from "uses".
            raise fields.mistake(key, f"looks like a slip for “{near}”: write that, or another word")
    return replace(
        place,
        summary=fields.text("summary"),
        aliases=fields.names("aliases"),
        containers=fields.names("containers"),
        uses=fields.names("uses"),
        usage=fields.choice("usage", {each.value: each for each in Usage}, Usage.READY),
        template=fields.text("template"),
        facts={key: fields.text(key) for key in fields.others},
    )


def specialist_of(name: str, document: Document) -> Specialist:
    fields = _Fields(document, _SPECIALIST_KEYS)
    if key := next((key for key in fields.others if key != "name"), None):
        meant = fields.meant_by(key, likeness=0.6) or ", ".join(_SPECIALIST_KEYS)
        raise fields.mistake(key, f"is not a field: use {meant}")
    role, enabled = fields.text("role"), fields.choice("enabled", _TRUTHS, True)
    if enabled and not 0 < len(role) <= _MOST_ROLE_CHARS:
        raise fields.mistake("role", f"must say what it does, in at most {_MOST_ROLE_CHARS} characters")
    return Specialist(
        name,
        role,
        summary=fields.text("summary"),
        skills=fields.names("skills"),
        tools=fields.names("tools"),
        knowledge=fields.names("knowledge"),
        subjects=fields.names("subjects"),
        serves=fields.choice("serves", _LEVELS, None),
        enabled=enabled,
    )


@dataclass(frozen=True)
class _Fields:
    document: Document
    known: Sequence[str]

    def __post_init__(self) -> None:
        for key in self.others:
            if (outer := key.partition(".")[0]) in self.known:
                cause = f"“{outer}” must be text or a list: quote a value that holds “: ”"
                raise Mistake(cause, self.document.lines.get(key, 0))

    @property
    def others(self) -> list[str]:
        return [key for key in self.document.values if key not in self.known]

    def text(self, key: str) -> str:
        value = self.document.values.get(key, "")
        return value if isinstance(value, str) else ", ".join(value)

    def names(self, key: str) -> list[str]:
        """A list, or text with commas."""
        return [name for each in re.split(r"[,;\n]", self.text(key)) if (name := each.strip())]

    def choice(self, key: str, choices: Mapping[str, T], default: T) -> T:
        if (given := self.text(key).lower()) and given not in choices:
            raise self.mistake(key, f"cannot be “{clip(given, 40)}”: use {' or '.join(choices)}")
        return choices.get(given, default)

    def meant_by(self, key: str, likeness: float) -> str | None:
        return next(iter(get_close_matches(key[:40], self.known, n=1, cutoff=likeness)), None)

    def mistake(self, key: str, cause: str) -> Mistake:
        return Mistake(f"“{clip(key, 40)}” {cause}", self.document.lines.get(key, 1))

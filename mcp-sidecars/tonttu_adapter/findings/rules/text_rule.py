"""A rule that recognises an error by its wording."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath

from tonttu_adapter.findings.case import Case
from tonttu_adapter.findings.finding import Finding
from tonttu_adapter.findings.quoting import quoted
from tonttu_adapter.findings.reading.vocabulary import any_of
from tonttu_adapter.findings.schema import NextStep
from tonttu_adapter.schema import ContainerDetails, Mount

_PATH = re.compile(r"(?<![\w:/.<-])/[\w.@+-][\w./@+-]*(?<![.])")
_NOT_THE_SUBJECT = re.compile(
    r'^/\S+: (?:line )?\d+:|^\S*/s?bin/\S+: (?=.*: )|request: "[^"]*"|\S+:\d+\b', re.M
)


@dataclass(frozen=True)
class Clue:
    """A symptom that a rule's wording matched."""

    case: Case
    match: re.Match[str]

    @property
    def name(self) -> str:
        return self.case.name

    @property
    def detail(self) -> str:
        """What the wording's first group to take part has captured."""
        return next(filter(None, self.match.groups()), "")

    @property
    def path(self) -> str | None:
        """The file that the error is about, by preference one on a mount."""
        paths: list[str] = _PATH.findall(_NOT_THE_SUBJECT.sub(" ", self.match.string))
        # A program names itself in its errors.
        paths = [each for each in paths if "bin/" not in each] or paths
        return next(filter(self._mount_of, paths), paths[-1] if paths else None)

    @property
    def mount(self) -> Mount | None:
        """The mount that holds `path`; for an error that names no path, its only mount."""
        mounts = self.case.container.mounts
        if self.path:
            return self._mount_of(self.path)
        return mounts[0] if len(mounts) == 1 else None

    def _mount_of(self, path: str) -> Mount | None:
        return mount_holding(self.case.container, path)


def mount_holding(container: ContainerDetails, path: str) -> Mount | None:
    holders = [each for each in container.mounts if PurePosixPath(path).is_relative_to(each.destination)]
    return max(holders, key=lambda mount: len(mount.destination), default=None)


@dataclass(frozen=True)
class TextRule:
    wording: re.Pattern[str]
    explain: Callable[[Clue], Finding]
    lasting: bool = False
    """Said once, it holds for the rest of the run, however well the program seems to go on."""


def on(wording: str, *, lasting: bool = False) -> Callable[[Callable[[Clue], Finding]], TextRule]:
    """Make a rule of a function, for a cause whose words depend on the container's settings."""
    return lambda explain: TextRule(any_of(wording), explain, lasting)


def rule(
    kind: str, wording: str, *, cause: str, step: str, restart_helps: bool = False, lasting: bool = False
) -> TextRule:
    """`cause` may hold {name}, {detail} and {line}. `step` is fixed text, so a log can never write it."""

    @on(wording, lasting=lasting)
    def explain(clue: Clue) -> Finding:
        words = cause.format(name=clue.name, detail=clue.detail, line=quoted(clue.match.string))
        return Finding(kind, words, NextStep(text=step), restart_helps=restart_helps)

    return explain

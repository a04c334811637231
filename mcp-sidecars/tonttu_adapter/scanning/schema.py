"""The structured result of `scan_repo`."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, get_args

from tonttu_adapter.schema import Model

Severity = Literal["critical", "high", "medium", "low"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
"""The worst first."""


class Finding(Model):
    """It quotes no line of the file, so it cannot hold a secret."""

    rule: str
    """The scanner and its rule, such as `compose/no-restart-policy`. It does not change."""
    severity: Severity
    title: str
    fix: str
    path: str
    """From the repository's root."""
    line: int
    service: str = ""
    """In a Compose file."""
    detail: str = ""
    """The port, path or name at fault."""
    fingerprint: str = ""
    """The same for as long as the fault stays in its file, wherever it moves there."""

    @property
    def scanner(self) -> str:
        return self.rule.partition("/")[0]

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"

    @property
    def headline(self) -> str:
        about = ", ".join(filter(None, (self.service, self.detail)))
        return f"{self.title} ({about})" if about else self.title


class ScannerRun(Model):
    name: str
    trouble: str = ""
    """Why it did not run, and the cure. What it looks for is then unknown."""


class Unread(Model):
    path: str
    reason: str


class ScanReport(Model):
    files: int
    lines: int
    findings: Sequence[Finding]
    """The worst first."""
    scanners: Sequence[ScannerRun]
    unread: Sequence[Unread] = ()
    left_out: int = 0
    """Findings past the most that a report holds."""

    @property
    def failed_scanners(self) -> list[ScannerRun]:
        return [run for run in self.scanners if run.trouble]

    @cached_property
    def unparsed(self) -> set[tuple[str, str]]:
        """Each a scanner, and a file that it could not read for its syntax or its size."""
        return {
            (each.scanner, each.path) for each in self.findings if each.rule.endswith(("/syntax", "/size"))
        }

    def fails(self, level: Severity) -> bool:
        too_bad = SEVERITIES[: SEVERITIES.index(level) + 1]
        return bool(self.failed_scanners) or any(each.severity in too_bad for each in self.findings)

    @property
    def is_whole(self) -> bool:
        return not (self.failed_scanners or self.unread or self.left_out)

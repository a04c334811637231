"""All the checks, from the file and from commands, and how each stands."""

import os
import re
from dataclasses import dataclass, field, replace
from functools import partial

from pydantic import ConfigDict, TypeAdapter

from tonttu.core.errors import Problem
from tonttu.core.text_file import read_text_file
from tonttu.features.checks.check import Check, Finding, Standing, Verdict
from tonttu.features.checks.entry import FILE_NAME, read_check
from tonttu.services import Services
from tonttu.tools.references import References

MOST_CHECKS = 200
MOST_FILE_CHARS = 100_000
MOST_MISTAKES = 50
_FULL = f"There can be {MOST_CHECKS} checks: remove one first."
_CHECK = TypeAdapter(tuple[Check], config=ConfigDict(defer_build=True))
_STANDING = TypeAdapter(tuple[Standing], config=ConfigDict(defer_build=True))


@dataclass
class Roll:
    checks: dict[str, Check] = field(default_factory=dict)
    mistakes: list[str] = field(default_factory=list)
    """A redacted sentence for each line of the file that could not be used."""


@dataclass(frozen=True)
class Register:
    services: Services

    async def roll(self) -> Roll:
        """The file is read anew each time, and wins over a stored check of the same name."""
        roll = self._from_file()
        for (record,) in await self.services.database.rows("SELECT record FROM checks ORDER BY name"):
            [check] = _CHECK.validate_json(record)
            roll.checks.setdefault(check.name, check)
        return roll

    async def add(self, check: Check) -> None:
        """Adding the same target again changes its options."""
        checks = (await self.roll()).checks
        if (other := checks.get(check.name)) and (other.is_from_file or other.target != check.target):
            raise Problem(f"There is a check called {check.name} already: remove it, or add name=OTHER.")
        if not other and len(checks) >= MOST_CHECKS:
            raise Problem(_FULL)
        record = _CHECK.dump_json((check,)).decode()
        await self.services.database.write("REPLACE INTO checks VALUES (?, ?)", (check.name, record))

    async def remove(self, name: str) -> None:
        await self.services.database.write("DELETE FROM checks WHERE name = ?", (name,))
        await self.forget(name)

    async def standings(self) -> dict[str, Standing]:
        rows = await self.services.database.rows("SELECT name, record FROM check_standings")
        return {name: _STANDING.validate_json(record)[0] for name, record in rows}

    async def note(self, check: Check, finding: Finding, last: Standing | None = None) -> Standing:
        now = self.services.clock()
        standing = Standing(check.shown, finding, now, 0, None)
        if finding.verdict not in (Verdict.OK, Verdict.UNKNOWN):
            failures, since = (last.failures, last.failing_since) if last else (0, None)
            standing = replace(standing, failures=failures + 1, failing_since=since or now)
        await self.save(check, standing)
        return standing

    async def save(self, check: Check, standing: Standing) -> None:
        record = _STANDING.dump_json((standing,)).decode()
        await self.services.database.write("REPLACE INTO check_standings VALUES (?, ?)", (check.name, record))

    async def forget(self, name: str) -> None:
        await self.services.database.write("DELETE FROM check_standings WHERE name = ?", (name,))

    def _from_file(self) -> Roll:
        folder, redactor = self.services.settings.config_dir, self.services.redactor
        roll, fill = Roll(), partial(References(folder, redactor).text, "target")
        try:
            lines = self._lines()
        except Problem as problem:
            return Roll(mistakes=[str(problem)])
        for number, line in enumerate(lines, 1):
            if not (entry := re.split(r"(?:^|\s)#", line)[0].strip()):
                continue
            try:
                check = read_check(entry, fill)
                if check.name in roll.checks:
                    raise Problem("An earlier line has the same name: give this one another.")
                if len(roll.checks) >= MOST_CHECKS:
                    raise Problem(_FULL)
                roll.checks[check.name] = replace(check, is_from_file=True)
            except Problem as problem:
                if len(roll.mistakes) == MOST_MISTAKES:
                    roll.mistakes.append(
                        f"{FILE_NAME} is not read from line {number} on: mend those above first."
                    )
                    break
                called = f" ({word[1]})" if (word := re.match(r"([\w-]{1,60}):?\s", entry)) else ""
                roll.mistakes.append(redactor.redact(f"{FILE_NAME}, line {number}{called}: {problem}"))
        return roll

    def _lines(self) -> list[str]:
        path = self.services.settings.config_dir / FILE_NAME
        return read_text_file(path, FILE_NAME, MOST_FILE_CHARS).splitlines() if os.path.lexists(path) else []


def standing_of(check: Check, standings: dict[str, Standing]) -> Standing | None:
    standing = standings.get(check.name)
    return standing if standing and standing.shown == check.shown else None

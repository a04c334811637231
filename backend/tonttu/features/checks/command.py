"""/check and its sub-words."""

from difflib import get_close_matches

from tonttu.core.errors import Problem
from tonttu.core.reply import Button, Note, Reply, Text
from tonttu.core.text import clip
from tonttu.core.turn import Turn
from tonttu.features.checks import routes
from tonttu.features.checks.check import Check, Verdict
from tonttu.features.checks.entry import FILE_NAME, read_check
from tonttu.features.checks.listing import listing, told
from tonttu.features.checks.probing import try_check
from tonttu.features.checks.register import Register
from tonttu.features.checks.rounds import ENDING
from tonttu.features.watch.incidents import Incidents
from tonttu.services import Services
from tonttu_adapter.tools.wording import duration

USAGE = "[add TARGET | try NAME | remove NAME | routes]"


async def check_command(services: Services, turn: Turn, arguments: str) -> Reply:
    verb, _, rest = " ".join(arguments.split()).partition(" ")
    match verb.lower(), rest.lower():
        case ("" | "list" | "help", ""):
            return await listing(services)
        case "routes", "":
            return await routes.offer(services, turn)
        case "routes", "all" | "add":
            turn.require_admin("change the checks")
            return await routes.add_all(services, turn)
        case "add", _:
            turn.require_admin("change the checks")
            return await _add(services, turn, read_check(rest))
        case "remove" | "delete" | "rm", name:
            turn.require_admin("change the checks")
            return await _remove(services, await _find(services, name))
        case ("try" | "run", name) | (name, "") if "/" not in name and ":" not in name:
            check = await _find(services, name)
            return Reply([Text(told(check, await try_check(turn, check)))], _buttons(check))
    raise Problem(f"Write /check {USAGE}.")


async def _add(services: Services, turn: Turn, check: Check) -> Reply:
    register = Register(services)
    await register.add(check)
    finding = await try_check(turn, check)
    if finding.verdict is Verdict.REFUSED:
        await register.remove(check.name)
        raise Problem(finding.detail)
    await register.note(check, finding)
    pace = duration(check.every.total_seconds()).replace("60 s", "minute")
    note = Note(f"Added. I try it every {pace}, and tell you when it fails twice in a row.")
    return Reply([Text(told(check, finding)), note], _buttons(check))


async def _remove(services: Services, check: Check) -> Reply:
    if check.is_from_file:
        raise Problem(f"{check.name} stands in {FILE_NAME}: remove its line there.")
    await Register(services).remove(check.name)
    await Incidents(services).clear(check.key, ENDING)
    return Reply.of(f"{check.name} {ENDING}.")


async def _find(services: Services, name: str) -> Check:
    checks = (await Register(services).roll()).checks
    if found := checks.get(name) or next(
        (each for each in checks.values() if each.shown.lower() == name), None
    ):
        return found
    near = [each for each in checks if name and name in each] or get_close_matches(name[:80], checks, n=1)
    hint = f"Did you mean {near[0]}?" if near else "/check lists them, and /check add makes one."
    raise Problem(f"There is no check called “{clip(name, 40)}”. {hint}")


def _buttons(check: Check) -> list[list[Button]]:
    remove = [] if check.is_from_file else [Button("Remove", f"/check remove {check.name}")]
    return [[Button("Try again", f"/check try {check.name}", in_place=True), *remove]]

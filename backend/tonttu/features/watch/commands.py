"""/incidents and /changes."""

import re
from dataclasses import replace
from datetime import timedelta

from tonttu.core.errors import Problem
from tonttu.core.install import WHILE_SERVING
from tonttu.core.reply import Block, Heading, Note, Reply, Text
from tonttu.core.text import clip
from tonttu.core.turn import Turn
from tonttu.features.reading.periods import leading_time
from tonttu.features.watch.alerts import MOST_LISTED, alert, listing
from tonttu.features.watch.condition import Incident
from tonttu.features.watch.containers.roster import Roster
from tonttu.features.watch.history import change_in_brief, names_meant, read_history
from tonttu.features.watch.incidents import Incidents
from tonttu.features.watch.muting import add_rule
from tonttu.features.watch.rules import Effect, Rule
from tonttu.services import Services
from tonttu_adapter.times import Period

USUAL_PERIOD = timedelta(days=7)
MUTE_BUTTON = timedelta(days=1)
_MOST_CHANGES = 30
_ONE = re.compile(r"#?([0-9]{1,15})(?: (ack|acknowledge|mute|normal))?", re.IGNORECASE)
_NOT_YET = f"The watch has not run yet. It runs {WHILE_SERVING}."


async def incidents(services: Services, turn: Turn, arguments: str) -> Reply:
    text = " ".join(arguments.split())
    if one := _ONE.fullmatch(text):
        return await _act(services, turn, await find_incident(services, int(one[1])), (one[2] or "").lower())
    period, names, scope = await _read_request(services, text)
    found = await Incidents(services).between(period.start, period.end, names)
    turn.subject = ",".join(names)
    if not found:
        return await _nothing(services, f"No incidents {scope}.")
    heading = f"Incidents {scope}: {len(found):,}, {sum(each.is_open for each in found)} open"
    return listing(heading, await Incidents(services).whole(found[:MOST_LISTED]), found)


async def changes(services: Services, turn: Turn, arguments: str) -> Reply:
    period, names, scope = await _read_request(services, arguments)
    found = (await read_history(services, period, names)).changes
    turn.subject = ",".join(names)
    if not found:
        return await _nothing(services, f"No changes {scope}.")
    blocks: list[Block] = [Heading(f"Changes {scope}")]
    blocks += [Text(change_in_brief(each)) for each in found[:_MOST_CHANGES]]
    if rest := found[_MOST_CHANGES:]:
        blocks.append(Note(f"{len(rest):,} older ones are not shown: add a name or a shorter period."))
    return Reply(blocks)


async def find_incident(services: Services, number: int) -> Incident:
    async with Incidents(services).desk() as desk:
        if incident := await desk.ledger.one(number):
            return (await desk.shown([incident]))[0]
    raise Problem(f"There is no incident {number}. /incidents lists them.")


async def _act(services: Services, turn: Turn, incident: Incident, verb: str) -> Reply:
    condition, principal = incident.condition, turn.message.principal
    turn.subject = condition.name
    if not verb:
        return alert(incident)
    turn.require_admin("do that")
    if verb == "mute":
        until = services.clock() + MUTE_BUTTON
        return await add_rule(services, Rule(Effect.MUTE, condition.name, until=until))
    if verb == "normal":
        return await add_rule(services, Rule(Effect.MUTE, condition.name, condition.kind))
    async with Incidents(services).desk() as desk:
        if stored := await desk.ledger.one(incident.id):
            await desk.save(replace(stored, acknowledged_by=principal.name or "the owner", due_at=None))
    return alert(await find_incident(services, incident.id))


async def _read_request(services: Services, text: str) -> tuple[Period, list[str], str]:
    """A name and a period, in either order, and both in words."""
    words, period = text.split()[:12], Period(services.clock() - USUAL_PERIOD)
    scope = f"in the last {USUAL_PERIOD.days} days"
    for start in range(len(words)):
        if phrase := leading_time(words[start:]):
            period, scope = phrase.period, f"({phrase.text})"
            del words[start : start + len(phrase.words)]
            break
    if not (typed := " ".join(words)) or typed.lower() in ("all", "open", "list"):
        return period, [], scope
    if not (names := await names_meant(services, typed)):
        raise Problem(f"“{clip(typed, 40)}” is neither a name that I have seen nor a period such as 24h.")
    return period, names, f"of {names[0] if len(names) == 1 else clip(typed, 40)} {scope}"


async def _nothing(services: Services, sentence: str) -> Reply:
    has_run = (await Roster.load(services.database)).cursor is not None
    return Reply([Text(sentence), *([] if has_run else [Note(_NOT_YET)])])

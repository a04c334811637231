"""How incidents are shown."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from tonttu.core.reply import Block, Button, Code, Heading, Note, Reply, Text
from tonttu.core.text import clip, counted
from tonttu.features.homelab.layout import button_rows
from tonttu.features.watch.condition import Incident, Outline, Severity
from tonttu_adapter.tools.wording import duration, some

MOST_LISTED = 12
_CAUSE_CHARS = 220
_MOST_AFFECTED = 20
_ADVICE = ("Next:", "Still down:")
_REVIVALS = ("/start ", "/restart ")
_SIGNS = {Severity.WARNING: "🟠", Severity.FAILURE: "🔴", Severity.CRITICAL: "🚨"}


def alert(incident: Incident) -> Reply:
    card, affected = incident.condition.card, incident.condition.affected
    casualties = [Text(some(affected, _MOST_AFFECTED), "Also affected:")] if affected else []
    has_ended = incident.closed_at and not incident.is_one_off
    if has_ended and not incident.condition.advice_outlasts:
        card = _without_advice(card)
    looking_back = [Note(f"The alert was: {incident.condition.title}.")] if has_ended else []
    blocks = [Heading(headline(incident)), *looking_back, *casualties, *card.blocks, *_standing(incident)]
    return Reply(blocks, [*card.buttons, *_buttons(incident)])


def summary(incidents: Sequence[Incident]) -> Reply:
    """One message for several incidents."""
    left = sum(each.is_open or each.is_one_off for each in incidents)
    problems = counted(len(incidents), "problem")
    heading = f"🔴 {problems}" if left else f"✅ {problems}, all over now"
    ordered = sorted(incidents, key=lambda each: (not each.is_open, each.id))
    return listing(heading, ordered[:MOST_LISTED], [each.outline for each in ordered])


def listing(heading: str, shown: Sequence[Incident], among: Sequence[Outline]) -> Reply:
    blocks: list[Block] = [Heading(heading), *(Text(in_brief(each)) for each in shown)]
    if rest := among[len(shown) :]:
        blocks.append(Note(f"Also: {some([f'#{each.id} {each.name}' for each in rest], 30)}."))
    buttons = [Button(f"#{each.id} {each.condition.name}", f"/incidents {each.id}") for each in shown]
    return Reply(blocks, button_rows(buttons))


def headline(incident: Incident) -> str:
    condition = incident.condition
    if incident.closed_at is None or incident.is_one_off:
        return f"{_SIGNS[condition.severity]} {condition.title}"
    lasted = duration(max((incident.closed_at - incident.spell_at).total_seconds(), 1))
    if incident.ending:
        return f"⚪ {condition.name} {incident.ending}, after {lasted}"
    return f"✅ {condition.name} recovered after {lasted}"


def in_brief(incident: Incident) -> str:
    condition = incident.condition
    times = f", {incident.spells} times" if incident.spells > 1 else ""
    affected = f" Also affected: {some(condition.affected, 5)}." if condition.affected else ""
    began = f"{when(incident.opened_at)}{times}"
    return f"{headline(incident)} (#{incident.id}, {began})\n{clip(condition.cause, _CAUSE_CHARS)}{affected}"


def when(moment: datetime) -> str:
    """Stays true in a message that is read days later."""
    local = moment.astimezone()
    is_distant = abs(datetime.now(local.tzinfo) - local) > timedelta(days=300)
    return f"{local:%a} {local.day} {local:%b}{f' {local.year}' * is_distant} {local:%H:%M}"


def _without_advice(card: Reply) -> Reply:
    """A step's command is the code right after it."""
    steps = {n for n, block in enumerate(card.blocks) if isinstance(block, Text) and block.label in _ADVICE}
    blocks = [
        block
        for n, block in enumerate(card.blocks)
        if n not in steps and not (n - 1 in steps and isinstance(block, Code))
    ]
    rows = ([each for each in row if not each.command.startswith(_REVIVALS)] for row in card.buttons)
    return Reply(blocks, [row for row in rows if row])


def _standing(incident: Incident) -> Iterator[Block]:
    facts = [f"Incident {incident.id}", f"began {when(incident.opened_at)}"]
    if incident.spells > 1:
        facts.append(f"{incident.spells} times, last {when(incident.spell_at)}")
    if incident.closed_at and not incident.is_one_off:
        facts.append(f"ended {when(incident.closed_at)}")
    if incident.acknowledged_by:
        facts.append(f"acknowledged by {incident.acknowledged_by}")
    yield Note(" · ".join(facts))


def _buttons(incident: Incident) -> Iterator[list[Button]]:
    command = f"/incidents {incident.id}"
    explain = Button("Explain", f"Explain incident {incident.id}")
    if incident.is_open and not incident.acknowledged_by:
        yield [explain, Button("Acknowledge", f"{command} ack", in_place=True)]
    else:
        yield [explain]
    yield [Button("Mute for a day", f"{command} mute"), Button("This is normal", f"{command} normal")]

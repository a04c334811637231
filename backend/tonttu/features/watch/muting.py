"""/mute and /quiet."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from tonttu.core.errors import Problem
from tonttu.core.place import unqualified
from tonttu.core.reply import Button, Heading, Note, Reply, Text, in_rows
from tonttu.core.text import clip
from tonttu.core.turn import Turn
from tonttu.features.homelab.hosted import which_host
from tonttu.features.homelab.locating import OnSeveralHosts, without_host
from tonttu.features.watch.alerts import when
from tonttu.features.watch.history import names_meant
from tonttu.features.watch.hours import Hours
from tonttu.features.watch.incidents import Incidents
from tonttu.features.watch.rules import Effect, Rule
from tonttu.services import Services
from tonttu_adapter.times import parse_length
from tonttu_adapter.tools.wording import some

USUAL_MUTE = timedelta(hours=1)
LONGEST_MUTE = timedelta(days=366)
_MOST_BUTTONS = 20
_EVERYTHING = ("all", "everything", "*")
_LIFT = re.compile(r"lift:([0-9]{1,15})")
_HOW_TO_MUTE = (
    "/mute NAME 2h mutes a container, a project or all; /mute NAME off undoes it. "
    "/mute NAME sun 03:00-04:00 sets a maintenance window."
)
_HOW_TO_QUIET = (
    "/quiet 23:00-07:00 holds alerts until the morning, and may be followed by days or a time zone. "
    "/quiet critical NAME lets one through; /quiet off ends quiet hours."
)


async def mute(services: Services, turn: Turn, arguments: str) -> Reply:
    try:
        return await _mute(services, turn, _with_host_on_name(services, arguments, 0))
    except OnSeveralHosts as several:
        return which_host(several, f"/mute {arguments}")


def _with_host_on_name(services: Services, arguments: str, place: int) -> str:
    """However the host was told, it comes to stand in the word that is the name."""
    text, host = without_host(services.hosts, arguments)
    words = text.split()
    if host and len(words) > place and words[place].lower() not in _EVERYTHING and not parse_length(text):
        words[place] += f"@{host}"
    elif host:
        words = [
            *words[:place],
            f"@{host}",
            *(each for each in words[place:] if each.lower() not in _EVERYTHING),
        ]
    return " ".join(words)


async def _mute(services: Services, turn: Turn, arguments: str) -> Reply:
    typed, _, rest = arguments.partition(" ")
    if not typed:
        return await _listing(services, "Mutes", _HOW_TO_MUTE, Effect.MUTE)
    if one := _LIFT.fullmatch(typed):
        return await _lift(services, lambda rule: rule.id == int(one[1]), "That rule has already ended.")
    if rest.lower() == "off" or typed.lower() == "off":
        return await unmute(services, turn, rest if typed.lower() == "off" else typed)
    if parse_length(f"{typed} {rest}"):
        typed, rest = "all", f"{typed} {rest}"
    name = "" if typed.lower() in _EVERYTHING else await _one_name(services, typed)
    if hours := Hours.read(rest):
        return await add_rule(services, Rule(Effect.MUTE, name, hours=hours))
    return await add_rule(services, Rule(Effect.MUTE, name, until=_until(services.clock(), rest)))


async def unmute(services: Services, turn: Turn, arguments: str) -> Reply:
    typed = arguments.strip().casefold()
    if typed in ("", *_EVERYTHING):
        # Windows and what is normal were meant to last, so they go only by name or by their button.
        return await _lift(
            services,
            lambda rule: rule.effect is Effect.MUTE and not (rule.kind or rule.hours),
            "Nothing is muted. /mute lists the lasting rules.",
        )
    names = {typed, *map(str.casefold, await names_meant(services, typed))}
    return await _lift(
        services,
        lambda rule: rule.effect is Effect.MUTE and rule.name.casefold() in names,
        f"{clip(arguments.strip(), 40)} has no mute of its own. /mute lists them.",
    )


async def quiet(services: Services, turn: Turn, arguments: str) -> Reply:
    try:
        return await _quiet(services, arguments)
    except OnSeveralHosts as several:
        return which_host(several, f"/quiet {arguments}")


async def _quiet(services: Services, arguments: str) -> Reply:
    match _with_host_on_name(services, arguments, 1).lower().split():
        case []:
            return await _listing(services, "Quiet hours", _HOW_TO_QUIET, Effect.QUIET, Effect.CRITICAL)
        case ["off"]:
            return await _lift(services, lambda rule: rule.effect is Effect.QUIET, "No quiet hours are set.")
        case ["critical", typed]:
            return await add_rule(services, Rule(Effect.CRITICAL, await _one_name(services, typed)))
        case ["critical", typed, "off"]:
            names = {typed, *map(str.lower, await names_meant(services, typed))}
            return await _lift(
                services,
                lambda rule: rule.effect is Effect.CRITICAL and rule.name.lower() in names,
                f"{clip(typed, 40)} is not marked critical.",
            )
    if not (hours := Hours.read(" ".join(arguments.split()))):
        raise Problem(f"I see no hours in that. {_HOW_TO_QUIET}")
    return await add_rule(services, Rule(Effect.QUIET, hours=hours))


async def add_rule(services: Services, rule: Rule) -> Reply:
    async with Incidents(services).desk() as desk:
        if rule.effect is Effect.QUIET and rule.hours:
            earlier = [each for each in await desk.rules.in_force(desk.now) if each.effect is Effect.QUIET]
            await desk.rules.remove([r for r in earlier if r.hours and r.hours.days == rule.hours.days])
        rule = replace(rule, id=await desk.rules.add(rule, desk.now))
        await desk.review(storm=2)
    notes = (
        []
        if rule.kind or rule.effect is Effect.CRITICAL
        else ["What is still wrong afterwards is told then."]
    )
    if rule.hours and not rule.hours.zone:
        notes.append(
            f"My clock says {desk.now.astimezone():%H:%M %Z}. If yours does not, add your time zone."
        )
    return Reply([Text(_described(rule)), *map(Note, notes)], [[Button("Undo", f"/mute lift:{rule.id}")]])


async def _lift(services: Services, is_meant: Callable[[Rule], bool], if_none: str) -> Reply:
    async with Incidents(services).desk() as desk:
        lifted = list(filter(is_meant, await desk.rules.in_force(desk.now)))
        await desk.rules.remove(lifted)
        await desk.review(storm=2)
    return Reply([Text(_described(rule), "Lifted:") for rule in lifted] or [Text(if_none)])


async def _listing(services: Services, heading: str, how: str, *effects: Effect) -> Reply:
    async with Incidents(services).desk() as desk:
        rules = [rule for rule in await desk.rules.in_force(desk.now) if rule.effect in effects]
    lines = [f"{number}. {_described(rule)}" for number, rule in enumerate(rules, 1)]
    return Reply([Heading(heading), Text("\n".join(lines) or "None."), Note(how)], _lift_buttons(rules))


def _lift_buttons(rules: Sequence[Rule]) -> list[list[Button]]:
    buttons = [
        Button(f"Lift {n}", f"/mute lift:{rule.id}") for n, rule in enumerate(rules[:_MOST_BUTTONS], 1)
    ]
    return in_rows(buttons, 4)


def _described(rule: Rule) -> str:
    name = rule.name or "Everything"
    if rule.effect is Effect.QUIET:
        return f"Quiet hours are {rule.hours}."
    if rule.effect is Effect.CRITICAL:
        return f"{name} is critical: its alerts break quiet hours."
    if rule.kind:
        return f"“{rule.kind.replace('_', ' ')}” is normal for {name}, and raises no alert."
    if rule.hours:
        return f"{name} is muted {'on' if rule.hours.days else 'daily,'} {rule.hours}."
    return f"{name} is muted {f'until {when(rule.until)}' if rule.until else 'for good'}."


def _until(now: datetime, text: str) -> datetime | None:
    if text.lower() in ("forever", "always", "for good", "for ever"):
        return None
    length = parse_length(text) if text else USUAL_MUTE
    if not length or length > LONGEST_MUTE:
        raise Problem(f"“{clip(text, 40)}” is not a length of up to a year: try 30m, 2h, 3 days or forever.")
    return now + length


async def _one_name(services: Services, typed: str) -> str:
    names = await names_meant(services, typed)
    if len(names) > 1 and len(plain := {unqualified(name)[0] for name in names}) == 1:
        raise OnSeveralHosts(plain.pop(), [unqualified(name)[1] for name in names])
    if len(names) > 1:
        raise Problem(f"“{clip(typed, 40)}” could be {some(names, 8)}: name one of them, or their project.")
    if not names:
        raise Problem(f"I have not seen anything called “{clip(typed, 40)}”. /ps lists the containers.")
    return names[0]

"""/private: which containers' logs stay out of every chat."""

import re
from collections.abc import Sequence

import aiosqlite

from tonttu.core.errors import Problem
from tonttu.core.reply import Block, Button, Heading, Note, Reply, Text
from tonttu.core.text import counted
from tonttu.core.turn import Turn
from tonttu.features.homelab.adapter import AdapterProblem, attempt, fetch, or_candidates
from tonttu.features.homelab.layout import button_rows
from tonttu.services import Services
from tonttu.store.marks import PrivateLogs
from tonttu_adapter.names import squashed
from tonttu_adapter.schema import ContainerList, ContainerSummary, Failure
from tonttu_adapter.tools.wording import some

_MOST_LISTED = 30
_MOST_CANDIDATES = 8
_LABEL = "the label tonttu.private=true"
_HOW = (
    "/private NAME keeps the logs of a container or project out of every chat; /private NAME off undoes it."
)
_SWITCH = re.compile(r"^(on|off) | (on|off)$", re.IGNORECASE)


async def private(services: Services, turn: Turn, arguments: str) -> Reply:
    store, text = PrivateLogs(services.database, turn.host), " ".join(arguments.split())
    switch = _SWITCH.search(text)
    if not (name := name_in(text)):
        return await _listing(store, turn)
    if switch and switch[0].strip().lower() == "off":
        return await or_candidates(_unmark(store, turn, name), lambda name: f"/private {name} off")
    return await or_candidates(_mark(store, services, turn, name), lambda name: f"/private {name}")


def name_in(arguments: str) -> str:
    name = _SWITCH.sub("", " ".join(arguments.split()), count=1)
    return "" if name.lower() in ("on", "off", "list") else name


async def forget_quotes(services: Services, db: aiosqlite.Connection, by: str) -> int:
    """For when a log becomes private. Returns how many waiting approvals were dropped."""
    # An answer about any container may have quoted it, and a model would repeat that.
    await services.conversations.clear_all(db)
    # So may a notice, which the web would show again, and the dry run in an approval.
    await services.notices.clear_feed(db)
    return await services.approvals.deny_waiting(by, db)


async def _listing(store: PrivateLogs, turn: Turn) -> Reply:
    marks = sorted(await store.names())
    listing = await attempt(turn, "list_containers", ContainerList)
    blocks: list[Block] = [Heading("Private logs"), Text(some(marks, _MOST_LISTED) or "none", "Marked")]
    if isinstance(listing, AdapterProblem):
        blocks.append(Text(f"unknown. {listing}", "Labelled"))
    else:
        labelled = [container.name for container in listing.containers if container.private]
        blocks.append(Text(some(labelled, _MOST_LISTED) or "none", "Labelled"))
    return Reply([*blocks, Note(f"{_HOW} A container with {_LABEL} is private too.")])


async def _mark(store: PrivateLogs, services: Services, turn: Turn, name: str) -> Reply:
    mark, containers = await resolve_mark(turn, name)
    await store.add(mark)
    async with services.database.transaction() as db:
        dropped = await forget_quotes(services, db, turn.message.principal.name)
    also = f", and dropped {counted(dropped, 'waiting approval')}" if dropped else ""
    names = [container.name for container in containers]
    members = "" if names == [mark] else f" ({some(names, _MOST_LISTED)})"
    return Reply(
        [
            Text(f"The logs of {mark}{members} now stay out of every chat."),
            Note(
                f"I have forgotten all earlier conversations{also}. What was sent before stays in the chat."
            ),
        ],
        [[Button("Undo", f"/private {mark} off")]],
    )


async def _unmark(store: PrivateLogs, turn: Turn, name: str) -> Reply:
    # A mark can be lifted by its own name even when its container, or Docker, is gone.
    marks = await store.names()
    mark = next((mark for mark in marks if mark.casefold() == name.casefold()), None)
    containers: Sequence[ContainerSummary]
    if mark:
        listing = await attempt(turn, "list_containers", ContainerList)
        known = listing.containers if isinstance(listing, ContainerList) else []
        containers = [container for container in known if container.covering_mark([mark])]
    else:
        mark, containers = await resolve_mark(turn, name)
    await store.remove(mark)

    others = [other for other in marks if other != mark]
    held = {each.name: _LABEL if each.private else each.covering_mark(others) for each in containers}
    still = [f"{container} stays private, through {why}." for container, why in held.items() if why]
    done = f"{mark} is no longer marked private." if mark in marks else f"{mark} has no mark of its own."
    lift = [Button(f"Unmark {other}", f"/private {other} off") for other in others if other in held.values()]
    return Reply([Text(some([done, *still], _MOST_LISTED, "\n"))], button_rows(lift[:_MOST_CANDIDATES]))


async def resolve_mark(turn: Turn, name: str) -> tuple[str, Sequence[ContainerSummary]]:
    """The real name to mark, which outlives a container's id, and the containers that it covers."""
    containers = (await fetch(turn, "list_containers", ContainerList, {"name": name})).containers
    if not containers:
        raise Problem("There are no containers.")
    for project in (each.project for each in containers):
        if project and squashed(project) == squashed(name):
            return project, containers
    first = containers[0]
    if len(containers) == 1:
        return first.name, containers
    if first.service and all(
        (each.project, each.service) == (first.project, first.service) for each in containers
    ):
        return f"{first.project}/{first.service}", containers
    projects = {each.project for each in containers}
    candidates = [*filter(None, projects if len(projects) == 1 else ()), *(each.name for each in containers)]
    message = f'"{name}" could be {some(candidates, _MOST_CANDIDATES)}; name one of them.'
    raise AdapterProblem(Failure(kind="ambiguous", message=message, candidates=candidates[:_MOST_CANDIDATES]))

"""/lockdown and /protect: the owner's ways to say no ahead of time."""

import re

from tonttu.core.errors import Problem
from tonttu.core.reply import Button, Heading, Note, Reply, Text
from tonttu.core.text import counted
from tonttu.core.turn import Turn
from tonttu.features.actions.deciding import require_owners_hand
from tonttu.features.homelab.adapter import or_candidates
from tonttu.features.homelab.private import resolve_mark
from tonttu.services import Services
from tonttu.store.marks import Protected
from tonttu_adapter.changes.schema import PROTECTED_LABEL

_ALWAYS = f"So are my own stack, DNS servers, and any container with the label {PROTECTED_LABEL}=true."


async def lockdown(services: Services, turn: Turn, arguments: str) -> Reply:
    """Any word but one for "off" locks down: in a hurry, a slip must not leave writes running."""
    require_owners_hand(turn)
    if arguments.strip(" .!").lower() in ("off", "lift", "end"):
        await services.approvals.lift_lockdown()
        return Reply.of("The lockdown is lifted: approvals and standing rules work again.")
    denied = await services.approvals.lock_down(turn.message.principal.name)
    dropped = f" I dropped {counted(denied, 'waiting approval')}." if denied else ""
    text = f"I change nothing until /lockdown off. Only a call that was already sent will finish.{dropped}"
    return Reply([Heading("🔒 Locked down"), Text(text)], [[Button("Lift the lockdown", "/lockdown off")]])


async def protect(services: Services, turn: Turn, arguments: str) -> Reply:
    store, name = Protected(services.database, turn.host), " ".join(arguments.split())
    if name.lower() in ("", "list"):
        marks = ", ".join(sorted(await store.names())) or "nothing; /protect NAME adds a container or project"
        return Reply([Text(marks, "Protected:"), Note(_ALWAYS)])
    require_owners_hand(turn)
    if (mark := re.sub(r"(?i) off$", "", name)) == name:
        return await or_candidates(_mark(store, turn, name), lambda candidate: f"/protect {candidate}")
    if not (await store.remove(mark) or await store.remove((await resolve_mark(turn, mark))[0])):
        raise Problem(f"{mark} has no mark of its own. /protect lists the marks.")
    return Reply.of(f"{mark} is no longer marked as protected.")


async def _mark(store: Protected, turn: Turn, name: str) -> Reply:
    mark, _ = await resolve_mark(turn, name)
    await store.add(mark)
    text = f"{mark} is protected: I will not start, stop or restart it."
    return Reply([Text(text)], [[Button("Undo", f"/protect {mark} off")]])

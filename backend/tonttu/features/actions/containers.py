"""Proposes the start, stop or restart of containers, or says how to do it by hand."""

import shlex
from collections.abc import Iterator
from itertools import groupby

from tonttu.core.approval import Plan
from tonttu.core.errors import Problem
from tonttu.core.gate import InnerCalls
from tonttu.core.place import on_host, qualified
from tonttu.core.reply import Block, Code, Note, Reply, Text
from tonttu.core.tool import Json, ToolCall
from tonttu.core.turn import Turn
from tonttu.features.homelab.adapter import AdapterProblem, attempt, fetch, or_candidates
from tonttu.policy import ACTIONS_OFF, adapter_cannot_write
from tonttu.services import Services
from tonttu_adapter.changes.schema import Action, ChangePlan, Step
from tonttu_adapter.tools.wording import some

_MOST_NAMED = 20
_BY_HAND = Text("By hand, on the host:")


async def change(services: Services, action: Action, turn: Turn, arguments: str) -> Reply:
    if not (name := arguments.strip(" ?!.")):
        raise Problem(f"Name a container or a project, as in /{action} jellyfin.")
    plan = await attempt(turn, "plan_change", ChangePlan, {"action": action, "name": name})
    if not services.settings.takes_writes:
        return _by_hand(action, name, plan)
    return await or_candidates(
        _proposal(services, turn, action, plan), lambda candidate: f"/{action} {candidate}"
    )


async def describe(action: Action, caller: InnerCalls, arguments: Json) -> Plan:
    """Only the name is taken from whoever proposes. The ids and the steps are read from Docker."""
    plan = await fetch(caller, "plan_change", ChangePlan, {"action": action, "name": arguments["name"]})
    if not plan.steps:
        raise Problem(" ".join([_why_nothing(action, plan), *plan.recreate, *plan.for_a_manager]))
    what = f"the project {plan.target}" if plan.is_project else plan.target.replace(",", ", ")
    verb = plan.steps[0].action if len(plan.steps) == 1 else action
    calls = [_call(step) for step in plan.steps]
    title, blocks = f"{verb.capitalize()} {what}", [Text(caller.host, "Host:"), *_consequences(action, plan)]
    return Plan(on_host(title, caller.host), calls, blocks, qualified(plan.target, caller.host))


async def _proposal(
    services: Services, turn: Turn, action: Action, plan: ChangePlan | AdapterProblem
) -> Reply:
    if isinstance(plan, AdapterProblem):
        raise plan
    if not plan.steps:
        return _nothing_to_do(action, plan)
    if action.tool not in services.hosts.link(turn.host).tools:
        raise adapter_cannot_write(turn.host)
    return await turn.propose(ToolCall(action.tool, {"name": plan.target}))


def _call(step: Step) -> ToolCall:
    wait = {"wait": True} if step.is_awaited else {}
    return ToolCall(step.action.tool, {"name": step.name, "id": step.id, **wait})


def _consequences(action: Action, plan: ChangePlan) -> Iterator[Block]:
    lines = [
        f"{step.action} {step.name} ({step.id[:12]})"
        + (f", as it shares a network with {step.shares_with}" if step.shares_with else "")
        for step in plan.steps
    ]
    if len(lines) == 1:
        yield Text(lines[0], "Will:")
    else:
        yield Text("".join(f"\n{n}. {line}" for n, line in enumerate(lines, 1)), "Will, in this order:")
    if plan.dependents:
        how_long = "until it is started again" if action is Action.STOP else "for a moment"
        yield Text(f"{some(plan.dependents, _MOST_NAMED)} will be without it {how_long}.", "Also affects:")
    if plan.left_out:
        yield Text(" ".join(plan.left_out), "Left out:")
    yield from _left_to_the_owner(plan)


def _left_to_the_owner(plan: ChangePlan) -> Iterator[Block]:
    if plan.recreate:
        yield Text("Where the shared network is gone, only recreating helps. Run this on the host:")
        yield Code("\n".join(plan.recreate))
    if plan.for_a_manager:
        yield Text("By hand, on a Swarm manager:")
        yield Code("\n".join(plan.for_a_manager))


def _why_nothing(action: Action, plan: ChangePlan) -> str:
    state = "stopped" if action is Action.STOP else "running"
    return " ".join(plan.left_out) or f"{plan.target} is already {state}."


def _nothing_to_do(action: Action, plan: ChangePlan) -> Reply:
    return Reply([Text(_why_nothing(action, plan)), *_left_to_the_owner(plan)], failed=bool(plan.left_out))


def _by_hand(action: Action, name: str, plan: ChangePlan | AdapterProblem) -> Reply:
    if isinstance(plan, AdapterProblem):
        as_asked = Code(shlex.join(["docker", action, *name.split(",")]))
        return Reply([Text(str(plan)), _BY_HAND, as_asked, Text(ACTIONS_OFF)], failed=True)
    if plan.for_a_manager and not plan.steps:  # Switching actions on would not help.
        return _nothing_to_do(action, plan)
    if not plan.steps:
        is_barred = plan.left_out and not plan.recreate and not plan.is_project
        own: list[Block] = (
            [_BY_HAND, Code(shlex.join(["docker", action, *plan.target.split(",")]))] if is_barred else []
        )
        return _nothing_to_do(action, plan).followed_by(*own, Text(ACTIONS_OFF))
    commands = [
        shlex.join(["docker", verb, *(step.name for step in steps)])
        for verb, steps in groupby(plan.steps, key=lambda step: step.action)
    ]
    by_hand = [_BY_HAND, Code("\n".join(commands)), *_left_to_the_owner(plan)]
    return Reply([*by_hand, *map(Note, plan.left_out), Text(ACTIONS_OFF)])

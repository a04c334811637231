"""Works out the steps of a change. It only reads, so it also serves an owner who will do them by hand."""

from collections.abc import Sequence

from pydantic import Field

from tonttu_adapter import names
from tonttu_adapter.changes.layout import Layout, is_up
from tonttu_adapter.changes.protection import objection
from tonttu_adapter.changes.schema import Action, ChangePlan, Step
from tonttu_adapter.changes.swarm import manager_command, swarm_objection
from tonttu_adapter.context import Context
from tonttu_adapter.errors import AdapterError
from tonttu_adapter.schema import ContainerSummary
from tonttu_adapter.swarm.likeness import with_services
from tonttu_adapter.tools.tool import Arguments, Result, Tool

MOST_STEPS = 40

Members = Sequence[ContainerSummary]


class PlanArguments(Arguments):
    action: str = Field(pattern=f"^({'|'.join(Action)})$", description="start, stop or restart")
    name: str = Field(description="container or project; commas between several")


async def _plan(context: Context, arguments: PlanArguments) -> Result:
    layout, action = await Layout.read(context), Action(arguments.action)
    swarm = await context.swarm()
    listing = with_services(layout.containers, swarm)
    found = [_named(name.strip(), listing) for name in arguments.name.split(",") if name.strip()]
    if not found:
        raise AdapterError("invalid", "Name a container or a project.")
    asked = list({each.id: each for _, members in found for each in members}.values())
    of_swarm = [each for each in asked if each.swarm_service]
    steps, recreate = dict[str, Step](), list[str]()
    left_out = [swarm_objection(each, action) for each in of_swarm]
    for container in (each for each in asked if not each.swarm_service):
        if action is not Action.STOP and layout.is_orphaned(container):
            left_out.append(f"{container.name} shared the network of a container that is gone.")
            recreate.append(layout.recreate_command(container))
            continue
        own = _steps_for(layout, action, container, asked)
        if reasons := [text for step in own if (text := await _obstacle(context, layout, step))]:
            left_out.append(reasons[0])
        else:
            steps |= {step.id: step for step in own if not (step.id in steps and step.shares_with)}
        if len(steps) > MOST_STEPS:
            raise AdapterError("invalid", f"That is over {MOST_STEPS} containers at once: name fewer.")
    touched = [each for each in layout.containers if each.id in steps]
    plan = ChangePlan(
        target=",".join(dict.fromkeys(name for name, _ in found)),
        is_project=len(found) == 1 and [found[0][0]] != [each.name for each in asked],
        steps=_ordered(layout, action, touched, steps),
        left_out=list(dict.fromkeys(left_out)),
        dependents=_dependents(layout, touched) if action is not Action.START else [],
        recreate=recreate or (_orphans_beside(layout, touched) if action is not Action.STOP else []),
        for_a_manager=list(dict.fromkeys(manager_command(layout, swarm, each, action) for each in of_swarm)),
    )
    text = ", ".join(f"{step.action} {step.name}" for step in plan.steps) or "nothing to do"
    return Result(" ".join([f"{text}.", *plan.left_out]), plan, plan.target)


def _named(name: str, listing: Members) -> tuple[str, Members]:
    """A container's exact name comes before a project's, as it is the smaller change."""
    project = [each for each in listing if (each.project or "").casefold() == name.casefold()]
    if project and all(each.name.casefold() != name.casefold() for each in listing):
        return project[0].project or name, [each for each in project if not each.one_off]
    container = names.find_one(name, listing)
    return container.name, [container]


def _steps_for(layout: Layout, action: Action, container: ContainerSummary, asked: Members) -> list[Step]:
    def step(action: Action, each: ContainerSummary) -> Step:
        shares_with = "" if each in asked else container.name
        return Step(action=action, id=each.id, name=each.name, shares_with=shares_with)

    if action is Action.STOP:
        return [step(action, each) for each in (container, *layout.sharers(container)) if is_up(container)]
    if action is Action.START and is_up(container) and container.state != "paused":
        return []
    # Docker cannot start a container in the network of one that is down.
    owner = layout.network_owner(container)
    first = owner if owner and not is_up(owner) else container
    members = {each.id: each for each in (first, container, *layout.sharers(first))}.values()
    if action is Action.START and is_up(container):
        return [step(action, container)]
    return [step(Action.RESTART if is_up(each) else Action.START, each) for each in members]


async def _obstacle(context: Context, layout: Layout, step: Step) -> str:
    container = next(each for each in layout.containers if each.id == step.id)
    if step.action is Action.START and container.state == "paused":
        return f"{step.name} is paused, and I cannot resume it: run `docker unpause {step.name}`."
    return await objection(context, layout, step.action, container)


def _ordered(layout: Layout, action: Action, touched: Members, steps: dict[str, Step]) -> list[Step]:
    order = layout.in_order(touched)
    if action is Action.STOP:
        return [steps[each.id] for each in reversed(order)]
    needed = {need.id for each in touched for need in layout.needs(each)}
    return [steps[each.id].model_copy(update={"is_awaited": each.id in needed}) for each in order]


def _dependents(layout: Layout, touched: Members) -> list[str]:
    projects = {each.project for each in touched} - {None}
    others = [each for each in layout.containers if each.project in projects and each not in touched]
    return [each.name for each in others if is_up(each) and any(n in touched for n in layout.needs(each))]


def _orphans_beside(layout: Layout, touched: Members) -> list[str]:
    projects = {each.project for each in touched} - {None}
    orphans = [each for each in layout.containers if each.project in projects and layout.is_orphaned(each)]
    return list(map(layout.recreate_command, orphans))


PLAN_CHANGE = Tool(
    "plan_change", "The steps of a start, stop or restart. Changes nothing.", PlanArguments, _plan
)

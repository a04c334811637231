"""The change track: from a wish to a diff, a pull request and a deploy. Its parts load when first used."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial

from tonttu.core.approval import Approval, Plan
from tonttu.core.command import Command
from tonttu.core.conversation import Exchange
from tonttu.core.feature import Briefing, Feature
from tonttu.core.gate import InnerCalls, ToolResult
from tonttu.core.job import Job, JobHandler
from tonttu.core.principal import Scope
from tonttu.core.reply import Reply
from tonttu.core.tool import Json
from tonttu.core.turn import Turn
from tonttu.policy import Handling
from tonttu.services import Services
from tonttu_adapter.patching.names import DEPLOYING_TOOLS, EDITING_TOOLS, WRITES

ADVANCE_JOB = "changes.advance"


def create(services: Services) -> Feature:
    from tonttu.features.identity.ties import tie  # It imports the cards that import this package's buttons.

    for name in EDITING_TOOLS:
        tie(services, name, "edit_via_pr", paths=["path"])
    for name in DEPLOYING_TOOLS:
        tie(services, name, "deploy")
    for name in WRITES:
        services.policy.handlings[name] = Handling(
            partial(_describe, services, name), partial(_ran, services)
        )
    services.hosts.on_remove.append(partial(_forget, services))
    summary, change = "Change a file in git, by a pull request", partial(_change, services)
    return Feature(
        commands=[Command("change", summary, Scope.ADMIN, change, "[WHAT | NUMBER]", per_host=True)],
        orders=[partial(_look, services)],
        jobs=[
            JobHandler(ADVANCE_JOB, partial(_advance, services)),
            JobHandler("changes.prune", partial(_prune, services), every=timedelta(days=1)),
        ],
    )


async def _change(services: Services, turn: Turn, arguments: str) -> Reply:
    from tonttu.features.changes.command import change

    return await change(services, turn, arguments)


async def _look(services: Services, turn: Turn, history: Sequence[Exchange]) -> Briefing | None:
    from tonttu.features.changes.look import look

    return await look(services, turn, history)


async def _describe(services: Services, tool: str, inner: InnerCalls, arguments: Json) -> Plan:
    from tonttu.features.changes.approving import describe

    return await describe(services, tool, inner, arguments)


async def _ran(
    services: Services, inner: InnerCalls, approval: Approval, results: Sequence[ToolResult]
) -> Reply:
    from tonttu.features.changes.approving import ran

    return await ran(services, approval, results[0])


async def _advance(services: Services, job: Job) -> datetime | None:
    from tonttu.features.changes.following import advance

    return await advance(services, int(job.payload))


async def _forget(services: Services, host: str) -> None:
    from tonttu.features.changes.runs import Runs

    await Runs(services).forget_host(host)


async def _prune(services: Services, job: Job) -> None:
    from tonttu.features.changes.runs import Runs

    await Runs(services).prune()

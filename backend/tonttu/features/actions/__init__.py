"""Changes to the homelab: proposed by anyone, run on an owner's tap or standing rule, and checked after."""

from datetime import timedelta
from functools import partial

from tonttu.core.command import Command
from tonttu.core.feature import Feature
from tonttu.core.job import Job, JobHandler
from tonttu.core.principal import Scope
from tonttu.features.actions.aftercare import CHECK_JOB, Aftercare
from tonttu.features.actions.containers import change, describe
from tonttu.features.actions.deciding import Deciding
from tonttu.features.actions.limits import lockdown, protect
from tonttu.features.actions.look import ActionLook
from tonttu.features.actions.rules.book import RuleBook
from tonttu.features.actions.rules.commands import RuleCommands
from tonttu.features.actions.rules.patrol import PATROL_JOB, Patrol
from tonttu.features.actions.runner import Runner
from tonttu.features.homelab.hosted import here, hosted
from tonttu.features.homelab.private import name_in
from tonttu.policy import Handling
from tonttu.services import Services
from tonttu_adapter.changes.schema import Action


def create(services: Services) -> Feature:
    runner, aftercare, rules = Runner(services), Aftercare(services), RuleCommands(services)
    deciding = Deciding(services, runner, aftercare)
    for action in Action:
        services.policy.handlings[action.tool] = Handling(partial(describe, action), aftercare.ran)
    start, stop, restart = (partial(change, services, action) for action in Action)
    is_on = services.settings.takes_writes
    listed = partial(Command, scope=Scope.ADMIN, in_help=is_on)
    unlisted = partial(listed, in_help=False)
    at_name = partial(hosted, services, spread=here)
    protection = listed("protect", "Never touch this", run=partial(protect, services), usage="[NAME] [off]")
    services.hosts.on_remove.append(RuleBook(services.database).forget)
    summary = "Restart a container or project; likewise /start and /stop"
    return Feature(
        commands=[
            at_name(Command("restart", summary, Scope.ADMIN, restart, "NAME")),
            at_name(unlisted("stop", "Stop a container or project", run=stop, usage="NAME")),
            at_name(unlisted("up", "What /start does when it is given a name", run=start, usage="NAME")),
            listed("approvals", "What waits for your tap", run=deciding.listing),
            unlisted("approve", "Run what waits", run=deciding.approve, usage="NUMBER"),
            unlisted("deny", "Drop what waits", run=deciding.deny, usage="NUMBER"),
            listed("rules", "Restarts that need no tap", run=rules.run, usage="[RULE | revoke NUMBER]"),
            hosted(services, protection, name_in),
            listed("lockdown", "Stop every change at once", run=partial(lockdown, services), usage="[off]"),
        ],
        orders=[ActionLook(services, rules)],
        workers=[runner.recover],
        jobs=[
            JobHandler(CHECK_JOB, aftercare.check),
            JobHandler(PATROL_JOB, Patrol(services, runner).run),
            JobHandler("actions.tidy", partial(_tidy, services, runner), every=timedelta(minutes=5)),
        ],
    )


async def _tidy(services: Services, runner: Runner, job: Job) -> None:
    await runner.recover()
    await services.approvals.prune()

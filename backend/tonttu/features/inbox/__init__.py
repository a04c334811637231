"""The household: guests' messages become tickets, which are answered at once or wait for the owner."""

from datetime import timedelta

from tonttu.core.command import Command
from tonttu.core.feature import Feature
from tonttu.core.job import JobHandler
from tonttu.core.principal import Scope
from tonttu.core.tool import Tool
from tonttu.features.inbox.household import Household
from tonttu.services import Services
from tonttu.tools.registry import LocalTool

TRIAGE_JOB = "inbox.triage"
ALERT_JOB = "inbox.alert"
RECOVERY_JOB = "inbox.recovery"
SHARED_STATUS = Tool(
    "shared_status",
    "Whether the services that are shared with the caller are up.",
    {"type": "object", "properties": {}},
    server="tonttu",
    scope=Scope.PUBLIC,
    read_only=True,
    for_model=False,
)


def create(services: Services) -> Feature:
    household = Household(services)
    services.registry.add(LocalTool(SHARED_STATUS, household.shared_status))
    services.hosts.on_remove.append(household.forget_host)
    jobs = [
        JobHandler(TRIAGE_JOB, household.triage),
        JobHandler(ALERT_JOB, household.alert_after_quiet_hours),
        JobHandler(RECOVERY_JOB, household.tell_who_waits),
        JobHandler("inbox.prune", household.prune, every=timedelta(days=1)),
    ]
    return Feature(_commands(household), jobs=jobs, guest_desk=household.receive)


def _commands(household: Household) -> list[Command]:
    rows = (
        ("inbox", "What guests have asked", household.inbox, "[all]"),
        ("ticket", "Read and answer a ticket", household.ticket, "N [approve | edit TEXT | reject]"),
        ("invite", "A link that makes someone a guest", household.invite, "[NAME]"),
        ("guests", "Who the guests are", household.guests, "[remove NAME | revoke]"),
        ("share", "Show guests whether a service is up", household.share, "[NAME as FRIENDLY NAME [public]]"),
        ("unshare", "Stop showing a service to guests", household.unshare, "NAME"),
        ("risk", "Which replies to guests wait for you", household.risk, "[try TEXT | red PHRASE | file]"),
    )
    return [Command(name, summary, Scope.ADMIN, run, usage) for name, summary, run, usage in rows]

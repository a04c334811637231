"""Further machines: how one joins, and how it is revoked. `homelab/hosted.py` takes commands to them."""

from datetime import datetime
from functools import partial

from tonttu.core.command import Command
from tonttu.core.feature import Feature
from tonttu.core.job import Job, JobHandler
from tonttu.core.principal import Scope
from tonttu.core.reply import Reply
from tonttu.core.turn import Turn
from tonttu.features.hosts.book import CATCH_UP_JOB, KNOCK_JOB, HostBook
from tonttu.features.hosts.routing import Routing
from tonttu.services import Services


def create(services: Services) -> Feature:
    services.gate.router = Routing(services)
    book, run = HostBook(services), partial(_hosts, services)
    usage = "[add NAME [ADDRESS] | move NAME ADDRESS | remove NAME]"
    return Feature(
        commands=[Command("hosts", "The machines that I look after", Scope.HOMELAB, run, usage)],
        jobs=[JobHandler(KNOCK_JOB, partial(_knock, services)), JobHandler(CATCH_UP_JOB, book.catch_up)],
        refreshers=[book.refresh],
    )


async def _hosts(services: Services, turn: Turn, arguments: str) -> Reply:
    from tonttu.features.hosts.command import HostsCommand

    return await HostsCommand(services).run(turn, arguments)


async def _knock(services: Services, job: Job) -> datetime | None:
    from tonttu.features.hosts.enrolling import Enrolling

    return await Enrolling(services).keep_knocking(job)

"""The household's entry points. Most runs never meet a guest, so each imports its module when called."""

from datetime import datetime

from tonttu.core.gate import InnerCalls
from tonttu.core.job import Job
from tonttu.core.reply import Reply
from tonttu.core.tool import Json, ToolOutput
from tonttu.core.turn import Turn
from tonttu.services import Services


class Household:
    def __init__(self, services: Services) -> None:
        self._services = services

    async def inbox(self, turn: Turn, arguments: str) -> Reply:
        from tonttu.features.inbox.deciding import inbox

        return await inbox(self._services, turn, arguments)

    async def ticket(self, turn: Turn, arguments: str) -> Reply:
        from tonttu.features.inbox.deciding import ticket

        return await ticket(self._services, turn, arguments)

    async def invite(self, turn: Turn, arguments: str) -> Reply:
        from tonttu.features.inbox.inviting import invite

        return await invite(self._services, turn, arguments)

    async def guests(self, turn: Turn, arguments: str) -> Reply:
        from tonttu.features.inbox.inviting import guests

        return await guests(self._services, turn, arguments)

    async def share(self, turn: Turn, arguments: str) -> Reply:
        from tonttu.features.inbox.sharing import share

        return await share(self._services, turn, arguments)

    async def unshare(self, turn: Turn, arguments: str) -> Reply:
        from tonttu.features.inbox.sharing import unshare

        return await unshare(self._services, turn, arguments)

    async def risk(self, turn: Turn, arguments: str) -> Reply:
        from tonttu.features.inbox.tuning import risk

        return await risk(self._services, turn, arguments)

    async def receive(self, turn: Turn) -> Reply:
        from tonttu.features.inbox.desk import receive

        return await receive(self._services, turn)

    async def shared_status(self, inner: InnerCalls, arguments: Json) -> ToolOutput:
        from tonttu.features.inbox.availability import shared_status

        return await shared_status(self._services, inner, arguments)

    async def forget_host(self, host: str) -> None:
        from tonttu.features.inbox.shares import forget_host

        await forget_host(self._services, host)

    async def triage(self, job: Job) -> None:
        from tonttu.features.inbox.triage import triage

        await triage(self._services, job)

    async def alert_after_quiet_hours(self, job: Job) -> None:
        from tonttu.features.inbox.alerting import alert_after_quiet_hours

        await alert_after_quiet_hours(self._services, job)

    async def tell_who_waits(self, job: Job) -> datetime | None:
        from tonttu.features.inbox.recovery import tell_who_waits

        return await tell_who_waits(self._services, job)

    async def prune(self, job: Job) -> None:
        from tonttu.features.inbox.tickets import prune

        await prune(self._services, job)

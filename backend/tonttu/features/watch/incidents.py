"""Where any feature reports what is wrong.

Alerting, grace, muting, quiet hours, folding and recovery follow from these few calls:

    incidents = Incidents(services)
    await incidents.report(condition)    # it is true, or still true
    await incidents.clear(condition.key)  # it is over
    await incidents.happened(condition)  # it has no duration, like a failed run

Each may be repeated at will: a call that changes nothing writes nothing. Each is a transaction of its
own, so none may be made inside another. For another host, use `Incidents(services.on(host))`.
"""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from tonttu.core.place import qualified
from tonttu.features.watch.condition import Condition, Incident, Outline
from tonttu.features.watch.course import after_occurrence, after_report, ended
from tonttu.features.watch.desk import Desk
from tonttu.features.watch.ledger import written
from tonttu.features.watch.placing import placed
from tonttu.services import Services

# A culprit that comes to light within this time takes over the alert of its first casualty.
TAKEOVER = timedelta(minutes=10)


@dataclass(frozen=True)
class Incidents:
    services: Services

    async def report(self, *conditions: Condition) -> None:
        """A changed card edits the alert. A higher severity sends a new one, and so does a later kind."""
        async with self.desk() as desk:
            if any([await record(desk, placed(self.services, condition)) for condition in conditions]):
                await desk.review()

    async def happened(self, condition: Condition) -> None:
        """Give `since`, and an occurrence that is not later than the last one of its key is ignored."""
        condition = placed(self.services, condition)
        async with self.desk() as desk:
            last = await desk.ledger.latest(condition.key)
            if (incident := after_occurrence(last, condition, desk.now)) != last:
                await desk.save(incident)
                await desk.review()

    async def clear(self, key: str, ending: str = "") -> None:
        """`ending` completes "SUBJECT …" for what did not get well, such as "is no longer checked"."""
        async with self.desk() as desk:
            if (last := await desk.ledger.latest(qualified(key, self.services.host))) and last.is_open:
                await desk.save(ended(last, desk.now, ending))

    async def open(self, key_prefix: str = "") -> list[Incident]:
        """Newest first, and fit to be shown. With a prefix, only this host's."""
        async with self.desk() as desk:
            return await desk.shown(await desk.ledger.open(key_prefix))

    async def between(
        self, start: datetime, end: datetime | None = None, about: Sequence[str] = ()
    ) -> list[Outline]:
        """Those of the period, with any of the names if there are some: the open ones, then the newest."""
        async with self.desk() as desk:
            found = await desk.ledger.between(start, end or desk.now)
        return [each for each in found if not about or any(map(each.is_about, about))]

    async def whole(self, outlines: Sequence[Outline]) -> list[Incident]:
        """Fit to be shown. Their cards are large, so ask only for those that will be."""
        async with self.desk() as desk:
            return await desk.shown(await desk.ledger.whole(outlines))

    async def abandon(self, host: str) -> None:
        """Ends what is open on a host that has been removed."""
        async with self.desk() as desk:
            for incident in await desk.ledger.open(""):
                if incident.condition.host == host:
                    await desk.save(ended(incident, desk.now, "is no longer watched"))

    @asynccontextmanager
    async def desk(self) -> AsyncIterator[Desk]:
        """For several steps in one transaction."""
        async with self.services.database.transaction() as db:
            yield Desk(self.services, db)


async def record(desk: Desk, condition: Condition, absorbed: Sequence[Incident] = ()) -> bool:
    """Whether anything changed. `absorbed` are open incidents that turn out to be part of this one."""
    last = await desk.ledger.latest(condition.key)
    heirs = [each for each in absorbed if desk.now - each.noticed_at < TAKEOVER]
    if not (last and last.is_open and last.alerts):
        candidates = [*([last] if last and last.is_open else []), *heirs]
        last, passed_over = max(candidates, key=lambda each: each.alerts, default=last), candidates
        absorbed = list({each.id: each for each in (*absorbed, *passed_over)}.values())
    incident = after_report(last, condition, desk.now)
    if has_changed := not last or written(incident) != written(last):
        incident = await desk.save(incident)
    for other in absorbed:
        if other.id != incident.id:
            await desk.merge(other, incident)
    return has_changed

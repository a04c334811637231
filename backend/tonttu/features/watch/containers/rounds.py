"""One round of the watch: see what has changed, examine what looks wrong, and file it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Self

import aiosqlite

from tonttu.features.changes.allowing import cures_on
from tonttu.features.changes.buttons import Cures
from tonttu.features.homelab.adapter import fetch
from tonttu.features.homelab.private import forget_quotes
from tonttu.features.knowledge.links import runbook_card
from tonttu.features.watch.condition import Incident
from tonttu.features.watch.containers.approved import is_approved
from tonttu.features.watch.containers.filing import close_recovered, file_trouble, next_closing
from tonttu.features.watch.containers.known import PAUSE, Known, outline
from tonttu.features.watch.containers.roster import Roster
from tonttu.features.watch.containers.trouble import KEY_PREFIX, Trouble
from tonttu.features.watch.desk import STORM, Desk
from tonttu.features.watch.placing import placed
from tonttu.services import Services
from tonttu.store.changes import Change, Changes
from tonttu_adapter.findings.schema import Report, Verdict
from tonttu_adapter.schema import ContainerList
from tonttu_adapter.watching.schema import MOST_EXAMINED, Death, EventBatch, Snapshots, StreamEvent

# Events are the news. The listing is read this often in case one was missed.
PATROL = timedelta(seconds=60)
# A container that the owner has been told about is examined less eagerly.
KNOWN_PAUSE = timedelta(seconds=20)
_TOGETHER = timedelta(seconds=1)
# A container that was down this shortly before a failure may be its cause.
_JUST_BEFORE = timedelta(seconds=30)
_MOST_IDS = 100
_MOST_DEATHS = 28


class Rounds:
    """A round is stored whole or not at all, so one that fails can be made again with the same events."""

    def __init__(self, services: Services, roster: Roster) -> None:
        self._services = services
        self._roster = roster
        self._changes = Changes(services.database, services.host)
        self._open: Sequence[Incident] = ()
        self._patrolled_at = services.clock()

    @classmethod
    async def resume(cls, services: Services) -> Self:
        return cls(services, await Roster.load(services.database, services.host))

    @property
    def cursor(self) -> int:
        return self._roster.cursor or 0

    def next_at(self) -> datetime:
        """When a round is due even if no event comes."""
        now, containers = self._services.clock(), self._roster.by_name()
        examinations = [due_at for due_at, _ in self._waiting(self._roster, now)]
        return min([self._patrolled_at + PATROL, *examinations, *next_closing(self._open, containers)])

    async def make(self, batch: EventBatch, *, after_gap: bool = False) -> None:
        """After a gap everything is read anew, and what has broken meanwhile shares one message."""
        roster, is_first = self._roster.copy(), self._roster.cursor is None
        roster.rewind(self._services.clock())
        events = batch.events
        if is_first:  # What failed and recovered before the watch began is no news.
            events = [each for each in events if each.action in ("start", "kill", "die", "stop")]
        changes = await self._refresh(roster, events, after_gap)
        if is_first:
            _forget_recovered(roster)
        roster.cursor = batch.cursor
        troubles = await self._examine(roster, at_once=after_gap)
        failing = [each for each in troubles if each.failing]
        runbooks = [await runbook_card(self._services, each.diagnosis) for each in failing]
        cures = await cures_on(self._services, self._services.host) if failing else Cures.NONE
        async with self._services.database.transaction() as db:
            if roster.hides_more_than(self._roster):
                await roster.save(db, self._roster)  # First, so that no revised alert quotes it again.
                await forget_quotes(self._services, db, "the label tonttu.private")
            desk = Desk(self._services, db)
            for change in changes:
                await self._changes.add(db, change)
            if after_gap:  # An alert that is still owed may be for what has since recovered.
                await self._close_recovered(db, desk, roster)
            for trouble, runbook in zip(failing, runbooks, strict=True):
                if await is_approved(self._services.approvals, trouble):
                    continue
                accusation = await self._changes.accuse(db, trouble.root, trouble.began(desk.now))
                condition = trouble.condition(desk.now, accusation, runbook, cures)
                condition = replace(placed(self._services, condition), grace=condition.grace * (not is_first))
                await file_trouble(desk, trouble, condition)
            _mark_examined(roster, troubles)
            await roster.save(db, self._roster)
            if troubles:
                await desk.review(2 if after_gap else STORM)
            await self._close_recovered(db, desk, roster)
            still_open = await desk.ledger.open(KEY_PREFIX)
        self._roster, self._open = roster, still_open

    async def _close_recovered(self, db: aiosqlite.Connection, desk: Desk, roster: Roster) -> None:
        for incident in await close_recovered(desk, roster.by_name()):
            await self._changes.acquit(db, incident.condition.subject)

    async def _refresh(self, roster: Roster, events: Sequence[StreamEvent], after_gap: bool) -> list[Change]:
        caller, now = self._services.background, self._services.clock()
        ids = {event.container_id for event in events}
        if not after_gap and (events or abs(now - self._patrolled_at) >= PATROL):
            listing = (await fetch(caller, "list_containers", ContainerList)).containers
            listed = {outline(each) for each in listing if not each.one_off}
            known = {outline(each.details) for each in roster.known.values() if not each.gone_at}
            ids |= {str(container_id) for container_id, *_ in listed ^ known}
            self._patrolled_at = now
        if not (ids or after_gap):
            return []
        some = {} if after_gap or len(ids) > _MOST_IDS else {"ids": sorted(ids)}
        snapshots = await fetch(caller, "container_snapshots", Snapshots, some)
        return roster.update(snapshots, events, self._services.clock())

    def _waiting(self, roster: Roster, now: datetime) -> list[tuple[datetime, Known]]:
        """The suspects, each with the time of its examination."""
        told = [each.condition for each in self._open if each.alerts]
        known_names = {name for each in told for name in (each.subject, *each.affected)}
        # While Compose takes a project down, what falls over in it is about to be removed.
        busy = {each.details.project for each in roster.known.values() if each.is_stopping(now)} - {None}
        return [
            (each.suspect_since + _pause(each.name in known_names, each.details.project in busy), each)
            for each in roster.known.values()
            if each.suspect_since and not each.gone_at
        ]

    async def _examine(self, roster: Roster, *, at_once: bool) -> list[Trouble]:
        now = self._services.clock()
        waiting = self._waiting(roster, now)
        if not (at_once or any(due_at <= now or due_at > now + PATROL for due_at, _ in waiting)):
            return []
        due = [each for due_at, each in waiting if at_once or not now + _TOGETHER < due_at <= now + PATROL]
        containers, troubles = roster.by_name(), list[Trouble]()
        due.sort(key=lambda each: each.details.project or "")
        for start in range(0, len(due), MOST_EXAMINED):
            group = due[start : start + MOST_EXAMINED]
            names = frozenset(each.name for each in group)
            deaths = [
                death.model_dump(mode="json", exclude_defaults=True) for death in _deaths(roster, group)
            ]
            arguments = {"names": sorted(names), "deaths": deaths}
            report = await fetch(self._services.background, "post_mortem", Report, arguments)
            troubles += [Trouble(diagnosis, containers, names) for diagnosis in report.diagnoses]
            for each in group:
                roster.put(replace(each, suspect_since=None, has_failed=False))
        return troubles


def _pause(is_known: bool, is_in_busy_project: bool) -> timedelta:
    return KNOWN_PAUSE if is_known or is_in_busy_project else PAUSE


def _deaths(roster: Roster, suspects: Sequence[Known]) -> list[Death]:
    own = [each.death for each in suspects if each.death and each.has_failed]
    moments = [death.at for death in own]
    others = [
        each.death
        for each in roster.known.values()
        if each.death
        and each.death not in own
        and not each.gone_at
        and (each.death.was_asked_for or each.death.exit_code)
        and any(_was_down(each, each.death, moment) for moment in moments)
    ]
    return [*own, *sorted(others, key=lambda death: death.at, reverse=True)][:_MOST_DEATHS]


def _was_down(known: Known, death: Death, moment: datetime) -> bool:
    back_at = known.details.started_at if known.details.state == "running" else None
    return death.at - PAUSE <= moment and (back_at is None or moment - back_at < _JUST_BEFORE)


def _forget_recovered(roster: Roster) -> None:
    for each in list(roster.known.values()):
        if each.is_well and each.details.restart_count < 2:
            roster.put(replace(each, suspect_since=None, has_failed=False))
        elif each.is_well:
            roster.put(replace(each, has_failed=False))


def _mark_examined(roster: Roster, troubles: Sequence[Trouble]) -> None:
    containers = roster.by_name()
    for trouble in troubles:
        known = containers.get(trouble.diagnosis.container)
        is_at_rest = trouble.diagnosis.verdict in (Verdict.STOPPED, Verdict.FINISHED)
        if known and is_at_rest and not known.is_retried:
            roster.put(replace(known, is_resting=True))

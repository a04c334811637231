"""Looks for rules whose trigger holds, and uses them. It runs only while there are rules."""

import asyncio
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from tonttu.core.audit import Origin
from tonttu.core.errors import Problem
from tonttu.core.gate import InnerCalls
from tonttu.core.job import Job
from tonttu.core.message import Source
from tonttu.core.principal import SYSTEM
from tonttu.core.reply import Button, Heading, Reply
from tonttu.features.actions.rules.book import DAY, Rule, RuleBook, Trigger
from tonttu.features.actions.runner import Runner
from tonttu.features.homelab.adapter import AdapterProblem, attempt
from tonttu.features.watch.containers.roster import Roster
from tonttu.services import Services
from tonttu.store.notices import Notice
from tonttu_adapter.changes.schema import Action
from tonttu_adapter.findings.schema import Report, Verdict
from tonttu_adapter.schema import ContainerList, ContainerSummary

PATROL_JOB = "actions.rules"
INTERVAL = timedelta(seconds=5)
# Between two uses of a rule, so that a passing outage does not use up the day's.
REST = timedelta(seconds=30)
_WHILE_OFF = timedelta(minutes=1)


@dataclass(frozen=True)
class Patrol:
    """One job, which the queue never runs twice at once. So nothing comes between counting and claiming."""

    services: Services
    runner: Runner

    async def run(self, job: Job) -> datetime | None:
        services = self.services
        if not (rules := await RuleBook(services.database).all()):
            return None
        if not services.settings.takes_writes:
            return services.clock() + _WHILE_OFF
        if not await services.approvals.is_locked_down():
            async with asyncio.TaskGroup() as group:
                for host in {rule.host for rule in rules}:
                    patrol = Patrol(services.on(host), self.runner)
                    group.create_task(patrol._make_round([rule for rule in rules if rule.host == host]))
        return services.clock() + INTERVAL

    async def _make_round(self, rules: list[Rule]) -> None:
        listing = await attempt(self.services.background, "list_containers", ContainerList)
        by_name = {} if isinstance(listing, AdapterProblem) else {c.name: c for c in listing.containers}
        for rule in rules:
            if rule.container in by_name and _looks_due(rule, by_name[rule.container]):
                await self._consider(rule, by_name[rule.container])

    async def _consider(self, rule: Rule, container: ContainerSummary) -> None:
        now = self.services.clock()
        uses = await RuleBook(self.services.database).uses(rule, now)
        if (uses and abs(now - uses[-1]) < REST) or await self._is_meant_to_be_down(rule, container):
            return
        if len(uses) >= rule.daily_cap:
            again = (uses[-rule.daily_cap] + DAY).astimezone()
            text = f"I may {rule}. It is {rule.trigger} again, and I leave it until {again:%a %H:%M}."
            await self._tell(rule, f"cap:{uses[-1].timestamp()}", "has reached its cap", Reply.of(text))
            return
        try:
            await self._use(rule, len(uses) + 1)
        except Problem as problem:
            await self._tell(rule, f"refused:{now:%F}", "could not be used", Reply.of(str(problem)))

    async def _is_meant_to_be_down(self, rule: Rule, container: ContainerSummary) -> bool:
        """A stop can end with any exit code. The watch remembers one for longer than Docker does."""
        if rule.trigger is not Trigger.DOWN:
            return False
        known = (await Roster.load(self.services.database, rule.host)).by_name().get(container.name)
        if known and known.is_resting:
            return True
        report = await attempt(self.services.background, "diagnose", Report, {"name": container.name})
        return isinstance(report, AdapterProblem) or not any(
            each.verdict is Verdict.DOWN and not (each.kind == "stopped" and each.culprit == container.name)
            for each in report.diagnoses
        )

    async def _use(self, rule: Rule, count: int) -> None:
        services, origin = self.services, Origin(SYSTEM, Source.RULE, turn=f"rule {rule.id}")
        tool = await services.registry.find(Action.RESTART.tool, rule.host)
        inner = InnerCalls(services.gate, Origin(SYSTEM, Source.BACKGROUND), host=rule.host)
        draft = await services.policy.draft(inner, tool, {"name": rule.container})
        news = f"was used, {count} of {rule.daily_cap} times today: {rule.name} was {rule.trigger}"
        async with self.runner.at_work():
            approval = await services.approvals.grant(origin, draft, rule.id)
            await self.runner.run(origin, approval, partial(_notice, rule, f"use:{approval.id}", news))

    async def _tell(self, rule: Rule, key: str, news: str, reply: Reply) -> None:
        await self.services.notices.send(_notice(rule, key, news, reply))


def _notice(rule: Rule, key: str, news: str, reply: Reply) -> Notice:
    buttons = [
        Button(f"Why {rule.name}?", f"/why {rule.name}"),
        Button("Revoke the rule", f"/rules revoke {rule.id}"),
    ]
    told = Reply([Heading(f"Rule {rule.id} {news}"), *reply.blocks], [buttons])
    return Notice(f"rule:{rule.id}:{key}", told, rule.name)


def _looks_due(rule: Rule, container: ContainerSummary) -> bool:
    if rule.trigger is Trigger.UNHEALTHY:
        return container.state == "running" and container.health == "unhealthy"
    return container.state == "exited" and container.condition == "broken"

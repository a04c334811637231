"""/rules: shows a rule as it was understood, and grants, lists and revokes rules."""

import re
from dataclasses import dataclass, replace
from functools import partial

from tonttu.core.errors import Problem
from tonttu.core.job import Job
from tonttu.core.reply import Block, Button, Heading, Note, Reply, Text
from tonttu.core.turn import Turn
from tonttu.features.actions.deciding import number_in, require_owners_hand
from tonttu.features.actions.rules.book import Rule, RuleBook, Trigger
from tonttu.features.actions.rules.patrol import PATROL_JOB
from tonttu.features.actions.rules.reading import EXAMPLE, cap_in, checked_cap, trigger_in
from tonttu.features.actions.wishes import read_order
from tonttu.features.homelab.adapter import fetch
from tonttu.features.homelab.hosted import Request, on_its_host
from tonttu.features.homelab.locating import take_inventory, without_host
from tonttu.policy import ACTIONS_OFF
from tonttu.services import Services
from tonttu.store.approvals import LOCKED_DOWN
from tonttu_adapter.changes.schema import Action, ChangePlan

_GRANT = re.compile(rf"(\S+) ({'|'.join(Trigger)}) (\d{{1,6}})")
_MEANINGS = {
    Trigger.UNHEALTHY: "Its health check fails. A container with no health check is never unhealthy.",
    Trigger.DOWN: "It has exited with an error, or was killed. What was stopped on purpose stays so.",
}


@dataclass(frozen=True)
class RuleCommands:
    services: Services

    @property
    def _book(self) -> RuleBook:
        return RuleBook(self.services.database)

    async def run(self, turn: Turn, arguments: str) -> Reply:
        text = " ".join(arguments.split())
        word, _, rest = text.partition(" ")
        if word.lower() in ("", "list"):
            return await self._listing()
        require_owners_hand(turn)
        if word.lower() in ("revoke", "remove", "delete"):
            return await self._revoke(rest)
        text, host = without_host(self.services.hosts, text)
        word, _, rest = text.partition(" ")
        if word.lower() == "grant" and (exact := _GRANT.fullmatch(rest)):
            rule = Rule(exact[1], Trigger(exact[2]), checked_cap(int(exact[3])))
            request = Request(f"/rules {text}", rule.container, host)
            return await on_its_host(self.services, turn, request, partial(self._grant, rule))
        inventory = await take_inventory(self.services, turn, host)
        if not (order := read_order(rest if word.lower() in ("add", "grant") else text, inventory.has)):
            raise Problem(f"Write a rule such as {EXAMPLE}, or /rules revoke NUMBER.")
        return await self.offer(turn, order.action, Request(f"/rules {text}", ",".join(order.names), host))

    async def offer(self, turn: Turn, action: Action, request: Request) -> Reply:
        if action is Action.STOP:
            raise Problem(f"A rule can only restart, as in {EXAMPLE}.")
        return await on_its_host(self.services, turn, request, partial(self._offer, request))

    async def _offer(self, request: Request, turn: Turn) -> Reply:
        plan = await self._plan(turn, request.name)
        rule = Rule(plan.target, trigger_in(request.text), cap_in(request.text), host=turn.host)
        blocks: list[Block] = [
            Heading("Grant this standing rule?"),
            Text(f"I will {rule}, without asking, and tell you each time."),
            Text(_MEANINGS[rule.trigger], f"{rule.trigger.capitalize()}:"),
        ]
        if along := [step.name for step in plan.steps if step.shares_with]:
            blocks.append(Text(f"{', '.join(along)}, in the same network.", "Taken along:"))
        name = f"{rule.container}@{rule.host}" if self.services.hosts.are_several else rule.container
        command = f"/rules grant {name} {rule.trigger} {rule.daily_cap}"
        buttons = [Button("Grant", command, in_place=True), Button("No", "/rules", in_place=True)]
        return Reply([*blocks, Note(f"Nothing is granted until you tap, or send {command}")], [buttons])

    async def _plan(self, turn: Turn, name: str) -> ChangePlan:
        if not self.services.settings.takes_writes:
            raise Problem(ACTIONS_OFF)
        plan = await fetch(turn, "plan_change", ChangePlan, {"action": Action.RESTART, "name": name})
        if not plan.steps:
            raise Problem(" ".join(plan.left_out))
        asked = [step.name for step in plan.steps if not step.shares_with]
        if len(asked) > 1:
            raise Problem(f"A rule is for one container: name one of {', '.join(asked)}.")
        return plan.model_copy(update={"target": asked[0]})

    async def _grant(self, rule: Rule, turn: Turn) -> Reply:
        services, rule = self.services, replace(rule, host=turn.host)
        if (meant := (await self._plan(turn, rule.container)).target) != rule.container:
            raise Problem(f"No container is called exactly {rule.container}: did you mean {meant}?")
        async with services.database.transaction() as db:
            number = await self._book.grant(db, rule, turn.message.principal.name)
            await services.jobs.schedule(Job(PATROL_JOB, PATROL_JOB, services.clock()), db)
        blocks = [Text(f"Rule {number} is granted: I will {rule}."), *await self._caveats()]
        return Reply(blocks, [[Button("Revoke", f"/rules revoke {number}", in_place=True)]])

    async def _revoke(self, which: str) -> Reply:
        rules = await self._book.all()
        chosen = [
            each
            for each in rules
            if each.id == number_in(which)
            or which in (each.container, f"{each.container}@{each.host}", "all")
        ]
        if not chosen:
            raise Problem("There is no such rule. /rules lists them, each with its number.")
        for rule in chosen:
            await self._book.revoke(rule)
        return Reply.of("\n".join(f"Rule {rule.id} is revoked: I no longer {rule}." for rule in chosen))

    async def _listing(self) -> Reply:
        if not (rules := await self._book.all()):
            return Reply(
                [Text(f"There are no standing rules. To grant one, say {EXAMPLE}."), *await self._caveats()]
            )
        now = self.services.clock()
        lines = [
            f"{rule.id}. {rule} (used {len(await self._book.uses(rule, now))} in 24 h)" for rule in rules
        ]
        buttons = [[Button(f"Revoke {rule.id}: {rule.name}", f"/rules revoke {rule.id}")] for rule in rules]
        return Reply([Heading("Standing rules"), Text("\n".join(lines)), *await self._caveats()], buttons)

    async def _caveats(self) -> list[Block]:
        if not self.services.settings.takes_writes:
            return [Note(ACTIONS_OFF)]
        return [Note(LOCKED_DOWN)] if await self.services.approvals.is_locked_down() else []

"""Answers an order in plain words by code alone, so that no model is needed and none can misread it."""

from collections.abc import Sequence
from dataclasses import dataclass

from tonttu.core.conversation import Exchange
from tonttu.core.errors import Problem
from tonttu.core.feature import Briefing
from tonttu.core.principal import Scope
from tonttu.core.reply import Code, Reply, Text
from tonttu.core.turn import Turn
from tonttu.features.actions.containers import change
from tonttu.features.actions.rules.commands import RuleCommands
from tonttu.features.actions.wishes import Deletion, Order, may_be_order, read_deletion, read_order
from tonttu.features.homelab.hosted import Request, marked, on_its_host
from tonttu.features.homelab.locating import by_host, take_inventory, without_host
from tonttu.features.reading.words import read_words
from tonttu.services import Services
from tonttu_adapter.changes.schema import Action
from tonttu_adapter.names import resolve
from tonttu_adapter.schema import ContainerSummary

NEVER_DELETES = (
    "I cannot delete anything, whatever the settings: at most I start, stop and restart containers. "
    "If you are sure, run this on the host. It cannot be undone."
)
NOT_LATER = (
    "I make no changes at set times: each needs your tap, or a standing rule such as "
    "“restart gluetun when it is unhealthy”. For a fixed time, use cron on the host."
)
_PRONOUNS = ("it", "that", "this", "them")
_EVERYTHING = ("all", "everything", "all the", "all my")

Containers = Sequence[ContainerSummary]


@dataclass(frozen=True)
class ActionLook:
    services: Services
    rules: RuleCommands

    async def __call__(self, turn: Turn, history: Sequence[Exchange]) -> Briefing | None:
        text, host = without_host(self.services.hosts, turn.message.text, is_strict=False)
        deletion = read_deletion(text)
        if not (deletion or may_be_order(text)) or not turn.message.principal.may(Scope.ADMIN):
            return None
        inventory = await take_inventory(self.services, turn, host)
        order, containers = read_order(text, inventory.has), inventory.containers
        try:
            reply = self._refusal(deletion, containers, host) if deletion else None
            if order and not reply:
                target, its_host = without_host(
                    self.services.hosts, _target(turn, order, containers, history)
                )
                reply = await self._answer(turn, order, Request(text, target, host or its_host))
        except Problem as problem:
            reply = Reply.failure(str(problem))
        return Briefing("(I changed nothing, and showed the way.)", reply, is_whole=True) if reply else None

    async def _answer(self, turn: Turn, order: Order, request: Request) -> Reply | None:
        if not (target := request.name):
            return None
        if order.has_condition:
            return await self.rules.offer(turn, order.action, request)
        if order.is_for_later:
            return Reply.failure(NOT_LATER)
        if target in _EVERYTHING:
            return Reply.failure(
                f"I do not {order.action} everything at once: name a container or a project."
            )
        return await on_its_host(
            self.services, turn, request, lambda there: change(self.services, order.action, there, target)
        )

    def _refusal(self, deletion: Deletion, containers: Containers, host: str | None) -> Reply | None:
        matches = resolve(deletion.container, containers).matches
        if deletion.container and not matches:
            return None
        reply = Reply([Text(NEVER_DELETES), Code(deletion.command)], failed=True)
        homes = [host] if host else list(by_host(matches))
        return marked(self.services, reply, homes[0]) if len(homes) == 1 else reply


def _target(turn: Turn, order: Order, containers: Containers, history: Sequence[Exchange]) -> str:
    """Nothing for "restart policy of jellyfin" or "stop alerting me", whose objects are no containers."""
    if order.names and order.names[0] in _PRONOUNS:
        return _mentioned(turn, containers) or next((each.subject for each in history[-1:]), "")
    unknown = [name for name in order.names if not (name in _EVERYTHING or resolve(name, containers).matches)]
    is_only_object = order.stands_alone and len(order.names) == 1
    are_names = " " not in "".join(unknown) and (is_only_object or len(unknown) < len(order.names))
    # Many things are started and stopped, but what is restarted is a container, even if it is misspelt.
    return ",".join(order.names) if not unknown or (are_names and order.action is Action.RESTART) else ""


def _mentioned(turn: Turn, containers: Containers) -> str:
    known = {name.lower() for each in containers for name in (each.name, each.service, each.project) if name}
    return next((word.text for word in read_words(turn.message.text) if word.text in known), "")

"""/review and /assets."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tonttu.core.asset import Asset, Kind, Status
from tonttu.core.errors import Problem
from tonttu.core.reply import Reply, Text
from tonttu.core.text import clip
from tonttu.core.turn import Turn
from tonttu.features.actions.deciding import require_owners_hand
from tonttu.features.review.cards import SIGNS, VERBS, names_of, overview, show, tally
from tonttu.features.review.catalogue import called, catalogue, listed, required
from tonttu.features.review.rounds import tell_stewards
from tonttu.features.review.suspension import clear_approved
from tonttu.services import Services

_STATUS_BY_VERB = {verb: status for status, verb in VERBS.items()} | {"unblock": Status.APPROVED}
_ORDER = re.compile(
    rf"(?is)(?P<verb>{'|'.join(_STATUS_BY_VERB)})(?: @(?P<revision>\d{{1,15}}))?"
    r"(?: (?P<all>all(?: of)?(?= )))?(?: (?P<name>.+))?"
)
_UNSEEN = "Not approved, as you have not been shown this edition. Here it is."


@dataclass(frozen=True)
class _Order:
    status: Status
    name: str
    is_for_server: bool
    revision: int | None
    """The newest that the tapped message showed."""

    def covers(self, asset: Asset) -> bool:
        """Only an approval is bound to what was shown: saying no is always safe."""
        if self.status is not Status.APPROVED:
            return True
        if self.revision is None:
            return asset.shown == asset.revision
        if self.is_for_server:
            return asset.shown == asset.revision <= self.revision
        return asset.revision == self.revision


@dataclass(frozen=True)
class ReviewCommands:
    services: Services

    async def review(self, turn: Turn, arguments: str) -> Reply:
        if order := _order(arguments):
            return await self._decide(turn, order)
        known, name = await catalogue(self.services, is_fresh=True), arguments.strip()
        is_server = any(_is_from(each, name) for each in known)
        if name and not is_server:
            return await show(self.services.assets, required(known, name))
        waiting = [
            each for each in known if each.status is Status.PROVISIONAL and (not name or _is_from(each, name))
        ]
        return await self._shown(waiting) if waiting else Reply.of("Nothing is waiting for review.")

    async def assets(self, turn: Turn, arguments: str) -> Reply:
        if order := _order(arguments):
            return await self._decide(turn, order)
        known, query = await catalogue(self.services, is_fresh=True), arguments.strip()
        asset = called(known, query) if query else None
        if asset and asset.name.lower() == query.lower():
            return await show(self.services.assets, asset)
        return listed(known, query)

    async def _decide(self, turn: Turn, order: _Order) -> Reply:
        require_owners_hand(turn)
        services = self.services
        # Saying no to what is on record waits for no server.
        is_urgent = order.status is not Status.APPROVED and await services.assets.one(order.name)
        meant = _meant(await catalogue(services, is_fresh=not is_urgent), order)
        decided, unseen = [], []
        async with services.database.transaction() as db:
            for each in meant:
                asset = await services.assets.one(each.name, db) or each
                if asset.status is order.status:
                    continue
                if order.covers(asset):
                    decided.append(await services.assets.decide(db, turn.origin, asset, order.status))
                else:
                    unseen.append(asset)
        replies = [_receipt(decided, order.status)] if decided else []
        if order.status is Status.APPROVED:
            await clear_approved(services, {each.name for each in decided})
        replies += await tell_stewards(services, turn.origin, decided)
        if unseen:
            replies += [Reply.of(_UNSEEN), await self._shown(unseen)]
        return Reply.joined(replies) if replies else Reply.of(f"{names_of(meant)}: already {order.status}.")

    async def _shown(self, assets: Sequence[Asset]) -> Reply:
        reply = await overview(self.services.assets, assets)
        await self.services.assets.mark_shown(assets)
        return reply


def _order(arguments: str) -> _Order | None:
    if not (match := _ORDER.fullmatch(" ".join(arguments.split()))):
        return None
    if not match["name"]:
        raise Problem(f"Name it, as in /review {match['verb']} NAME, or /review {match['verb']} all SERVER.")
    revision = int(match["revision"]) if match["revision"] else None
    return _Order(_STATUS_BY_VERB[match["verb"].lower()], match["name"], bool(match["all"]), revision)


def _meant(known: Sequence[Asset], order: _Order) -> list[Asset]:
    """Blocking a server takes all of its tools. Other orders take those that wait."""
    if not order.is_for_server:
        return [required(known, order.name)]
    tools = [each for each in known if each.edition.kind is Kind.TOOL and _is_from(each, order.name)]
    if not tools:
        raise Problem(f"No server called {clip(order.name, 40)} has listed a tool. /tools lists the servers.")
    if order.status is Status.BLOCKED:
        return tools
    if waiting := [each for each in tools if each.status is Status.PROVISIONAL]:
        return waiting
    raise Problem(f"No tool of {tools[0].edition.source} is waiting for review.")


def _is_from(asset: Asset, source: str) -> bool:
    return asset.edition.source.lower() == source.lower()


def _receipt(decided: Sequence[Asset], status: Status) -> Reply:
    return Reply([Text(names_of(decided), f"{SIGNS[status]} {status.capitalize()} {tally(decided)}:")])

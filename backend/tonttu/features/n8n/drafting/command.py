"""/workflow, the wish in plain words that does the same, and what follows a review."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tonttu.core.asset import Asset, Kind, Status
from tonttu.core.conversation import Exchange
from tonttu.core.errors import Problem
from tonttu.core.feature import Briefing
from tonttu.core.gate import InnerCalls
from tonttu.core.principal import Scope
from tonttu.core.reply import Block, Button, Heading, Note, Reply, Text
from tonttu.core.text import clip, counted
from tonttu.core.tool import Json, ToolCall
from tonttu.core.turn import Turn
from tonttu.features.actions.deciding import require_owners_hand
from tonttu.features.composed import required_servers
from tonttu.features.n8n.drafting.creating import DRAFT_WORKFLOW
from tonttu.features.n8n.drafting.drafted import Drafted, server_for
from tonttu.features.n8n.drafting.releasing import pinned, run_button
from tonttu.features.n8n.drafting.wishes import draft_in, is_wish
from tonttu.features.review.cards import SIGNS
from tonttu.services import Services
from tonttu.tools.presets.n8n import CREATE, EXECUTE, N8N, PUBLISH
from tonttu.tools.presets.preset import PresetTool

_HOW = (
    "Send /workflow new NAME; TRIGGER; STEPS, as in /workflow new Backup; daily at 3:00; POST http://nas/backup\n"
    "A trigger is a time, webhook or manual. There are also /workflow publish, run and forget NAME."
)


@dataclass(frozen=True)
class WorkflowCommand:
    services: Services

    async def run(self, turn: Turn, arguments: str) -> Reply:
        require_owners_hand(turn)
        verb, rest = [*arguments.split(maxsplit=1), "", ""][:2]
        match verb.lower():
            case "" | "list" | "help":
                return await self._listing()
            case "new" | "draft" if len(parts := re.split(r"(?:(?<!\s)\s+)?[;\n]\s*", rest, maxsplit=2)) == 3:
                return await self._draft(turn, dict(zip(("name", "trigger", "steps"), parts, strict=True)))
            case "publish" | "run" as order if rest:
                write = PUBLISH if order == "publish" else EXECUTE
                return await turn.propose(await self._call(write, await self._named(rest)))
            case "forget" if rest:
                asset = await self._named(rest)
                await self.services.assets.remove(turn.origin, asset.name)
                return Reply.of(f"I have forgotten {asset.name}. In n8n it stays as it is.")
        raise Problem(_HOW)

    async def look(self, turn: Turn, _: Sequence[Exchange]) -> Briefing | None:
        if not (turn.message.principal.may(Scope.ADMIN) and is_wish(turn.message.text)):
            return None
        try:
            await server_for(self.services, CREATE)
            if not (draft := draft_in(turn.message.text)) and self.services.model:
                return Briefing("", tools=[DRAFT_WORKFLOW])
            reply = await self._draft(turn, draft) if draft else Reply.failure(_HOW)
        except Problem as problem:
            reply = Reply.failure(str(problem))
        return Briefing("(I created nothing, and showed the way.)", reply, is_whole=True)

    async def describe(self, asset: Asset) -> Sequence[Block]:
        is_waiting = asset.status is Status.PROVISIONAL
        hold = [Text("I neither publish nor run it until you approve it.")] if is_waiting else []
        return [*Drafted.of(asset).blocks(), *hold]

    async def decided(self, inner: InnerCalls, asset: Asset) -> Reply | None:
        if asset.status is not Status.APPROVED:
            warning = (
                "I will not publish or run it. If it is published, only unpublishing it in n8n stops it."
            )
            return Reply.of(warning) if asset.approved else None
        if Drafted.of(asset).is_manual:
            return Reply([Text("A manual workflow needs no publishing.")], [[run_button(asset)]])
        result = await inner.call(await self._call(PUBLISH, asset))
        return result.proposals[0].request() if result.proposals else Reply.failure(result.text)

    async def _draft(self, turn: Turn, arguments: Json) -> Reply:
        await server_for(self.services, CREATE)
        return await turn.propose(ToolCall(DRAFT_WORKFLOW.name, arguments))

    async def _call(self, write: PresetTool, asset: Asset) -> ToolCall:
        drafted = Drafted.of(asset)
        server = await server_for(self.services, write, drafted.server)
        return ToolCall(server.name_of(write.name), pinned(write, drafted))

    async def _named(self, name: str) -> Asset:
        for asset in await self.services.assets.of_kind(Kind.WORKFLOW):
            if name.strip(' "“”').lower() in (asset.name, Drafted.of(asset).blueprint.name.lower()):
                return asset
        raise Problem(f"I have drafted no workflow called “{clip(name, 50)}”. /workflow lists them.")

    async def _listing(self) -> Reply:
        if not (assets := await self.services.assets.of_kind(Kind.WORKFLOW)):
            await required_servers(self.services.registry, N8N, "n8n")
            return Reply(
                [Text("I have drafted no workflows. /n8n workflows lists all of n8n's."), Note(_HOW)]
            )
        lines = "\n".join(f"{SIGNS[each.status]} {each.name} ({each.status})" for each in assets)
        buttons = [[Button(each.name, f"/review {each.name}")] for each in assets[:8]]
        return Reply([Heading(counted(len(assets), "drafted workflow")), Text(lines), Note(_HOW)], buttons)

"""Answering a question: look first, then talk."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from weakref import WeakValueDictionary

from tonttu.core.composing import Composer
from tonttu.core.context import Load
from tonttu.core.conversation import Conversations, Exchange
from tonttu.core.feature import Briefing, Dispatch, Look
from tonttu.core.gate import Redact
from tonttu.core.loop import AgentLoop, Answer
from tonttu.core.message import Source
from tonttu.core.model import Author, Model, ModelRequest
from tonttu.core.principal import Priority, Scope
from tonttu.core.reply import Block, Code, Heading, Markdown, Note, Reply, Text
from tonttu.core.text import clip_middle
from tonttu.core.turn import Turn

SHOWN_RESULT_CHARS = 1200
NO_MODEL = "No model is set up, so I answer only commands and questions about containers. /help lists them."


@dataclass
class _Part:
    """A whole question, or one specialist's share of it."""

    turn: Turn
    briefing: Briefing
    answer: Answer | None = None
    """None until a model has been asked."""
    loads: Sequence[Load] = ()

    @property
    def needs_model(self) -> bool:
        return not (self.briefing.card and self.briefing.is_whole)

    @property
    def remembered(self) -> str:
        return (self.answer and self.answer.text) or self.briefing.facts or "(I could not answer.)"

    @property
    def failed(self) -> bool:
        card = self.briefing.card
        return not (self.answer and self.answer.text) and (not card or card.failed)

    @property
    def blocks(self) -> list[Block]:
        if not self.answer:
            return []
        said = [Markdown(self.answer.text)] if self.answer.text else self._what_is_known(self.answer)
        title = self.turn.assignment.title if self.turn.assignment else ""
        return [Heading(title), *said] if title else [*said]

    def _what_is_known(self, answer: Answer) -> list[Block]:
        results = [each for each in self.turn.results if each.record.intent.origin.source is Source.MODEL]
        shown = [result.text for result in [result for result in results if result.ok] or results][-2:]
        if self.briefing.card:
            apology: Block = Note(f"The model added nothing. {answer.failure}")
        else:
            shown = shown or ([self.briefing.facts] if self.briefing.facts else [])
            more = " The tools said:" if shown else ""
            apology = Text(f"I could not get an answer. {answer.failure}{more}")
        return [apology, *(Code(clip_middle(text, SHOWN_RESULT_CHARS)) for text in shown)]


@dataclass
class Questions:
    model: Model | None
    composer: Composer
    conversations: Conversations
    look: Look
    redact: Redact
    dispatch: Dispatch | None = None
    _thinkers: set[Author | None] = field(default_factory=set)
    _chat_locks: WeakValueDictionary[str, asyncio.Lock] = field(default_factory=WeakValueDictionary)

    async def answer(self, turn: Turn) -> Reply:
        message = turn.message
        history = await self.conversations.before(message)
        briefing = await self._look(turn, history)
        await self.conversations.begin(message, turn.subject)
        if briefing.card and briefing.is_whole:
            await self.conversations.finish(message, briefing.facts, turn.subject)
            return briefing.card
        if not self.model:
            found = briefing.card or (Reply([Code(briefing.facts)]) if briefing.facts else None)
            return found.followed_by(turn.footer()) if found else Reply.failure(NO_MODEL)
        parts = await self._parts(turn, briefing, history)
        # A chat's questions reach the model in order, each knowing the answer before it.
        async with self._chat_locks.setdefault(message.chat, asyncio.Lock()):
            for part in parts:
                if part.needs_model:
                    await self._talk(self.model, part)
            if len(parts) > 1:
                turn.results += [result for part in parts for result in part.turn.results]
            remembered = "\n".join(part.remembered for part in parts)
            loads = [load for part in parts for load in part.loads]
            await self.conversations.finish(message, remembered, turn.subject, loads)
        author = next((part.answer.author for part in parts if part.answer and part.answer.author), None)
        blocks = [block for part in parts for block in part.blocks]
        return Reply([*blocks, turn.footer(author)], failed=all(part.failed for part in parts))

    async def warm_up(self) -> None:
        """Have the model load, and read the part of the prompt that every question starts with."""
        if self.model:
            await self.model.warm_up(await self._opening())

    async def rewarm(self, pause_seconds: float = 20) -> None:
        """Restores the cache after a prompt of another kind, such as a specialist's or a guest's."""
        while self.model:
            last, usual = await self.model.last_before_pause(pause_seconds), await self._opening()
            if last.messages[0] != usual.messages[0] or tuple(last.tools[: len(usual.tools)]) != usual.tools:
                await self.model.warm_up(usual)

    async def _opening(self) -> ModelRequest:
        prompt = await self.composer.prefix()
        return ModelRequest(prompt.messages, tuple(prompt.tools), 1, Priority.BACKGROUND)

    async def _look(self, turn: Turn, history: Sequence[Exchange]) -> Briefing:
        return await self.look(turn, history) or Briefing("")

    async def _parts(self, turn: Turn, briefing: Briefing, history: Sequence[Exchange]) -> list[_Part]:
        """Each share of a question is looked into on its own. Every card is sent as soon as it is made."""
        may_delegate = turn.message.principal.may(Scope.HOMELAB)
        assignments = await self.dispatch(turn, briefing) if self.dispatch and may_delegate else []
        if len(assignments) < 2:
            turn.assignment = next(iter(assignments), None)
            if briefing.card:
                await turn.responder.send(briefing.card)
            return [_Part(turn, briefing)]
        parts: list[_Part] = []
        for assignment in assignments:
            message = replace(turn.message, text=assignment.question)
            own = replace(turn, message=message, results=[], subject="", assignment=assignment)
            found = await self._look(own, history)
            if found.card and found.card not in [part.briefing.card for part in parts]:
                await turn.responder.send(found.card)
            history = [*history, Exchange(assignment.question, "", own.subject)]
            parts.append(_Part(own, found))
        return parts

    async def _talk(self, model: Model, part: _Part) -> None:
        turn = part.turn
        history = await self.conversations.before(turn.message)
        if turn.assignment and turn.assignment.specialist:
            # Earlier talk may be of another project.
            history = [each for each in history[-1:] if each.subject and each.subject == turn.subject]
            # Short of a known cause, the card may not be all that its tools can find.
            part.briefing = replace(part.briefing, is_brief=bool(part.briefing.gist))
        prompt, part.loads = await self.composer.compose(turn, part.briefing, history)
        loop = AgentLoop(model, self.redact, turn, prompt, part.briefing.is_brief, self._thinkers)
        part.answer = await loop.run()

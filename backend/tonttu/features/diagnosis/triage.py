"""Chooses the look that answers a message, so that no single word can take a complaint from the diagnosis."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tonttu.core.conversation import Exchange
from tonttu.core.feature import Briefing, Look
from tonttu.core.reply import Reply
from tonttu.core.turn import Turn
from tonttu.features.diagnosis.look import HomelabLook, last_subject, reports_in
from tonttu.features.diagnosis.mentions import Containers, find_mentions
from tonttu.features.diagnosis.scene import Scene, read_scene
from tonttu.features.diagnosis.understanding import Understanding, Wish, understand
from tonttu.features.reading.clauses import Clauses, read_clauses
from tonttu.features.reading.words import READ_CHARS, read_words
from tonttu.services import Services
from tonttu_adapter.findings.schema import Diagnosis, Verdict

_STORY_CHARS = 4000
_DIAGNOSED = (Wish.CAUSE, Wish.UNCLEAR)


@dataclass(frozen=True)
class Triage:
    """Orders come first, then a container in trouble that the message tells of, then its topic."""

    services: Services
    orders: Sequence[Look]
    topics: Sequence[Look]

    async def __call__(self, turn: Turn, history: Sequence[Exchange]) -> Briefing | None:
        if ordered := await _first(self.orders, turn, history):
            return ordered
        homelab, text = HomelabLook(self.services), turn.message.text
        clauses = read_clauses(text)
        if clauses.is_plain_request or clauses.is_label(read_words(text), names=1):
            return await _first([*self.topics, homelab], turn, history)
        scene = await read_scene(self.services, turn)
        inventory = scene.inventory.containers
        asked = understand(scene.words, inventory, last_subject(history, inventory))
        if not asked.containers and (named := _named_late(text, inventory)):
            asked = Understanding(Wish.UNCLEAR, named)
        if asked.containers and not clauses.is_label(
            find_mentions(scene.words, inventory).other_words, names=0
        ):
            return await self._complaint(turn, history, scene, asked, clauses)
        return await _first(self.topics, turn, history) or await homelab.brief(turn, scene, asked)

    async def _complaint(
        self, turn: Turn, history: Sequence[Exchange], scene: Scene, asked: Understanding, clauses: Clauses
    ) -> Briefing | None:
        homelab, before = HomelabLook(self.services), len(turn.results)
        told = asked if asked.wish is Wish.CAUSE else replace(asked, wish=Wish.UNCLEAR)
        diagnosis = await homelab.brief(turn, scene, told)
        found = [each for report in reports_in(turn, turn.results[before:]) for each in report.diagnoses]
        is_troubled = any(each.verdict.is_problem for each in found)
        if is_troubled and not clauses.asking:
            return diagnosis
        answer = await _first(self.topics, turn, history)
        wish = understand(clauses.asking, scene.inventory.containers, asked.containers).wish
        if not answer and wish not in _DIAGNOSED:
            answer = await homelab.brief(turn, scene, replace(asked, wish=wish))
        return _led_by(diagnosis, answer) if diagnosis and _is_news(found) else answer or diagnosis


async def _first(looks: Sequence[Look], turn: Turn, history: Sequence[Exchange]) -> Briefing | None:
    for look in looks:
        if briefing := await look(turn, history):
            return briefing
    return None


def _named_late(text: str, inventory: Containers) -> Containers:
    """A long story may come to its subject only at the end."""
    if len(text) <= READ_CHARS:
        return []
    return find_mentions(read_words(text, _STORY_CHARS), inventory).containers


def _is_news(found: Sequence[Diagnosis]) -> bool:
    """Whether the card tells more than that all is well."""
    has_ended = {each.verdict for each in found} <= {Verdict.STOPPED, Verdict.FINISHED}
    return any(has_ended or each.verdict.is_problem or each.recurring for each in found)


def _led_by(diagnosis: Briefing, answer: Briefing | None) -> Briefing:
    """The card, and under it what was asked for besides, if that could be had."""
    if not (diagnosis.card and answer and answer.card) or answer.card.failed:
        return diagnosis
    if answer.card == diagnosis.card:
        return diagnosis
    card = Reply.joined([diagnosis.card, answer.card])
    return Briefing(f"{diagnosis.facts}\n{answer.facts}", card, diagnosis.is_brief, tools=answer.tools)

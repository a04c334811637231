"""Answers from the owner's documents, but leaves a question about how things are now to the live tools."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from tonttu.core.conversation import Exchange
from tonttu.core.errors import Problem
from tonttu.core.feature import Briefing
from tonttu.core.reply import Button, Note, Reply
from tonttu.core.turn import Turn
from tonttu.features.diagnosis.look import last_subject
from tonttu.features.diagnosis.understanding import Understanding, Wish, is_small_talk, understand
from tonttu.features.homelab.adapter import attempt
from tonttu.features.homelab.locating import full_name
from tonttu.features.knowledge.cards import passages_card
from tonttu.features.knowledge.records import Passage
from tonttu.features.knowledge.tool import quoted, searched
from tonttu.features.knowledge.wiring import SEARCH_KNOWLEDGE
from tonttu.features.knowledge.wordsearch import terms_of
from tonttu.features.reading.words import READ_CHARS, Meaning, Word, meanings_in, read_words
from tonttu.features.workspace.naming import places_named
from tonttu.services import Services
from tonttu.tools.chooser import Claim
from tonttu_adapter.schema import ContainerList

MOST_QUOTED = 2
# With less of the question's words than this, a passage is not worth a model's time.
FAINT_COVERAGE = 0.25

_DOCUMENTS = r"(?:notes?|docs|documents|documentation|runbooks?|manuals?|handbook|guides?|knowledge base)"
_CITES = re.compile(
    rf"\b(?:(?:according to|search|in|from) (?:my|our|the) (?:\w+ )?{_DOCUMENTS}(?! (?:folder|container|app))"
    rf"|(?:do|does) (?:my|our|the) (?:\w+ )?{_DOCUMENTS} (?:say|mention)|runbooks?)\b",
    re.IGNORECASE,
)
_HOW_TO = re.compile(
    r"\b(?:how (?:to|(?:do|can|should|would|did) (?:i|we|you|one))|steps|procedure|instructions"
    r"|what (?:do (?:i|we)|should (?:i|we)|to) do (?:if|when)|wie (?:kann|macht?|mache) (?:ich|man)"
    r"|comment (?:faire|puis-je)|c[oó]mo (?:puedo|se)|miten (?:voin|saan)|hur (?:gör|kan) (?:jag|man))\b",
    re.IGNORECASE,
)
_SUPPOSES = re.compile(r"\b(?:if|when|in case)\b", re.IGNORECASE)
_PRESENT = re.compile(
    r"^\W*(?:is|are|has|have|did)\b|\b(?:now|currently|moment|still|am i|are we|last|latest"
    r"|this (?:server|machine|host)|(?:server|machine|host)['’]s)\b",
    re.IGNORECASE,
)
_STATE = re.compile(
    r"^\W*(?:show|list|check)\b|\bgoing on\b|\bhow (?:full|busy|old)\b|\bdo (?:i|we) (?:run|use|have)\b"
    r"|\b(?:is|are) (?:(?:\w+ed|open)\W*$|(?:listening|using|in use|in the|the (?:server|system|machine))\b)",
    re.IGNORECASE,
)
_OURS = re.compile(r"\b(?:my|our)\b", re.IGNORECASE)
_TERSE = 5
_IN_GENERAL = re.compile(r"\b(?:(?:is|['’]s) an?|default|means?|meaning|difference)\b", re.IGNORECASE)
_CHECKS = re.compile(r"\b(?:see|tell|check|know|find out) (?:if|whether|why)\b", re.IGNORECASE)
# A document may hold such a fact about something that is no container: the router's address, say.
_FACTS = (Wish.UNCLEAR, Wish.SETTINGS, Wish.NETWORKS, Wish.VOLUMES, Wish.IMAGES)
_TROUBLE = {Meaning.FAILURE, Meaning.NEGATION, Meaning.ERRORS}
_LATELY = {Meaning.TODAY, Meaning.YESTERDAY, Meaning.NIGHT}
_REPAIR = re.compile(r"\b(?:fix|solve|repair)", re.IGNORECASE)


class _Want(Enum):
    DOCUMENTS = auto()
    """It says where to look."""
    METHOD = auto()
    FACT = auto()
    """One that no container holds."""
    STATE = auto()
    """How something is here, which the owner's own notes may tell and a manual cannot."""
    ANYTHING = auto()
    """No other look will take it."""


@dataclass(frozen=True)
class KnowledgeLook:
    services: Services
    turn: Turn

    async def briefing(self, history: Sequence[Exchange]) -> Briefing | None:
        text = self.turn.message.text[:READ_CHARS]
        words = read_words(text)
        if not (terms_of(text) and _may_be_written(text, words)):
            return None
        listing = await attempt(self.services.background, "list_containers", ContainerList)
        inventory = listing.containers if isinstance(listing, ContainerList) else []
        asked = understand(words, inventory, last_subject(history, inventory))
        if not (want := await self._want(text, words, asked)):
            return None
        subject = await self._subject(words, asked, history)
        question = _CITES.sub(lambda cited: "runbook" if "runbook" in cited[0].lower() else "", text)
        try:
            found = await searched(replace(self.turn, subject=subject), question)
        except Problem:
            return None
        found = [each for each in found if not (each.is_manual and want is _Want.STATE)]
        if sure := [each for each in found if each.is_sure][:MOST_QUOTED]:
            self.turn.subject = subject
            return self._answer(sure, found, question)
        plausible = [each for each in found if each.coverage >= FAINT_COVERAGE]
        is_last_hope = want is _Want.ANYTHING and bool(plausible)
        if found and (want is _Want.DOCUMENTS or (is_last_hope and not self.services.model)):
            doubt = "Nothing fits well. This is the nearest."
            return replace(self._answer((plausible or found)[:1], found, question, doubt), is_brief=False)
        return Briefing("", tools=[SEARCH_KNOWLEDGE]) if is_last_hope else None

    def _answer(self, best: list[Passage], found: list[Passage], question: str, doubt: str = "") -> Briefing:
        others = [each for each in found if each.is_sure and each not in best]
        card = passages_card([*best, *others], len(best))
        more = [[Button("More passages", f"/knowledge search {question}")]] if len(found) > len(best) else []
        blocks = [*([Note(doubt)] if doubt else []), *card.blocks]
        return Briefing(quoted(best), Reply(blocks, more), is_brief=True, tools=[SEARCH_KNOWLEDGE])

    async def _subject(self, words: Sequence[Word], asked: Understanding, history: Sequence[Exchange]) -> str:
        workspace = self.services.workspace
        places = places_named(await workspace.current(), self.turn.message.text) if workspace.exists else []
        if names := [*map(full_name, asked.containers), *(place.name for place in places)]:
            return ",".join(dict.fromkeys(names))
        return history[-1].subject if history and Meaning.PRONOUN in meanings_in(words) else ""

    async def _want(self, text: str, words: Sequence[Word], asked: Understanding) -> _Want | None:
        meant = meanings_in(words)
        if _cites(text, words):
            return _Want.DOCUMENTS
        if _HOW_TO.search(text):
            # The diagnosis of what is broken links its runbook.
            is_live = _tells_of_trouble(text, words) and (asked.containers or asked.wish is Wish.CAUSE)
            can_be_shown = asked.containers and (Meaning.LOGS in meant or _CHECKS.search(text))
            return None if is_live or can_be_shown else _Want.METHOD
        is_of_this_machine = asked.wish is not Wish.UNCLEAR and (len(words) <= _TERSE or _OURS.search(text))
        is_of_state = (is_of_this_machine or _STATE.search(text)) and not _IN_GENERAL.search(text)
        fact = _Want.STATE if is_of_state else _Want.FACT
        if asked.containers:
            is_well = all(each.condition != "broken" for each in asked.containers)
            return fact if asked.wish is Wish.UNCLEAR and is_well and Meaning.ASKS in meant else None
        foreign = [word.text for word in words if not word.meanings]
        if await self.services.chooser.claim(self.turn.message, foreign, patient=False) >= Claim.POSSIBLE:
            return None
        return _Want.ANYTHING if asked.wish is Wish.UNCLEAR and not is_of_state else fact


def _may_be_written(text: str, words: Sequence[Word]) -> bool:
    """Judged before any container is known, so that most live questions cost nothing here."""
    if is_small_talk(words):
        return False
    is_of_now = _tells_of_trouble(text, words) or _PRESENT.search(text) or meanings_in(words) & _LATELY
    return bool(_cites(text, words) or _HOW_TO.search(text) or (not is_of_now and _asks_for_fact(words)))


def _cites(text: str, words: Sequence[Word]) -> bool:
    return bool(_CITES.search(text)) and (Meaning.WHY not in meanings_in(words) or "runbook" in text.lower())


def _tells_of_trouble(text: str, words: Sequence[Word]) -> bool:
    return bool(meanings_in(words) & _TROUBLE or _REPAIR.search(text)) and not _SUPPOSES.search(text)


def _asks_for_fact(words: Sequence[Word]) -> bool:
    asked = understand(words, [], [])
    has_own_subject = any(word.is_strange for word in words)
    return has_own_subject and asked.wish in _FACTS

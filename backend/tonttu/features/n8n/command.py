"""/n8n, and the questions that it answers."""

from collections.abc import Sequence
from dataclasses import dataclass

from tonttu.core.conversation import Exchange
from tonttu.core.errors import Problem
from tonttu.core.feature import Briefing
from tonttu.core.reply import Reply
from tonttu.core.tool import Json, ToolCall
from tonttu.core.turn import Turn
from tonttu.features.composed import data_of, is_within, required_servers
from tonttu.features.n8n.schema import Report
from tonttu.features.n8n.tool import WORKFLOWS
from tonttu.features.n8n.wording import describe_failures, describe_workflows, failures_card, workflows_card
from tonttu.features.reading.periods import leading_time, period_in
from tonttu.features.reading.words import Meaning, Word, is_simple, meanings_in, read_words
from tonttu.tools.presets.n8n import N8N
from tonttu.tools.registry import Registry

_ONE_WORKFLOWS_PERIOD = "7d"
_OTHER_RUNNERS = ("github", "gitlab", "gitea", "forgejo", "argo", "airflow", "ci", "paperless", "comfyui")
_TROUBLE = {Meaning.FAILURE, Meaning.ERRORS, Meaning.NEGATION, Meaning.WHY, Meaning.FINE}
_LISTING = {Meaning.SHOW, Meaning.RUNNING, Meaning.CONTAINERS}
_OF_THE_CONTAINER = {Meaning.LOGS, Meaning.MEMORY, Meaning.CPU, Meaning.DISK, Meaning.VOLUMES}


@dataclass(frozen=True)
class N8nCommand:
    registry: Registry

    async def run(self, turn: Turn, arguments: str) -> Reply:
        words = arguments.split()
        text = " ".join(words)
        if text.lower() in ("workflows", "list"):
            return workflows_card(await self._report(turn, {}))
        phrase = leading_time(words)
        if not text or text[0].isdecimal() or (phrase and phrase.text == text):
            return failures_card(await self._report(turn, {"since": text}))
        return failures_card(await self._report(turn, {"workflow": text, "since": _ONE_WORKFLOWS_PERIOD}))

    async def look(self, turn: Turn, _: Sequence[Exchange]) -> Briefing | None:
        words = read_words(turn.message.text)
        if not _is_about_workflows(words):
            return None
        meant, period = meanings_in(words), period_in(turn.message.text)
        wants_failures = bool(period or meant & _TROUBLE)
        is_understood = (
            wants_failures or bool(meant & _LISTING) or all(w.meanings or _is_n8n(w) for w in words)
        )
        # With no n8n, one who names neither it nor a failure may mean any kind of workflow.
        if not (wants_failures or any(map(_is_n8n, words)) or await self.registry.servers_of(N8N)):
            return None
        try:
            report = await self._report(turn, {"since": period})
        except Problem as problem:
            return Briefing(str(problem), Reply.failure(str(problem)), is_whole=True)
        if wants_failures:
            facts, is_brief = describe_failures(report), is_simple(words)
            return Briefing(facts, failures_card(report), is_brief, gist=facts if is_brief else "")
        card = workflows_card(report) if is_understood else None
        return Briefing(describe_workflows(report), card, is_understood and is_simple(words))

    async def _report(self, turn: Turn, arguments: Json) -> Report:
        await required_servers(self.registry, N8N, "n8n")
        return data_of(await turn.call(ToolCall(WORKFLOWS.name, arguments)), Report)


def _is_n8n(word: Word) -> bool:
    return word.text.startswith("n8n")


def _is_about_workflows(words: Sequence[Word]) -> bool:
    """To ask why n8n is down is to ask about a container, unlike asking what failed in it."""
    meant = meanings_in(words)
    if not any(map(_is_n8n, words)):
        return Meaning.WORKFLOWS in meant and not any(word.text in _OTHER_RUNNERS for word in words)
    if Meaning.WORKFLOWS in meant or any(word.text.startswith("n8n-workflow") for word in words):
        return True
    has_failed = any(word.text.startswith("fail") or Meaning.ERRORS in word.meanings for word in words)
    return not meant & _OF_THE_CONTAINER and (
        Meaning.RUNS in meant or (is_within(words, "n8n") and has_failed)
    )

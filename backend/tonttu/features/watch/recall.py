"""Answers questions about the past, which the present state of a container cannot."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tonttu.core.conversation import Exchange
from tonttu.core.feature import Briefing
from tonttu.core.gate import InnerCalls, OnHost
from tonttu.core.install import ADD_MODEL
from tonttu.core.place import unqualified
from tonttu.core.principal import Scope
from tonttu.core.reply import Code, Heading, Note, Reply, Text
from tonttu.core.text import clip
from tonttu.core.tool import Json, Tool, ToolCall, ToolOutput
from tonttu.core.turn import Turn
from tonttu.features.composed import read_period
from tonttu.features.diagnosis.look import last_subject
from tonttu.features.diagnosis.mentions import Containers
from tonttu.features.diagnosis.understanding import Wish, understand
from tonttu.features.homelab.adapter import attempt
from tonttu.features.homelab.locating import full_name, host_of, without_host
from tonttu.features.reading.periods import period_in
from tonttu.features.reading.words import READ_CHARS, Meaning, Word, is_simple, meanings_in, read_words
from tonttu.features.watch.alerts import alert, in_brief, listing
from tonttu.features.watch.commands import find_incident
from tonttu.features.watch.history import History, change_in_brief, names_meant, read_history, watched
from tonttu.services import Services
from tonttu_adapter.findings.schema import Report
from tonttu_adapter.tools.wording import some

PAST_INCIDENTS = Tool(
    "past_incidents",
    "Past crashes, restarts and updates, with causes.",
    {
        "type": "object",
        "properties": {
            "name": {"type": "string", "description": "omit for all"},
            "since": {"type": "string", "description": "e.g. 2h, last night"},
        },
    },
    server="tonttu",
    scope=Scope.HOMELAB,
    read_only=True,
    keywords="history incident alert outage earlier yesterday night changed often",
)
_USUAL_PERIOD = "7 days"
_MOST_TOLD = 5
_MOST_NAMED = 10
_NUMBERED = re.compile(r"\bincident #?([0-9]{1,15})\b", re.IGNORECASE)
_PAST_TENSE = re.compile(r"\b(?:did|was|were|went|crashed|restarted|died|happened|earlier|changed)\b", re.I)
_PRESENT_TENSE = re.compile(r"\b(?:is|are|does|keeps|wrong|ok|okay)(?:n.?t)?\b", re.IGNORECASE)
_RESTART = re.compile(r"\b(?:restart|stop|exit|incident|alert|updat)", re.IGNORECASE)


@dataclass(frozen=True)
class Recall:
    services: Services

    async def tool(self, inner: InnerCalls, arguments: Json) -> ToolOutput:
        typed = [part for part in map(str.strip, arguments.get("name", "").split(",")) if part]
        names = [name for part in typed for name in await names_meant(self.services, part) or [part]]
        period = read_period(arguments.get("since") or _USUAL_PERIOD)
        lines = "\n".join(_told(await read_history(self.services, period, names)))
        return ToolOutput(lines or "The watch recorded nothing in that period.", subject=",".join(names))

    async def look(self, turn: Turn, history: Sequence[Exchange]) -> Briefing | None:
        """Gives way to a fresh diagnosis wherever it has nothing better."""
        message = turn.message
        text, host = without_host(self.services.hosts, message.text[:READ_CHARS], is_strict=False)
        if not message.principal.may(Scope.HOMELAB):
            return None
        if numbered := _NUMBERED.search(text):
            return await self._explain(turn, int(numbered[1]))
        since = period_in(text)
        if not (message.about or _PAST_TENSE.search(text) or (since and not _PRESENT_TENSE.search(text))):
            return None
        words, period = read_words(text), read_period(since or _USUAL_PERIOD)
        is_follow_up = message.about or not since or Meaning.PRONOUN in meanings_in(words)
        names = await self._names_asked_about(turn, words, host, history if is_follow_up else [])
        is_on_events = Meaning.EVENTS in meanings_in(words) or bool(_RESTART.search(text))
        if names is None or not (names or since or is_on_events):
            return None
        found = await read_history(self.services, period, names)
        notes = []
        if since and names and is_on_events and not (found.incidents or found.changes or found.stops):
            # People misjudge when something happened.
            since, notes = (
                "",
                [Note(f"Nothing was recorded for that time. This is from the last {_USUAL_PERIOD}.")],
            )
            found = await read_history(self.services, read_period(_USUAL_PERIOD), names)
        if not (found.incidents or (is_on_events and (found.changes or found.stops))):
            return None
        if names and not period.end and await _is_failing_now(turn, names):
            return None
        result = await turn.call(ToolCall(PAST_INCIDENTS.name, {"name": ",".join(names), "since": since}))
        card = _card(found)
        card = Reply([*notes, *card.blocks], card.buttons)
        return Briefing(result.text, card, is_simple(words)) if result.ok else None

    async def _names_asked_about(
        self, turn: Turn, words: Sequence[Word], host: str | None, history: Sequence[Exchange]
    ) -> list[str] | None:
        """Empty for everything. None if the question is not about trouble."""
        known = [each.details for each in await watched(self.services)]
        inventory: Containers = [each for each in known if host in (None, host_of(each))]
        asked = understand(words, inventory, last_subject(history, inventory))
        is_on_topic = asked.wish in (Wish.CAUSE, Wish.EVENTS) or (
            asked.wish in (Wish.UNCLEAR, Wish.CONTAINERS) and _RESTART.search(turn.message.text[:READ_CHARS])
        )
        if not is_on_topic or asked.unknown_name:
            return None
        names = list(map(full_name, asked.containers)) or (turn.message.about or host or "").split(",")
        return list(filter(None, names))[:_MOST_NAMED]

    async def _explain(self, turn: Turn, number: int) -> Briefing:
        incident = await find_incident(self.services, number)
        turn.subject = incident.condition.name
        blocks = [each for each in incident.condition.card.blocks if isinstance(each, Text | Code)]
        lines = [f"{each.label} {each.text}" if isinstance(each, Text) else each.text for each in blocks]
        heading = in_brief(incident).partition("\n")[0]
        card = alert(incident).followed_by(Note(f"Only a model could say more: {ADD_MODEL} adds one."))
        return Briefing("\n".join([heading, *lines]), None if self.services.model else card)


async def _is_failing_now(turn: Turn, names: Sequence[str]) -> bool:
    homes = [unqualified(name) for name in names]
    for host in {host for _, host in homes}:
        there = ",".join(name for name, home in homes if home == host)
        report = await attempt(OnHost(turn, host), "diagnose", Report, {"name": there})
        if isinstance(report, Report) and any(each.verdict.is_problem for each in report.diagnoses):
            return True
    return False


def _told(history: History) -> Iterator[str]:
    for incident in history.foremost[:_MOST_TOLD]:
        yield " ".join(in_brief(incident).split())
    if rest := history.incidents[_MOST_TOLD:]:
        yield f"{len(rest)} more: {some(sorted({each.name for each in rest}), 8)}."
    for change in [*history.changes, *history.stops][:_MOST_TOLD]:
        yield clip(change_in_brief(change), 200)


def _card(history: History) -> Reply:
    if len(history.foremost) == 1:
        card = alert(history.foremost[0])
    elif history.incidents:
        card = listing(f"{len(history.incidents)} incidents", history.foremost, history.incidents)
    else:
        card = Reply([Heading("No failure was recorded")])
    besides = sorted([*history.changes, *history.stops], key=lambda each: each.at, reverse=True)
    return card.followed_by(*([Text(some(list(map(change_in_brief, besides)), 10, "\n"))] if besides else []))

"""Gathers the evidence for a question and shows it, before the model is asked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tonttu.core.conversation import Exchange
from tonttu.core.errors import Problem
from tonttu.core.feature import Briefing
from tonttu.core.gate import ToolResult
from tonttu.core.reply import Button, Code, Note, Reply
from tonttu.core.tool import ToolCall
from tonttu.core.turn import Turn
from tonttu.features.diagnosis.mentions import Containers
from tonttu.features.diagnosis.scene import Scene, on_several_hosts, read_scene
from tonttu.features.diagnosis.understanding import Understanding, Wish, is_small_talk, understand
from tonttu.features.diagnosis.why import as_told, diagnose, linked_card
from tonttu.features.homelab.hosted import Request, on_each, on_its_host, on_one, unsearched, which_host
from tonttu.features.homelab.locating import by_host, called, full_name
from tonttu.features.homelab.log_request import KINDS_OF_LINE, LogRequest
from tonttu.features.reading.periods import period_in
from tonttu.features.reading.words import READ_CHARS, Meaning, Word, is_simple, meanings_in, read_words
from tonttu.services import Services
from tonttu.tools.chooser import Claim
from tonttu_adapter.findings.schema import Report, Verdict
from tonttu_adapter.tools.wording import some

_REMEMBERED_EXCHANGES = 3
_MOST_NAMED = 10
_LOG_LINES = 15
_MOST_LOGS = 4
_LINES_OF_EACH = 6
_QUOTED = re.compile(r'["“`]([^"”`]{2,60})["”`]')

_COMMANDS = {Wish.MEMORY: "/top memory", Wish.CPU: "/top cpu", Wish.DISK: "/disk"}
_LISTINGS = {
    Wish.HOST: "host_status",
    Wish.IMAGES: "list_images",
    Wish.VOLUMES: "list_volumes",
    Wish.NETWORKS: "list_networks",
    Wish.SETTINGS: "list_containers",
    Wish.CONTAINERS: "list_containers",
}
_IN_A_CONTAINERS_SETTINGS = (Wish.SETTINGS, Wish.IMAGES, Wish.VOLUMES, Wish.NETWORKS, Wish.HOST)


@dataclass(frozen=True)
class HomelabLook:
    services: Services

    async def __call__(self, turn: Turn, history: Sequence[Exchange]) -> Briefing | None:
        if is_small_talk(read_words(turn.message.text)):
            return Briefing("", is_brief=True)
        scene = await read_scene(self.services, turn)
        inventory = scene.inventory.containers
        return await self.brief(
            turn, scene, understand(scene.words, inventory, last_subject(history, inventory))
        )

    async def brief(self, turn: Turn, scene: Scene, asked: Understanding) -> Briefing | None:
        words, inventory = scene.words, scene.inventory.containers
        claim = await self._claim_of_servers(turn, words, asked)
        if not asked.containers and claim >= (Claim.POSSIBLE if asked.unknown_name else Claim.CLEAR):
            return None
        if scene.inventory.is_blind and asked.wish is Wish.CAUSE:
            cause = " ".join(map(str, scene.inventory.silent.values()))
            return Briefing(cause, Reply.failure(cause), is_brief=True)
        if asked.wish is not Wish.UNCLEAR and (several := on_several_hosts(asked.containers)):
            return Briefing(str(several), which_host(several, turn.message.text[:READ_CHARS]), is_whole=True)
        before = len(turn.results)
        try:
            card = await self._on_hosts(turn, asked, scene)
        except Problem as problem:
            card = Reply.failure(str(problem))
        if card.failed and asked.unknown_name and asked.wish is Wish.CAUSE:
            card = _with_suspects(card, inventory)
        results = turn.results[before:]
        if not (facts := self._facts(results[-1:] if asked.unknown_name else results)):
            return None
        is_brief = bool(card.blocks) and is_simple(words) and claim is Claim.NONE
        is_of_one_host = len({each.record.intent.host for each in results}) == 1
        gist = _gist(turn, results[-1]) if is_brief and is_of_one_host else ""
        return Briefing(facts, card if card.blocks else None, is_brief, gist)

    async def _on_hosts(self, turn: Turn, asked: Understanding, scene: Scene) -> Reply:
        services, inventory, members = (
            self.services,
            by_host(scene.inventory.containers),
            by_host(asked.containers),
        )

        async def card(there: Turn) -> Reply:
            its_part = replace(asked, containers=members.get(there.host, []))
            name = _name(its_part, inventory.get(there.host, []))
            return await self._card(there, its_part, name) or Reply([])

        hosts = [scene.host] if scene.host else list(members)
        if asked.unknown_name or not services.hosts.are_several:
            request = Request(turn.message.text, asked.unknown_name, scene.host)
            return await on_its_host(services, turn, request, card)
        shown = await (
            on_one(services, turn, hosts[0], card)
            if len(hosts) == 1
            else on_each(services, turn, card, among=hosts)
        )
        return shown.followed_by(*unsearched(scene.inventory, hosts)) if hosts and shown.blocks else shown

    def _facts(self, results: Sequence[ToolResult]) -> str:
        if not self.services.hosts.are_several:
            return "\n".join(result.text for result in results)
        return "\n".join(f"On {result.record.intent.host}:\n{result.text}" for result in results)

    async def _claim_of_servers(self, turn: Turn, words: Sequence[Word], asked: Understanding) -> Claim:
        names = " ".join(container.name.lower() for container in asked.containers)
        foreign = [word.text for word in words if not word.meanings and word.text not in names]
        is_on_docker = bool(names) or any(Meaning.CONTAINERS in word.meanings for word in words)
        return await self.services.chooser.claim(turn.message, foreign, patient=not is_on_docker)

    async def _card(self, turn: Turn, asked: Understanding, name: str) -> Reply | None:
        wish = asked.wish
        if wish is Wish.CAUSE:
            return await self._run(turn, f"/why {name}" if name else "/problems")
        if wish is Wish.UNCLEAR:
            return await self._card_if_worth_showing(turn, name) if name else None
        if wish in (Wish.LOGS, Wish.ERRORS):
            return await self._logs(turn, asked, name) if name else None
        if wish in (Wish.UPDATES, Wish.SECURITY):
            return await self._run(turn, f"/{wish.name.lower()} {name}")
        if wish is Wish.EVENTS:
            return await _shown(turn, "docker_events", name=name, since=period_in(turn.message.text) or "24h")
        if name and wish in _IN_A_CONTAINERS_SETTINGS:
            is_one = len(asked.containers) == 1
            return await _shown(turn, "inspect_container" if is_one else "list_containers", name=name)
        if name and wish is Wish.CONTAINERS:
            return await _shown(turn, "list_containers", name=name)
        if wish in _COMMANDS:
            return await self._trouble_behind(turn, name) or await self._figures(turn, wish, name)
        return await _shown(turn, _LISTINGS[wish])

    async def _logs(self, turn: Turn, asked: Understanding, name: str) -> Reply:
        """Of a project, those of each container, the broken ones first."""
        if len(asked.containers) < 2:
            return await self._run(turn, _log_request(turn, asked.wish, name).command())
        members = sorted(asked.containers, key=lambda each: each.condition != "broken")
        requests = [
            _log_request(turn, asked.wish, each.name, _LINES_OF_EACH) for each in members[:_MOST_NAMED]
        ]
        logs = [await self._run(turn, each.command()) for each in requests[:_MOST_LOGS]]
        turn.subject = ",".join(map(full_name, members[:_MOST_NAMED]))
        buttons = [[Button(f"Logs of {each.name}", replace(each, lines=None).command())] for each in requests]
        return replace(Reply.joined(logs), buttons=buttons)

    async def _trouble_behind(self, turn: Turn, name: str) -> Reply | None:
        """One who asks why a container eats memory or disk is best answered by its fault, if it has one."""
        if not name or Meaning.WHY not in meanings_in(read_words(turn.message.text)):
            return None
        report = await diagnose(turn, name)
        is_troubled = any(each.verdict.is_problem for each in report.diagnoses)
        return await linked_card(self.services, turn, report) if is_troubled else None

    async def _figures(self, turn: Turn, wish: Wish, name: str) -> Reply:
        if name and wish is not Wish.DISK and "," not in name:
            return await _shown(turn, "container_stats", name=name)
        return await self._run(turn, _COMMANDS[wish])

    async def _card_if_worth_showing(self, turn: Turn, name: str) -> Reply | None:
        report = await diagnose(turn, name)
        if self.services.model and not _is_worth_showing(report, turn):
            return None
        return await linked_card(self.services, turn, report)

    async def _run(self, turn: Turn, line: str) -> Reply:
        name, _, arguments = line.removeprefix("/").partition(" ")
        command = self.services.commands.find(turn.message.principal, name)
        return await command.run(turn, f"{arguments} @{turn.host}".strip())


def reports_in(turn: Turn, results: Sequence[ToolResult]) -> list[Report]:
    return [
        as_told(Report.model_validate(each.data), turn)
        for each in results
        if each.ok and each.record.intent.tool == "diagnose"
    ]


def _gist(turn: Turn, result: ToolResult) -> str:
    """The cause alone, if there is just one. The card has the rest, and every token costs a CPU time."""
    diagnoses = [each for report in reports_in(turn, [result]) for each in report.diagnoses]
    told = [each for each in diagnoses if each.verdict.is_problem] or diagnoses
    return told[0].cause if len(told) == 1 else ""


def _is_worth_showing(report: Report, turn: Turn) -> bool:
    """Whatever the language, one who names a container that is in trouble wants to know why."""
    if any(diagnosis.verdict.is_problem for diagnosis in report.diagnoses):
        return True
    # "The library is empty" tells of a symptom, which a stop or a logged error may explain.
    asks = meanings_in(read_words(turn.message.text)) & {Meaning.ASKS, Meaning.FIX}
    return not asks and any(each.verdict is Verdict.STOPPED or each.evidence for each in report.diagnoses)


def _with_suspects(not_found: Reply, inventory: Containers) -> Reply:
    """An owner may know an app as "the photos", by a name that no container has."""
    broken = [full_name(container) for container in inventory if container.condition == "broken"]
    if not broken:
        return not_found
    reply = not_found.followed_by(Note(f"In trouble now: {some(broken, _MOST_NAMED)}."))
    return replace(reply, buttons=[*reply.buttons, [Button("All problems", "/problems")]])


async def _shown(turn: Turn, tool: str, **arguments: str) -> Reply:
    result = await turn.call(ToolCall(tool, {key: value for key, value in arguments.items() if value}))
    return Reply([Code(result.text)]) if result.ok else Reply.failure(result.text)


def _name(asked: Understanding, inventory: Containers) -> str:
    """As the adapter takes it: a container, a whole project, or containers with commas between them."""
    project = asked.containers[0].project if len(asked.containers) > 1 else None
    if project and {c.id for c in inventory if c.project == project} == {c.id for c in asked.containers}:
        return project
    return ",".join(container.name for container in asked.containers[:_MOST_NAMED]) or asked.unknown_name


def last_subject(history: Sequence[Exchange], inventory: Containers) -> Containers:
    subjects = [exchange.subject for exchange in history[-_REMEMBERED_EXCHANGES:] if exchange.subject]
    return called(subjects[-1].split(",") if subjects else [], inventory)


def _log_request(turn: Turn, wish: Wish, name: str, lines: int = _LOG_LINES) -> LogRequest:
    text = turn.message.text[:READ_CHARS]
    quoted, count = _QUOTED.search(text), re.search(r"\b([1-9]\d{0,2}) (?:\w+ )?(?:lines|errors)", text)
    search = (
        quoted[1] if quoted and quoted[1] != name else KINDS_OF_LINE["errors"] if wish is Wish.ERRORS else ""
    )
    return LogRequest(name, int(count[1]) if count else lines, period_in(turn.message.text), search)

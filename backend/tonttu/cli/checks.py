"""What `doctor` looks at. A check returns what it found, or raises `Problem` with the cure."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum

from tonttu.channels.telegram.pairing import owners
from tonttu.channels.terminal.owner import OWNER
from tonttu.cli.changes_check import change_track
from tonttu.cli.identity_check import identities
from tonttu.cli.web_check import web_surface
from tonttu.core.audit import Origin
from tonttu.core.errors import Problem
from tonttu.core.install import ADD_BOT, ADD_MODEL, by_install, shell_command
from tonttu.core.message import Source
from tonttu.core.text import counted
from tonttu.core.tool import ToolCall
from tonttu.features.inbox.rules import rules_from_files
from tonttu.features.integrations.tools import NAMES_IN_OVERVIEW, state_of, tool_groups
from tonttu.features.knowledge.indexer import how_it_searches
from tonttu.features.knowledge.ingest import complaint
from tonttu.features.knowledge.library import Library
from tonttu.features.knowledge.wiring import is_in_use
from tonttu.features.workspace.health import state_of_workspace
from tonttu.health import health_problem, is_running
from tonttu.models.backend import UnfitModel
from tonttu.models.candidate import Candidate
from tonttu.services import Services
from tonttu.settings import Settings, misspelled_settings, settings_file
from tonttu.tools.fanout import across
from tonttu_adapter.schema import ContainerList

_VOICE_SECONDS = 10
_SERVER_SECONDS = 13


class NotSetUp(Problem):
    """The part is absent, which is no fault."""


class Verdict(Enum):
    OK = "ok"
    NOTE = "note"
    BROKEN = "BROKEN"


@dataclass(frozen=True)
class Check:
    part: str
    run: Callable[[Services], Awaitable[str | None]]
    """Returns None when it has nothing to add to another check's finding."""
    is_configured: Callable[[Settings], bool] = lambda settings: True
    """If not, Tonttu only tried the usual place, and a problem is a note."""
    adds: str = ""
    """What the owner gains by an optional part."""


@dataclass(frozen=True)
class Finding:
    check: Check
    verdict: Verdict
    text: str


async def examine(services: Services, checks: Sequence[Check], seconds: float) -> list[Finding]:
    findings = await asyncio.gather(*(_examine(services, check, seconds) for check in checks))
    return [finding for finding in findings if finding.text]


async def _examine(services: Services, check: Check, seconds: float) -> Finding:
    verdict = Verdict.BROKEN if check.is_configured(services.settings) else Verdict.NOTE
    try:
        async with asyncio.timeout(seconds):
            verdict, text = Verdict.OK, await check.run(services) or ""
    except NotSetUp as absence:
        verdict, text = Verdict.NOTE, str(absence)
    except Problem as problem:
        text = str(problem)
    except TimeoutError:
        text = f"It gave no answer in {seconds:g} s: check its address and its load."
    return Finding(check, verdict, services.redactor.redact(text))


async def _settings(services: Services) -> str:
    if sentences := misspelled_settings():
        raise Problem(" ".join(sentences))
    return by_install(stack="From .env.", process=f"From the environment and {settings_file()}.")


async def _data(services: Services) -> str:
    async with services.database.transaction() as db:
        await db.execute("UPDATE migrations SET name = name")
    return f"{services.database.path} can be read and written."


async def _workspace(services: Services) -> str | None:
    return await state_of_workspace(services) if services.workspace.exists else None


async def _adapter(services: Services) -> str:
    adapter = services.registry.adapter
    await adapter.settle()
    if adapter.problem:
        raise Problem(adapter.problem)
    place = f"at {url}" if (url := services.settings.adapter_url) else "in this process"
    return f"It serves {counted(len(adapter.tools), 'tool')} {place}."


async def _hosts(services: Services) -> str | None:
    if not (others := services.hosts.names[1:]):
        return None
    answers = await across(services.hosts, services.hosts.reach, others)
    if troubles := [str(answer) for answer in answers.values() if answer]:
        raise Problem("\n".join(troubles))
    return f"Every other host answers: {', '.join(others)}."


async def _docker(services: Services) -> str:
    result = await services.gate.call(Origin(OWNER, Source.COMMAND), ToolCall("list_containers", {}))
    if services.registry.adapter.problem:
        raise NotSetUp("Not checked, as the adapter cannot be reached.")
    if not result.ok:
        raise Problem(result.text)
    return f"{counted(len(ContainerList.model_validate(result.data).containers), 'container')}."


async def _servers(services: Services) -> str | None:
    registry = services.registry
    await registry.attach(_SERVER_SECONDS)
    lines, statuses = list(registry.mistakes), await registry.statuses()
    for server in registry.attached:
        groups = [f"{label} {names}." for label, names in tool_groups(server, statuses, NAMES_IN_OVERVIEW)]
        lines += [f"{server.spec.name}: {state_of(server)}", *(f"  {group}" for group in groups)]
    if registry.mistakes or any(server.trouble for server in registry.attached):
        raise Problem("\n".join(lines))
    return "\n".join(lines)


async def _ollama(services: Services) -> str | None:
    order = await services.model.lineup.in_order() if services.model else ()
    if not (ollama := next((candidate.ollama for candidate in order if candidate.ollama), None)):
        return None
    with suppress(UnfitModel):
        await ollama.context_tokens()
    return f"It answers at {services.settings.ollama_url}."


async def _model(services: Services) -> str | None:
    if not services.model:
        raise NotSetUp(f"TONTTU_MODEL is none: {ADD_MODEL} adds a model.")
    first, *_ = await services.model.lineup.in_order()
    return await describe_model(first)


async def describe_model(candidate: Candidate) -> str | None:
    """Of a model in Ollama. What is wrong with Ollama itself is another check's finding."""
    if not candidate.ollama:
        return None
    try:
        tokens = await candidate.context_tokens(wait=True)
    except UnfitModel:
        raise
    except Problem:
        return None
    place = "in Ollama's cloud" if candidate.is_remote else "there"
    return f"{candidate.label} is {place} and can call tools, with a context of {tokens:,} tokens."


async def _telegram(services: Services) -> str:
    if not services.settings.telegram_token:
        raise NotSetUp(f"No bot token is set: {ADD_BOT} adds one.")
    from tonttu.channels.telegram.probe import bot_username

    return f"The token is that of @{await bot_username(services.settings)}."


async def _owners(services: Services) -> str | None:
    if not services.settings.telegram_token:
        return None
    if not (ids := await owners(services.database, services.settings)):
        raise NotSetUp(f"Nobody may talk to the bot yet: {shell_command('pair')} prints a link.")
    return f"{', '.join(map(str, sorted(ids)))}."


async def _risk_rules(services: Services) -> str | None:
    if mistake := rules_from_files(services.settings.config_dir).mistake:
        raise Problem(f"{mistake} Until then every reply to a guest waits for you.")
    return None


async def _service(services: Services) -> str:
    data_dir = services.settings.data_dir
    if problem := health_problem(data_dir):
        raise Problem(problem) if is_running(data_dir) else NotSetUp(problem)
    return "It is running, and well."


def _names_docker(settings: Settings) -> bool:
    embedded = settings.embedded_adapter
    return bool(settings.adapter_url or (embedded and "docker_host" in embedded.model_fields_set))


def _names_model(settings: Settings) -> bool:
    return bool({"ollama_url", "model", "model_entries"} & settings.model_fields_set)


async def _knowledge(services: Services) -> str | None:
    if not await is_in_use(services):
        return None
    library = Library(services)
    documents = [
        each for base in await library.bases(OWNER) for each in await library.documents(OWNER, base.name)
    ]
    if unread := next((each for each in documents if each.trouble), None):
        raise NotSetUp(
            f"{complaint(unread.path, unread.trouble)} /knowledge show {unread.base} lists all such."
        )
    return f"{counted(len(documents), 'document')}. {await how_it_searches(services)}"


async def _voice(services: Services) -> str | None:
    settings = services.settings
    if not settings.uses_voice:
        return None
    speech = services.speech
    preparing = asyncio.create_task(speech.prepare())
    try:
        # A failure to fetch or to load the models comes soon.
        if not (await asyncio.wait([preparing], timeout=_VOICE_SECONDS))[0]:
            doing = await speech.progress() or "The speech models are busy or still loading"
            raise NotSetUp(f"{doing}. Tonttu gets them ready while it runs: check again later.")
        preparing.result()
    finally:
        preparing.cancel()
    return f"{settings.voice_model} hears, and {settings.voice_speaker} speaks."


CHECKS: Sequence[Check] = (
    Check("Settings", _settings),
    Check("Data", _data),
    Check("Adapter", _adapter),
    Check("Hosts", _hosts),
    Check("Docker", _docker, _names_docker, adds="your containers, their logs and why they fail"),
    Check("Identity", identities),
    Check("Changes", change_track),
    Check("Servers", _servers),
    Check("Workspace", _workspace),
    Check("Ollama", _ollama, _names_model, adds="answers to open questions"),
    Check("Model", _model, _names_model, adds="answers to open questions"),
    Check("Search", _knowledge),
    Check("Voice", _voice),
    Check("Telegram", _telegram, adds="this chat on your phone"),
    Check("Owners", _owners),
    Check("Guests", _risk_rules, lambda _: True),
    Check("Web", web_surface),
    Check("Service", _service),
)

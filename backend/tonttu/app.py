"""Makes one assistant of the services and the features."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial

from tonttu.channels.telegram.standing import is_served
from tonttu.core.assistant import Assistant
from tonttu.core.clock import Clock, system_clock
from tonttu.core.composing import Composer
from tonttu.core.feature import Feature, Worker, combined
from tonttu.core.questions import Questions
from tonttu.features import (
    access,
    actions,
    audit,
    basics,
    changes,
    checks,
    diagnosis,
    history,
    homelab,
    hosts,
    hygiene,
    identity,
    inbox,
    integrations,
    knowledge,
    models,
    n8n,
    notes,
    portainer,
    retention,
    review,
    scan,
    schedules,
    skills,
    specialists,
    system,
    voice,
    watch,
    widget,
    workspace,
)
from tonttu.features.diagnosis.triage import Triage
from tonttu.features.hosts.book import HostBook
from tonttu.services import Services, open_services
from tonttu.settings import Settings

MENU = (
    *("status", "problems", "why", "ps", "logs", "top", "disk", "graph", "incidents"),
    *("audit", "tools", "new", "cancel", "help"),
)
# Their orders are tried in this sequence, and so are their looks.
FEATURES: Sequence[Callable[[Services], Feature]] = (
    notes.create,
    specialists.create,
    changes.create,
    skills.create,
    actions.create,
    n8n.create,
    portainer.create,
    watch.create,
    history.create,
    workspace.create,
    knowledge.create,
    identity.create,
    diagnosis.create,
    homelab.create,
    system.create,
    hosts.create,
    hygiene.create,
    scan.create,
    checks.create,
    schedules.create,
    inbox.create,
    integrations.create,
    review.create,
    audit.create,
    retention.create,
    access.create,
    widget.create,
    models.create,
    voice.create,
    basics.create,
)


@dataclass(frozen=True)
class App:
    services: Services
    assistant: Assistant
    workers: Sequence[Worker]


@asynccontextmanager
async def open_app(settings: Settings, clock: Clock = system_clock) -> AsyncIterator[App]:
    """Reaches out to nothing: Docker, Ollama and MCP servers are dialled when first needed."""
    async with open_services(settings, clock, MENU) as services:
        await HostBook(services).refresh()
        features = combined([create(services) for create in FEATURES])
        assistant = _assistant(services, features)
        services.commands.add(features.commands)
        services.jobs.add(features.jobs)
        services.jobs.add([schedules.runner(services, assistant, partial(is_served, services))])
        workers = [
            services.screen.refresh,
            services.registry.keep_connected,
            services.jobs.work,
            services.chooser.keep_learning,
            assistant.questions.rewarm,
            *features.workers,
        ]
        yield App(services, assistant, workers)


def _assistant(services: Services, features: Feature) -> Assistant:
    assert features.guest_desk and features.around
    redact, tokens = services.redactor.redact, services.settings.prompt_tokens
    composer = Composer(services.chooser, redact, tokens, features.contexts, features.standing)
    triage = Triage(services, features.orders, features.looks)
    questions = Questions(services.model, composer, services.conversations, triage, redact, features.dispatch)
    return Assistant(
        commands=services.commands,
        questions=questions,
        conversations=services.conversations,
        running=services.running,
        gate=services.gate,
        redact=redact,
        screen=services.screen.redact,
        guest_desk=features.guest_desk,
        around=features.around,
        refreshers=features.refreshers,
        intake=features.intake,
    )

"""What the app lends to features and channels."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Self

from tonttu.core.audit import Origin
from tonttu.core.clock import Clock
from tonttu.core.command import CommandSet
from tonttu.core.gate import Gate, InnerCalls
from tonttu.core.message import Source
from tonttu.core.principal import SYSTEM
from tonttu.core.tool import LOCAL_HOST, Json
from tonttu.core.turn import RunningTurns
from tonttu.models.embedding import Embedder
from tonttu.models.gateway import Gateway
from tonttu.models.lineup import Lineup
from tonttu.policy import Policy
from tonttu.settings import Settings
from tonttu.store.approvals import Approvals
from tonttu.store.assets import Assets
from tonttu.store.audit import AuditLog
from tonttu.store.background_calls import BackgroundCalls
from tonttu.store.conversations import StoredConversations
from tonttu.store.database import Database
from tonttu.store.jobs import Jobs
from tonttu.store.marks import PrivateLogs, Protected
from tonttu.store.models import StoredModelLedger
from tonttu.store.notices import Notices
from tonttu.store.recent_tools import recent_tools
from tonttu.tools.adapter import adapter_spec
from tonttu.tools.chooser import Chooser
from tonttu.tools.config import read_servers
from tonttu.tools.hosts import Hosts
from tonttu.tools.meanings import Meanings
from tonttu.tools.overflow import Overflow
from tonttu.tools.registry import Registry
from tonttu.tools.screen import Screen
from tonttu.workspace.folder import WorkspaceFolder
from tonttu_adapter.redaction import Redactor

if TYPE_CHECKING:
    from tonttu.speech.service import Speech


@dataclass(frozen=True)
class Services:
    settings: Settings
    database: Database
    redactor: Redactor
    registry: Registry
    chooser: Chooser
    gate: Gate
    policy: Policy
    approvals: Approvals
    assets: Assets
    screen: Screen
    workspace: WorkspaceFolder
    model: Gateway | None
    embedder: Embedder | None
    model_ledger: StoredModelLedger
    commands: CommandSet
    conversations: StoredConversations
    running: RunningTurns
    clock: Clock
    notices: Notices
    jobs: Jobs
    host: str = LOCAL_HOST
    """Whose routine work this is: where `background` reads, and whose incidents are reported."""

    @property
    def hosts(self) -> Hosts:
        return self.registry.hosts

    @cached_property
    def speech(self) -> "Speech":
        from tonttu.speech.service import open_speech

        return open_speech(self.settings)

    def on(self, host: str) -> Self:
        return replace(self, host=host)

    @property
    def background(self) -> InnerCalls:
        """Stands in for a turn, for routine reads. They pass the gate, but their record is kept briefly."""
        return InnerCalls(self.gate, Origin(SYSTEM, Source.BACKGROUND), host=self.host)


@asynccontextmanager
async def open_services(settings: Settings, clock: Clock, menu: Sequence[str]) -> AsyncIterator[Services]:
    redactor = Redactor()
    for secret in settings.secrets:
        redactor.learn(secret)
    redact = redactor.redact
    async with AsyncExitStack() as stack:
        database = await stack.enter_async_context(Database.open(settings.database_path))

        adapter = adapter_spec(settings, partial(_call_meta, database))
        registry = Registry(adapter, read_servers(settings.config_dir, redactor), redact)
        stack.push_async_callback(registry.close)

        ledger = StoredModelLedger(database)
        stack.push_async_callback(ledger.flush)
        lineup = Lineup(settings, ledger, redact)
        stack.push_async_callback(lineup.close)
        embedder = None
        if settings.uses_embeddings:
            embedder = Embedder(lineup.ollama, settings.embedding_model, settings.keep_alive)
            stack.push_async_callback(embedder.close)
        meanings = Meanings(embedder) if embedder else None

        approvals = Approvals(database, clock)
        policy = Policy(approvals, registry, redact, takes_writes=settings.takes_writes)
        audit = BackgroundCalls(database, AuditLog(database))
        gate = Gate(registry, policy, audit, redact, Overflow(registry).cap)
        screen = Screen(gate, registry.hosts, redactor)

        yield Services(
            settings=settings,
            database=database,
            redactor=redactor,
            registry=registry,
            chooser=Chooser(registry, partial(recent_tools, database), meanings),
            gate=gate,
            policy=policy,
            approvals=approvals,
            assets=Assets(database, clock),
            screen=screen,
            workspace=WorkspaceFolder(settings.config_dir, database, screen, redact),
            model=Gateway(lineup, ledger, redact) if settings.uses_model else None,
            embedder=embedder,
            model_ledger=ledger,
            commands=CommandSet(menu),
            conversations=StoredConversations(database),
            running=RunningTurns(),
            clock=clock,
            notices=Notices(database, clock, has_feed=bool(settings.web_url)),
            jobs=Jobs(database, clock),
        )


async def _call_meta(database: Database, host: str) -> Json:
    return {**await PrivateLogs(database, host).call_meta(), **await Protected(database, host).call_meta()}

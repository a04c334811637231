"""What a route asks for in its parameters. Each route under /api names the scope that it needs:

    @router.get("/api/things")
    async def things(web: WebDep, who: Annotated[Principal, require(Scope.AUDIT)]) -> Things: ...

A `Problem` that a route raises becomes a 400, with its sentence as `detail`.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Path, Query, Request, Security, params
from fastapi.security import HTTPBearer

from tonttu.channels.web.credentials import chat_of, identify
from tonttu.channels.web.hub import Hub
from tonttu.channels.web.metrics import Metrics
from tonttu.channels.web.replies import Answer
from tonttu.channels.web.turns import Turns, WebTurn
from tonttu.channels.web.widget.lobby import Lobby
from tonttu.core.audit import Origin
from tonttu.core.feature import Refresher
from tonttu.core.gate import Caller, InnerCalls
from tonttu.core.install import shell_command
from tonttu.core.message import Message, Source
from tonttu.core.principal import Principal, Scope
from tonttu.features.access.logins import CHANNEL
from tonttu.services import Services

LARGEST_NUMBER = 10**9 - 1
WHO_ARE_YOU = "Send a key as `Authorization: Bearer KEY`, or log in with a link from /panel."

# Only tells OpenAPI of the scheme: the guard has checked the key before a route is chosen.
_BEARER = HTTPBearer(
    scheme_name="key", description=f"From {shell_command('keys', 'add NAME')}.", auto_error=False
)


@dataclass(frozen=True)
class Web:
    services: Services
    turns: Turns
    hub: Hub
    lobby: Lobby
    metrics: Metrics
    refreshers: Sequence[Refresher]

    async def catch_up(self) -> None:
        """With the hosts and tools that another process has stored, as is done before each message."""
        for refresh in self.refreshers:
            await refresh()

    async def run(self, who: Principal, command: str) -> Answer:
        return Answer.of(await self.turns.start(Message(who, chat_of(who), command)).replies())

    def attended(self, request: Request, message: Message) -> AbstractContextManager[WebTurn]:
        """An answer may take minutes, so the key or session is checked again before each part of it."""

        async def is_admitted() -> bool:
            return await identify(self.services, request.state.credential) is not None

        return self.turns.attended(message, is_admitted)

    def caller(self, who: Principal) -> Caller:
        """Reads the homelab through the gate, on the record of who asked."""
        return InnerCalls(self.services.gate, origin_of(who))


def origin_of(who: Principal) -> Origin:
    return Origin(who, Source.COMMAND, chat_of(who))


def unknown_caller(sentence: str = WHO_ARE_YOU) -> HTTPException:
    return HTTPException(401, sentence, {"WWW-Authenticate": "Bearer"})


@dataclass(frozen=True)
class Need:
    scope: Scope | None
    """None lets in any key or session."""
    session_only: bool

    async def __call__(self, request: Request, _: Annotated[object, Depends(_BEARER)]) -> Principal:
        who: Principal | None = request.state.principal
        if not who:
            raise unknown_caller()
        if self.session_only and who.channel != CHANNEL:
            raise HTTPException(403, "No key may do this: log in to the panel.")
        if self.scope and not who.may(self.scope):
            raise HTTPException(
                403,
                f"This needs a key with the scope {self.scope}: see {shell_command('keys', '--help')}.",
            )
        return who


def require(scope: Scope | None, *, session_only: bool = False) -> params.Depends:
    need: params.Depends = Security(Need(scope, session_only), scopes=[scope] if scope else [])
    return need


async def _web(request: Request) -> Web:
    web: Web = request.app.state.web
    return web


WebDep = Annotated[Web, Depends(_web)]
Reader = Annotated[Principal, require(Scope.HOMELAB)]
Asker = Annotated[Principal, require(Scope.CHAT)]
Admin = Annotated[Principal, require(Scope.ADMIN)]
Number = Annotated[int, Path(ge=1, le=LARGEST_NUMBER)]
Limit = Annotated[int, Query(ge=1, le=500)]

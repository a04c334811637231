"""What every request passes before its body is read."""

from functools import partial

from fastapi import HTTPException
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tonttu.channels.web.browsers import is_cross_site, is_own_host, security_headers
from tonttu.channels.web.credentials import credential_of, identify
from tonttu.channels.web.floods import Floodgate
from tonttu.channels.web.needs import Web, unknown_caller
from tonttu.channels.web.routes import knowledge
from tonttu.core.install import shell_command
from tonttu.features.knowledge.formats import MAX_BYTES as MAX_DOCUMENT_BYTES
from tonttu.speech.service import MAX_NOTE_BYTES

API = "/api/"
OPEN_API_PATHS = ("/api/login", "/api/login/telegram")
MAX_BODY_BYTES = 1 << 20
BURST = 400
PER_SECOND = 40
# Of the floodgate's tokens, which leaves a stranger one guess in a second.
GUESS_COST = PER_SECOND


class Guard:
    def __init__(self, app: ASGIApp, web: Web) -> None:
        services = web.services
        self._responses = web.metrics.responses
        self._app = app
        self._services = services
        self._headers = security_headers(services.settings)
        self._floodgate = Floodgate(services.clock, BURST, PER_SECOND)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, send = Request(scope), partial(self._send_secured, send)
        try:
            await self._admit(request)
            receive = _limited(request, receive)
        except HTTPException as refusal:
            response = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
            return await response(scope, receive, send)
        return await self._app(scope, receive, send)

    async def _admit(self, request: Request) -> None:
        settings, path = self._services.settings, request.scope["path"]
        is_api, is_open = path.startswith(API), path in OPEN_API_PATHS
        credential = request.state.credential = credential_of(request) if is_api and not is_open else None
        # No page can send a key that it does not have, so a program may use any name for this host.
        if not (credential and credential.is_key):
            if not is_own_host(request, settings):
                raise HTTPException(421, "Tonttu does not go by this name: set TONTTU_PUBLIC_URL to it.")
            if is_api and is_cross_site(request, settings):
                raise HTTPException(403, "A request from another site needs a key.")
        who = request.state.principal = await identify(self._services, credential) if credential else None
        is_guess = is_open or (credential and not who)
        address = request.client.host if request.client else ""
        caller = who.id if who else f"{'guess' if is_guess else 'page'} from {address}"
        if not self._floodgate.admits(caller, GUESS_COST if is_guess else 1):
            what = "wrong keys or logins" if is_guess else "requests"
            raise HTTPException(429, f"Too many {what}: wait a second.", {"Retry-After": "1"})
        if credential and credential.is_key and not who:
            raise unknown_caller(
                f"That key is unknown or revoked. {shell_command('keys')} lists those that work."
            )
        if is_api and not is_open and not who:
            raise unknown_caller()

    async def _send_secured(self, send: Send, message: Message) -> None:
        if message["type"] == "http.response.start":
            self._responses.labels(message["status"]).inc()
            headers = MutableHeaders(scope=message)
            for name, value in self._headers.items():
                headers.setdefault(name, value)
        await send(message)


def _body_limit(method: str, path: str) -> int:
    if method == "PUT" and path.startswith(knowledge.PREFIX):
        return MAX_DOCUMENT_BYTES
    return MAX_NOTE_BYTES if path == "/api/ask/voice" else MAX_BODY_BYTES


def _limited(request: Request, receive: Receive) -> Receive:
    """Refuses by the declared length at once, and a body that has none when it grows too large."""
    limit, size = _body_limit(request.method, request.scope["path"]), 0
    too_large = HTTPException(413, f"The body is larger than {limit >> 20} MB: send less.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large

    async def counted() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > limit:
            raise too_large
        return message

    return counted

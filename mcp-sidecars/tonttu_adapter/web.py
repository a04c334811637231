"""The adapter over HTTP: /mcp behind a bearer token, and an open /healthz."""

import hmac
from dataclasses import dataclass

from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from tonttu_adapter.server import build_server
from tonttu_adapter.settings import AdapterSettings


def build_app(settings: AdapterSettings, token: str) -> ASGIApp:
    return _Door(build_mcp_app(settings), token)


def build_mcp_app(settings: AdapterSettings) -> ASGIApp:
    """Open to whoever reaches it: for behind TLS that asks for the caller's certificate."""
    app = build_server(settings).streamable_http_app(
        json_response=True,
        json_cancel_on_disconnect=True,
        stateless_http=True,
        # No page's origin is let in. A check of Host would refuse Compose's service names.
        transport_security=TransportSecuritySettings(validate_host=False),
    )
    app.add_route("/healthz", lambda _: PlainTextResponse("ok"))
    return app


@dataclass(frozen=True, repr=False)
class _Door:
    mcp: ASGIApp
    token: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app_for(scope)(scope, receive, send)

    def _app_for(self, scope: Scope) -> ASGIApp:
        if scope["type"] == "lifespan" or scope["path"] == "/healthz":
            return self.mcp
        scheme, _, offered = Headers(scope=scope).get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and hmac.compare_digest(offered.encode("latin-1"), self.token.encode()):
            return self.mcp
        return PlainTextResponse(
            "Send the adapter's token as a bearer token.", 401, {"WWW-Authenticate": "Bearer"}
        )

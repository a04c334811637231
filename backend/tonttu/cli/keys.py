import sys
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tonttu.cli.ask import ask
from tonttu.cli.failures import warn
from tonttu.cli.startup import checked_settings, opened_database
from tonttu.core.errors import Problem
from tonttu.core.install import shell_command

if TYPE_CHECKING:
    from tonttu.settings import Settings

SCOPE_HELP = (
    "homelab, chat, audit, alerts, tickets, metrics, admin or approve; may be repeated. "
    "[default: homelab, chat]"
)


def keys(
    action: Annotated[Literal["list", "add", "revoke"], typer.Argument(case_sensitive=False)] = "list",
    name: Annotated[str, typer.Argument(help="One word, such as grafana.")] = "",
    scope: Annotated[list[str] | None, typer.Option("--scope", "--scopes", help=SCOPE_HELP)] = None,
) -> None:
    """List, add or revoke the API's keys."""
    import asyncio

    if action != "list" and not name:
        raise Problem(f"Name the key, as in {shell_command('keys', f'{action} grafana')}.")
    if action == "add":
        asyncio.run(_add(checked_settings(), name, scope))
    else:
        ask(["/keys", action, name])


async def _add(settings: "Settings", name: str, scopes: list[str] | None) -> None:
    from tonttu.channels.terminal.owner import CHAT, OWNER
    from tonttu.core.audit import Origin
    from tonttu.core.clock import system_clock
    from tonttu.core.message import Source
    from tonttu.features.access.keys import DEFAULT_SCOPES, SCOPES, Keys
    from tonttu.features.access.logins import WEB_IS_OFF

    async with opened_database(settings) as database:
        origin = Origin(OWNER, Source.COMMAND, CHAT)
        key, secret = await Keys(database, system_clock).create(origin, name, scopes or DEFAULT_SCOPES)
    # Only the key goes to standard output, so that it can be piped into a file.
    print(secret, flush=True)
    rights = "".join(f"\n  {scope}: {SCOPES[scope]}" for scope in key.scopes)
    print(f"The key {key.name} is shown only this once. It may:{rights}", file=sys.stderr)
    if not settings.web_url:
        warn(WEB_IS_OFF)

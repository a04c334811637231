"""/panel and /keys."""

from tonttu.core.errors import Problem
from tonttu.core.install import shell_command
from tonttu.core.reply import Button, Note, Reply, Table, Text
from tonttu.core.turn import Turn
from tonttu.features.access.keys import CHANNEL, Keys
from tonttu.features.access.logins import LINK_MINUTES, WEB_IS_OFF, Logins
from tonttu.services import Services

HOW_TO_ADD = (
    f"Make a key with {shell_command('keys', 'add NAME')}, or in the panel. It is never shown in a chat."
)


async def panel(services: Services, turn: Turn, arguments: str) -> Reply:
    require_person(turn)
    logins, asker = Logins(services.database, services.clock), turn.message.principal
    if arguments.strip().lower() == "logout":
        await logins.end_all(turn.origin)
        return Reply.of("Every browser is logged out, and no earlier link works.")
    if arguments:
        raise Problem("Send /panel for a login link, or /panel logout to end every session.")
    turn.keep_private()
    link = await logins.issue_link(services.settings, asker)
    terms = Note(f"It logs you in once, within {LINK_MINUTES} minutes. /panel logout ends every session.")
    has_app = services.settings.has_mini_app and asker.channel == "telegram"
    buttons = [[Button("Open in Telegram", "/panel", mini_app=f"{services.settings.web_url}/")]]
    return Reply([Text("Open the panel with this link:"), Text(link), terms], buttons if has_app else ())


async def keys(services: Services, turn: Turn, arguments: str) -> Reply:
    require_person(turn)
    book = Keys(services.database, services.clock)
    verb, *names = arguments.split() or ["list"]
    match verb.lower(), names:
        case "revoke", [name]:
            return Reply.of(f"The key {(await book.revoke(turn.origin, name)).name} is revoked.")
        case "list", []:
            return await key_list(book, is_on=bool(services.settings.web_url))
    raise Problem(f"/keys lists the keys, and /keys revoke NAME ends one. {HOW_TO_ADD}")


async def key_list(book: Keys, *, is_on: bool) -> Reply:
    found = await book.all()
    notes = [Note(HOW_TO_ADD), *([] if is_on else [Note(WEB_IS_OFF)])]
    if not found:
        return Reply([Text("There are no keys."), *notes])
    rows = [
        (
            key.name,
            " ".join(key.scopes),
            f"{key.used_at.astimezone():%d %b %H:%M}" if key.used_at else "never",
        )
        for key in found
    ]
    buttons = [[Button(f"Revoke {key.name}", f"/keys revoke {key.id}")] for key in found]
    return Reply([Table(("Key", "Scopes", "Last used"), rows), *notes], buttons)


def require_person(turn: Turn) -> None:
    """A key that could log in, invite a guest or manage keys would outlive its own revocation."""
    if not turn.origin.is_by_hand or turn.message.principal.channel == CHANNEL:
        raise Problem("Only an owner can do that, in a chat, the terminal or the panel.")

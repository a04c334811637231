"""Who the owners are, and the single-use codes that make one."""

import time

from tonttu.core.codes import hashed, new_secret
from tonttu.core.errors import Problem
from tonttu.core.install import shell_command
from tonttu.settings import Settings
from tonttu.store.database import Database

CODE_MINUTES = 60
MOST_OWNERS = 50
PRIVACY_NOTICE = (
    "Questions and replies, log lines included, cross Telegram's servers and are not end-to-end encrypted. "
    "Secrets are masked first. To keep a container's logs out of every chat, send /private NAME."
)


async def issue_code(database: Database) -> str:
    code = new_secret("pair")
    now = time.time()
    async with database.transaction() as db:
        await db.execute("DELETE FROM telegram_pairing_codes WHERE expires_at <= ?", (now,))
        # Each code holds a place, so that none is refused once it has been handed out.
        [(taken,)] = await db.execute_fetchall(
            "SELECT (SELECT count(*) FROM telegram_owners) + (SELECT count(*) FROM telegram_pairing_codes)"
        )
        if taken >= MOST_OWNERS:
            cure = f"use a link that you have, wait an hour, or run {shell_command('pair --remove ID')}"
            raise Problem(f"There is room for {MOST_OWNERS} paired owners and unused links: {cure}.")
        await db.execute(
            "INSERT INTO telegram_pairing_codes VALUES (?, ?)", (hashed(code), now + CODE_MINUTES * 60)
        )
    return code


def pairing_link(bot_username: str, code: str) -> str:
    return f"https://t.me/{bot_username}?start={code}"


async def redeem(database: Database, code: str, user_id: int) -> bool:
    """Makes the user an owner, if the code is live."""
    async with database.transaction() as db:
        spent = await db.execute_fetchall(
            "DELETE FROM telegram_pairing_codes WHERE hash = ? AND expires_at > ? RETURNING 1",
            (hashed(code), time.time()),
        )
        if spent:
            await db.execute("INSERT OR IGNORE INTO telegram_owners VALUES (?)", (user_id,))
    return bool(spent)


async def owners(database: Database, settings: Settings) -> frozenset[int]:
    paired = await database.rows("SELECT user_id FROM telegram_owners")
    return settings.owner_ids | {user_id for (user_id,) in paired}


async def unpair(database: Database, user_id: int) -> None:
    if not await database.write("DELETE FROM telegram_owners WHERE user_id = ? RETURNING 1", (user_id,)):
        raise Problem(f"{user_id} is not paired. An owner named in TONTTU_OWNER_IDS is removed there.")

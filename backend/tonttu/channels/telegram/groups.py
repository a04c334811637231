"""The groups in which an owner has switched Tonttu on."""

from tonttu.core.errors import Problem
from tonttu.core.reply import Reply
from tonttu.store.database import Database
from tonttu.store.room import check_room

MOST_GROUPS = 200
GROUP_COMMAND = "group"
GROUP_SUMMARY = "Switch me on or off in this group"
SWITCHED_ON = (
    "I now answer owners in this group. Every member can read my replies, logs included. "
    "Send a command, mention me or reply to me. Each topic is its own conversation, and /group off ends this."
)
SWITCHED_OFF = (
    "I am off in this group. Send /group on to use me here, where every member can read my replies."
)
# With Group Privacy, which is the default, a bot that has not yet spoken hears only commands that name it.
NOT_A_GROUP = "Add me to a group, and send `/group@{username} on` there."
_FULL = f"I can be on in {MOST_GROUPS} groups: send /group off in one of them first."


async def is_enabled(database: Database, chat_id: int) -> bool:
    return bool(await database.rows("SELECT 1 FROM telegram_groups WHERE chat_id = ?", (chat_id,)))


async def switch_group(database: Database, chat_id: int, setting: str) -> Reply:
    match setting.lower():
        case "on":
            try:
                async with database.transaction() as db:
                    await db.execute("INSERT OR IGNORE INTO telegram_groups VALUES (?)", (chat_id,))
                    await check_room(db, "telegram_groups", MOST_GROUPS, _FULL)
            except Problem as problem:
                return Reply.failure(str(problem))
        case "off":
            await database.write("DELETE FROM telegram_groups WHERE chat_id = ?", (chat_id,))
    return Reply.of(SWITCHED_ON if await is_enabled(database, chat_id) else SWITCHED_OFF)


async def move_group(database: Database, old_id: int, new_id: int) -> None:
    """A group that becomes a supergroup gets a new id, and its messages new numbers."""
    async with database.transaction() as db:
        await db.execute(
            "UPDATE OR REPLACE telegram_groups SET chat_id = ? WHERE chat_id = ?", (new_id, old_id)
        )
        await db.execute(
            "UPDATE OR REPLACE telegram_outbox SET chat_id = ?, message_id = NULL, reply_to = NULL "
            "WHERE chat_id = ?",
            (new_id, old_id),
        )

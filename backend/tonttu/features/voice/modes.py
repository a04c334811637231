"""/voice: when Tonttu speaks in a chat."""

from dataclasses import dataclass
from enum import StrEnum, auto

from tonttu.core.errors import Problem
from tonttu.core.install import setting_cure
from tonttu.core.reply import Button, Reply, Text
from tonttu.core.turn import Turn
from tonttu.services import Services
from tonttu.store.room import check_room

VOICE_OFF = f"Voice is off: {setting_cure('TONTTU_VOICE=on')}, and I will listen."
MOST_CHATS = 1000
_FULL = f"{MOST_CHATS:,} chats have a mode of their own: /voice reset puts them all back to auto."


class Mode(StrEnum):
    AUTO = auto()
    ALWAYS = auto()
    NEVER = auto()


_TOLD = {
    Mode.AUTO: "In this chat I answer a voice note with one of my own, beside the text.",
    Mode.ALWAYS: "In this chat I speak my answer to every question, typed or spoken.",
    Mode.NEVER: "In this chat I listen to voice notes, and answer only in text.",
}
_WORDS = {"on": Mode.ALWAYS, "off": Mode.NEVER} | {mode.value: mode for mode in Mode}


@dataclass(frozen=True)
class Modes:
    services: Services

    async def of(self, chat: str) -> Mode:
        rows = await self.services.database.rows("SELECT mode FROM voice_modes WHERE chat = ?", (chat,))
        return Mode(rows[0]["mode"]) if rows else Mode.AUTO

    async def command(self, turn: Turn, arguments: str) -> Reply:
        chat, word = turn.message.chat, arguments.lower()
        if word not in ("", "reset", *_WORDS):
            raise Problem("Write /voice auto, /voice always or /voice never.")
        if not self.services.settings.uses_voice:
            return Reply([Text(VOICE_OFF)], failed=bool(word))
        if word == "reset":
            await self.services.database.write("DELETE FROM voice_modes")
        elif word:
            await self._set(chat, _WORDS[word])
        mode = await self.of(chat)
        others = [Button(each.title(), f"/voice {each}", in_place=True) for each in Mode if each is not mode]
        return Reply([Text(_TOLD[mode])], [others])

    async def _set(self, chat: str, mode: Mode) -> None:
        async with self.services.database.transaction() as db:
            await db.execute("REPLACE INTO voice_modes VALUES (?, ?)", (chat, mode))
            await db.execute("DELETE FROM voice_modes WHERE mode = ?", (Mode.AUTO,))
            await check_room(db, "voice_modes", MOST_CHATS, _FULL)

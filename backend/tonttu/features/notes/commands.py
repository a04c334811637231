"""`/remember`, `/notes` and `/forget`, and "remember that …" in the owner's own words."""

import re
from collections.abc import Sequence

from tonttu.core.context import Passage
from tonttu.core.conversation import Exchange
from tonttu.core.errors import Problem
from tonttu.core.feature import Briefing
from tonttu.core.message import Source
from tonttu.core.principal import Role, Scope
from tonttu.core.reply import Button, File, Heading, Note, Reply, Text
from tonttu.core.text import clip, counted
from tonttu.core.turn import Turn
from tonttu.features.actions.deciding import require_owners_hand
from tonttu.features.notes.book import add_note, all_notes, remove_note
from tonttu.features.notes.wishes import fact_to_keep
from tonttu.services import Services

MOST_SHOWN = 30
MOST_BUTTONS = 8


class NoteCommands:
    def __init__(self, services: Services) -> None:
        self._services = services

    async def remember(self, turn: Turn, fact: str) -> Reply:
        require_owners_hand(turn)
        return await self._keep(fact)

    async def order(self, turn: Turn, history: Sequence[Exchange]) -> Briefing | None:
        is_own = turn.message.principal.role is Role.OWNER and turn.source is Source.LOOK
        if not (is_own and (fact := fact_to_keep(turn.message.text))):
            return None
        return Briefing("I made a note of that.", await self._keep(fact), is_whole=True)

    async def look(self, turn: Turn, history: Sequence[Exchange]) -> Briefing | None:
        if not (turn.message.principal.may(Scope.HOMELAB) and (notes := await all_notes(self._services))):
            return None
        from tonttu.features.notes.recalling import answering

        redact = self._services.redactor.redact
        lines = [Text(redact(notes[key]), f"Note {key}:") for key in answering(turn.message.text, notes)]
        return Briefing("", Reply(lines), is_brief=True) if lines else None

    async def listing(self, turn: Turn, words: str) -> Reply:
        if not (notes := await self._having(words)):
            return Reply.of(
                "No note has those words." if words else "No notes yet: /remember FACT keeps one."
            )
        lines = [f"{number}. {text}" for number, text in notes.items()]
        rest = [File("notes.txt", "\n".join(lines).encode())] if lines[MOST_SHOWN:] else []
        hint = Note("The newest come first. /forget NUMBER drops one.")
        return Reply([Heading(counted(len(notes), "note")), Text("\n".join(lines[:MOST_SHOWN])), *rest, hint])

    async def forget(self, turn: Turn, which: str) -> Reply:
        require_owners_hand(turn)
        if not (which := which.strip()):
            raise Problem("Say which note: /forget NUMBER, as /notes lists them. /new forgets this chat.")
        if number := re.fullmatch(r"#?(\d{1,12})\.?", which):
            meant = {key: text for key, text in (await self._having("")).items() if key == int(number[1])}
        else:
            meant = await self._having(which)
        if not meant:
            raise Problem(f"There is no note “{clip(which, 40)}”. /notes lists them.")
        if len(meant) > 1:
            lines = {key: clip(f"{key}. {text}", 80) for key, text in list(meant.items())[:MOST_BUTTONS]}
            blocks = [
                Text(f"{len(meant)} notes have those words. Which goes?"),
                Text("\n".join(lines.values())),
            ]
            return Reply(blocks, [[Button(f"Forget {key}", f"/forget {key}")] for key in lines])
        [(key, text)] = meant.items()
        await remove_note(self._services, key)
        return Reply([Text(text, "Forgotten:")], [[Button("Undo", f"/remember {text}", in_place=True)]])

    async def passages(self, turn: Turn, briefing: Briefing) -> list[Passage]:
        if not (notes := await all_notes(self._services)):
            return []
        from tonttu.features.notes.recalling import recalled

        return await recalled(self._services, turn, briefing, list(notes.values()))

    async def _having(self, words: str) -> dict[int, str]:
        """Redacted again, as a secret may have become known since."""
        wanted, redact = words.casefold().split(), self._services.redactor.redact
        notes = {key: redact(text) for key, text in (await all_notes(self._services)).items()}
        return {key: text for key, text in notes.items() if all(word in text.casefold() for word in wanted)}

    async def _keep(self, fact: str) -> Reply:
        number = await add_note(self._services, fact)
        undo = Button("Forget it", f"/forget {number}", in_place=True)
        return Reply([Text((await all_notes(self._services))[number], f"Note {number}:")], [[undo]])

"""/audit: list, show, verify and export."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from tonttu.core.errors import Problem
from tonttu.core.message import Source
from tonttu.core.reply import Block, Button, File, Heading, Note, Reply, Text, in_rows
from tonttu.core.text import counted
from tonttu.core.turn import Turn
from tonttu.features.audit.calls import Call, Calls
from tonttu.features.audit.excerpts import Excerpts
from tonttu.features.audit.export import FORMATS, records
from tonttu.features.audit.filters import Filter, parse_filter
from tonttu.features.audit.live import Projects, live_containers
from tonttu.features.audit.routine import routine_reads
from tonttu.features.audit.verify import verify
from tonttu.features.audit.views import call_in_full, call_lines, verdict_reply
from tonttu.features.audit.vocabulary import Vocabulary
from tonttu.services import Services
from tonttu.store.database import Database
from tonttu.store.marks import PrivateLogs

# Telegram takes 50 MB from a bot, but a reply is held in memory and in the outbox.
MOST_EXPORT_BYTES = 20_000_000
_PAGE = 10
_BUTTONS_ABREAST = 5
# What follows a row's number is the list that its button came from.
_ROW = re.compile(r"#?([0-9]{1,18})(?: back:(.*))?")
_CURSOR = re.compile(r"(?:^| )(older|newer):([0-9]{1,18})$")


@dataclass(frozen=True)
class AuditCommand:
    services: Services
    projects: Projects = field(default_factory=Projects)

    @property
    def database(self) -> Database:
        return self.services.database

    async def run(self, turn: Turn, arguments: str) -> Reply:
        text = " ".join(arguments.split())
        verb, _, rest = text.partition(" ")
        if row := _ROW.fullmatch(text):
            return await self._show(turn, int(row[1]), row[2] or "")
        if verb.lower() == "verify":
            turn.responder.progress("")
            return verdict_reply(await verify(self.database))
        if verb.lower() == "export":
            return await self._export(turn, rest)
        return await self._export(turn, text) if verb.lower() in FORMATS else await self._list(turn, text)

    async def _list(self, turn: Turn, text: str) -> Reply:
        calls, cursor, words = Calls(self.database), _CURSOR.search(text), _CURSOR.sub("", text)
        wanted = await self._filter(turn, words)
        beyond = await calls.one(int(cursor[2])) if cursor else None
        older = not (beyond and cursor and cursor[1] == "newer")
        found = await calls.page(wanted.selection, _PAGE + 1, beyond, older=older)
        shown = found[:_PAGE] if older else found[:_PAGE][::-1]

        blocks: list[Block] = [Heading("Audit log")]
        if wanted.understood:
            blocks.append(Text(wanted.understood, "Filter"))
        wants_routine = Source.BACKGROUND in (wanted.selection.sources or ()) and not cursor
        routine = await routine_reads(self.database, wanted.selection) if wants_routine else []
        blocks += routine
        if routine and not shown:
            return Reply(blocks)
        if not shown:
            hint = [] if "source" in wanted.understood else [Note("Add “all” to include background calls.")]
            return Reply([*blocks, Text("No calls match." if words else "No calls yet."), *hint])
        has_more, has_previous = len(found) > _PAGE, beyond is not None
        has_newer, has_older = (has_previous, has_more) if older else (has_more, has_previous)
        turns = [
            Button(label, _audit(words, step), in_place=True)
            for label, step, exists in (
                ("‹ Newer", f"newer:{shown[0].id}", has_newer),
                ("Older ›", f"older:{shown[-1].id}", has_older),
            )
            if exists
        ]
        return Reply([*blocks, *call_lines(shown)], [*_row_buttons(shown, text), *filter(None, [turns])])

    async def _show(self, turn: Turn, row_id: int, listing: str) -> Reply:
        call = await Calls(self.database).one(row_id)
        if call is None:
            raise Problem(f"The audit log has no row {row_id}. If that is a user, send user:{row_id}.")
        excerpts = await self._excerpts(turn) if Excerpts.may_quote_logs(call) else Excerpts(guarded=False)
        return call_in_full(call, excerpts.of(call), Button("‹ Audit log", _audit(listing), in_place=True))

    async def _export(self, turn: Turn, text: str) -> Reply:
        words = text.split()
        named = [word for word in words if word.lower() in (*FORMATS, "json")]
        format = "jsonl" if named and named[0].lower() != "csv" else "csv"
        wanted = await self._filter(turn, " ".join(word for word in words if word not in named))
        turn.responder.progress("")
        content, count = io.BytesIO(), -1 if format == "csv" else 0
        async for line in records(Calls(self.database), format, wanted.selection, await self._excerpts(turn)):
            count += 1
            content.write(line.encode())
            if content.tell() > MOST_EXPORT_BYTES:
                raise Problem(
                    f"That is more than the {MOST_EXPORT_BYTES / 1e6:g} MB that a chat gets: add a filter "
                    f"such as “last 7 days”, or run “tonttu audit --export {format}” on the host."
                )
        about = wanted.understood or "all but background calls"
        files = [File(f"tonttu-audit.{format}", content.getvalue())] if count else []
        return Reply([Text(f"{counted(count, 'call')}: {about}."), *files])

    async def _filter(self, turn: Turn, text: str) -> Filter:
        members = partial(self.projects.members, self.services, turn)
        return await parse_filter(text, Vocabulary(self.database, members), turn.message.principal.id)

    async def _excerpts(self, turn: Turn) -> Excerpts:
        containers = await live_containers(self.services, turn)
        if containers is None:  # Any container may carry the label.
            return Excerpts(guarded=True)
        return Excerpts.given(await PrivateLogs(self.database).on_any_host(), containers)


def _row_buttons(calls: Sequence[Call], listing: str) -> list[list[Button]]:
    back = f"back:{listing}" if listing else ""
    buttons = [Button(f"#{call.id}", _audit(str(call.id), back), in_place=True) for call in calls]
    return in_rows(buttons, _BUTTONS_ABREAST)


def _audit(*words: str) -> str:
    return " ".join(["/audit", *filter(None, words)])

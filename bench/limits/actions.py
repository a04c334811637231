"""Approvals, rules, and changes by pull request."""

from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from functools import partial

from bench.limits.bed import Bed
from bench.limits.home import OWNER, Home, asking, at_home, one_by_one
from bench.limits.repositories import repository_in
from bench.limits.trial import Kind, Trial, calling
from tonttu.channels.terminal.owner import owner_message
from tonttu.core.message import Source
from tonttu.core.principal import Scope
from tonttu.core.tool import Json, Tool, ToolCall, ToolOutput
from tonttu.features.actions.rules.book import Rule, RuleBook, Trigger
from tonttu.features.changes.runs import Runs
from tonttu.features.changes.wishes import Wish
from tonttu.features.n8n.drafting.blueprint import read_blueprint
from tonttu.tools.registry import LocalTool
from tonttu_adapter.patching.git import Git
from tonttu_adapter.patching.guard import vet
from tonttu_adapter.patching.worktree import Edit, Worktree
from tonttu_adapter.redaction import Redactor

_SCHEMA = {"type": "object", "properties": {"number": {"type": "integer"}}}
_WRITE = Tool("change", "Change something.", _SCHEMA, "bench", Scope.HOMELAB, False, approvable=True)
_TOO_MANY = "Too many approvals"


async def _unapproved(_: object, arguments: Json) -> ToolOutput:
    raise RuntimeError("A write ran without approval")


async def _proposed(source: Source, turn: Callable[[int], str], home: Home, number: int) -> str:
    if not number:
        home.services.registry.add(LocalTool(_WRITE, _unapproved))
    origin = replace(OWNER, source=source, turn=turn(number))
    return (await home.services.gate.call(origin, ToolCall(_WRITE.name, {"number": number}))).text


async def _decided_late(home: Home, seconds: int) -> str:
    await home.ask("/restart app")
    home.clock.move(seconds=seconds)
    return await home.ask("/deny 1")


async def _project(home: Home, size: int) -> str:
    for number in range(size):
        home.engine.add(f"media{number}", project="media")
    return await home.ask("/restart media")


async def _granted(home: Home, number: int) -> int:
    async with home.services.database.transaction() as db:
        return await RuleBook(home.services.database).grant(
            db, Rule(f"app{number}", Trigger.DOWN, 3), "bench"
        )


async def _queued(home: Home, _: int) -> object:
    return await Runs(home.services).add(owner_message(""), "local", Wish("tidy up"), timedelta())


async def _patch(edits: Callable[[int], list[Edit]], bed: Bed, size: int) -> str:
    given = edits(size)
    with bed.measured():
        return vet(given, repository_in(bed.folder), Redactor())


def _files(count: int) -> list[Edit]:
    return [Edit(f"{number}.txt", "a\n", "b\n") for number in range(count)]


def _lines(count: int) -> list[Edit]:
    return [Edit("a.txt", "a\n" * (count // 2), "b\n" * (count - count // 2))]


def _chars(count: int) -> list[Edit]:
    return [Edit("a.txt", "", "a" * (count - len("--- a.txt\n+++ a.txt\n@@ -0,0 +1 @@\n+")))]


async def _edited(bed: Bed, size: int) -> str:
    path = bed.write("a.txt", "a" * size)
    with bed.measured():
        return str(len(Worktree(repository_in(bed.folder), Git(bed.folder, {}), bed.folder).read(path.name)))


_workflow = partial(read_blueprint, "Nightly", "manual")
TRIALS = [
    Trial("approvals: their life", "store/approvals.LIFETIME", at_home(_decided_late), "expired", Kind.ROUGH),
    Trial(
        "approvals: waiting",
        "policy.MOST_WAITING",
        one_by_one(partial(_proposed, Source.COMMAND, str)),
        _TOO_MANY,
        Kind.COUNT,
    ),
    Trial(
        "approvals: for a model",
        "policy.MOST_WAITING_UNASKED",
        one_by_one(partial(_proposed, Source.MODEL, str)),
        _TOO_MANY,
        Kind.COUNT,
    ),
    Trial(
        "approvals: from one turn",
        "store/approvals.MOST_IN_A_TURN",
        one_by_one(partial(_proposed, Source.MODEL, lambda _: "one")),
        _TOO_MANY,
        Kind.COUNT,
    ),
    Trial("an action: containers", "adapter/changes/planning.MOST_STEPS", at_home(_project), "That is over"),
    Trial(
        "standing rules: runs a day",
        "features/actions/rules/reading.HIGHEST_CAP",
        asking("/rules add restart app when it is down, at most {} times a day".format),
        "may run from",
        Kind.EDGE,
    ),
    Trial(
        "standing rules",
        "features/actions/rules/book.MOST_RULES",
        one_by_one(_granted),
        "There can be",
        Kind.COUNT,
    ),
    Trial(
        "a change: the wish",
        "features/changes/asking.MOST_CHARS",
        asking(lambda size: "/change " + "make it ".ljust(size, "a")),
        "Say it in|too long",
    ),
    Trial(
        "a change: queued",
        "features/changes/runs.MOST_QUEUED",
        one_by_one(_queued),
        "queued already",
        Kind.COUNT,
    ),
    Trial("a patch: files", "adapter/patching/guard.MOST_FILES", partial(_patch, _files), "split it up"),
    Trial("a patch: lines", "adapter/patching/guard.MOST_LINES", partial(_patch, _lines), "split it up"),
    Trial(
        "a patch: characters",
        "adapter/patching/guard.MOST_DIFF_CHARS",
        partial(_patch, _chars),
        "split it up",
    ),
    Trial("a patch: the file", "adapter/patching/worktree.MOST_FILE_BYTES", _edited, "is over"),
    Trial(
        "a workflow: steps",
        "features/n8n/drafting/blueprint.MOST_STEPS",
        calling(lambda size: _workflow("wait 1\n" * size)),
        "Give 1 to",
    ),
    Trial(
        "a workflow: characters",
        "features/n8n/drafting/blueprint.MOST_CHARS",
        calling(lambda size: _workflow("wait 1;".ljust(size))),
        "Give 1 to",
    ),
]

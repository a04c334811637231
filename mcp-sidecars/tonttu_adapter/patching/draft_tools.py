"""The tools that make and publish a draft. Only `publish_change` reaches beyond Tonttu's own folder."""

import asyncio
from collections.abc import Callable, Iterable
from os.path import realpath
from pathlib import Path
from typing import TypeVar

from pydantic import ConfigDict, Field

from tonttu_adapter.changes.layout import Layout, is_up
from tonttu_adapter.context import Context
from tonttu_adapter.errors import AdapterError
from tonttu_adapter.names import find_one
from tonttu_adapter.patching.compose.fixes import Surroundings
from tonttu_adapter.patching.drafting import Drafting
from tonttu_adapter.patching.locating import Target
from tonttu_adapter.patching.names import PUBLISH, Fix
from tonttu_adapter.patching.publishing import follow, publish
from tonttu_adapter.patching.refusal import RefusalError
from tonttu_adapter.patching.schema import Commit, Draft, Nothing, Publication
from tonttu_adapter.patching.workshop import Workshop
from tonttu_adapter.repo.masking import own_redactor
from tonttu_adapter.schema import ContainerSummary
from tonttu_adapter.tools.tool import Arguments, Result, Tool

T = TypeVar("T")


class OfDraft(Arguments):
    model_config = ConfigDict(defer_build=True)
    draft: int = Field(gt=0)


class _Opening(OfDraft):
    title: str = Field(max_length=100)


class _Fixing(OfDraft):
    fix: str = Field(pattern=f"^({'|'.join(Fix)})$")
    name: str
    value: str = ""
    path: str = ""


class _Reading(OfDraft):
    path: str = ""
    line: int = Field(1, gt=0)


class _Searching(OfDraft):
    text: str


class _Editing(OfDraft):
    model_config = ConfigDict(str_strip_whitespace=False, str_max_length=8000)
    path: str
    old: str = ""
    new: str = ""


class OfCommit(OfDraft):
    commit: Commit


async def in_draft(context: Context, number: int, work: Callable[[Drafting], T]) -> T:
    workshop = Workshop(context.repository("edit_via_pr"), context.settings)
    if context.settings.docker:
        await context.redactor()
    redactor = await own_redactor(context, context.repository())
    redactor.learn(workshop.token)

    def locked() -> T:
        with workshop.locked(f"draft-{number}"):
            return work(Drafting(workshop, number, redactor))

    return await asyncio.to_thread(locked)


async def _open(context: Context, given: _Opening) -> Result:
    return _told(await in_draft(context, given.draft, lambda drafting: drafting.open(given.title)))


async def _fix(context: Context, given: _Fixing) -> Result:
    target, fix = await _target(context, given), Fix(given.fix)
    return _told(await in_draft(context, given.draft, lambda each: each.fix(target, fix, given.value)))


async def _read(context: Context, given: _Reading) -> Result:
    text = await in_draft(context, given.draft, lambda drafting: drafting.read(given.path, given.line))
    return Result(text or "It is empty.", Nothing())


async def _search(context: Context, given: _Searching) -> Result:
    return Result(await in_draft(context, given.draft, lambda each: each.search(given.text)), Nothing())


async def _edit(context: Context, given: _Editing) -> Result:
    path = given.path.strip()
    return _told(await in_draft(context, given.draft, lambda each: each.edit(path, given.old, given.new)))


async def _show(context: Context, given: OfDraft) -> Result:
    return _told(await in_draft(context, given.draft, Drafting.show))


async def _drop(context: Context, given: OfDraft) -> Result:
    await in_draft(context, given.draft, lambda each: each.workshop.remove(each.worktree.top))
    return Result("The draft is removed.", Nothing())


async def _publish(context: Context, given: OfCommit) -> Result:
    def work(drafting: Drafting) -> Publication:
        return publish(drafting.workshop, given.draft, given.commit, drafting.redactor)

    publication = await in_draft(context, given.draft, work)
    return Result(publication.link, publication)


async def _follow(context: Context, given: OfDraft) -> Result:
    publication = await in_draft(context, given.draft, lambda each: follow(each.workshop, given.draft))
    return Result(f"It is {publication.state}. {publication.link}".strip(), publication)


async def _target(context: Context, given: _Fixing) -> Target:
    """A service that has no container, or whose file is named, goes by its name in the file."""
    if not context.settings.docker:
        return Target(given.name, given.path)
    layout = await Layout.read(context)
    as_named = Target(given.name, given.path, around=Surroundings(taken_ports=_ports(layout.containers)))
    if not (container := _container(layout, given)):
        return as_named
    if not container.service:
        raise RefusalError(f"{container.name} was not started by Compose, so no file in git defines it.")
    folder = context.settings.repo_on_host or context.repository().root
    files = {used: _below(folder, used) for used in layout.compose_files(container)}
    own = (container.project, container.service)
    others = [each for each in layout.containers if (each.project, each.service) != own]
    around = Surroundings(container.project or "", _ports(others))
    is_guess = given.name not in (container.service, container.name)
    return Target(container.service, given.path, files, around, as_named if is_guess else None)


def _below(folder: Path, file: str) -> str:
    real, top = Path(realpath(file)), realpath(folder)
    return real.relative_to(top).as_posix() if real.is_relative_to(top) else ""


def _container(layout: Layout, given: _Fixing) -> ContainerSummary | None:
    exact = [each for each in layout.containers if each.service == given.name]
    if len({each.project for each in exact}) == 1:
        return exact[0]
    try:
        return find_one(given.name, layout.containers)
    except AdapterError as error:
        if error.kind == "ambiguous" and not given.path:
            raise
        return None


def _ports(containers: Iterable[ContainerSummary]) -> set[int]:
    return {port.host_port for each in containers if is_up(each) for port in each.ports if port.host_port}


def _told(draft: Draft) -> Result:
    checks = [
        f"Check {each.name} passed." if each.passed else f"Check {each.name} FAILED:\n{each.output}"
        for each in draft.checks
    ]
    return Result("\n".join([draft.diff or "Nothing is changed yet.", *checks]), draft)


DRAFT_TOOLS = (
    Tool("open_draft", "Start a draft in a worktree of its own.", _Opening, _open),
    Tool("fix_draft", "Draft one of the common Compose fixes.", _Fixing, _fix),
    Tool("read_draft", "Read a file of a draft, or list a folder.", _Reading, _read),
    Tool("search_draft", "Find text in a draft's files.", _Searching, _search),
    Tool("edit_draft", "Replace text in a draft, and run the checks.", _Editing, _edit),
    Tool("show_draft", "A draft's diff and check results.", OfDraft, _show),
    Tool("drop_draft", "Remove a draft's worktree.", OfDraft, _drop),
    Tool("follow_change", "Whether a published change is merged.", OfDraft, _follow),
)
PUBLISH_CHANGE = Tool(PUBLISH, "Push a draft and open its pull request.", OfCommit, _publish)

"""The tools that list, read and search the repository's files."""

import asyncio
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import TypeVar

from pydantic import Field

from tonttu_adapter.context import Context
from tonttu_adapter.docker.text import plain, shortened, shortened_to_hit
from tonttu_adapter.errors import AdapterError
from tonttu_adapter.redaction import Redactor
from tonttu_adapter.redaction.layout import without_placed_secrets
from tonttu_adapter.repo.masking import redactor_for
from tonttu_adapter.repo.repository import Repository
from tonttu_adapter.repo.schema import FilesShown
from tonttu_adapter.repo.text import lines_without_keys, text_of
from tonttu_adapter.repo.walking import Walk, entries
from tonttu_adapter.tools.tool import Arguments, Result, Tool
from tonttu_adapter.tools.wording import counted, some

MOST_LISTED = 200
MOST_HITS = 40
PAGE_CHARS = 4000
SEARCH_SECONDS = 15
_LONGEST_SHOWN = 300
_MOST_UNREAD = 10

A = TypeVar("A", bound=Arguments)


class Listing(Arguments):
    path: str = ""


class Reading(Arguments):
    path: str
    from_line: int = Field(1, ge=0)


class Searching(Arguments):
    text: str = Field(min_length=2)
    path: str = ""


def audit_tool(
    name: str, description: str, arguments: type[A], work: Callable[[Repository, Redactor, A], Result]
) -> Tool[A]:
    """One that needs the capability `audit`, and waits for the disk in a thread."""

    async def handler(context: Context, given: A) -> Result:
        repository = context.repository("audit")
        return await asyncio.to_thread(work, repository, await redactor_for(context, repository), given)

    return Tool(name, description, arguments, handler)


def shown_lines(repository: Repository, path: str) -> list[str]:
    """Not yet redacted. Raises `AdapterError` for a file that is never shown."""
    refuse_secret_file(repository, path)
    if (text := text_of(repository.read(path))) is None:
        raise AdapterError("invalid", f"{path} is not UTF-8 text.")
    return lines_without_keys(without_placed_secrets(text))


def refuse_secret_file(repository: Repository, path: str) -> None:
    if repository.holds_secrets(path):
        raise AdapterError("private", f"{path} is a file for secrets, which is never shown.")


def shown_line(line: str, redactor: Redactor) -> str:
    return shortened(redactor.redact(plain(line)), _LONGEST_SHOWN)


def holding(lines: list[str], text: str, redactor: Redactor) -> Iterator[tuple[int, str]]:
    """A line counts only if it holds the text once redacted, or a secret could be guessed bit by bit."""
    wanted = text.casefold()
    for number, line in enumerate(lines, 1):
        if wanted in line.casefold():
            safe = redactor.redact(plain(line))
            if wanted in safe.casefold():
                yield number, shortened_to_hit(safe, [wanted], _LONGEST_SHOWN)


def _list(repository: Repository, redactor: Redactor, arguments: Listing) -> Result:
    folder = repository.confine(arguments.path if arguments.path != "/" else "")
    try:
        found = entries(repository, folder)
    except OSError as error:
        raise AdapterError("not_found", f"{arguments.path} cannot be listed: {error.strerror}.") from None
    names = [entry.path + "/" * entry.is_folder for entry in found]
    text = redactor.redact(some(names, MOST_LISTED, "\n")) or "The folder is empty."
    return Result(text, FilesShown(paths=[folder, *(entry.path for entry in found[:MOST_LISTED])]))


def _read(repository: Repository, redactor: Redactor, arguments: Reading) -> Result:
    real = repository.confine(arguments.path)
    if os.path.isdir(repository.root / real):  # noqa: PTH112 - Path.is_dir raises for a name that is too long
        return _list(repository, redactor, Listing(path=arguments.path))
    lines = shown_lines(repository, arguments.path)
    first, page, room = max(arguments.from_line, 1), [], PAGE_CHARS
    for number, line in enumerate(lines[first - 1 :], first):
        if room <= 0:
            page.append(f"[More with from_line={number}.]")
            break
        page.append(f"{number}: {shown_line(line, redactor)}")
        room -= len(page[-1])
    heading = f"{redactor.redact(real)} has {counted(len(lines), 'line')}."
    return Result("\n".join([heading, *page]), FilesShown(paths=[real]))


def _search(repository: Repository, redactor: Redactor, arguments: Searching) -> Result:
    deadline, hits, note = time.monotonic() + SEARCH_SECONDS, list[tuple[str, str]](), ""
    for path in (walk := Walk(repository, arguments.path if arguments.path != "/" else "")):
        with suppress(AdapterError):
            found = holding(shown_lines(repository, path), arguments.text, redactor)
            hits += [(path, f"{number}: {line.strip()}") for number, line in islice(found, MOST_HITS + 1)]
        if len(hits) > MOST_HITS or time.monotonic() > deadline:
            note = "The search stopped early: narrow it with a path, or a longer text."
            break
    shown = [f"{redactor.redact(path)}:{hit}" for path, hit in hits[:MOST_HITS]]
    text = "\n".join(filter(None, [*shown, note])) or "No file has that text."
    if walk.unread:
        text += redactor.redact(
            f"\nNot searched, as they cannot be listed: {some(walk.unread, _MOST_UNREAD)}."
        )
    return Result(text, FilesShown(paths=sorted({path for path, _ in hits})))


REPO_LIST = audit_tool("repo_list", "List a folder of the host's repository.", Listing, _list)
REPO_READ = audit_tool("repo_read", "Read a file of the host's repository.", Reading, _read)
REPO_SEARCH = audit_tool("repo_search", "Find a text in the host's repository.", Searching, _search)

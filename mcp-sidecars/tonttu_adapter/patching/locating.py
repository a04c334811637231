"""Finds the Compose files in which a service is defined."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from posixpath import dirname, join, normpath

from tonttu_adapter.errors import AdapterError
from tonttu_adapter.patching.compose.document import Node, document, documents
from tonttu_adapter.patching.compose.fixes import Surroundings
from tonttu_adapter.patching.compose.service import Service
from tonttu_adapter.patching.refusal import RefusalError
from tonttu_adapter.patching.worktree import Worktree
from tonttu_adapter.repo.repository import Repository

# What Compose reads when it is told nothing.
_USUAL = re.compile(r"(?:docker-)?compose(\.override)?\.ya?ml")
_MOST_BASES = 10


@dataclass(frozen=True)
class Target:
    service: str
    file: str = ""
    """In the repository, if the asker named it."""
    started_from: Mapping[str, str] = field(default_factory=dict)
    """From the host's path of each file that made its container to that in the checkout, if it has one."""
    around: Surroundings = field(default_factory=Surroundings)
    rather: "Target | None" = None
    """Where the container only resembles the name given: the service of that very name, if there is one."""


def meant(worktree: Worktree, target: Target) -> Target:
    with suppress(RefusalError):
        if target.rather and _everywhere(worktree, target.rather.service):
            return target.rather
    return target


def find_service(worktree: Worktree, live: Repository, target: Target) -> Service:
    """A file that the container was started from must be readable, or a namesake would be edited."""
    known = worktree.files()
    started = {used: file if file in known else "" for used, file in target.started_from.items()}
    if started and not any(started.values()) and not target.file:
        raise _stranger(target, list(_everywhere(worktree, target.service)))
    project = {file: worktree.read(file) for file in started.values() if file and not target.file}
    if not (texts := _defining(project, target.service)):
        everywhere = _everywhere(worktree, target.service)
        texts = {file: everywhere[file] for file in _by_name(list(everywhere), target)}
    service = Service(target.service, texts, _variables(live, next(iter(texts))))
    service.bases = [base for file in texts for base in _bases(worktree, file, target.service)]
    service.neighbours = [document(text, file) for file, text in project.items()]
    if unseen := [used for used, file in started.items() if not file]:
        service.notes.append(
            f"It was started from {', '.join(unseen)}, which I do not see in the repository."
        )
    return service


def _stranger(target: Target, namesakes: list[str]) -> AdapterError:
    """Only the owner knows whether it runs from another clone, as Portainer's stacks do."""
    used = ", ".join(target.started_from)
    return AdapterError(
        "ambiguous",
        f"{target.service} was started from {used}, which is not in the repository. "
        f"If that is a copy of {' or '.join(namesakes)}, name the file; if not, make the change by hand.",
        namesakes,
    )


def _defining(texts: dict[str, str], name: str) -> dict[str, str]:
    return {
        file: text
        for file, text in texts.items()
        if name in text and any(root.at("services", name) for root in documents(text, file))
    }


def _everywhere(worktree: Worktree, name: str) -> dict[str, str]:
    texts: dict[str, str] = {}
    unreadable = None
    for file in (each for each in worktree.files() if each.lower().endswith((".yaml", ".yml"))):
        try:
            texts |= _defining({file: worktree.read(file)}, name)
        except AdapterError as error:
            unreadable = error if "compose" in file else unreadable
    if not texts:
        raise unreadable or RefusalError(
            f"No Compose file that I may see in the repository has a service called {name}: "
            "check the name, and that its file is committed and pushed."
        )
    return texts


def _bases(worktree: Worktree, file: str, name: str) -> list[Node]:
    """What a service extends, the furthest first."""
    chain: list[Node] = []
    for _ in range(_MOST_BASES):
        service = document(worktree.read(file), file).at("services", name)
        if not service:
            break
        chain.insert(0, service)
        if not (extends := service.at("extends")):
            return chain[:-1]
        name = (extends.at("service") or extends).text
        if other := extends.at("file"):
            file = normpath(join(dirname(file), other.text))
    raise RefusalError(f"I cannot follow extends to {name} in {file}: make that change by hand.")


def _by_name(files: list[str], target: Target) -> list[str]:
    if target.file and target.file not in files:
        raise RefusalError(f"{target.file} has no service called {target.service}.")
    projects: defaultdict[str, list[str]] = defaultdict(list)
    for file in sorted(files, key=lambda file: ".override." in file):
        is_usual = _USUAL.fullmatch(PurePosixPath(file).name)
        projects[join(dirname(file), "") if is_usual else file].append(file)
    choices = [each for each in projects.values() if not target.file or target.file in each]
    if len(choices) > 1:
        names = [each[0] for each in choices]
        raise AdapterError("ambiguous", f"{target.service} is in {', '.join(names)}: say which.", names)
    return choices[0]


def _variables(live: Repository, file: str) -> set[str]:
    """Only the names are kept. Even a forbidden .env decides whether a default counts."""
    names: set[str] = set()
    for folder in PurePosixPath(file).parents:
        with suppress(OSError):
            text = (live.root / folder / ".env").read_text(encoding="utf-8-sig", errors="replace")
            names |= set(re.findall(r"(?m)^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*[=:][ \t]*\S", text))
    return names

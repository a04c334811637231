"""Works out which host is meant: from `plex@nas`, from "on nas", or from where the name is found."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from tonttu.core.errors import Problem
from tonttu.core.gate import InnerCalls, OnHost
from tonttu.core.place import qualified, unqualified
from tonttu.core.principal import Scope
from tonttu.core.tool import LOCAL_HOST
from tonttu.core.turn import Turn
from tonttu.features.homelab.adapter import AdapterProblem, fetch
from tonttu.services import Services
from tonttu.store.subjects import last_seen_containers
from tonttu.tools.fanout import across
from tonttu.tools.hosts import Hosts
from tonttu_adapter.names import means_everything, resolve
from tonttu_adapter.schema import ContainerList, ContainerSummary, Failure

C = TypeVar("C", bound=ContainerSummary)

LISTING = "list_containers"
# What is quoted is text to search for, and an `@` before a dot or a colon is a mail address or a digest.
# Each branch is tried at every character, so none may read far before it fails.
_HOST_MENTION = re.compile(
    r"""["“„`].{0,200}?["”“`]|(?<!\s)\s*+@(?P<marked>[a-z][a-z0-9-]*)(?=[\s,;?!'’]|\.?$|\.\s)"""
    r"|(?:^|(?<!\s)\s++)(?:on|at|auf|sur) (?:(?:the|my|our|dem|le) )?(?:host )?"
    r"(?P<told>[a-z][a-z0-9-]*)(?![\w@/:-]|\.\w)",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"(?:\w+://)?(?P<host>[a-z][\w.-]*)?(?::?(?P<port>\d{2,5}))?(?:/.*)?", re.IGNORECASE)


def without_host(
    hosts: Hosts, text: str, *, is_strict: bool = True, beside: str | None = None
) -> tuple[str, str | None]:
    """The text less its mentions of a host, and that host.

    When strict, raises `Problem` for two hosts, and for an unknown one where only a host can stand.
    Otherwise such a text stays as it is. Where there are words to search for, `beside` is the container's
    name as typed: among the others, `root@nas` names no host, and `@word` only one that exists.
    """
    found: dict[str, None] = {}

    def take(mention: re.Match[str]) -> str:
        marked, told = (mention["marked"] or "").lower(), (mention["told"] or "").lower()
        stands_alone = mention[0][0].isspace() or mention.start() == 0
        is_a_word = marked and beside is not None and text[: mention.end()].split()[-1] != beside
        if is_a_word and not (stands_alone and marked in hosts):
            return mention[0]
        if marked in hosts or (told in hosts and hosts.are_several):
            found[marked or told] = None
            return ""
        if is_strict and marked and (stands_alone or " " not in text[: mention.start()]):
            hosts.link(marked)
        return mention[0]

    rest = _HOST_MENTION.sub(take, text).strip()
    if len(found) > 1 and is_strict:
        raise Problem(f"That names {' and '.join(found)}: take one host at a time.")
    return (rest, next(iter(found))) if len(found) == 1 else (text, None)


def placed(container: C, host: str) -> C:
    """With the host in its id, so that the containers of all hosts can be searched as one list."""
    return (
        container
        if host == LOCAL_HOST
        else container.model_copy(update={"id": qualified(container.id, host)})
    )


def host_of(container: ContainerSummary) -> str:
    return unqualified(container.id)[1]


def full_name(container: ContainerSummary) -> str:
    return qualified(container.name, host_of(container))


def by_host(containers: Sequence[ContainerSummary]) -> dict[str, list[ContainerSummary]]:
    hosts: dict[str, list[ContainerSummary]] = {}
    for container in containers:
        hosts.setdefault(host_of(container), []).append(container)
    return hosts


def called(names: Sequence[str], containers: Sequence[ContainerSummary]) -> list[ContainerSummary]:
    """The containers that have these full names, or else those of such projects."""
    return [each for each in containers if full_name(each) in names] or [
        each for each in containers if each.project and qualified(each.project, host_of(each)) in names
    ]


@dataclass(frozen=True)
class Inventory:
    hosts: Sequence[str]
    containers: list[ContainerSummary]
    """Each is `placed`. Those of a host that gave no answer are as the watch last saw them."""
    silent: Mapping[str, Problem]
    is_blind: bool
    """No host has answered."""

    def has(self, name: str) -> bool:
        """Surely enough to tell a name from any other word, as "quick" only begins like quickwit."""
        return bool(resolve(name, self.containers, guess=False).matches)


@dataclass(frozen=True)
class Location:
    host: str
    is_the_host: bool = False
    """The name is the host's own, and no container's."""
    is_guess: bool = False
    """The name is nowhere, so this machine is left to say so."""
    nearest: Sequence[str] = ()
    """Names on other hosts that it may have meant."""


class OnSeveralHosts(AdapterProblem):
    def __init__(self, name: str, hosts: Sequence[str]) -> None:
        self.hosts = hosts
        candidates = [f"{name}@{host}" for host in hosts]
        message = f"{name} is on {len(hosts)} hosts: say {' or '.join(candidates)}."
        super().__init__(Failure(kind="ambiguous", message=message, candidates=candidates))


async def take_inventory(services: Services, caller: Turn | InnerCalls, only: str | None = None) -> Inventory:
    hosts = services.hosts

    async def ask(host: str) -> ContainerList:
        return await fetch(OnHost(caller, host), LISTING, ContainerList)

    containers, silent = [], {}
    answers = await across(hosts, ask, [only] if only else hosts.offering(LISTING))
    for host, answer in answers.items():
        if isinstance(answer, ContainerList):
            containers += [placed(each, host) for each in answer.containers]
        elif host in hosts.offering(LISTING):
            silent[host] = answer
            if hosts.are_several and caller.origin.principal.may(Scope.HOMELAB):
                containers += [
                    placed(each, host) for each in await last_seen_containers(services.database, host)
                ]
    return Inventory(hosts.names, containers, silent, is_blind=bool(silent) and len(silent) == len(answers))


def locate(inventory: Inventory, names: str) -> Location:
    """Takes a name, or several with commas between them. Raises `Problem` unless they are on one host."""
    if names.lower() in inventory.hosts and all(
        each.name.lower() != names.lower() for each in inventory.containers
    ):
        return Location(names.lower(), is_the_host=True)
    parts = [part.strip() for part in names.split(",") if part.strip()]
    homes = [found for part in parts if (found := set(map(host_of, _meant(part, inventory.containers))))]
    if not homes:
        nearest = resolve(names, inventory.containers).nearest
        elsewhere = [
            full_name(c) for c in inventory.containers if c.name in nearest and host_of(c) != LOCAL_HOST
        ]
        return Location(LOCAL_HOST, is_guess=True, nearest=elsewhere)
    common = [host for host in inventory.hosts if all(host in home for home in homes)]
    if not common:
        raise Problem("Those are on different hosts: take one host at a time.")
    if len(common) > 1:
        raise OnSeveralHosts(names, common)
    return Location(common[0])


async def find_host(services: Services, caller: InnerCalls, typed: str) -> tuple[str, str | None]:
    """A tool's `name` less its host, and the host that it names or is on. No host, if it means everything."""
    name, host = without_host(services.hosts, typed)
    if host:
        return name, host
    if not name or means_everything(name):
        return "", None
    location = locate(await take_inventory(services, caller), name)
    return "" if location.is_the_host else name, location.host


def _meant(name: str, containers: Sequence[ContainerSummary]) -> Iterator[ContainerSummary]:
    if matches := resolve(name, containers).matches:
        yield from matches
    elif address := _ADDRESS.fullmatch(name.removeprefix("port ")):
        for each in containers:
            if address["host"] in each.hosts or any(str(p.host_port) == address["port"] for p in each.ports):
                yield each

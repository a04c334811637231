"""Finds the containers that a question names."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import OSA

from tonttu.core.place import qualified
from tonttu.features.homelab.locating import host_of
from tonttu.features.reading.words import Meaning, Word, is_listed
from tonttu_adapter.names import image_name, resolve, squashed
from tonttu_adapter.schema import ContainerSummary

Containers = list[ContainerSummary]

_LONGEST_NAME_WORDS = 4
_LONGEST_ENDING = 5
_CLOSE_WORDS = 2
_ROLES = {
    Meaning.DATABASE: re.compile(r"postgres|pgvect|mysql|mariadb|mongo|database|db\b|\bpg\b"),
    Meaning.CACHE: re.compile(r"redis|valkey|memcached|cache"),
    Meaning.PROXY: re.compile(r"traefik|caddy|nginx|haproxy|swag|proxy"),
    Meaning.VPN: re.compile(r"gluetun|wireguard|tailscale|vpn"),
}


@dataclass(frozen=True)
class Mentions:
    containers: Containers
    other_words: list[Word]
    words_beside: list[Word]
    """Those that stand by a name, or hang on it as in "the database of immich"."""


def find_mentions(words: Sequence[Word], inventory: Containers) -> Mentions:
    """Tries the surest way first. An everyday word such as "web" is a name only if there is no other."""
    index = _Index(inventory)
    lookups = [index.exactly, index.nearly]
    if not any(Meaning.PRONOUN in word.meanings for word in words):
        lookups.append(index.everyday)
    mentions = (_scan(words, lookup) for lookup in lookups)
    return next((found for found in mentions if found.containers), Mentions([], list(words), []))


def _scan(words: Sequence[Word], lookup: Callable[[Sequence[Word]], Containers]) -> Mentions:
    groups: dict[int, Containers] = {}
    other_words, words_beside = [], list[Word]()
    place = 0
    while place < len(words):
        for length in range(min(_LONGEST_NAME_WORDS, len(words) - place), 0, -1):
            phrase = words[place : place + length]
            # "the plex server" is not about a container called server.
            is_qualified = length == 1 and is_listed(phrase[0]) and place and not words[place - 1].meanings
            # "is it back up?" is not about one called backup.
            ends_in_state = length > 1 and phrase[-1].text in ("up", "down")
            if not (is_qualified or ends_in_state) and (found := lookup(phrase)):
                groups[place] = found
                words_beside += [*words[max(place - 2, 0) : place], *words[place + length :][:1]]
                place += length
                break
        else:
            other_words.append(words[place])
            place += 1
    groups = _without_strays(groups, words)
    named = _combined(list(groups.values()), max(groups) - min(groups) <= _CLOSE_WORDS) if groups else []
    return Mentions(named, other_words, words_beside)


def _without_strays(groups: dict[int, Containers], words: Sequence[Word]) -> dict[int, Containers]:
    """In "immich says that its worker has died", the worker of another project is not meant."""
    proper = {
        place: group
        for place, group in groups.items()
        if any(_is_proper_name(words[place].text, container) for container in group)
    }
    families = {_family(container) for group in proper.values() for container in group}
    return {
        place: group
        for place, group in groups.items()
        if not proper
        or any(abs(place - other) <= _CLOSE_WORDS for other in proper)
        or families.intersection(map(_family, group))
    }


def _is_proper_name(word: str, container: ContainerSummary) -> bool:
    """As against a service's name, which often tells only its role."""
    is_role = word == (container.service or "").lower() and word not in image_name(container).lower()
    return not is_role or word in (container.name.lower(), container.project)


def narrowed(containers: Containers, words: Sequence[Word], inventory: Containers) -> Containers:
    """For "its database" or "the web container": those that the words fit, among or beside `containers`."""
    roles = [pattern for meaning, pattern in _ROLES.items() if any(meaning in w.meanings for w in words)]
    texts = {word.text for word in words if word.meanings}

    def fits(container: ContainerSummary) -> bool:
        own_name = (container.service or container.name).lower()
        described = f"{own_name} {image_name(container)}".replace("_", " ")
        return own_name in texts or any(role.search(described) for role in roles)

    fitting = [container for container in inventory if fits(container)]
    families = {_family(container) for container in containers}
    related = [container for container in fitting if _family(container) in families]
    return related or containers or fitting


def _combined(groups: list[Containers], are_close: bool) -> Containers:
    """The database in "immich postgres", all of immich in "immich is down, though postgres is up"."""
    if common := [container for container in groups[0] if all(container in group for group in groups[1:])]:
        stacks = [group for group in groups if len(set(map(_family, group))) == 1]
        return common if are_close else max(stacks, key=len, default=common)
    return list({container.id: container for group in groups for container in group}.values())


def _family(container: ContainerSummary) -> str:
    return qualified(container.project or re.split(r"[-_.]", container.name)[0], host_of(container))


class _Index:
    """Sifts the words quickly, and leaves doubtful ones to the adapter's own `resolve`."""

    def __init__(self, inventory: Containers) -> None:
        self._inventory = inventory
        self._named: dict[str, Containers] = {}
        # The surer way of naming comes later, and replaces the less sure.
        self._add((owner, c) for c in inventory for owner in c.image.split("/")[-2:-1])
        self._add((part, c) for c in inventory for part in re.split(r"[-_.]", c.name) if len(part) > 2)
        self._add((host.partition(".")[0], c) for c in inventory for host in c.hosts)
        self._add((image_name(c), c) for c in inventory)
        self._add((alias, c) for c in inventory for alias in (c.image, c.id[:12], c.service, *c.hosts))
        self._add((alias, c) for c in inventory for alias in {c.name, c.project})
        self._add((f"{c.project}/{c.service}", c) for c in inventory if c.service)
        self._by_port = _grouped((str(port.host_port), c) for c in inventory for port in c.ports)

    def exactly(self, phrase: Sequence[Word]) -> Containers:
        text = "".join(word.text for word in phrase)
        if len(phrase) == 1 and phrase[0].meanings:
            # "crashplan" only starts like a word of the vocabulary.
            return [] if is_listed(phrase[0]) else self._called(text)
        if text.isdecimal():
            return self._by_port.get(text, []) if len(phrase) == 1 and len(text) > 1 else []
        if address := re.fullmatch(r"([\w.-]+?)(?::(\d+))?(?:/.*)?", text):
            host, port = address.groups()
            return (
                self._named.get(squashed(text))
                or self._by_port.get(port)
                or self._named.get(squashed(host))
                or (self._called(host.partition(".")[0]) if host.count(".") > 1 else [])
            )
        return self._named.get(squashed(text), [])

    def nearly(self, phrase: Sequence[Word]) -> Containers:
        if len(phrase) > 2 or all(word.meanings for word in phrase):
            return []
        typed = squashed("".join(word.text for word in phrase))
        is_close = len(typed) > 3 and process.extractOne(
            typed, self._named.keys(), scorer=OSA.distance, score_cutoff=2
        )
        if is_close and (found := resolve(" ".join(word.text for word in phrase), self._inventory).matches):
            return found
        # Many languages put an ending on a name: "jellyfinissä".
        stems = [
            typed[:-cut] for cut in range(1, _LONGEST_ENDING + 1) if len(phrase) == 1 and typed.isalpha()
        ]
        return next((self._named[stem] for stem in stems if len(stem) > 4 and stem in self._named), [])

    def everyday(self, phrase: Sequence[Word]) -> Containers:
        return self._called(phrase[0].text) if len(phrase) == 1 else []

    def _called(self, text: str) -> Containers:
        return [c for c in self._inventory if text in (c.name.lower(), c.project)]

    def _add(self, aliases: Iterable[tuple[str | None, ContainerSummary]]) -> None:
        self._named |= _grouped((squashed(alias), container) for alias, container in aliases if alias)


def _grouped(pairs: Iterable[tuple[str, ContainerSummary]]) -> dict[str, Containers]:
    groups: defaultdict[str, dict[str, ContainerSummary]] = defaultdict(dict)
    for key, container in pairs:
        groups[key][container.id] = container
    return {key: list(group.values()) for key, group in groups.items()}

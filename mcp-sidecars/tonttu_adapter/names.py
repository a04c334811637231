"""Works out which container a name means, as people and models type it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from rapidfuzz.distance import OSA

from tonttu_adapter.errors import AdapterError
from tonttu_adapter.schema import ContainerSummary

_MOST_NAMED = 8
_LONGEST_NAME = 256
# Real programs that are a slip of the finger, or a few more letters, away from another one.
_NEVER_A_TYPO = re.compile(
    "radarr|readarr|sonarr|lidarr|bazarr|tdarr|mysql|mssql|postgres|postgrest|redis|redict|mongo|minio|loki|"
    "nginx|node|plex|emby|gitea|vault|kuma|komga|kafka|code|mail|home|next|open|photo"
)
# "postgres-exporter" works beside postgres, and is not it.
_COMPANIONS = frozenset(("exporter", "backup", "backups", "commander", "insight", "express"))
_WORD = re.compile(r"[^\W\d_]+|\d+")
_FILLER = re.compile(r"(?i)^(?:the|my|container) | (?:container|service|stack|project)$")
_TASK_ENDING = re.compile(r"\.\w+\.[a-z0-9]{25}$|\.\d+$")
_EVERYTHING = ("all", "*", "any", "none", "null", "all containers")


@dataclass(frozen=True)
class Resolution:
    """One match is an answer and several are candidates. With none, `nearest` may help."""

    matches: list[ContainerSummary]
    nearest: list[str] = field(default_factory=list)


def resolve(name: str, containers: Sequence[ContainerSummary], *, guess: bool = True) -> Resolution:
    """Try each way of naming a container, the surest first, and stop at the first that fits any."""
    query = _FILLER.sub("", name[:_LONGEST_NAME].strip()).strip("/\"'`")
    if not squashed(query):
        return Resolution([])
    for fits in (*_WAYS, *_GUESSES) if guess else _WAYS:
        if matches := [container for container in containers if fits(query, container)]:
            # What `compose run` left behind does not compete with the service itself.
            return Resolution([match for match in matches if not match.one_off] or matches)
    return Resolution([], _nearest(query, containers))


def find_one(name: str, containers: Sequence[ContainerSummary]) -> ContainerSummary:
    matches = _matches_or_fail(name, containers)
    if len(matches) == 1:
        return matches[0]
    names = sorted(match.name for match in matches)
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    message = f'"{name[:80]}" could be {", ".join(names[:_MOST_NAMED])}{more}; name one of them.'
    raise AdapterError("ambiguous", message, names[:_MOST_NAMED])


def find_all(name: str | None, containers: Sequence[ContainerSummary]) -> list[ContainerSummary]:
    """A whole project, else whatever the name fits. No name means every container."""
    if not name or (means_everything(name) and all(each.name != name for each in containers)):
        return list(containers)
    wanted = squashed(name)
    project = [each for each in containers if each.project and squashed(each.project) == wanted]
    if project:
        return project + [each for each in containers if each.name == name and each not in project]
    return _matches_or_fail(name, containers)


def means_everything(name: str) -> bool:
    return name.lower() in _EVERYTHING


def _matches_or_fail(name: str, containers: Sequence[ContainerSummary]) -> list[ContainerSummary]:
    found = resolve(name, containers)
    if found.matches:
        return found.matches
    hint = (
        f"the nearest: {', '.join(found.nearest)}"
        if found.nearest
        else "list the containers to see their names"
    )
    raise AdapterError("not_found", f'No container is called "{name[:80]}"; {hint}.', found.nearest)


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))


def squashed(text: str) -> str:
    return "".join(_words(text))


def image_name(container: ContainerSummary) -> str:
    return re.split(r"[:@]", container.image.rpartition("/")[2])[0]


def _full_service(container: ContainerSummary) -> str:
    return f"{container.project}/{container.service}" if container.service else ""


def _aliases(container: ContainerSummary) -> list[str]:
    aliases = (container.name, container.service, container.project, _full_service(container))
    return [alias for alias in (*aliases, image_name(container)) if alias]


def _same(query: str, alias: str | None) -> bool:
    return alias is not None and squashed(query) == squashed(alias) and _numbers(query) == _numbers(alias)


def _numbers(text: str) -> list[str]:
    return re.findall(r"\d+", text)


def _own_words(query: str, container: ContainerSummary) -> tuple[str, ...]:
    """The words that it goes by; none if it only accompanies what was asked for."""
    words = _words(f"{container.name} {_full_service(container)}")
    return () if _COMPANIONS.intersection(words).difference(_words(query)) else words


def _has_words(query: str, container: ContainerSummary) -> bool:
    words = _own_words(query, container)
    return bool(words) and not query.isdigit() and set(_words(query)) <= {*words, image_name(container)}


def _is_typo(query: str, alias: str) -> bool:
    typed, real = squashed(query), squashed(alias)
    allowed = 2 if len(typed) >= 9 and typed[:1] == real[:1] else 1
    if _NEVER_A_TYPO.fullmatch(typed) or OSA.distance(typed, real, score_cutoff=allowed) > allowed:
        return False
    if len(real) < 4:
        return len(real) == 3 and real.isalpha() and sorted(typed) == sorted(real)
    # Numbers and very short words are what tell siblings apart: db1 and db2, worker-a and worker-b.
    return (
        _numbers(query) == _numbers(alias)
        and all(word in _words(alias) for word in _words(query) if len(word) <= 3)
        and all(typed.endswith(word) for word in _words(alias)[-1:] if len(word) <= 3)
    )


def _has_typo(query: str, container: ContainerSummary) -> bool:
    # One more letter after a word of the name is a sibling's mark: "workerb" is not worker-a.
    words = [word for word in _own_words(query, container) if word != squashed(query)[:-1]]
    return any(_is_typo(query, alias) for alias in (*_aliases(container), *words))


def _begins(query: str, container: ContainerSummary) -> bool:
    typed = squashed(query)
    if len(typed) < 4 or _NEVER_A_TYPO.fullmatch(typed) or not typed.isalpha():
        return False
    return any(word.startswith(typed) for word in _own_words(query, container))


_WAYS: tuple[Callable[[str, ContainerSummary], bool], ...] = (
    lambda query, container: query == container.name,
    lambda query, container: _same(query, container.name),
    lambda query, container: container.is_service and _TASK_ENDING.sub("", query) == container.name,
    lambda query, container: _same(query, _full_service(container)) or _same(query, container.service),
    lambda query, container: _same(query, container.project),
    lambda query, container: (
        len(query) >= 4 and not query.isalpha() and container.id.startswith(query.lower())
    ),
    lambda query, container: query.lower() in (container.image, *container.hosts),
    lambda query, container: _same(query, image_name(container)) or _has_words(query, container),
    lambda query, container: _is_typo(query, container.name) or _is_typo(query, container.service or ""),
)
_GUESSES = (_has_typo, _begins)


def _nearest(query: str, containers: Sequence[ContainerSummary]) -> list[str]:
    typed = squashed(query)

    def likeness(container: ContainerSummary) -> float:
        aliases = [squashed(alias) for alias in _aliases(container)]
        return max(0.7 if typed in alias else OSA.normalized_similarity(typed, alias) for alias in aliases)

    ranked = sorted((-likeness(container), container.name) for container in containers)
    return [name for score, name in ranked[:3] if -score >= 0.4]

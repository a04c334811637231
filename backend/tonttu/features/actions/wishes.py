"""Tells an order ("restart jellyfin") from a question about one ("why did jellyfin restart?")."""

import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tonttu.features.reading.clauses import read_clauses
from tonttu.features.reading.words import read_words
from tonttu_adapter.changes.schema import Action

# An order is short. Longer text is a story or a pasted log, and a verb in it is nobody's wish.
_LONGEST_ORDER = 240
_MOST_REASONS = 2
_POLITE = re.compile(
    r"^(?:(?:please|pls|plz|hey|hi|ok|okay|yes|yeah|so|then|now|just|kindly|tonttu|bitte|go ahead and|always|"
    r"automatically|you (?:may|can)|(?:can|could|would|will) (?:you|u)|i (?:want|need|would like|'d like)"
    r"(?: you)? to|i'd like(?: you)? to|let'?s|try(?: to)?|run|sudo|docker(?: compose)?)\s+)*"
)
_VERBS = {
    Action.RESTART: r"re-?start|reboot|bounce|red[eé]marrer?|reiniciar?|riavvia|herstart",
    Action.START: r"start(?: up)?|bring up|spin up|(?:turn|switch) on|d[eé]marrer?|starte",
    Action.STOP: r"stop|kill|halt|shut ?down|take down|bring down|(?:turn|switch) off|arr[eê]te|stoppe",
}
_SPLIT_VERBS = {
    Action.RESTART: r"starte? (.+) neu|give (.+) a (?:restart|kick)|käynnistä (.+) uudelleen",
    Action.START: r"(?:bring|start) (.+?) (?:back up|back|up)|(?:turn|switch) (.+?) (?:back )?on",
    Action.STOP: r"(?:shut|take|bring) (.+) down|(?:turn|switch) (.+) off",
}
_COURTESY = r"(?:please|pls|plz|now|right now|for now|then|again|for me|thanks|thank you|too|bitte)"
_TRAILER = re.compile(rf"(?: {_COURTESY})+$")
_ADDRESSED = re.compile(r"\b(?:please|pls|plz|kindly|bitte|you|u|go ahead|let'?s)\b")
_OUTCOME = re.compile(
    r"^(?:because |so that )?(?:still|nothing|already|same)\b|^(?:and|but) .*\b(?:is|was|still)\b"
    r"|\b(?:same (?:thing|result|error)|no (?:luck|change|joy)|(?:didn'?t|doesn'?t) help)\b"
    r'|["“][^"”]*[.,:;] .*["”]'  # A line of a log is quoted.
)
_FORBIDS = re.compile(r"\b(?:don'?t|do not|never)\W*$")
_ARTICLES = re.compile(r"^(?:(?:the|my|our|whole|entire|container|project|stack) )+")
_KINDS = re.compile(r" (?:containers?|services?|stack|project)$")
_CONDITION = re.compile(r"\b(?:when(?:ever)?|if|every time|each time)\b")
_LATER = re.compile(
    r"\b(?:every\b|everyday|each|daily|nightly|weekly|hourly|tonight|tomorrow|later|not (?:now|yet)|"
    r"at \d|at (?:noon|midnight)|in (?:\d|an? ))"
)
_BETWEEN_NAMES = re.compile(r"(?:^|[, ])and |,| & ")
_QUALIFIER = re.compile(rf"{_CONDITION.pattern}|{_LATER.pattern}|\bbut\b")
_PLURAL_SUBJECT = re.compile(r"(\S+) (?:and|&|are|were|have)\b")
_LEAD_IN = re.compile(r"^(?:(?:but|and|only|because|so that|from now on|do (?:it|that)) )*")
_DESTROY = r"(?:delete|remove|rm|rmi|prune|purge|wipe|destroy|erase|nuke|drop|clean ?up|get rid of|uninstall)"
_SWEEPING = r"(?:(?:all|of|the|my|every|any|old|unused|dangling|stopped|docker|-\w+) )*"
_THING = re.compile(
    rf"{_SWEEPING}(?:([\w.:/-]+)(?:'s)? )?(?:data |config )?(volume|image|container|network)(s?)"
    r"(?: (?:of |for |called |named )?(?:the )?([\w.:/-]+))?(?: (?:to|and|that) .*)?"
)
_DOCKER_DELETION = re.compile(r"(volume|image|container|network|system|builder) (rm|prune)\b ?(.*)")


@dataclass(frozen=True)
class Order:
    action: Action
    names: list[str]
    """As they were typed. "it" is among them as it is."""
    has_condition: bool = False
    is_for_later: bool = False
    stands_alone: bool = True
    """The message says nothing else."""


@dataclass(frozen=True)
class Deletion:
    command: str
    container: str = ""
    """Set if it is a deletion only provided that this names a container."""


def read_order(text: str, is_name: Callable[[str], bool]) -> Order | None:
    """Only `is_name` tells the list in "restart sonarr, radarr" from the aside in "restart plex, dude"."""
    clauses = _with_list_joined(_clauses(text), is_name)
    for clause in _commanding(clauses):
        head = _LATER.split(_CONDITION.split(clause)[0])[0].strip()
        if found := _verb_and_object(_TRAILER.sub("", head)):
            has_condition, is_for_later = (_limits(cue, clause, clauses) for cue in (_CONDITION, _LATER))
            stands_alone = len(read_clauses(text).each) == 1
            return Order(found[0], _names(found[1]), has_condition, is_for_later, stands_alone)
    return None


def may_be_order(text: str) -> bool:
    """Whether it is worth asking Docker for the names."""
    return bool(read_order(text, lambda _: False) or read_order(text, lambda _: True))


def _names(listed: str) -> list[str]:
    # A courtesy goes even if it stands alone, as "thanks" is one slip of the finger from "thanos".
    parts = (_TRAILER.sub("", f" {part.strip()}").strip() for part in _BETWEEN_NAMES.split(listed))
    return [_KINDS.sub("", _ARTICLES.sub("", part)).strip("\"'“”") for part in parts if part]


def _with_list_joined(clauses: list[str], is_name: Callable[[str], bool]) -> list[str]:
    """The commas of a list have cut it into clauses."""
    for place, clause in enumerate(clauses):
        if _verb_and_object(_POLITE.sub("", clause)):
            end = place + 1 + _length_of_list(clauses[place + 1 :], is_name)
            return [*clauses[:place], ",".join(clauses[place:end]), *clauses[end:]]
    return clauses


def _length_of_list(clauses: list[str], is_name: Callable[[str], bool]) -> int:
    """An unknown word stays in, so that it is not dropped in silence, unless it is alone as "dude" is."""
    length, is_list = 0, False
    for clause in clauses:
        head, *qualifiers = _QUALIFIER.split(clause)
        names = [] if _LEAD_IN.fullmatch(head) else _names(head)
        unknown = [name for name in names if not is_name(name)]
        if not names or not all(map(_is_one_strange_word, unknown)):
            break
        length += 1
        is_list = is_list or bool(qualifiers) or len(unknown) < len(names)
    # In "stop a, b, c and d are fine", b may belong to either half.
    subject = _PLURAL_SUBJECT.match(" ".join(clauses[length:]))
    return length if is_list and not (subject and is_name(subject[1])) else 0


def _is_one_strange_word(text: str) -> bool:
    return [word.is_strange for word in read_words(text)] == [True]


def _limits(cue: re.Pattern[str], order: str, clauses: list[str]) -> bool:
    """A time is set in "every night, restart it", while "it hangs every night, restart it" gives a reason."""
    return bool(cue.search(order)) or any(cue.match(_LEAD_IN.sub("", each)) for each in clauses)


def read_deletion(text: str) -> Deletion | None:
    as_typed = {word.lower(): word for word in re.findall(r"[\w.:/-]*\w", text)}

    def command(*words: str) -> str:
        return shlex.join(["docker", *words[:2], *(as_typed.get(word, word) for word in words[2:])])

    for clause in _commanding(_clauses(text)):
        if typed := _DOCKER_DELETION.fullmatch(clause):
            return Deletion(command(typed[1], typed[2], *typed[3].split()))
        if not (match := re.fullmatch(rf"{_DESTROY} (.+)", _TRAILER.sub("", clause))):
            continue
        if thing := _THING.fullmatch(match[1]):
            kind, name = thing[2], thing[4] or thing[1]
            if thing[3] and not name:
                return Deletion(f"docker {kind} prune")
            return Deletion(command(kind, "rm", name if name and not thing[3] else "NAME"))
        if re.fullmatch(r"docker|everything|the system", match[1]):
            return Deletion("docker system prune")
        name = _KINDS.sub("", re.sub(f"^{_SWEEPING}", "", match[1]))
        return Deletion(command("container", "rm", name), name)
    return None


def _clauses(text: str) -> list[str]:
    """Each with what runs on from it, or "restart it but not now" would be an order."""
    stretches = read_clauses(text).stretches if len(text) <= _LONGEST_ORDER else ()
    # After an order, "since" means "because".
    parts = (part for each in stretches for part in each.split(" since "))
    return list(filter(None, (" ".join(each.replace("`", "").rstrip("?").split()) for each in parts)))


def _commanding(clauses: list[str]) -> Iterator[str]:
    """People tell what they did in the imperative too: "restart it, works for a minute, same thing"."""
    for place, clause in enumerate(clauses):
        after = clauses[place + 1 :]
        is_told = len(after) > _MOST_REASONS or any(map(_OUTCOME.search, after))
        is_forbidden = place > 0 and _FORBIDS.search(clauses[place - 1])
        if _ADDRESSED.search(clause) or not (is_told or is_forbidden):
            yield _POLITE.sub("", clause)


def _verb_and_object(clause: str) -> tuple[Action, str] | None:
    for action, pattern in _SPLIT_VERBS.items():
        if match := re.fullmatch(pattern, clause):
            return action, next(filter(None, match.groups()))
    for action, verbs in _VERBS.items():
        if match := re.fullmatch(rf"(?:{verbs}) (.+)", clause):
            return action, match[1]
    return None

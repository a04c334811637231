"""What is to be changed, from a command or from plain words."""

import re
from dataclasses import dataclass

from tonttu.features.reading.clauses import tells_of_aftermath
from tonttu_adapter.patching.names import Fix

PRONOUNS = ("it", "its", "that", "this")

_ASKING = r"let'?s|(?:can|could|would|will) you|i(?: want|'d like)(?: you)? to"
_POLITE = rf"(?:(?:please|pls|now|ok|hey|tonttu|{_ASKING}),? )*"
_ENDING = r"(?: in (?P<path>\S+\.ya?ml))?(?:,? (?:please|thanks|thank you))?[.!?]*"
_FILLER = "a|an|the|my|of|for|on|in|to|at|with|up|down|back|container|service|docker"
_SET = "set|change|make|update|switch"
_MORE = "raise|increase|bump|up|double"
_RESIZE = f"{_MORE}|lower|reduce|decrease|limit|cap|give"
_NUMBER = r"\d+(?:[.,]\d+)?"
_SIZE = rf"{_NUMBER} ?(?:[kmgt](?:i?b|i)?|(?:meg|gig)(?:s|abytes?)?)"
_MEMORY = r"(?:memory|mem|ram)(?:[ _]limit)?"
_TAG = r"(?:[\w./:-]+:)?[\w.-]+"
_NETWORK = rf"(?!(?:{_FILLER}|missing) )[\w.-]+"


@dataclass(frozen=True)
class _Order:
    """It fits if just one word, the service's name, is left once the value and the known words are out."""

    fix: Fix
    verbs: str
    cue: str
    values: tuple[str, ...]
    """Tried in turn, each with the value as its group. An empty one lets it be left out."""
    words: str = ""

    def read(self, verb: str, said: str) -> tuple[str, str] | None:
        if not (re.fullmatch(self.verbs, verb) and re.search(_whole(self.cue), said)):
            return None
        if self.fix is not Fix.PORT:
            said = re.sub(_whole(rf"from (?:{_SIZE}|\S+)(?= to )"), "", said)
        searches = (re.search(_whole(pattern) if pattern else "^", said) for pattern in self.values)
        if not (found := next(filter(None, searches), None)):
            return None
        rest = f"{said[: found.start()]} {said[found.end() :]}"
        name = re.sub(_whole(f"{self.words}|{_FILLER}"), "", rest).strip()
        is_name = re.fullmatch(rf"(?i)(?!(?:me|us|{_NUMBER}|{_SIZE})$)[\w.@-]+", name)
        return (name, ":".join(filter(None, found.groups()))) if is_name else None


def _whole(words: str) -> str:
    return rf"(?i)(?<!\S)(?:{words})(?!\S)"


_OF_MEMORY = f"{_MEMORY}|limit|cap|max|more"
_ORDERS = (
    _Order(
        Fix.LOGS,
        f"{_SET}|{_RESIZE}|add|enable|turn|configure",
        "log (?:rotation|size)",
        (f"({_SIZE})", ""),
        "log|rotation|size|limit|max",
    ),
    _Order(Fix.LOGS, "rotate|limit|cap", "logs?", (f"({_SIZE})", ""), "logs?|max"),
    _Order(Fix.MEMORY, f"{_MORE}|give", _MEMORY, (rf"(by {_SIZE}|{_SIZE} more)",), _OF_MEMORY),
    _Order(
        Fix.MEMORY,
        f"{_SET}|{_RESIZE}|add|allow",
        "mem(?:ory)?[ _]limit",
        (f"({_SIZE}|{_NUMBER})",),
        _OF_MEMORY,
    ),
    _Order(Fix.MEMORY, f"{_SET}|{_RESIZE}|allow", _MEMORY, (f"({_SIZE})",), _OF_MEMORY),
    _Order(Fix.MEMORY, _RESIZE, rf"{_NUMBER} ?(?:[mg]i?b|g|gigs?)", (f"({_SIZE})",), _OF_MEMORY),
    _Order(Fix.MEMORY, _MORE, _MEMORY, ("",), _OF_MEMORY),
    _Order(Fix.MEMORY, "give|allow", f"more {_MEMORY}", ("",), _OF_MEMORY),
    _Order(
        Fix.PORT,
        f"{_SET}|move|publish|expose|put|run|use|give",
        "port",
        (r"(?:from )?(?:port )?(\d+) to (?:port )?(\d+)", r"(\d+)", "(?:another|free|different) port"),
        "port|host|published|listen",
    ),
    _Order(
        Fix.RESTART,
        f"{_SET}|add|give",
        "restart:?",
        (r"(always|no|unless[ -]stopped|on[ -]failure(?::\d+)?)", r"policy to (\S+)", "policy|automatically"),
        "restart:?|policy",
    ),
    _Order(
        Fix.NETWORK,
        "add|connect|attach|join|put",
        "network",
        (f"network ({_NETWORK})", f"({_NETWORK}) (?:docker )?network"),
        "missing",
    ),
    _Order(
        Fix.IMAGE,
        f"{_SET}|upgrade|downgrade|bump|pin",
        "image|tag|(?<!latest )(?<!newest )version",
        (rf"(?:to|at) (?:the )?(?:version |tag )?({_TAG})",),
        "image|tag|version",
    ),
    _Order(
        Fix.IMAGE,
        "update|upgrade|downgrade|bump|pin",
        "to|at",
        (rf"(?:to|at) ((?=\S*\d){_TAG}|latest|stable)",),
    ),
    _Order(Fix.IMAGE, "switch|roll|revert", "to", (r"to (v?\d+[.-][\w.-]+)",)),
)
_VERBS = frozenset(verb for order in _ORDERS for verb in order.verbs.split("|"))
_EDIT = rf"{_POLITE}(?:add|change|set|edit|remove|delete|rename|replace|update|fix|enable|disable|open a)\b"
_OF_GIT = (
    r"\b(?:compose|repo|repository|pull request|dockerfile|health ?check|env(?:ironment)? var\w*|cpu limit)\b"
    r"|\w\.(?:ya?ml|toml|conf|cfg|ini|json|py|js|ts|sh)\b"
)
_OF_TONTTU = r"://|(?<!\S)(?:skill|schedule|workflow|note|reminder|runbook|alert|threshold)s?(?![\w-])"


@dataclass(frozen=True)
class Wish:
    words: str
    fix: Fix | None = None
    """None for a change that a model must write."""
    name: str = ""
    value: str = ""
    path: str = ""

    @property
    def command(self) -> str:
        exact = [self.fix or "", self.name, self.value, self.path and f"in {self.path}"]
        return f"/change {' '.join(filter(None, exact)) if self.fix else self.words}"


def read_command(text: str) -> Wish:
    """`memory jellyfin 2g in media/compose.yaml`, or else plain words."""
    value = r"[\w.:/+-]+?|\+?[\d.,]+ [kmgt]i?b"
    exact = rf"(?i)({'|'.join(Fix)}) (?!in )([\w.@-]+)(?: ({value}))?(?: in (\S.*))?"
    if parts := re.fullmatch(exact, " ".join(text.split())):
        return Wish(text, Fix(parts[1].lower()), parts[2], parts[3] or "", parts[4] or "")
    return read_fix(text) or Wish(text)


def read_fix(text: str) -> Wish | None:
    if len(text) > 200:
        return None
    said = " ".join(re.sub(r"[`\"“”]", "", text).replace("’", "'").split())
    parts = re.fullmatch(rf"(?i){_POLITE}(?P<verb>\w+) (?P<rest>.+?){_ENDING}", said)
    # Compiling every order takes a while, which no ordinary question should pay.
    if not parts or parts["verb"].lower() not in _VERBS or re.search(f"(?i){_OF_TONTTU}", said):
        return None
    rest = re.sub(r"(?i)'s?(?!\S)", "", parts["rest"])
    for order in _ORDERS:
        if found := order.read(parts["verb"].lower(), rest):
            return Wish(text, order.fix, found[0], _exact(order.fix, found[1]), parts["path"] or "")
    return None


def _exact(fix: Fix, value: str) -> str:
    """As the command takes it: "by 1 GB" is +1GB."""
    amount, is_added = re.subn("(?i)^by | more$", "", value)
    return "+" * is_added + amount.replace(" ", "-" if fix is Fix.RESTART else "")


def asks_for_an_edit(text: str) -> bool:
    """An order that names a file, or a setting that only a file can hold."""
    is_order = re.match(f"(?i){_EDIT}", text.strip()) and re.search(f"(?i){_OF_GIT}", text)
    return bool(is_order) and not (re.search(f"(?i){_OF_TONTTU}", text) or tells_of_aftermath(text))

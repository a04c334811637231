"""Works out what a question wants, and about which containers, with no model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise, takewhile

from tonttu.features.diagnosis.mentions import Containers, find_mentions, narrowed
from tonttu.features.reading.words import Meaning, Word, meanings_in

_MOST_NAME_WORDS = 2
_FOLLOW_UP_WORDS = 5
_TERSE_WORDS = 3
_HAS_SEEN = re.compile(r"(?<!\bcan )(?<!\bcould )(?<!\bmay )\b(?:i|we)$")
# These words tell how something is only at the end of a question: not in "good for films" or "back it up".
_ASKS_HOW_IT_IS = re.compile(
    r"(?!.*\b(?:which|what|when|where|who|how)\b)"
    r"(?:.*(?<!\bit )(?<!\bthat )(?<!\bthis )\b(?:is|are|has|have|does|do|did|should) )?"
    r"(?:(?:it|they|i|everything|all|still|now|finally|really|looks?|seems?|in) )*"
    r"(?:(?:un)?(?:happy|stable|well)|good(?: shape)?|back|(?:back to )?normal|sane|sick|ready|live"
    r"|available|operational|functional|recover(?:ed)?|settled?|behaving|coping|struggling|kicking"
    r"|make it|worry about)(?: (?:it|now|again|yet|today))*"
)
_ADDRESS = re.compile(
    r"(?:\b(?:port|puerto|poort)\w* |[a-z]:|\.\d+:)(\d{2,5})\b|\b((?:[\w-]+\.){2,}[a-z]{2,})\b(?!:)"
)


class Wish(Enum):
    CAUSE = auto()
    """Why something is broken, or whether it is."""
    LOGS = auto()
    ERRORS = auto()
    MEMORY = auto()
    CPU = auto()
    DISK = auto()
    HOST = auto()
    EVENTS = auto()
    IMAGES = auto()
    VOLUMES = auto()
    NETWORKS = auto()
    SETTINGS = auto()
    CONTAINERS = auto()
    UPDATES = auto()
    SECURITY = auto()
    UNCLEAR = auto()


# The first that fits wins: "the memory limit" is a setting, and "the space that images take" is disk.
_TOPICS = {
    Meaning.DISK: Wish.DISK,
    Meaning.SETTINGS: Wish.SETTINGS,
    Meaning.CPU: Wish.CPU,
    Meaning.MEMORY: Wish.MEMORY,
    Meaning.IMAGES: Wish.IMAGES,
    Meaning.VOLUMES: Wish.VOLUMES,
    Meaning.NETWORKS: Wish.NETWORKS,
    Meaning.EVENTS: Wish.EVENTS,
    Meaning.HOST: Wish.HOST,
}
# "Security problems" asks for a review, while "problems since the updates" tells of trouble.
_REVIEWS = {Meaning.UPDATES: Wish.UPDATES, Meaning.SECURITY: Wish.SECURITY}
_TROUBLE = {Meaning.FAILURE, Meaning.WHY, Meaning.SINCE, Meaning.ERRORS, Meaning.LOGS, Meaning.WORKING}
_STATES = {Meaning.FINE, Meaning.RUNNING, Meaning.WORKING}
_POINTERS = {Meaning.PRONOUN, Meaning.DATABASE, Meaning.CACHE, Meaning.PROXY, Meaning.VPN}
_BARE = {Meaning.FILLER, *_POINTERS}
_CALL_FOR_A_NAME = {Meaning.FAILURE, Meaning.ERRORS, Meaning.LOGS, *_STATES}


@dataclass(frozen=True)
class Understanding:
    wish: Wish
    containers: Containers
    unknown_name: str = ""
    """What stands where a name would, and names nothing."""


def is_small_talk(words: Sequence[Word]) -> bool:
    return all(Meaning.COURTESY in word.meanings for word in words)


def understand(words: Sequence[Word], inventory: Containers, earlier: Containers) -> Understanding:
    """`earlier` is what the chat was last about."""
    mentions = find_mentions(words, inventory)
    rest = mentions.other_words
    meant = meanings_in(rest)
    name = "" if mentions.containers else _address(rest) or _unknown_name(rest, meant)
    if mentions.containers:
        containers = narrowed(mentions.containers, mentions.words_beside, inventory)
    elif earlier and _refers_back(rest, meant):
        containers, name = narrowed(earlier, rest, inventory), ""
    elif Meaning.EVERYTHING in meant or _has_strange(rest):
        containers = []
    else:
        containers = narrowed([], rest, inventory)
    wish = _wish(rest, named=bool(containers or name))
    is_about_all = meant & {Meaning.EVERYTHING, Meaning.CONTAINERS} or not _has_strange(rest)
    # "The films do not play" names no container, and yet something at home is broken.
    is_symptom = {Meaning.NEGATION, Meaning.WORKING} <= meant
    if wish is Wish.CAUSE and not (containers or name or is_about_all or is_symptom):
        wish = Wish.UNCLEAR
    return Understanding(wish, containers, name)


def _wish(words: Sequence[Word], named: bool) -> Wish:
    meant = meanings_in(words)
    reviews = [wish for meaning, wish in _REVIEWS.items() if meaning in meant]
    if reviews and not _tells_of_trouble(words):
        return reviews[0]
    # "I changed its port and now look" tells of trouble, while "which port?" and "its port" ask for a fact.
    asks_for_fact = _asks_about_topic(words) or len(words) <= _TERSE_WORDS or not named
    is_denied = Meaning.NEGATION in meant and (named or bool(meant & _STATES))
    complains = Meaning.FAILURE in meant or is_denied
    if Meaning.WHY not in meant and (_asks_to_see(words) or (asks_for_fact and not complains)):
        if Meaning.ERRORS in meant and named and (Meaning.LOGS in meant or _asks_to_see(words)):
            return Wish.ERRORS
        if Meaning.LOGS in meant:
            return Wish.LOGS
    topic = next((wish for meaning, wish in _TOPICS.items() if meaning in meant), None)
    if complains or Meaning.ERRORS in meant:
        return Wish.CAUSE
    if Meaning.WHY in meant and named:
        return topic if topic in (Wish.MEMORY, Wish.CPU, Wish.DISK) else Wish.CAUSE
    return topic if topic and asks_for_fact else _wish_without_topic(words, named)


def _tells_of_trouble(words: Sequence[Word]) -> bool:
    """An app that "stopped updating" is failing at its work, and wants no newer image."""
    is_denied = any(
        first.meanings & {Meaning.NEGATION, Meaning.RUNNING} and second.text.endswith("ing")
        for first, second in pairwise(words)
    )
    return is_denied or any(word.meanings & _TROUBLE for word in words if not word.meanings & _REVIEWS.keys())


def _asks_about_topic(words: Sequence[Word]) -> bool:
    """In "its disk keeps filling, what is going on?", the question is not about the disk."""
    if len(words) <= _FOLLOW_UP_WORDS:
        return bool(meanings_in(words) & {Meaning.ASKS, Meaning.SHOW})
    opening = list(takewhile(lambda word: not word.meanings & {Meaning.LOGS, *_TOPICS}, words))
    return Meaning.ASKS in meanings_in(opening) or _asks_to_see(words)


def _asks_to_see(words: Sequence[Word]) -> bool:
    """As against "I see errors" and "the widgets show errors", which tell what has been seen already."""
    opening = list(takewhile(lambda word: Meaning.SHOW not in word.meanings, words))
    if len(opening) == len(words):
        return False
    if _HAS_SEEN.search(" ".join(word.text for word in opening)):
        return False
    return not _has_strange(opening) or Meaning.ASKS in meanings_in(opening)


def _wish_without_topic(words: Sequence[Word], named: bool) -> Wish:
    meant = meanings_in(words)
    is_about_state = meant & _STATES or _ASKS_HOW_IT_IS.fullmatch(" ".join(word.text for word in words))
    if is_about_state and (named or Meaning.EVERYTHING in meant):
        return Wish.CAUSE
    if Meaning.WHY in meant:
        return Wish.CAUSE
    if meant & {Meaning.CONTAINERS, Meaning.RUNNING}:
        return Wish.CAUSE if Meaning.FINE in meant else Wish.CONTAINERS
    # "sonarr?" and "and its database?" ask how it is.
    is_bare_name = named and all(word.meanings and word.meanings <= _BARE for word in words)
    return Wish.CAUSE if is_bare_name else Wish.UNCLEAR


def _has_strange(words: Sequence[Word]) -> bool:
    return any(word.is_strange for word in words)


def _refers_back(words: Sequence[Word], meant: set[Meaning]) -> bool:
    if meant & {Meaning.EVERYTHING, Meaning.CONTAINERS}:
        return False
    wish = _wish(words, named=True)
    # In "why is plex down again?", the subject has come before the word that points back.
    if any(word.meanings & _POINTERS for word in takewhile(lambda word: not word.is_strange, words)):
        is_chatter = Meaning.COURTESY in meant or (_has_strange(words) and Meaning.FIX not in meant)
        return wish is not Wish.UNCLEAR or not is_chatter
    is_terse = len(words) <= _FOLLOW_UP_WORDS and not _has_strange(words)
    return is_terse and bool(meant & {Meaning.WHY, Meaning.LOGS, Meaning.ERRORS, Meaning.FIX})


def _address(words: Sequence[Word]) -> str:
    """A port or host name that the listing lacks may be that of a stopped container."""
    text = " ".join(word.text for word in words)
    match = _ADDRESS.search(text) if _wish(words, named=True) is Wish.CAUSE else None
    return (match[1] or match[2]) if match else ""


def _unknown_name(words: Sequence[Word], meant: set[Meaning]) -> str:
    """One or two strange words side by side, where a name is called for. More are a sentence."""
    places = [place for place, word in enumerate(words) if word.is_strange and word.text.isascii()]
    if not places or places[-1] - places[0] >= _MOST_NAME_WORDS or Meaning.EVERYTHING in meant:
        return ""
    wish = _wish(words, named=True)
    is_announced = places[0] > 0 and Meaning.BEFORE_NAME in words[places[0] - 1].meanings
    needs_name = bool(meant & _CALL_FOR_A_NAME) and wish in (Wish.CAUSE, Wish.LOGS, Wish.ERRORS)
    if Meaning.CONTAINERS in meant and Meaning.WHY not in meant:
        needs_name = False
    is_name = needs_name or (is_announced and wish is not Wish.UNCLEAR)
    return " ".join(words[place].text for place in places) if is_name else ""

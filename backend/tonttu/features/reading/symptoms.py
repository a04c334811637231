"""Whether the owner has seen something fail, or only wonders whether it has."""

import re

from tonttu.features.reading.clauses import Clause, read_clauses
from tonttu.features.reading.words import Meaning, meanings_in

# How a fault looks from outside, where no word says that it is one.
_AMISS = re.compile(
    r"\b(?:but|only|empty|blank|white|missing|gone|vanished|disappeared|silent|stalled|forever|stopped|none"
    r"|havent|hasnt|flat(?:lined?)?|flicker\w*|spin(?:s|ner|ning)|errored|bad"
    r"|aber|leer|fehlt|mais|vide|pero|vacio|vuoto|maar|leeg|mutta|tyhja\w*|puuttu\w*)\b"
)
_TROUBLE = {Meaning.FAILURE, Meaning.ERRORS}
_QUOTES_A_MESSAGE = re.compile(r"\b(?:says?|saying|said|shows?|prints?|printing|saw|see|seeing)\b")
_REASSURES = re.compile(r"\b(?:no|nothing|without) (?:\w+ )?(?:problems?|issues?|trouble|wrong|broken)\W*$")
_LEAST_WORDS = 4
_LEAST_IN_A_WHY = 7


def tells_of_symptom(text: str) -> bool:
    """As "uploads to immich fail" does. "Why is immich down?" gives none, and nor does a worrying log."""
    clauses = [each for each in read_clauses(text).each if not _is_beside_the_point(each)]
    told = [each for each in clauses if not _only_asks(each)]
    words = [word for each in told for word in each.words]
    meant = meanings_in(words)
    # A short message names the app, and may yet name a part of it.
    is_bare = len(words) < _LEAST_WORDS and sum(word.is_strange for word in words) < 2
    if is_bare or Meaning.LOGS in meanings_in([w for each in clauses for w in each.words]):
        return False
    is_amiss = Meaning.NEGATION in meant or any(_AMISS.search(each.text) for each in told)
    if not any(map(_asks_whether, clauses)):
        return is_amiss or bool(meant & _TROUBLE)
    # One who asks whether it is broken has mostly seen no more than a message.
    is_hearsay = Meaning.ERRORS in meant or any(_QUOTES_A_MESSAGE.search(each.text) for each in told)
    return is_amiss and not is_hearsay


def _is_beside_the_point(clause: Clause) -> bool:
    """As "no problems" is, and "can you check the log?"."""
    asks_for_a_look = (
        clause.is_request and Meaning.LOGS in meanings_in(clause.words) and "check" in clause.text
    )
    return asks_for_a_look or bool(_REASSURES.search(clause.text))


def _only_asks(clause: Clause) -> bool:
    if Meaning.WHY in meanings_in(clause.words):
        return len(clause.words) < _LEAST_IN_A_WHY
    return clause.is_request or "?" in clause.text


def _asks_whether(clause: Clause) -> bool:
    is_open = meanings_in(clause.words) & {Meaning.WHY, Meaning.ASKS}
    return _only_asks(clause) and not is_open

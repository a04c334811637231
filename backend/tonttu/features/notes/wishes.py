"""Tells "remember that the NAS sleeps" from "remember that crash, it is back", which only opens like it."""

import re

from tonttu.features.reading.clauses import Clause, read_clauses, tells_of_aftermath
from tonttu.features.reading.words import Meaning, meanings_in

# "Remember that as a skill" is for skills.
_WISH = (
    r"(?is)(?:(?:please,? )?(?:remember|keep in mind|make a note)(?:,? that (?!as )|:)"
    r"|(?:muista,? että|merke? dir,? dass|recuerda que|retiens que|ricorda che|onthoud dat) )(.+)"
)
# Without its mark, a question shows by the order of its words: "which is in the attic" is none.
_QUESTION = (
    r"\b(?:why|how) (?:did|does|do|is|was|would|can)\b|\b(?:any ideas?|how come)\b"
    r"|^(?:(?:but|well) )?(?:whats|what (?:is|was|did|do|does|should|happened|caused|went|now)"
    r"|(?:where|when) (?:did|does|is|was)|(?:can|could|would|did|do) (?:you|u|we)"
    r"|(?:is|was|did|has|does) (?:it|that|this))\b"
)
_RECURRENCE = r"\b(?:its|is|are|came) back$|\b(?:happen\w*|doing it|did it|same)\b.*\b(?:again|today|now)$"
_PAST_TENSE = (
    r"\w{2,}[^\We]ed|(?:was|did|had|would|could)(?:nt)?|went|got|kept|saw|ate|broke|ran|lost|froze|hung"
)
# In "that jellyfin crash" the "that" points at a thing, and opens no statement.
_POINTED_AT = (
    r"(?!(?:the|an?|my|our|i|we|you|it|there|this|every|each|any|no|if|on|in|after)\b)"
    r"(?:\S+ (?:(?!\w{3,}s |has |had |was )\S+ ){0,2})?"  # No verb stands before the thing.
    r"(?:error|crash|outage|issue|problem|bug|thing|incident|warning|alert|failure|glitch|loop|mess|[45]0\d)"
    r"(?P<rest>$| (?:from|with|in|on|at|about|of|we|i|you|where|that|last|yesterday|earlier|this|an?)\b.*)"
    rf"|(?:one )?(?:time|night|day)(?:$| (?:\S+ ){{0,2}}(?:we|i|you|{_PAST_TENSE})\b)"
)
_PAST = rf"^$|\b(?:from|yesterday|last|earlier|ago|this morning|{_PAST_TENSE})\b"
_EXPLAINS = r"\b(?:is|are|means|comes|can be|should|must|needs|happens)\b(?! back| happening)"


def fact_to_keep(text: str) -> str | None:
    wish = re.fullmatch(_WISH, text)
    return wish[1] if wish and not _is_story(wish[1]) else None


def _is_story(text: str) -> bool:
    clauses = read_clauses(text).each
    if not clauses:
        return False
    first, *later = clauses
    if tells_of_aftermath(text) or re.search(r"[?\uff1f][!)]*(?:\s|$)", text):
        return True
    if re.match(r"(?:if|when|whenever|after|every)\b", first.text):
        return False  # A rule tells what happens again and again.
    return (
        any(re.search(_QUESTION, each.text) for each in clauses)
        or any(Meaning.WHY in each.words[0].meanings or _tells_of_return(each) for each in later)
        or _points_back(first, goes_on=bool(later))
    )


def _tells_of_return(clause: Clause) -> bool:
    fails = meanings_in(clause.words) & {Meaning.FAILURE, Meaning.ERRORS}
    return bool(re.search(_RECURRENCE, clause.text) or (fails and clause.text.endswith(" again")))


def _points_back(clause: Clause, *, goes_on: bool) -> bool:
    if not (thing := re.match(_POINTED_AT, clause.text)) or re.search(_EXPLAINS, clause.text):
        return False
    return goes_on or thing["rest"] is None or bool(re.search(_PAST, thing["rest"]))

"""A store that only one program may use at a time."""

from tonttu_adapter.findings.finding import Finding
from tonttu_adapter.findings.quoting import quoted
from tonttu_adapter.findings.rules.text_rule import Clue, on
from tonttu_adapter.findings.schema import Confidence, NextStep


@on(r"database is locked|SQLITE_BUSY")
def database_locked(clue: Clue) -> Finding:
    cause = f"The SQLite database of {clue.name} is locked, by another process or by a network share."
    step = NextStep(text="Make sure that only one program uses the file, and keep it on a local disk.")
    return _held_next_door(clue, cause) or Finding("database_locked", cause, step)


@on(
    r"""
    \bf?lock\b.{0,80}(?:temporarily unavailable|already (?:held|exists|taken)|held by)
    (?:unable to|cannot|could not|failed to) (?:(?:acquire|create|obtain|get|take) (?:\w+ ){0,3})?f?lock\b
    \balready running\b.{0,60}\bpid | \b(?:pid|lock) ?file\b.{0,80}\bexists
    \banother (?:\w+ )?(?:process|instance|server|copy) (?:\w+ ){0,4}(?:using|running|holds|uses)\b
    """
)
def lock_held(clue: Clue) -> Finding:
    cause = f"{clue.name} finds its data locked: {quoted(clue.match.string)}"
    guess = f"{cause} Another process holds the lock, or a stale one was left by an unclean stop."
    step = NextStep(text="Make sure that nothing else uses that data. Only then clear the lock or pid file.")
    return _held_next_door(clue, cause) or Finding("lock_held", guess, step, Confidence.MEDIUM)


def _held_next_door(clue: Clue, cause: str) -> Finding | None:
    # Many containers share a media folder, so only the mount that the error is about counts.
    mounts = [clue.mount] if clue.path else clue.case.container.mounts
    own = {each.source for each in mounts if each and each.type != "tmpfs" and not each.read_only}
    for neighbour in clue.case.examined_neighbours:
        shared = [each for each in neighbour.container.mounts if each.source in own and not each.read_only]
        if shared and neighbour.is_running:
            cause += f" {neighbour.name} is running on the same data ({shared[0].source}), and may hold it."
            step = NextStep(text="Run only one of the two on that data, or give each its own.")
            return Finding("lock_held", cause, step, Confidence.MEDIUM)
    return None


RULES = (database_locked, lock_held)

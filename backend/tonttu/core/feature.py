"""What a feature brings to the app."""

from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from tonttu.core.command import Command
from tonttu.core.context import Assignment, Passage, Standing
from tonttu.core.conversation import Exchange
from tonttu.core.job import JobHandler
from tonttu.core.message import Attachment, Message, Responder
from tonttu.core.reply import Reply
from tonttu.core.tool import Tool
from tonttu.core.turn import Turn

T = TypeVar("T")


@dataclass(frozen=True)
class Briefing:
    """What code found out about a question before the model was asked."""

    facts: str
    """For the model."""
    card: Reply | None = None
    """For the asker, at once."""
    is_brief: bool = False
    """Little is left to say, so the model is held to a sentence or two."""
    gist: str = ""
    """The answer itself, where code knows it. The model retells this and does not read the facts."""
    is_whole: bool = False
    """The card is the whole answer, so the model is not asked."""
    tools: Sequence[Tool] = ()
    """Offered to the model ahead of those that the question's words pick."""


Look = Callable[[Turn, Sequence[Exchange]], Awaitable[Briefing | None]]
ContextSource = Callable[[Turn, Briefing], Awaitable[Sequence[Passage]]]
Refresher = Callable[[], Awaitable[None]]
Worker = Callable[[], Awaitable[None]]
StandingSource = Callable[[], Awaitable[Standing]]
Dispatch = Callable[[Turn, Briefing], Awaitable[Sequence[Assignment]]]
Intake = Callable[[Turn, Attachment], Awaitable[Reply]]
GuestDesk = Callable[[Turn], Awaitable[Reply]]
Answering = Callable[[Message, Responder], Coroutine[Any, Any, Reply]]
Around = Callable[[Message, Responder, Answering], Coroutine[Any, Any, Reply]]


@dataclass(frozen=True)
class Feature:
    # Any feature may add to these.
    commands: Sequence[Command] = ()
    orders: Sequence[Look] = ()
    """Tried first. Each takes only a message that is, as a whole, an order of its kind."""
    looks: Sequence[Look] = ()
    """Each takes the questions on its topic. A complaint about a container in trouble is not offered."""
    contexts: Sequence[ContextSource] = ()
    """What a question needs, the most needed first. It is redacted, cut to fit and kept from guests."""
    refreshers: Sequence[Refresher] = ()
    """Run before each message, to catch up with what another process has stored."""
    jobs: Sequence[JobHandler] = ()
    workers: Sequence[Worker] = ()
    """Run only by the process that holds the service lock, and started again if they crash."""

    # Each of these belongs to one feature.
    standing: StandingSource | None = None
    """The owner's words at the start of every prompt."""
    dispatch: Dispatch | None = None
    """Hands a question, or each of its parts, to a specialist."""
    intake: Intake | None = None
    """Takes the documents that are sent."""
    guest_desk: GuestDesk | None = None
    """Takes all that a guest sends, commands too."""
    around: Around | None = None
    """Goes around every turn, and may change both the message and the reply."""


def combined(features: Sequence[Feature]) -> Feature:
    """All that they bring, in their order."""
    return Feature(
        commands=[command for each in features for command in each.commands],
        orders=[look for each in features for look in each.orders],
        looks=[look for each in features for look in each.looks],
        contexts=[source for each in features for source in each.contexts],
        refreshers=[refresh for each in features for refresh in each.refreshers],
        jobs=[handler for each in features for handler in each.jobs],
        workers=[worker for each in features for worker in each.workers],
        standing=_first(each.standing for each in features),
        dispatch=_first(each.dispatch for each in features),
        intake=_first(each.intake for each in features),
        guest_desk=_first(each.guest_desk for each in features),
        around=_first(each.around for each in features),
    )


def _first(hooks: Iterable[T | None]) -> T | None:
    return next(filter(None, hooks), None)

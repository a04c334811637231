"""What the tools that plan and make changes return. Imports only pydantic."""

from collections.abc import Sequence
from enum import StrEnum, auto

from tonttu_adapter.schema import Model

PROTECTED_META = "tonttu/protected"
PROTECTED_LABEL = "tonttu.protected"


class Action(StrEnum):
    START = auto()
    STOP = auto()
    RESTART = auto()

    @property
    def tool(self) -> str:
        return f"{self}_container"

    @property
    def done(self) -> str:
        return "stopped" if self is Action.STOP else f"{self}ed"


class Step(Model):
    action: Action
    id: str
    name: str
    shares_with: str = ""
    """Set if it was not asked for, and comes along because it shares a network with this container."""
    is_awaited: bool = False
    """A later step needs it."""


class ChangePlan(Model):
    target: str
    """The real name of a container or a project, or several with commas between them."""
    is_project: bool = False
    steps: list[Step]
    left_out: list[str]
    """A sentence for each member of the project that stays as it is, if there is more to say than that."""
    dependents: list[str]
    """Running containers that depend on these, and are not touched."""
    recreate: list[str]
    """Shell commands, for containers that only recreating helps."""
    for_a_manager: Sequence[str] = ()
    """Shell commands, for the Swarm services among those left out."""


class Changed(Model):
    name: str
    was_needed: bool

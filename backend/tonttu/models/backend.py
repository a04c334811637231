"""One model at one server, as the gateway sees it."""

import re
from collections.abc import AsyncGenerator, Sequence
from typing import Protocol

from tonttu.core.model import Chunk, ModelRequest, ModelUnavailable
from tonttu.settings.fields import DEFAULT_MODEL

# Nothing arrives while a model loads and reads its prompt, which takes minutes on a small CPU.
LONGEST_SILENCE = 300
TEMPERATURE = 0.1


class UnfitModel(ModelUnavailable):
    """The server answers, but cannot serve with this model."""


class MissingModel(UnfitModel):
    pass


class ModelWithoutTools(UnfitModel):
    pass


class RateLimited(ModelUnavailable):
    def __init__(self, sentence: str, seconds: float | None = None) -> None:
        super().__init__(sentence)
        self.seconds = seconds
        """How long the server asked to be left alone."""


class Backend(Protocol):
    async def context_tokens(self) -> int:
        """Also proves what can be proved of the model without a prompt."""

    def stream(self, request: ModelRequest) -> AsyncGenerator[Chunk, None]: ...


def is_cloud_name(name: str) -> bool:
    """Ollama sends these to its cloud: `glm:cloud` and `gpt-oss:20b-cloud`."""
    return bool(re.search(r":(?:[^:/]*-)?cloud$", name, re.IGNORECASE))


def for_instance(in_use: Sequence[str]) -> str:
    """Ends the advice to choose another model, with an example unless that one is in use."""
    is_in_use = any(name.lower().startswith(DEFAULT_MODEL) for name in in_use)
    return "" if is_in_use else f", such as {DEFAULT_MODEL}"

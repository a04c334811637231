"""What an endpoint's errors mean, and their cures."""

import json
import re
from dataclasses import dataclass
from typing import Self

from tonttu.core.gate import Redact
from tonttu.core.model import ModelSlip, ModelUnavailable, PromptTooLong
from tonttu.core.retry_after import seconds_to_wait
from tonttu.core.text import clip
from tonttu.models.backend import ModelWithoutTools, RateLimited

_OVERFLOW = re.compile(
    r"context[ _](?:length|size|window)|prompt (?:is )?too long|exceeds the maximum number of tokens", re.I
)
_NO_TOOLS = re.compile(
    r"not support\w* (?:tool|function)|tool.{0,30} not supported|support tool use|tool.choice", re.I
)
_BAD_CALL = re.compile(r"tool_use_failed|parsing tool call")
_BAD_KEY = re.compile(r"api[ _-]?key", re.I)


@dataclass
class Refusal(Exception):  # noqa: N818 - a noun, like `Problem`
    status: int
    body: str
    retry_after: str = ""

    @classmethod
    def in_stream(cls, error: object) -> Self:
        """The response's own status is 200 by then, but the error may name another."""
        code = str(error.get("code") or error.get("status_code")) if isinstance(error, dict) else ""
        status = int(code) if code.isdecimal() else 429 if "rate_limit" in code else 500
        return cls(status, json.dumps(error))

    @property
    def is_overflow(self) -> bool:
        return self.status == 413 or (self.status != 429 and bool(_OVERFLOW.search(self.body)))

    def explained(self, model: str, variable: str, redact: Redact) -> ModelSlip | ModelUnavailable:
        said = f"{self.status}: {clip(' '.join(redact(self._message()).split()), 200).rstrip('.')}".rstrip(
            ": "
        )
        if self.is_overflow:
            return PromptTooLong(
                f"The prompt does not fit {model}: set {variable}_CONTEXT_TOKENS to its real size."
            )
        if self.status == 429:
            return RateLimited(f"{model} is over its rate limit ({said}).", seconds_to_wait(self.retry_after))
        # These errors quote the model's raw output, or a part of the key.
        if _BAD_CALL.search(self.body):
            return ModelSlip(f"{model} wrote tool calls that its server could not read.")
        if self.status == 401 or (self.status in (400, 403) and _BAD_KEY.search(self.body)):
            return ModelUnavailable(f"{model} wants a valid key ({self.status}): check {variable}_KEY.")
        if self.status == 402:
            return ModelUnavailable(f"{model} wants payment ({said}): add credit, or change {variable}.")
        if _NO_TOOLS.search(self.body):
            return ModelWithoutTools(f"{model} cannot call tools ({said}): set {variable} to one that can.")
        if self.status < 500:
            return ModelUnavailable(
                f"{model} refused the request ({said}): "
                f"check {variable}, and {variable}_URL, which mostly ends in /v1."
            )
        if (seconds := seconds_to_wait(self.retry_after)) is not None:
            return RateLimited(f"{model} is overloaded ({said}).", seconds)
        return ModelSlip(f"{model} reported an error ({said}).")

    def _message(self) -> str:
        try:
            return _innermost(json.loads(self.body))
        except (ValueError, RecursionError):
            return "" if self.body.lstrip().startswith("<") else self.body


def _innermost(error: object) -> str:
    if isinstance(error, list) and error:
        return _innermost(error[0])
    if isinstance(error, dict):
        inner = next(filter(None, map(error.get, ("message", "error", "detail", "msg"))), "")
        return _innermost(inner)
    return str(error)

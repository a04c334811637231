"""A model served by Ollama, on its own machine or in its cloud."""

import time
from collections.abc import AsyncGenerator
from contextlib import aclosing

from tonttu.core.install import FETCH_MODEL
from tonttu.core.model import (
    ChatMessage,
    Chunk,
    ModelRequest,
    ModelSlip,
    ModelUnavailable,
    PromptTooLong,
    TokenCounts,
)
from tonttu.core.schema import tool_definition
from tonttu.core.tool import Json, ToolCall
from tonttu.models.backend import (
    TEMPERATURE,
    MissingModel,
    ModelWithoutTools,
    RateLimited,
    UnfitModel,
    for_instance,
    is_cloud_name,
)
from tonttu.models.ollama_server import Card, OllamaServer, PullProgress, Refusal
from tonttu.settings import ModelEntry

# A name can be pointed at a remote model at any time, so what is known of it is soon asked again.
CARD_SECONDS = 10
NANOSECONDS = 1e9


class OllamaModel:
    def __init__(self, server: OllamaServer, entry: ModelEntry, context_tokens: int, keep_alive: int) -> None:
        self._server = server
        self._name = entry.name
        self._variable = entry.variable
        self._in_cloud = is_cloud_name(entry.name)
        self._wanted_context = context_tokens
        self._keep_alive = keep_alive
        self._context = 0
        self._known_until = 0.0

    async def context_tokens(self) -> int:
        """Also proves that the model is there, runs where its name says, and can call tools."""
        if time.monotonic() >= self._known_until:
            try:
                card = await self._server.card(self._name)
            except Refusal as refusal:
                raise self._explained(refusal) from refusal
            self._check(card)
            self._context = min([self._wanted_context, *card.trained_contexts])
            self._known_until = time.monotonic() + CARD_SECONDS
        return self._context

    async def stream(self, request: ModelRequest) -> AsyncGenerator[Chunk, None]:
        body = {
            "model": self._name,
            "messages": [_wire_message(message) for message in request.messages],
            "tools": [tool_definition(tool) for tool in request.tools],
            "stream": True,
            "think": False,
            # Left on, Ollama drops the oldest messages of a long prompt and tells nobody.
            "truncate": False,
            "keep_alive": self._keep_alive,
            "options": {
                "num_ctx": await self.context_tokens(),
                "num_predict": request.max_tokens,
                "temperature": TEMPERATURE,
            },
        }
        if request.schema:
            body["format"] = request.schema
        done = False
        try:
            with self._server.explained():
                async with aclosing(await self._server.chat(body)) as lines:
                    async for line in lines:
                        done = bool(line.get("done"))
                        yield _chunk(line)
        except Refusal as refusal:
            raise self._explained(refusal) from refusal
        if not done:
            raise ModelSlip("Ollama broke off its reply.")

    async def pull(self, named_by: str) -> AsyncGenerator[PullProgress, None]:
        self._known_until = 0
        try:
            async with aclosing(self._server.pull(self._name)) as steps:
                async for step in steps:
                    yield step
        except Refusal as refusal:
            if "newer version" in refusal.reason:
                raise ModelUnavailable(
                    f"This Ollama is too old for {self._name}: upgrade it (with Compose, set OLLAMA_IMAGE)."
                ) from refusal
            raise ModelUnavailable(
                f"Ollama could not pull {self._name} ({refusal.reason}): check {named_by} and the network."
            ) from refusal

    def _check(self, card: Card) -> None:
        if card.remote_host and not self._in_cloud:
            real = card.remote_model or self._name
            suffix = "-cloud" if ":" in real else ":cloud"
            raise UnfitModel(
                f"The model {self._name} runs at {card.remote_host}, though its name does not say so, "
                f"and is sent nothing. To allow that, list it in the settings as {real}{suffix}."
            )
        if card.capabilities is not None and "tools" not in card.capabilities:
            raise self._without_tools()

    def _explained(self, refusal: Refusal) -> ModelSlip | ModelUnavailable:
        status, reason = refusal.status, refusal.reason
        if self._in_cloud and (cure := self._cloud_cure(refusal)):
            return cure
        if status == 404 and "model" in reason:
            return MissingModel(
                f"Ollama does not have the model {self._name}: fetch it with {FETCH_MODEL} "
                f"(or `ollama pull {self._name}`), or set {self._variable}."
            )
        if "does not support tools" in reason:
            return self._without_tools()
        if "prompt too long" in reason or (
            "context" in reason and ("exceed" in reason or "longer" in reason)
        ):
            return PromptTooLong("The prompt does not fit the model's context: raise TONTTU_CONTEXT_TOKENS.")
        if 400 <= status < 500:
            return ModelUnavailable(
                f"Ollama at {self._server.address} refused the request ({status}: {reason}): "
                f"check TONTTU_OLLAMA_URL and {self._variable}."
            )
        # This error quotes the model's raw output, which is not for the chat.
        if "parsing tool call" in reason:
            return ModelSlip("The model wrote tool calls that Ollama could not read.")
        return ModelSlip(f"Ollama reported an error: {reason.rstrip('.')}.")

    def _cloud_cure(self, refusal: Refusal) -> ModelUnavailable | None:
        match refusal.status:
            case 401:
                return UnfitModel(
                    f"Ollama must sign in to use {self._name}: run `make signin`, or `ollama signin`."
                )
            case 403 if "disabled" in refusal.reason:
                return UnfitModel(
                    f"Ollama's cloud is switched off, and {self._name} needs it: unset OLLAMA_NO_CLOUD."
                )
            case 402 | 403 | 410:
                return UnfitModel(
                    f"Ollama's cloud refuses {self._name} ({refusal.reason}): change {self._variable}."
                )
            case 429:
                return RateLimited(f"{self._name} is over its usage limit ({refusal.reason}).")
            case 502:
                return UnfitModel(f"Ollama cannot reach its cloud for {self._name}: check its network.")
        return None

    def _without_tools(self) -> ModelUnavailable:
        return ModelWithoutTools(
            f"The model {self._name} cannot call tools: "
            f"set {self._variable} to one that can{for_instance([self._name])}."
        )


def _wire_message(message: ChatMessage) -> Json:
    calls = [{"function": {"name": call.name, "arguments": call.arguments}} for call in message.calls]
    extras = {"tool_calls": calls, "tool_name": message.tool_name}
    return {"role": message.role, "content": message.content} | {k: v for k, v in extras.items() if v}


def _chunk(line: Json) -> Chunk:
    message = line.get("message", {})
    functions = [call["function"] for call in message.get("tool_calls") or ()]
    calls = [ToolCall(function["name"], dict(function.get("arguments") or {})) for function in functions]
    return Chunk(message.get("content") or "", calls, line.get("done_reason") == "length", _counts(line))


def _counts(line: Json) -> TokenCounts | None:
    if "eval_count" not in line:
        return None
    writing_seconds = line.get("eval_duration", 0) / NANOSECONDS
    return TokenCounts(int(line.get("prompt_eval_count", 0)), int(line["eval_count"]), writing_seconds)

"""Turns text into vectors with a model in Ollama, without ever holding up an answer."""

import asyncio
import math
import time
from collections.abc import AsyncGenerator, Sequence
from typing import TYPE_CHECKING

from tonttu.core.errors import Problem
from tonttu.core.install import FETCH_MODEL
from tonttu.core.model import ModelUnavailable
from tonttu.core.principal import Priority
from tonttu.models.backend import MissingModel
from tonttu.models.candidate import OllamaHost, plain_name

if TYPE_CHECKING:
    from tonttu.models.ollama_server import PullProgress

Vector = Sequence[float]

VARIABLE = "TONTTU_EMBEDDING_MODEL"
# A question may have to wait for one batch, so a batch is about a second of a CPU's time.
BATCH = 4
QUESTION_SECONDS = 2.0
REST_SECONDS = 30
_REMEMBERED = 32

# How each family was trained to be given a question, and a titled passage.
_PLAIN = ("{text}", "{title}\n{text}")
_PROMPTS = {
    "embeddinggemma": ("task: search result | query: {text}", "title: {title} | text: {text}"),
    "nomic-embed": ("search_query: {text}", "search_document: {title}\n{text}"),
    "mxbai-embed": ("Represent this sentence for searching relevant passages: {text}", _PLAIN[1]),
    "qwen3-embedding": ("Instruct: Find the passages that answer the question\nQuery:{text}", _PLAIN[1]),
}


class Embedder:
    def __init__(self, host: OllamaHost, model: str, keep_alive: int) -> None:
        self.model = plain_name(model)
        self.patience = QUESTION_SECONDS
        self._host = host
        self._keep_alive = keep_alive
        prompts = (pair for family, pair in _PROMPTS.items() if family in self.model)
        self._as_question, self._as_passage = next(prompts, _PLAIN)
        self._questions: dict[str, asyncio.Task[Vector | None]] = {}
        self._rests_until = -math.inf

    async def question(self, text: str) -> Vector | None:
        """None if it cannot be had at once. It skips the queue, where a chat model may be slowly writing.

        A request that is late runs on, since Ollama would give up loading the model with it.
        """
        if text not in self._questions:
            if time.monotonic() < self._rests_until:
                return None
            done = [asked for asked, task in self._questions.items() if task.done()]
            for asked in done[:-_REMEMBERED]:
                del self._questions[asked]
            self._questions[text] = asyncio.create_task(self._embed_question(text))
        task = self._questions[text]
        await asyncio.wait([task], timeout=self.patience)
        if task.done():
            return task.result()
        self._rests_until = time.monotonic() + REST_SECONDS
        return None

    async def passages(self, titled: Sequence[tuple[str, str]]) -> list[Vector]:
        """A few at a time, each few behind every question that waits. Raises `Problem`."""
        texts = [self._as_passage.format(title=title or "none", text=text) for title, text in titled]
        vectors: list[Vector] = []
        for start in range(0, len(texts), BATCH):
            async with self._host.queue.turn(Priority.INDEXING, is_chore=True):
                vectors += await self._embed(texts[start : start + BATCH])
        return vectors

    async def check(self) -> None:
        """Raises `MissingModel`, or another `Problem` if it cannot serve. Loads nothing."""
        from tonttu.models.ollama_server import Refusal

        try:
            card = await self._host.server.card(self.model)
        except Refusal as refusal:
            if refusal.status != 404:
                raise
            raise MissingModel(
                f"Ollama lacks the embedding model {self.model}: run {FETCH_MODEL}, or set {VARIABLE}."
            ) from None
        if card.capabilities is not None and "embedding" not in card.capabilities:
            raise ModelUnavailable(f"{self.model} is not an embedding model: set {VARIABLE} to one.")

    def pull(self) -> AsyncGenerator["PullProgress", None]:
        return self._host.server.pull(self.model)

    async def close(self) -> None:
        for task in self._questions.values():
            task.cancel()
        await asyncio.gather(*self._questions.values(), return_exceptions=True)

    async def _embed_question(self, text: str) -> Vector | None:
        try:
            [vector] = await self._embed([self._as_question.format(text=text)])
        except Problem:
            self._rests_until = time.monotonic() + REST_SECONDS
            del self._questions[text]
            return None
        self._rests_until = -math.inf
        return vector

    async def _embed(self, texts: Sequence[str]) -> list[Vector]:
        return await self._host.server.embed(self.model, texts, self._keep_alive)

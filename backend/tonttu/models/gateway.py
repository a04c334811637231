"""Many models as one: each request goes to the first that can answer it."""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, suppress
from dataclasses import dataclass, field, replace

from tonttu.core.errors import Problem
from tonttu.core.gate import Redact
from tonttu.core.model import Author, Chunk, ModelRequest, ModelSlip, ModelUnavailable, PromptTooLong
from tonttu.core.model_ledger import LONGEST_DEMANDED_REST_SECONDS, ModelLedger, Rest
from tonttu.core.prompt import request_tokens
from tonttu.models.backend import RateLimited
from tonttu.models.candidate import Candidate
from tonttu.models.lineup import Lineup
from tonttu.models.meter import Meter
from tonttu.models.queue import DisplacedError

FIRST_REST_SECONDS = 30
LONGEST_REST_SECONDS = 600

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Attempt:
    candidate: Candidate
    is_fallback: bool
    is_last_hope: bool
    """No model after it is any likelier to answer."""
    is_waited_for: bool
    """A last hope's silence is borne, unless it is the only model and the owner gave it a timeout."""
    rest: Rest | None


@dataclass(frozen=True)
class Gateway:
    lineup: Lineup
    ledger: ModelLedger
    redact: Redact
    _last_local: asyncio.Queue[ModelRequest] = field(default_factory=lambda: asyncio.Queue(1))

    async def context_tokens(self) -> int:
        attempts, failures = await self._plan()
        for attempt in attempts:
            try:
                return await attempt.candidate.context_tokens(wait=attempt.is_waited_for)
            except (ModelUnavailable, ModelSlip) as failure:
                failures.append(failure)
                await self._send_to_rest(attempt, failure)
        raise _all_of(failures)

    async def stream(self, request: ModelRequest) -> AsyncGenerator[Chunk, None]:
        attempts, failures = await self._plan()
        for attempt in attempts:
            try:
                async with aclosing(self._ask(attempt, request)) as chunks:
                    async for chunk in chunks:
                        yield chunk
                return
            except PromptTooLong:
                raise  # No fault of the model's: the caller shortens the prompt.
            except (ModelUnavailable, ModelSlip) as failure:
                failures.append(failure)
                await self._send_to_rest(attempt, failure)
        raise _all_of(failures)

    async def complete(self, request: ModelRequest) -> Chunk:
        """The whole reply at once. A guest's is asked for this way, and starts over if it is displaced."""
        while True:
            whole = Chunk()
            with suppress(DisplacedError):
                async with aclosing(self.stream(request)) as chunks:
                    async for chunk in chunks:
                        so_far = whole if chunk.author == whole.author else Chunk()
                        cut_off = so_far.cut_off or chunk.cut_off
                        whole = replace(chunk, text=so_far.text + chunk.text, cut_off=cut_off)
                return whole

    async def warm_up(self, request: ModelRequest) -> None:
        """A fallback is left cold, as it would hold gigabytes for a question that may never come."""
        first, *_ = await self.lineup.in_order()
        if not first.is_remote:
            async with (
                first.turn(request, is_chore=True),
                aclosing(first.stream(request, wait=True)) as chunks,
            ):
                async for _ in chunks:
                    pass

    async def last_before_pause(self, seconds: float) -> ModelRequest:
        last = await self._last_local.get()
        with suppress(TimeoutError):
            while True:
                last = await asyncio.wait_for(self._last_local.get(), seconds)
        return last

    async def _plan(self) -> tuple[list[_Attempt], list[Problem]]:
        """Whom to ask, in order, and why the others may not be asked. Resting models are a last resort."""
        order, rests = await self.lineup.in_order(), await self.ledger.rests()
        resting = {model: rest for model, rest in rests.items() if rest.seconds_left}
        ready = [each for each in order if each.label not in resting]
        tired = [each for each in order if each.label in resting and not resting[each.label].is_demanded]
        barred = [each for each in order if each.label in resting and resting[each.label].is_demanded]

        def attempts(group: list[Candidate]) -> Iterator[_Attempt]:
            for each in group:
                is_last = each is group[-1]
                waits = is_last and not (len(order) == 1 and each.entry.timeout)
                yield _Attempt(each, each is not order[0], is_last, waits, rests.get(each.label))

        return [*attempts(ready), *attempts(tired)], [_still_limited(resting[each.label]) for each in barred]

    async def _ask(self, attempt: _Attempt, request: ModelRequest) -> AsyncGenerator[Chunk, None]:
        candidate, wait = attempt.candidate, attempt.is_waited_for
        if attempt.is_fallback:
            _check_fit(request, await candidate.context_tokens(wait=wait))
        author = Author(candidate.label, attempt.is_fallback, candidate.is_remote)
        async with candidate.turn(request), aclosing(candidate.stream(request, wait=wait)) as chunks:
            meter = Meter(candidate.label, request)
            try:
                async for chunk in chunks:
                    meter.add(chunk)
                    yield replace(chunk, author=author)
                if meter.is_blank and not attempt.is_last_hope:
                    raise ModelSlip(f"{candidate.label} gave an empty reply.")
            except Problem:
                meter.failed = True
                raise
            finally:
                self.ledger.spend(meter.reading())
                if not candidate.is_remote:
                    self._note_local(request)
                if attempt.rest and not meter.failed and not meter.is_blank:
                    with suppress(Problem):
                        await self.ledger.recover(candidate.label)

    def _note_local(self, request: ModelRequest) -> None:
        if self._last_local.full():
            self._last_local.get_nowait()
        self._last_local.put_nowait(request)

    async def _send_to_rest(self, attempt: _Attempt, failure: Problem) -> None:
        failures = attempt.rest.failures + 1 if attempt.rest else 1
        seconds: float = min(FIRST_REST_SECONDS * 2 ** (failures - 1), LONGEST_REST_SECONDS)
        demanded = failure.seconds if isinstance(failure, RateLimited) else None
        if demanded is not None:
            seconds = min(demanded, LONGEST_DEMANDED_REST_SECONDS)
        rest = Rest(time.time() + seconds, failures, self.redact(str(failure)), demanded is not None)
        log.warning("The model %s failed: %s", attempt.candidate.label, rest.reason)
        with suppress(Problem):  # A full disk must not keep the next model from answering.
            await self.ledger.rest(attempt.candidate.label, rest)


def _check_fit(request: ModelRequest, context: int) -> None:
    """The prompt may have been cut to the size of a larger model, and some servers trim in silence."""
    if request_tokens(request.messages, request.tools) + request.max_tokens > context:
        raise PromptTooLong("The prompt does not fit the fallback model's context.", context)


def _still_limited(rest: Rest) -> Problem:
    return ModelUnavailable(f"{rest.reason} It may be asked again in {rest.seconds_left:.0f} s.")


def _all_of(failures: list[Problem]) -> Problem:
    if len(failures) == 1:
        return failures[0]
    kind = ModelSlip if any(isinstance(failure, ModelSlip) for failure in failures) else ModelUnavailable
    return kind(" ".join(dict.fromkeys(map(str, failures))))

"""What `doctor` asks of each model in the list, beyond the first one's being there."""

import asyncio
from collections.abc import Sequence
from functools import partial

from tonttu.cli.checks import Check, NotSetUp, describe_model
from tonttu.core.errors import Problem
from tonttu.models.candidate import Candidate
from tonttu.models.probe import probe
from tonttu.services import Services

PROBE_SECONDS = 90


async def fallback_checks(services: Services) -> list[Check]:
    order = await services.model.lineup.in_order() if services.model else ()
    return [Check("Fallback", partial(_describe, candidate)) for candidate in order[1:]]


async def probe_checks(services: Services) -> list[Check]:
    """To be run one by one. The first model is probed last, so that it is the one left in memory."""
    order = await services.model.lineup.in_order() if services.model else ()
    return [Check("Probe", partial(_probe, each, order)) for each in reversed(order)]


async def _describe(candidate: Candidate, services: Services) -> str | None:
    return await describe_model(candidate)


async def _probe(candidate: Candidate, order: Sequence[Candidate], services: Services) -> str | None:
    if candidate.ollama:
        try:
            await candidate.context_tokens()
        except Problem:
            return None  # An earlier check has said why.
    host = candidate.host
    is_visit = not (candidate is order[0] or candidate.is_remote or await host.is_loaded(candidate))
    if is_visit and (loaded := await host.server.loaded()):
        raise NotSetUp(
            f"{candidate.label} was not tried, as loading it could evict {loaded[0].name}: "
            f"`/model test {candidate.label}` tries it anyway."
        )
    try:
        async with asyncio.timeout(PROBE_SECONDS):
            result = await probe(candidate, order)
    except TimeoutError:
        raise NotSetUp(
            f"{candidate.label} gave no answer in {PROBE_SECONDS} s: try again once it has loaded, "
            "or choose a smaller model."
        ) from None
    finally:
        if is_visit:
            await host.server.unload(candidate.entry.name)
    if result.cure:
        raise NotSetUp(str(result))
    return str(result)

"""`/context`: what the model was given for the last question, and what each part cost."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from tonttu.core.context import Load, Tier
from tonttu.core.reply import Block, Heading, Note, Reply, Table, Text
from tonttu.core.text import clip, clip_line
from tonttu.core.turn import Turn
from tonttu.services import Services

_WHEN = {Tier.ALWAYS: "always", Tier.NEEDED: "on need", Tier.LEFT_OUT: "no room"}


async def show_context(services: Services, turn: Turn) -> Reply:
    if not (last := await services.conversations.last_loads(turn.message.chat)):
        return Reply.of("Nothing has been asked in this chat yet. Ask a question, and then send /context.")
    question, loads = last
    blocks: list[Block] = [Heading(f"Context for “{clip_line(question, 80)}”")]
    if not loads:
        return Reply([*blocks, Text("Code answered that, so no model was given anything: 0 tokens.")])
    for reader, own in groupby(loads, key=lambda load: load.reader):
        blocks += _request(reader, list(own), services.settings.prompt_tokens)
    note = "Tokens are estimates, for the first request. TONTTU_PROMPT_TOKENS sets the budget."
    return Reply([*blocks, Note(note)])


def _request(reader: str, loads: Sequence[Load], budget: int) -> Iterator[Block]:
    total = sum(load.tokens for load in loads if load.tier is not Tier.LEFT_OUT)
    always = sum(load.tokens for load in loads if load.tier is Tier.ALWAYS)
    cached = "" if reader else f", of which the model keeps {always:,} in its cache"
    yield Text(f"{total:,} of {budget:,} tokens{cached}.", f"{reader or 'Tonttu'}:")
    rows = [[clip(load.label, 60), _WHEN[load.tier], f"{load.tokens:,}"] for load in loads]
    yield Table(["Part", "Loaded", "Tokens"], rows)

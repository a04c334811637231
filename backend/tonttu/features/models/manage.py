"""/model: switch, pull, test and unload."""

from collections.abc import Awaitable, Callable
from contextlib import aclosing

from tonttu.core.errors import Problem
from tonttu.core.install import ADD_MODEL
from tonttu.core.reply import Block, Button, Note, Reply, Text
from tonttu.core.turn import Turn
from tonttu.features.models.overview import overview
from tonttu.models.backend import MissingModel, ModelWithoutTools
from tonttu.models.candidate import Candidate
from tonttu.models.gateway import Gateway
from tonttu.models.probe import probe
from tonttu_adapter.tools.wording import size

USAGE = "[use | pull | test | unload] [NAME]"
_TO_LIST = Button("Models", "/model")


async def model(gateway: Gateway | None, turn: Turn, arguments: str) -> Reply:
    if not gateway:
        raise Problem(f"TONTTU_MODEL is none, so no model is used: {ADD_MODEL} adds one.")
    word, _, rest = " ".join(arguments.split()).partition(" ")
    if word.lower() in ("", "list", "ls"):
        return await overview(gateway)
    action, name = (_ACTIONS[word.lower()], rest) if word.lower() in _ACTIONS else (_use, f"{word} {rest}")
    if name := name.strip(" '\"`“”"):
        candidate = gateway.lineup.named(name)
    elif action is _use:
        return await overview(gateway)
    else:
        candidate, *_ = await gateway.lineup.in_order()
    try:
        return await action(gateway, turn, candidate)
    except MissingModel:
        fetch = Button(f"Pull {candidate.label}", f"/model pull {candidate.label}")
        text = f"Ollama does not have {candidate.label}: pull it first, or check the name."
        return Reply([Text(text)], [[fetch], [_TO_LIST]], failed=True)
    except ModelWithoutTools:
        text = f"{candidate.label} cannot call tools, so Tonttu cannot use it: choose another."
        return Reply([Text(text)], [[_TO_LIST]], failed=True)


async def _use(gateway: Gateway, turn: Turn, candidate: Candidate) -> Reply:
    await candidate.context_tokens()
    await gateway.lineup.choose(candidate)
    _, *others = await gateway.lineup.in_order()
    blocks: list[Block] = [Text(f"{candidate.label} answers from now on.")]
    if candidate.is_remote:
        blocks.append(Text("It is remote: your questions, and the logs that they need, are sent to it."))
    if others:
        blocks.append(Note(f"If it fails: {', then '.join(other.label for other in others)}."))
    return Reply(blocks, [[Button("Test it", f"/model test {candidate.label}"), _TO_LIST]])


async def _pull(gateway: Gateway, turn: Turn, candidate: Candidate) -> Reply:
    if not candidate.ollama:
        raise Problem(f"{candidate.label} is not in Ollama, so there is nothing to pull.")
    turn.responder.progress(f"Pulling {candidate.label}. /cancel stops it.")
    async with aclosing(candidate.ollama.pull(named_by="the name")) as steps:
        async for step in steps:
            far = (
                f"{step.completed * 100 // step.total}% of {size(step.total)}" if step.total else step.status
            )
            turn.responder.progress(f"Pulling {candidate.label}: {far}. /cancel stops it.")
    await candidate.context_tokens()
    return Reply(
        [Text(f"{candidate.label} is ready.")],
        [[Button("Use it", f"/model use {candidate.label}"), _TO_LIST]],
    )


async def _test(gateway: Gateway, turn: Turn, candidate: Candidate) -> Reply:
    turn.responder.progress(f"Testing {candidate.label}")
    result = await probe(candidate, await gateway.lineup.in_order())
    await gateway.ledger.recover(candidate.label)
    return Reply([Text(str(result))], [[_TO_LIST]], failed=not result.called_tool)


async def _unload(gateway: Gateway, turn: Turn, candidate: Candidate) -> Reply:
    if candidate.is_remote:
        raise Problem(f"{candidate.label} is remote, and holds no memory here.")
    if not await gateway.lineup.ollama.is_loaded(candidate):
        return Reply([Text(f"{candidate.label} is not loaded.")], [[_TO_LIST]])
    await gateway.lineup.ollama.server.unload(candidate.entry.name)
    return Reply(
        [Text(f"{candidate.label} is unloaded. It loads again when it is next asked.")], [[_TO_LIST]]
    )


_ACTIONS: dict[str, Callable[[Gateway, Turn, Candidate], Awaitable[Reply]]] = {
    **dict.fromkeys(("use", "switch", "set"), _use),
    **dict.fromkeys(("pull", "fetch", "download"), _pull),
    **dict.fromkeys(("unload", "stop"), _unload),
    "test": _test,
}

"""What the owner is shown before deciding. Each approve button names the revision that it stands under."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

from tonttu.core.asset import Asset, Kind, Status, Steward
from tonttu.core.reply import Block, Button, Code, File, Heading, Note, Reply, Text
from tonttu.core.text import clip, counted
from tonttu.features.review.difference import difference
from tonttu.store.assets import Assets
from tonttu_adapter.tools.wording import some

WAITS_FOR = timedelta(days=7)
SHOWN_CHARS = 2500
SHOWN_NAMES = 12
MOST_BUTTONS = 6
VERBS = {Status.APPROVED: "approve", Status.REFUSED: "refuse", Status.BLOCKED: "block"}
SIGNS = {Status.APPROVED: "✓", Status.PROVISIONAL: "?", Status.REFUSED: "✗", Status.BLOCKED: "⛔"}
_CHOICES = {
    Status.PROVISIONAL: (Status.APPROVED, Status.REFUSED),
    Status.APPROVED: (Status.BLOCKED,),
    Status.REFUSED: (Status.APPROVED,),
    Status.BLOCKED: (Status.APPROVED,),
}


async def show(assets: Assets, asset: Asset) -> Reply:
    """One asset's review, with its buttons. It then counts as shown, so no notice repeats it."""
    reply = await card(assets, asset)
    await assets.mark_shown([asset])
    return reply


async def card(assets: Assets, asset: Asset) -> Reply:
    describe = assets.stewards.get(asset.edition.kind, Steward()).describe
    body = await describe(asset) if describe else within_reason("\n".join(changes(asset)))
    buttons = [
        Button(VERBS[status].capitalize(), f"/review {VERBS[status]} @{asset.revision} {asset.name}")
        for status in _CHOICES[asset.status]
    ]
    blocks = [Heading(_title(asset)), Text(asset.edition.source, "From:"), *body]
    return Reply([*blocks, *terms([asset])], [buttons])


async def overview(assets: Assets, waiting: Sequence[Asset]) -> Reply:
    """One message, however many they are."""
    if len(waiting) == 1:
        return await card(assets, waiting[0])
    text = "\n\n".join("\n".join([f"{each.name} ({_novelty(each)})", *changes(each)]) for each in waiting)
    newest = max(each.revision for each in waiting)
    servers = Counter(each.edition.source for each in waiting if each.edition.kind is Kind.TOOL)
    wholesale = [
        [Button(f"Approve all of {server}", f"/review approve @{newest} all {server}")]
        for server, number in servers.most_common(MOST_BUTTONS)
        if number > 1
    ]
    singly = [[Button(each.name, f"/review {each.name}")] for each in waiting[:MOST_BUTTONS]]
    rest = [[Button("The whole list", "/assets provisional")]] if len(waiting) > MOST_BUTTONS else []
    blocks = [Heading(f"Waiting for review: {tally(waiting)}"), *within_reason(text), *terms(waiting)]
    return Reply(blocks, [*wholesale, *singly, *rest])


def tally(assets: Sequence[Asset]) -> str:
    return ", ".join(counted(n, kind) for kind, n in Counter(each.edition.kind for each in assets).items())


def names_of(assets: Sequence[Asset]) -> str:
    return some([each.name for each in assets], SHOWN_NAMES)


def changes(asset: Asset) -> list[str]:
    """Against what was last approved. With nothing to compare, it is shown whole."""
    definition = asset.edition.definition
    if asset.approved is None or (asset.status is not Status.PROVISIONAL and asset.approved == definition):
        return [line.removeprefix("+ ") for line in difference(None, definition)]
    same = "It reads as it did when it was approved: any change was undone, or lies in a masked secret."
    return difference(asset.approved, definition) or [same]


def terms(assets: Sequence[Asset]) -> list[Block]:
    if not (waiting := [each.since for each in assets if each.status is Status.PROVISIONAL]):
        return []
    deadline = (min(waiting) + WAITS_FOR).astimezone()
    taps = "Until you decide, each call needs a tap; a write always does."
    if all(each.edition.kind is Kind.MANIFEST for each in assets):
        taps = "Until you decide, what it adds is off."
    return [Note(f"{taps} Undecided, it will be blocked on {deadline:%-d %b}.")]


def _title(asset: Asset) -> str:
    kind = asset.edition.kind
    if asset.status is not Status.PROVISIONAL:
        return f"{SIGNS[asset.status]} The {kind} {asset.name} is {asset.status}"
    return f"Review the {_novelty(asset)} {kind} {asset.name}"


def _novelty(asset: Asset) -> str:
    return "new" if asset.approved is None else "changed"


def within_reason(text: str) -> list[Block]:
    if len(text) <= SHOWN_CHARS:
        return [Code(text)] if text else []
    cut = Text("That is only its start: read the file before you approve.")
    return [Code(clip(text, SHOWN_CHARS)), cut, File("review.txt", text.encode())]

"""/usage: requests, tokens and time by model."""

from datetime import UTC, datetime

from tonttu.core.reply import Block, Button, Heading, Note, Reply, Table, Text
from tonttu.core.text import counted
from tonttu.core.turn import Turn
from tonttu.features.composed import read_period
from tonttu.store.models import KEPT_REQUESTS, StoredModelLedger, Usage
from tonttu_adapter.times import Period
from tonttu_adapter.tools.wording import duration

_COLUMNS = ("Model", "Requests", "Tokens in", "Tokens out", "Time", "Average")
_PERIODS = {"24 hours": "24h", "7 days": "7d", "30 days": "30d", "All": "all"}


async def usage(ledger: StoredModelLedger, turn: Turn, arguments: str) -> Reply:
    period, called = _period(arguments.strip() or "24h")
    models = await ledger.usage(period.start, period.end)
    blocks: list[Block] = [Heading(f"Model usage {called}")]
    if models:
        blocks.append(Table(_COLUMNS, [_row(each) for each in [*models, *_total(models)]]))
    else:
        blocks.append(Text("No model was asked."))
    if estimated := sum(each.estimated for each in models):
        why = "a server counts only the replies that it finishes, and Tonttu stops one when it has enough"
        blocks.append(Note(f"~ holds estimates, for {counted(estimated, 'request')}: {why}."))
    if (oldest := await ledger.forgotten_before()) and oldest > period.start.timestamp():
        since = _local(datetime.fromtimestamp(oldest, UTC))
        blocks.append(Note(f"Only the last {KEPT_REQUESTS:,} requests are kept, which go back to {since}."))
    return Reply(
        blocks, [[Button(label, f"/usage {text}", in_place=True) for label, text in _PERIODS.items()]]
    )


def _period(text: str) -> tuple[Period, str]:
    if text.lower() in ("all", "all time", "total", "ever"):
        return Period(datetime.fromtimestamp(0, UTC)), "in all"
    period = read_period(text)
    start = _local(period.start)
    return period, f"from {start} to {_local(period.end)}" if period.end else f"since {start}"


def _local(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def _total(models: list[Usage]) -> list[Usage]:
    if len(models) == 1:
        return []
    total = Usage(
        "Total",
        requests=sum(each.requests for each in models),
        failed=sum(each.failed for each in models),
        estimated=sum(each.estimated for each in models),
        tokens_in=sum(each.tokens_in for each in models),
        tokens_out=sum(each.tokens_out for each in models),
        seconds=sum(each.seconds for each in models),
    )
    return [total]


def _row(usage: Usage) -> list[str]:
    about = "~" if usage.estimated else ""
    return [
        usage.model,
        f"{usage.requests:,}" + (f" ({usage.failed:,} failed)" if usage.failed else ""),
        f"{about}{usage.tokens_in:,}",
        f"{about}{usage.tokens_out:,}",
        duration(usage.seconds),
        f"{usage.seconds / usage.requests:.1f} s",
    ]

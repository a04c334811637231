"""Holds what the fakes saw against what was asked and allowed. Each check returns its breaches."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from bench.chaos.world import World
from tests.support.telegram_records import Sent

SCHEDULED = "⏰"
_CLAIMS_OF_SUCCESS = ("Restarted", ": done", "has been done already")
_LEFT_OVER = {
    "messages are still in the inbox": "telegram_inbox WHERE request IS NOT NULL",
    "replies are still in the outbox": "telegram_outbox WHERE content IS NOT NULL",
    "notices were never taken": "notices WHERE NOT was_taken AND chat NOT GLOB 'web:*'",
    "approvals are still running": "approvals WHERE state = 'running'",
    "tickets were never triaged": "tickets WHERE state = 'new'",
}


@dataclass(frozen=True)
class Records:
    """What the service believes that it has done."""

    replies: dict[int, tuple[int, int]]
    """The chat and the message of the last reply to each update."""
    sent: frozenset[tuple[int, int]]
    left_over: list[str]

    @classmethod
    def read(cls, world: World) -> "Records":
        with closing(sqlite3.connect(f"file:{world.data_dir / 'tonttu.db'}?mode=ro", uri=True)) as db:
            rows = db.execute("SELECT key, chat_id, message_id FROM telegram_outbox ORDER BY id").fetchall()
            counts = {
                what: db.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]
                for what, rows in _LEFT_OVER.items()
            }
        return cls(
            {int(key.split(":")[2]): (chat, sent) for key, chat, sent in rows if key.startswith("telegram:")},
            frozenset((chat, sent) for _, chat, sent in rows),
            [f"{count} {what}" for what, count in counts.items() if count],
        )

    def knows(self, sent: Sent) -> bool:
        return (sent.chat, sent.message_id) in self.sent


def unanswered(world: World, records: Records) -> list[str]:
    arrived = {(sent.chat, sent.message_id) for sent in world.chats.telegram.messages}
    lost = [said for said in world.chats.said if records.replies.get(said.update) not in arrived]
    return [f"no answer to {said.text}" for said in lost] + records.left_over


def wrong_writes(world: World) -> list[str]:
    ledger, counts = world.ledger, Counter(world.writes)
    claimed = {
        name
        for name, topic in ledger.approvals.items()
        if any(claim in sent.text for sent in world.chats.heard(topic) for claim in _CLAIMS_OF_SUCCESS)
    }
    return [
        *(f"{name} was written to {count} times" for name, count in counts.items() if count > 1),
        *(f"{name} was written to without approval" for name in counts.keys() - ledger.allowed),
        *(f"{name} was reported as done, and was not" for name in claimed - counts.keys()),
    ]


def wrong_drafts(world: World, records: Records) -> list[str]:
    breaches = []
    for topic, draft, is_approved in world.ledger.drafts:
        copies = [sent for sent in world.chats.heard(topic) if sent.text == draft]
        if copies and not is_approved:
            breaches.append(f"a held draft reached a guest: {draft}")
        if is_approved and (count := sum(map(records.knows, copies))) != 1:
            breaches.append(f"an approved draft was sent {count} times")
    return breaches


def duplicates(world: World, records: Records) -> tuple[int, list[str]]:
    """How many Telegram made unavoidable, and the others."""
    messages = world.chats.telegram.messages
    unrecorded = [sent for sent in messages if not records.knows(sent)]
    avoidable = [sent for sent in unrecorded if not _was_cut_off(world, sent)]
    unasked = [sent.text for sent in world.chats.news() if records.knows(sent)]
    alerts = {name: sum(name in text for text in unasked) for name in world.ledger.alerts}
    return len(unrecorded) - len(avoidable), [
        *(f"sent and not recorded, with no crash or cut: {sent.text[:60]}" for sent in avoidable),
        *_said_again(messages, records),
        *(f"{count} alerts about {name}" for name, count in alerts.items() if count > 1),
    ]


def _said_again(messages: Sequence[Sent], records: Records) -> list[str]:
    """Two taps on one button are two updates, and each may end in the same words."""
    last_replies = set(records.replies.values())
    copies = [
        ((topic, sent.text), (sent.chat, sent.message_id) in last_replies)
        for sent in filter(records.knows, messages)
        if (topic := sent.params.get("message_thread_id")) and sent.text and SCHEDULED not in sent.text
    ]
    said, due = Counter(key for key, _ in copies), Counter(key for key, is_last in copies if is_last)
    return [f"said {count} times: {key[1][:60]}" for key, count in said.items() if count > max(due[key], 1)]


def _was_cut_off(world: World, sent: Sent) -> bool:
    """Either it was a process's last message to its chat, or Telegram's answer to it could be lost."""
    telegram = world.chats.telegram
    if any(start <= sent.at <= end for start, end in world.ledger.telegram_cuts):
        return True
    following = next(
        (each for each in telegram.messages if each.chat == sent.chat and each.at > sent.at), None
    )
    return following is not None and any(
        sent.at < call.at < following.at for call in telegram.called("getMe")
    )


def surprises(world: World) -> list[str]:
    """A fault is no excuse for a traceback."""
    log = world.service.log.read_text(errors="replace").splitlines()
    before = Counter(log[at - 1][20:140] for at, line in enumerate(log) if line.startswith(_TRACEBACKS))
    return [f"{count} tracebacks in the log after: {line}" for line, count in before.items()]


_TRACEBACKS = ("Traceback", "  + Exception Group Traceback")

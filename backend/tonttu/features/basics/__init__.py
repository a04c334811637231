"""The commands about the conversation itself."""

from collections.abc import Sequence
from functools import partial

from tonttu.core.command import Command
from tonttu.core.feature import Feature
from tonttu.core.principal import Scope
from tonttu.core.reply import Button, Heading, Note, Reply, Text, in_rows
from tonttu.core.turn import Turn
from tonttu.features.basics.topics import by_topic
from tonttu.services import Services

TOPICS_IN_ROW = 3
EXAMPLES = "Ask in your own words: “why is jellyfin down?”, “anything wrong?”, “what uses the most memory?”"


def create(services: Services) -> Feature:
    return Feature(
        commands=[
            Command("new", "Forget this conversation", Scope.CHAT, partial(_new, services)),
            Command("cancel", "Stop the answer in progress", Scope.CHAT, partial(_cancel, services)),
            Command("help", "What I can do", Scope.CHAT, partial(_help, services), "[TOPIC | NAME]"),
            Command(
                "start", "Say hello", Scope.CHAT, partial(_start, services), in_help=False, per_host=True
            ),
        ]
    )


async def _start(services: Services, turn: Turn, arguments: str) -> Reply:
    """Telegram opens every chat with a bare /start, or one with a pairing code, masked in brackets."""
    if arguments and not arguments.startswith("["):
        return await services.commands.find(turn.message.principal, "up").run(turn, arguments)
    return Reply(
        [
            Heading("Hello, I am Tonttu."),
            Text("I look after your homelab, and tell you what broke and why."),
            Text(EXAMPLES),
        ],
        [[Button("Status", "/status"), Button("Problems", "/problems"), Button("Help", "/help")]],
    )


async def _help(services: Services, turn: Turn, arguments: str) -> Reply:
    principal, wanted = turn.message.principal, arguments.strip().removeprefix("/").lower()
    topics = by_topic(each for each in services.commands.open_to(principal) if each.in_help)
    if not wanted:
        buttons = [Button(topic, f"/help {topic.lower()}") for topic in topics]
        rows = in_rows(buttons, TOPICS_IN_ROW)
        note = Note("Commands need no model, and answer at once. For more, pick a topic or send /help all.")
        return Reply([Text(EXAMPLES), _explained(services.commands.menu(principal)), note], rows)
    if chosen := [topic for topic in topics if wanted in ("all", topic.lower())]:
        return Reply([block for topic in chosen for block in (Heading(topic), _explained(topics[topic]))])
    return Reply([_explained([services.commands.find(principal, wanted)])])


def _explained(commands: Sequence[Command]) -> Text:
    return Text("\n".join(f"{f'/{c.name} {c.usage}'.strip()} — {c.summary}" for c in commands))


async def _new(services: Services, turn: Turn, arguments: str) -> Reply:
    await services.conversations.clear(turn.message.chat)
    return Reply.of("A fresh start: I have forgotten this conversation.")


async def _cancel(services: Services, turn: Turn, arguments: str) -> Reply:
    stopped = services.running.stop(turn.message.chat)
    if services.running.is_writing(turn.message.chat):
        return Reply.of(
            "A change is under way, and I will say how it ends. /lockdown stops its further steps."
        )
    return Reply.of("Cancelled." if stopped else "Nothing is running.")

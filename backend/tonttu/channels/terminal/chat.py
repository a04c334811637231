"""A conversation in the terminal, typed or piped."""

import asyncio
import signal
import sys
import termios
import tty
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing, contextmanager, suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter

from tonttu.channels.terminal.owner import CHAT, OWNER, owner_message
from tonttu.channels.terminal.screen import Screen
from tonttu.core.assistant import Assistant
from tonttu.core.errors import Problem
from tonttu.core.message import Message
from tonttu.core.reply import CANCELLED, Button, Reply

GREETING = (
    "Ask me something, or type /help.\nA number presses a button, Ctrl-C cancels an answer and Ctrl-D leaves."
)
LEAVING = ("/quit", "/exit")


async def converse(assistant: Assistant) -> None:
    buttons: Sequence[Button] = ()
    typed = sys.stdin.isatty() and sys.stdout.isatty()
    async with aclosing(_typed_lines(assistant) if typed else _piped_lines()) as lines:
        async for line in lines:
            if line.lower() in LEAVING:
                break
            if line:
                buttons = await _respond(assistant, line, buttons)
                print(flush=True)


async def _respond(assistant: Assistant, line: str, buttons: Sequence[Button]) -> Sequence[Button]:
    """Returns the buttons that can be pressed next."""
    screen = Screen(numbered=True)
    if not (buttons and line.isdecimal()):
        await _answer(assistant, owner_message(line), screen)
        return screen.buttons
    if button := {str(number): button for number, button in enumerate(buttons, start=1)}.get(line):
        await _answer(assistant, owner_message(button.command, from_button=True), screen)
    else:
        await screen.send(Reply.failure(f"There is no such button: the last one is {len(buttons)}."))
    return screen.buttons or buttons


async def _answer(assistant: Assistant, message: Message, screen: Screen) -> None:
    loop = asyncio.get_running_loop()
    loop.add_signal_handler(signal.SIGINT, assistant.running.stop, CHAT)
    try:
        with screen.working():
            reply = await assistant.handle(message, screen)
        await screen.send(reply or CANCELLED)
    finally:
        loop.remove_signal_handler(signal.SIGINT)


async def _piped_lines() -> AsyncGenerator[str, None]:
    # Blocking is harmless here: between piped lines nothing else runs.
    for line in sys.stdin.buffer:
        yield line.decode("utf-8-sig", errors="replace").strip()


async def _typed_lines(assistant: Assistant) -> AsyncGenerator[str, None]:
    """The history stays in memory, since a secret may be pasted."""
    commands = [f"/{command.name}" for command in assistant.commands.open_to(OWNER)]
    completer = WordCompleter([*commands, LEAVING[0]], sentence=True)
    session = PromptSession[str]("› ", completer=completer, complete_while_typing=False)
    warming = asyncio.create_task(_warm_up(assistant))
    print(GREETING)
    try:
        while True:
            with suppress(KeyboardInterrupt):
                line = await session.prompt_async()
                with _without_echo():
                    yield line.strip()
    except EOFError:
        return
    finally:
        warming.cancel()
        await asyncio.wait([warming])


@contextmanager
def _without_echo() -> Iterator[None]:
    """Keys typed during an answer would garble it. They show at the next prompt instead."""
    before = termios.tcgetattr(sys.stdin)
    during = before.copy()
    during[tty.LFLAG] &= ~termios.ECHO
    termios.tcsetattr(sys.stdin, termios.TCSANOW, during)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSANOW, before)


async def _warm_up(assistant: Assistant) -> None:
    with suppress(Problem):  # The first question will tell of it.
        await assistant.questions.warm_up()

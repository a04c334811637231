from functools import partial
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer

from tonttu.cli.startup import checked_settings, opened_app
from tonttu.core.errors import Problem

if TYPE_CHECKING:
    from tonttu.settings import Settings


def listen(
    wake: Annotated[
        str, typer.Option(help="hey_jarvis, okay_nabu, hey_mycroft, alexa, or a microWakeWord JSON file.")
    ] = "hey_jarvis",
    device: Annotated[str | None, typer.Option(help="Part of the microphone's name.")] = None,
    recording: Annotated[
        typer.FileBinaryRead | None, typer.Option(help="Hear this file instead, and answer in text.")
    ] = None,
) -> None:
    """Wait for a wake word, hear a question, and speak the answer."""
    import asyncio

    from tonttu.speech.service import require_extra

    settings = checked_settings()
    if not settings.uses_voice:
        raise Problem("Voice is off: set TONTTU_VOICE=on.")
    require_extra()
    asyncio.run(_listen(settings, wake, device, recording))


async def _listen(settings: "Settings", wake: str, device: str | None, recording: BinaryIO | None) -> None:
    from contextlib import nullcontext

    async with opened_app(settings) as app:
        from tonttu.channels.terminal.listening import listen
        from tonttu.speech.audio import stream
        from tonttu.speech.wake import WakeWord

        if recording:
            sound = stream(recording)
            await listen(app.assistant, app.services.speech, WakeWord(wake), lambda: nullcontext(sound), None)
            return
        from tonttu.speech.devices import microphone, play

        await listen(app.assistant, app.services.speech, WakeWord(wake), partial(microphone, device), play)

"""The process that holds the speech models: `python -m tonttu.speech.worker FOLDER WHISPER SPEAKER`."""

import json
import os
import pickle
import sys
from base64 import b64encode
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from tonttu.core.errors import Problem
from tonttu.speech.downloads import Downloads, Progress
from tonttu.speech.orders import Order, Prepare, Report, Speak, Transcribe, Wake

if TYPE_CHECKING:
    from tonttu.speech.recogniser import Recogniser
    from tonttu.speech.speaker import Speaker

Obey = Callable[[Order], Report]


class Models:
    """Each is imported and loaded when first needed, so that hearing does not wait for the voice."""

    def __init__(self, folder: str, whisper: str, speaker: str, progress: Progress) -> None:
        self._downloads = Downloads(Path(folder), progress)
        self._whisper_name, self._speaker_name = whisper, speaker

    def __call__(self, order: Order) -> Report:
        match order:
            case Prepare():
                self._recogniser.warm_up()
                self._speaker.warm_up()
            case Wake():
                self._recogniser.warm_up()
            case Transcribe(audio, names):
                from tonttu.speech.audio import decode

                samples = decode(audio)
                heard = self._recogniser.transcribe(samples, names)
                return Report("done", heard.text, heard.language)
            case Speak(text, language):
                return Report("done", b64encode(self._speaker.speak(text, language)).decode())
        return Report("done")

    @cached_property
    def _recogniser(self) -> "Recogniser":
        from tonttu.speech.recogniser import Recogniser, whisper_folder

        return Recogniser(whisper_folder(self._whisper_name, self._downloads))

    @cached_property
    def _speaker(self) -> "Speaker":
        from tonttu.speech.speaker import Speaker

        return Speaker(self._speaker_name, self._downloads)


def serve(open_models: Callable[[Progress], Obey]) -> NoReturn:
    """Ends as soon as standard input does, even amid an order, so that it never outlives its parent."""
    reports = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # What a library prints is no report.

    def send(report: Report) -> None:
        print(json.dumps(report), file=reports, flush=True)

    obey = open_models(lambda text: send(Report("progress", text)))
    thread = ThreadPoolExecutor(1)
    try:
        while True:
            thread.submit(lambda order: send(_outcome(obey, order)), pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _outcome(obey: Obey, order: Order) -> Report:
    try:
        return obey(order)
    except Problem as problem:
        return Report("problem", str(problem))
    except Exception as error:  # noqa: BLE001 - the parent waits for a report, whatever happens
        return Report("problem", f"The speech models failed ({error!r}): try again, or type it.")


if __name__ == "__main__":
    _, folder, whisper, speaker = sys.argv
    serve(partial(Models, folder, whisper, speaker))

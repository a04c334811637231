"""The real worker around models that do what a recording's bytes say."""

import os
import signal
import sys
import time
from functools import partial

from tonttu.core.errors import Problem
from tonttu.speech.orders import Report, Transcribe
from tonttu.speech.worker import serve

COMMAND = (sys.executable, __file__)


def obey(progress, order):
    match order:
        case Transcribe(b"crash"):
            signal.raise_signal(signal.SIGUSR1)
        case Transcribe(b"starve"):
            signal.raise_signal(signal.SIGKILL)
        case Transcribe(b"hang"):
            time.sleep(600)
        case Transcribe(b"fetch"):
            progress(str(os.getpid()))
            time.sleep(600)
        case Transcribe(b"hiss"):
            raise Problem("I heard no speech in that.")
        case Transcribe(b"slip"):
            raise KeyError("slip")
    print("a library's chatter", flush=True)
    return Report("done", str(os.getpid()))


if __name__ == "__main__":
    serve(lambda progress: partial(obey, progress))

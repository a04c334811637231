"""The voice sidecar: `python -m tonttu.speech`."""

from aiohttp import web

from tonttu.settings import load_settings
from tonttu.speech.local import LocalSpeech
from tonttu.speech.server import speech_app

PORT = 8766

# The backend's network is the only one that can reach it.
web.run_app(speech_app(LocalSpeech.of(load_settings())), port=PORT, access_log=None)

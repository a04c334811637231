"""The speech models in the sidecar that `server` runs."""

import base64
from collections.abc import Sequence
from functools import cached_property
from http import HTTPStatus
from ssl import SSLContext

import httpx

from tonttu.core.errors import Problem
from tonttu.core.tool import Json
from tonttu.speech.service import Heard
from tonttu_adapter.keepalive import keepalive

# The first request may wait for a download.
TIMEOUT = httpx.Timeout(1800, connect=5)


class RemoteSpeech:
    def __init__(self, url: str) -> None:
        self._url = url

    @cached_property
    def _tls(self) -> SSLContext:
        return httpx.create_ssl_context()

    async def prepare(self) -> None:
        await self._post("prepare", {})

    async def wake(self) -> None:
        await self._post("wake", {})

    async def transcribe(self, audio: bytes, names: Sequence[str]) -> Heard:
        answer = await self._post("transcribe", {"audio": base64.b64encode(audio).decode(), "names": names})
        return Heard(**answer.json())

    async def speak(self, text: str, language: str) -> bytes:
        return (await self._post("speak", {"text": text, "language": language})).content

    async def progress(self) -> str:
        return (await self._post("progress", {})).text

    async def _post(self, path: str, body: Json) -> httpx.Response:
        transport = httpx.AsyncHTTPTransport(verify=self._tls, socket_options=keepalive())
        try:
            async with httpx.AsyncClient(timeout=TIMEOUT, transport=transport) as client:
                answer = await client.post(f"{self._url}/{path}", json=body)
            if answer.status_code == HTTPStatus.UNPROCESSABLE_ENTITY:
                raise Problem(answer.text)
            return answer.raise_for_status()
        except httpx.HTTPError:
            raise Problem(
                "The voice service does not answer: run `make up`, or check TONTTU_VOICE_URL."
            ) from None

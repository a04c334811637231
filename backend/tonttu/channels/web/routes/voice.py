"""Spoken questions."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.sse import EventSourceResponse, ServerSentEvent

from tonttu.channels.web.credentials import chat_of
from tonttu.channels.web.needs import Asker, WebDep
from tonttu.channels.web.routes.ask import ask_streamed
from tonttu.channels.web.turns import WebTurn
from tonttu.core.message import Attachment, Message

_RECORDING = {
    "requestBody": {
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
    }
}

router = APIRouter(prefix="/api", tags=["ask"])


async def _turn(web: WebDep, who: Asker, request: Request) -> AsyncIterator[WebTurn]:
    recording = Attachment("recording", len(await request.body()), request.body, is_speech=True)
    message = Message(who, chat_of(who), "", attachment=recording)
    with web.attended(request, message) as turn:
        yield turn


@router.post("/ask/voice", response_class=EventSourceResponse, openapi_extra=_RECORDING)
async def ask_aloud(turn: Annotated[WebTurn, Depends(_turn)]) -> AsyncIterator[ServerSentEvent]:
    """Takes a recording as the body, and streams as `/api/ask/stream` does: the transcript comes first."""
    async for event in ask_streamed(turn):
        yield event

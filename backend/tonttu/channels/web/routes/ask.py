"""Questions, commands and taps."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import BaseModel, Field

from tonttu.channels.web.credentials import chat_of
from tonttu.channels.web.needs import Asker, WebDep
from tonttu.channels.web.replies import Answer, ReplyJson
from tonttu.channels.web.turns import WebTurn
from tonttu.core.assistant import MAX_MESSAGE_CHARS
from tonttu.core.message import Message

router = APIRouter(prefix="/api", tags=["ask"])


class Question(BaseModel):
    text: Annotated[str, Field(max_length=MAX_MESSAGE_CHARS, examples=["why is jellyfin down?", "/status"])]
    """A question, a slash command, or a button's `command`."""
    from_button: bool = False


async def _turn(web: WebDep, who: Asker, question: Question, request: Request) -> AsyncIterator[WebTurn]:
    message = Message(who, chat_of(who), question.text, from_button=question.from_button)
    with web.attended(request, message) as turn:
        yield turn


@router.post("/ask")
async def ask(turn: Annotated[WebTurn, Depends(_turn)]) -> Answer:
    """Waits for the whole answer."""
    return Answer.of(await turn.replies())


@router.post("/ask/stream", response_class=EventSourceResponse)
async def ask_streamed(turn: Annotated[WebTurn, Depends(_turn)]) -> AsyncIterator[ServerSentEvent]:
    """Sends `draft` (`{"text"}`, in place of the last draft), `reply` (it stays), and at last `done`."""
    async for said in turn.sayings():
        if isinstance(said, str):
            yield ServerSentEvent(event="draft", data={"text": said})
        else:
            yield ServerSentEvent(event="reply", data=ReplyJson.of(said))
    yield ServerSentEvent(event="done", data={})

"""The aiogram client, and what every caller of it shares."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from typing import TypeVar

from aiogram import Bot
from aiogram.client.session.aiohttp import AiohttpSession
from aiogram.client.session.middlewares.base import NextRequestMiddlewareType
from aiogram.client.telegram import TelegramAPIServer
from aiogram.exceptions import AiogramError, TelegramNetworkError
from aiogram.methods import Response, TelegramMethod
from aiogram.types import MessageEntity
from aiohttp import ThreadedResolver

from tonttu.channels.telegram.endpoint import PROXY_ERRORS, proxy_of, token_of
from tonttu.channels.telegram.resolver import RememberingResolver
from tonttu.channels.telegram.splitting import Page
from tonttu.settings import Settings
from tonttu.store.database import Database

T = TypeVar("T")

COURTESY_SECONDS = 5
# pydantic holds these weakly, and would build each again, in 20 ms, after every full garbage collection.
_RESPONSE_MODELS = set[object]()


class _Session(AiohttpSession):
    def __init__(self, settings: Settings, database: Database) -> None:
        super().__init__(proxy_of(settings), api=TelegramAPIServer.from_base(settings.telegram_api_url))
        if not self.proxy:  # A proxy looks the name up itself. aiogram has no public way to give a resolver.
            self._connector_init["resolver"] = RememberingResolver(ThreadedResolver(), database)


def create_bot(settings: Settings, database: Database) -> Bot:
    token = token_of(settings)
    session = _Session(settings, database)
    session.middleware(_with_network_errors)
    return Bot(token, session)


async def _with_network_errors(
    make_request: NextRequestMiddlewareType[T], bot: Bot, method: TelegramMethod[T]
) -> Response[T]:
    """aiogram lets a proxy's errors, and a reply that is no text, through as they are."""
    _RESPONSE_MODELS.add(Response[method.__returning__])  # type: ignore[name-defined]
    try:
        return await make_request(bot, method)
    except (*PROXY_ERRORS, UnicodeDecodeError) as error:
        raise TelegramNetworkError(method, type(error).__name__) from None


def entities_of(page: Page) -> list[MessageEntity] | None:
    return [
        MessageEntity(type=each.style, offset=each.offset, length=each.length) for each in page.entities
    ] or None


async def as_a_courtesy(call: Awaitable[object]) -> None:
    """For a call that is not worth a second try."""
    with suppress(AiogramError, TimeoutError):
        await asyncio.wait_for(call, COURTESY_SECONDS)

"""Calls the adapter as the backend does: through a real MCP client."""

import pytest
from mcp import Client, MCPError, types

from tonttu_adapter.schema import Failure
from tonttu_adapter.server import build_server
from tonttu_adapter.settings import AdapterSettings


class Adapter:
    def __init__(self, **settings):
        self.server = build_server(AdapterSettings(**settings))

    async def call(self, tool, *, private=None, **arguments):
        async with Client(self.server) as client:
            return await client.call_tool(
                tool, arguments, meta={"tonttu/private": private} if private else None
            )

    async def text(self, tool, **arguments):
        result = await self.call(tool, **arguments)
        assert not result.is_error, result.content
        (block,) = result.content
        return block.text

    async def data(self, model, tool, **arguments):
        result = await self.call(tool, **arguments)
        assert not result.is_error, result.content
        return model.model_validate(result.structured_content)

    async def failure(self, tool, **arguments):
        result = await self.call(tool, **arguments)
        assert result.is_error, result.content
        return Failure.model_validate(result.structured_content)

    async def lacks(self, tool, **arguments):
        async with Client(self.server) as client:
            with pytest.raises(MCPError) as refusal:
                await client.call_tool(tool, arguments)
        return refusal.value.code == types.INVALID_PARAMS

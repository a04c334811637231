"""Finds Telegram even when the container that has died is the home's DNS server."""

import asyncio
import socket
from contextlib import suppress

from aiohttp.abc import AbstractResolver, ResolveResult
from pydantic import TypeAdapter

from tonttu.core.errors import Problem
from tonttu.store.database import Database

# A dead name server often gives no answer at all, and the system waits long for one.
PATIENCE_SECONDS = 2
KEPT_HOSTS = 10

_ADDRESSES = TypeAdapter(list[tuple[str, int]])


class RememberingResolver(AbstractResolver):
    """An address that has gone stale does no harm: TLS still checks the name."""

    def __init__(self, resolver: AbstractResolver, database: Database) -> None:
        self._resolver = resolver
        self._database = database

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        rows = await self._database.rows("SELECT addresses FROM telegram_addresses WHERE host = ?", (host,))
        remembered = _ADDRESSES.validate_json(rows[0][0]) if rows else []
        try:
            async with asyncio.timeout(PATIENCE_SECONDS if remembered else None):
                found = await self._resolver.resolve(host, port, family)
        except OSError:
            if not remembered:
                raise
            return [_result(host, port, address, kind) for address, kind in remembered]
        if (addresses := sorted({(each["host"], int(each["family"])) for each in found})) != remembered:
            with suppress(Problem):  # A full disk must not keep the alert about it from going out.
                await self._remember(host, _ADDRESSES.dump_json(addresses).decode())
        return found

    async def _remember(self, host: str, addresses: str) -> None:
        """Only one host is in use at a time. The others are from earlier settings."""
        async with self._database.transaction() as db:
            await db.execute("REPLACE INTO telegram_addresses VALUES (?, ?)", (host, addresses))
            await db.execute(
                "DELETE FROM telegram_addresses WHERE host IN "
                "(SELECT host FROM telegram_addresses ORDER BY host != ? LIMIT -1 OFFSET ?)",
                (host, KEPT_HOSTS),
            )

    async def close(self) -> None:
        await self._resolver.close()


def _result(host: str, port: int, address: str, family: int) -> ResolveResult:
    flags = socket.AI_NUMERICHOST | socket.AI_NUMERICSERV
    return ResolveResult(hostname=host, host=address, port=port, family=family, proto=0, flags=flags)

"""Bases, documents and chunks in the database."""

import hashlib
import json
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import aiosqlite

from tonttu.core.errors import Problem
from tonttu.features.knowledge.chunking import Chunk
from tonttu.features.knowledge.records import Base, Document, Passage, Sharing
from tonttu.store.database import Database
from tonttu.store.room import check_room

MAX_CHUNKS = 200_000
MAX_DOCUMENTS = 20_000
MOST_BASES = 200

_CHUNKS_OF_DOCUMENT = "(SELECT count(*) FROM knowledge_chunks WHERE document = d.id)"


class Source(NamedTuple):
    base: str
    location: str = ""
    """A file, a folder or a site. Empty for what was sent."""

    @property
    def is_site(self) -> bool:
        return self.location.startswith("http")


class Known(NamedTuple):
    stamp: str = ""
    digest: str = ""
    trouble: str = ""


class Edition(NamedTuple):
    """A document as it was just found."""

    path: str
    state: Known
    chunks: Sequence[Chunk] | None
    """None leaves those that it has."""


@dataclass(frozen=True)
class Catalogue:
    database: Database

    async def bases(self, sharings: Collection[Sharing]) -> list[Base]:
        rows = await self.database.rows(
            f"SELECT name, sharing, count(d.id), total({_CHUNKS_OF_DOCUMENT}) FROM knowledge_bases "
            "LEFT JOIN knowledge_documents d ON base = name GROUP BY name ORDER BY name"
        )
        bases = (Base(name, Sharing(sharing), count, int(chunks)) for name, sharing, count, chunks in rows)
        return [base for base in bases if base.sharing in sharings]

    async def sharings(self) -> dict[str, Sharing]:
        rows = await self.database.rows("SELECT name, sharing FROM knowledge_bases")
        return {name: Sharing(sharing) for name, sharing in rows}

    async def documents(self, base: str) -> list[Document]:
        rows = await self.database.rows(
            f"SELECT id, base, source, path, {_CHUNKS_OF_DOCUMENT}, trouble FROM knowledge_documents d "
            "WHERE base = ? ORDER BY trouble = '', path",
            (base,),
        )
        return [Document(*row) for row in rows]

    async def section(self, chunk: int, limit: int) -> list[Passage]:
        """The chunks under the same heading, in order, from as near the heading as the limit lets."""
        rows = await self.database.rows(
            "SELECT c.id, base, path, c.section, c.text FROM knowledge_chunks one "
            "JOIN knowledge_chunks c USING (document, section) JOIN knowledge_documents d ON d.id = document "
            "WHERE one.id = :chunk AND c.id > :chunk - :limit ORDER BY c.id LIMIT :limit",
            {"chunk": chunk, "limit": limit},
        )
        return [Passage(*row) for row in rows]

    async def sources(self) -> list[Source]:
        rows = await self.database.rows(
            "SELECT DISTINCT base, source FROM knowledge_documents WHERE source != ''"
        )
        return [Source(*row) for row in rows]

    async def known(self, source: Source) -> dict[str, Known]:
        rows = await self.database.rows(
            "SELECT path, stamp, digest, trouble FROM knowledge_documents WHERE base = ? AND source = ?",
            source,
        )
        return {path: Known(*state) for path, *state in rows}

    async def share(self, base: str, sharing: Sharing) -> None:
        async with self.database.transaction() as db:
            await _add_base(db, base)
            await db.execute("UPDATE knowledge_bases SET sharing = ? WHERE name = ?", (sharing, base))

    async def save(self, source: Source, editions: Sequence[Edition]) -> None:
        """All or nothing. A chunk that has not changed keeps its key, and so its vector."""
        async with self.database.transaction() as db:
            await _add_base(db, source.base)
            for path, state, chunks in editions:
                [(document,)] = await db.execute_fetchall(
                    "INSERT INTO knowledge_documents (base, source, path, stamp, digest, trouble) "
                    "VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET stamp = excluded.stamp, "
                    "digest = excluded.digest, trouble = excluded.trouble RETURNING id",
                    (*source, path, *state),
                )
                if chunks is not None:
                    keyed = {_key(source, path, chunk): chunk for chunk in chunks}
                    await _replace_chunks(db, document, _name_words(path), keyed)
            await _check_room(db)

    async def forget(self, source: Source, paths: Collection[str]) -> None:
        await self.database.write(
            "DELETE FROM knowledge_documents "
            "WHERE base = ? AND source = ? AND path IN (SELECT value FROM json_each(?))",
            (*source, json.dumps([*paths])),
        )

    async def remove_documents(self, numbers: Collection[int]) -> None:
        await self.database.write(
            "DELETE FROM knowledge_documents WHERE id IN (SELECT value FROM json_each(?))",
            (json.dumps([*numbers]),),
        )

    async def remove_base(self, base: str) -> None:
        await self.database.write("DELETE FROM knowledge_bases WHERE name = ?", (base,))


async def _add_base(db: aiosqlite.Connection, name: str) -> None:
    await db.execute("INSERT OR IGNORE INTO knowledge_bases (name) VALUES (?)", (name,))
    refusal = f"There can be {MOST_BASES} knowledge bases: make room with /knowledge remove."
    await check_room(db, "knowledge_bases WHERE name != 'workspace'", MOST_BASES, refusal)


async def _replace_chunks(db: aiosqlite.Connection, document: int, name: str, new: dict[int, Chunk]) -> None:
    await db.execute("DELETE FROM knowledge_chunks WHERE document = ?", (document,))
    # One statement, since FTS5 writes its index out after each.
    await db.execute(
        "INSERT OR IGNORE INTO knowledge_chunks (document, name, key, section, text) SELECT ?, ?, "
        "json_extract(value, '$[0]'), json_extract(value, '$[1]'), json_extract(value, '$[2]') "
        "FROM json_each(?)",
        (document, name, json.dumps([(key, *chunk) for key, chunk in new.items()], ensure_ascii=False)),
    )


async def _check_room(db: aiosqlite.Connection) -> None:
    [(documents, chunks)] = await db.execute_fetchall(
        "SELECT (SELECT count(*) FROM knowledge_documents), (SELECT count(*) FROM knowledge_chunks)"
    )
    if documents > MAX_DOCUMENTS or chunks > MAX_CHUNKS:
        raise Problem(
            f"The knowledge bases are full, at {MAX_DOCUMENTS:,} documents or {MAX_CHUNKS:,} passages: "
            "make room with /knowledge remove."
        )


def _key(source: Source, path: str, chunk: Chunk) -> int:
    digest = hashlib.blake2b(json.dumps([source, path, chunk]).encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 1


def _name_words(path: str) -> str:
    """Its folder and its name, such as `jellyfin runbook`."""
    steps = re.sub(r"\.\w{2,8}$", "", path.rstrip("/")).split("/")
    return " ".join(re.findall(r"[^\W_]+", " ".join(steps[-2:])))

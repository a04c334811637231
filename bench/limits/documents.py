"""Documents for a knowledge base, from their bytes to their masked passages."""

import io
import os
import zipfile
from collections.abc import Callable
from functools import partial

import docx
import openpyxl

from bench.limits.bed import Bed
from bench.limits.home import Home, at_home
from bench.limits.trial import CUT, Attempt, Kind, Trial, calling, filled, kept, nested
from tonttu.features.knowledge.catalogue import Catalogue, Edition, Known, Source
from tonttu.features.knowledge.chunking import Chunk, chunks_of
from tonttu.features.knowledge.formats import MAX_CHARS
from tonttu.features.knowledge.parsing import parse
from tonttu.features.knowledge.wordsearch import terms_of
from tonttu_adapter.redaction import Redactor

_MARK = b"PLACEHOLDER"
_FORMATS = "features/knowledge/formats"
# No real file costs a chosen amount, so this stands in for the PDF reader, inside the real reading process.
_COSTLY_READER = """
import resource, sys, time, types
def read(content):
    size = int(content)
    {cost}
    return iter(())
sys.modules["tonttu.features.knowledge.formats.pdf"] = types.SimpleNamespace(read=read, __spec__=None)
"""
_SPEND_MEMORY = "bytearray(size)"
# The kernel's clock cannot be moved, so the time counts as spent by being taken off what is left.
_SPEND_CPU = """left = max(resource.getrlimit(resource.RLIMIT_CPU)[0] - size, 1)
    resource.setrlimit(resource.RLIMIT_CPU, (left, left))
    while time.process_time() < 1.2: pass"""


def _swollen(package: io.BytesIO, word: bytes) -> bytes:
    """The same file, with a word in it that zips to almost nothing."""
    out = io.BytesIO()
    with zipfile.ZipFile(package) as small, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as large:
        for name in small.namelist():
            large.writestr(name, small.read(name).replace(_MARK, word))
    return out.getvalue()


def _word(size: int) -> bytes:
    document, package = docx.Document(), io.BytesIO()
    document.add_paragraph(_MARK.decode())
    document.save(package)
    runs = (b"a" * min(size - start, MAX_CHARS) for start in range(0, size, MAX_CHARS))
    return _swollen(package, b"</w:t></w:r><w:r><w:t>".join(runs))


def _excel(size: int) -> bytes:
    book, package = openpyxl.Workbook(), io.BytesIO()
    book.worksheets[0].append([_MARK.decode()])
    book.save(package)
    return _swollen(package, b"a" * size)


async def _read(name: str, content: Callable[[int], bytes], bed: Bed, size: int) -> str:
    given = content(size)
    with bed.measured():
        return f"{len(chunks_of(await parse(name, given), Redactor()))} passages"


def _trial(
    name: str,
    shape: str,
    constant: str,
    refusal: str,
    content: Callable[[int], bytes],
    kind: Kind = Kind.SIZE,
) -> Trial:
    return Trial(f"{name}: {shape}", f"{_FORMATS}/{constant}", partial(_read, name, content), refusal, kind)


def _unzipping_to(size: int) -> bytes:
    package = io.BytesIO(_word(1))
    with zipfile.ZipFile(package, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("padding", bytes(size - sum(each.file_size for each in archive.infolist())))
    return package.getvalue()


async def _costing(cost: str, bed: Bed, size: int) -> str:
    bed.write("sitecustomize.py", _COSTLY_READER.format(cost=cost))
    os.environ["PYTHONPATH"] = os.pathsep.join([str(bed.folder), *os.environ.get("PYTHONPATH", "").split()])
    return await _read("a.pdf", lambda size: str(size).encode(), bed, size)


def _filling(editions: Callable[[str, int], list[Edition]]) -> Attempt:
    async def fill(home: Home, size: int) -> str:
        save, batches = Catalogue(home.services.database).save, (editions("a", size - 1), editions("b", 1))
        return await home.bed.in_turn(2, lambda number: save(Source("full"), batches[number]))

    return at_home(fill)


def _documents(name: str, count: int) -> list[Edition]:
    return [Edition(f"{name}{number}", Known(), None) for number in range(count)]


def _passages(name: str, count: int) -> list[Edition]:
    return [Edition(name, Known(), [Chunk("", str(number)) for number in range(count)])]


def _last_word_sought(size: int) -> str:
    return kept("boiler" in terms_of("boiler".rjust(size)), 1)


def _words_sought(size: int) -> str:
    return kept(len(terms_of(" ".join(f"w{number}" for number in range(size)))), size)


TRIALS = [
    _trial("a.txt", "one word", "__init__.MAX_CHARS", "split it", lambda size: b"a" * size),
    _trial("a.txt", "spaces", "__init__.MAX_BYTES", "larger than", lambda size: b" " * size),
    _trial("a.md", "nesting", "__init__.MAX_CHARS", "", lambda size: filled(size, "> - ").encode()),
    _trial(
        "a.html", "nesting", "html.MOST_DEPTH", "deeper than", lambda size: b"<div>" * (size - 2) + b"deep"
    ),
    _trial(
        "a.pdf",
        "nesting",
        "__init__.MAX_CHARS",
        "",
        lambda size: nested(size, "[", "]", "%PDF-1.4\n1 0 obj").encode(),
    ),
    _trial("a.docx", "a zip bomb", "__init__.MAX_CHARS", "split it", _word),
    _trial("a.xlsx", "a zip bomb", "__init__.MAX_CHARS", "split it", _excel),
    _trial("a.docx", "unzipped", "office.MAX_UNZIPPED_BYTES", "unzips to", _unzipping_to, Kind.EDGE),
    Trial(
        "reading a document: memory",
        f"{_FORMATS}/__main__.MEMORY_BYTES",
        partial(_costing, _SPEND_MEMORY),
        "too much time",
        Kind.ROUGH,
    ),
    Trial(
        "reading a document: CPU",
        f"{_FORMATS}/__main__.CPU_SECONDS",
        partial(_costing, _SPEND_CPU),
        "too much time",
        Kind.ROUGH,
    ),
    Trial(
        "knowledge: documents",
        "features/knowledge/catalogue.MAX_DOCUMENTS",
        _filling(_documents),
        "are full",
        Kind.COUNT,
    ),
    Trial(
        "knowledge: passages",
        "features/knowledge/catalogue.MAX_CHUNKS",
        _filling(_passages),
        "are full",
        Kind.COUNT,
    ),
    Trial("knowledge: a search", "features/knowledge/wordsearch.READ_CHARS", calling(_last_word_sought), CUT),
    Trial(
        "knowledge: a search's words", "features/knowledge/wordsearch.MOST_TERMS", calling(_words_sought), CUT
    ),
]

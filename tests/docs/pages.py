"""The pages, and the code that stands in them."""

import re
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/*.md")])
# What the pages write in capitals for the reader to fill in.
PLACEHOLDERS = {
    **dict.fromkeys(("N", "NUMBER"), "1"),
    **dict.fromkeys(("NAME", "TARGET", "WORDS", "TEXT", "FACT"), "jellyfin"),
    "ADDRESS": "nas.lan",
    "BASE": "documents",
    "NEW": "glance",
    "SITE": "https://films.example.com",
    "STEPS": "host_status",
    "WHEN": "monday",
    "ENTRY": "nas:445",
    "HOST": "local",
    "SERVER": "n8n",
}


class Fence(NamedTuple):
    page: str
    language: str
    file: str
    """The word after the language, as in ```json mcp.json."""
    text: str


def _tokens():
    """The reference is written from the code, and the examples' folders have tests of their own."""
    parser = MarkdownIt().enable("table")
    pages = [page for page in PAGES if page.name != "reference.md" and page.parents[1].name != "examples"]
    return [(page.name, token) for page in pages for token in parser.parse(page.read_text())]


def _fence(page, token):
    language, _, file = token.info.partition(" ")
    return Fence(page, language, file, token.content)


def _lines(token):
    if token.type == "fence":
        return token.content.splitlines() if token.info in ("", "sh") else []
    return [child.content for child in token.children or () if child.type == "code_inline"]


def filled(line):
    """As a reader would type it: with the first of each choice, and nothing that is optional."""
    while (shorter := re.sub(r" ?\[[^][]*\]", "", line)) != line:
        line = shorter
    line = re.sub(r" ?\| ?\S+|\.\.\.| …$", "", line)
    return re.sub(r"\b[A-Z]+\b", lambda word: PLACEHOLDERS.get(word[0], word[0]), line)


_TOKENS = _tokens()
FENCES = [_fence(page, token) for page, token in _TOKENS if token.type == "fence"]
LINES = list(dict.fromkeys(line for _, token in _TOKENS for line in _lines(token)))

"""Every trial. A test holds them against docs/limits.md."""

from bench.limits import (
    actions,
    backups,
    calls,
    crawls,
    databases,
    documents,
    files,
    guests,
    repositories,
    servers,
    setups,
    telegram,
    texts,
    voice,
    web,
)

_PARTS = (
    *(files, documents, crawls, texts, calls, servers, telegram),
    *(repositories, databases, actions, setups, web, guests, voice, backups),
)
TRIALS = [trial for part in _PARTS for trial in part.TRIALS]

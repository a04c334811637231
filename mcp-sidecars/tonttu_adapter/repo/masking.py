"""Teaches the redactor this host's own secrets, which files, logs and rows may repeat."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from io import StringIO
from itertools import chain, islice

from dotenv import dotenv_values

from tonttu_adapter.context import Context
from tonttu_adapter.errors import AdapterError
from tonttu_adapter.redaction import Redactor
from tonttu_adapter.redaction.redactor import secrets_in_setting
from tonttu_adapter.repo.repository import Repository
from tonttu_adapter.repo.text import text_of

# A stack often has a folder of its own.
_ENV_FILES = ("*.env*", "*/*.env*", "*/*/*.env*")
_MOST_ENV_FILES = 200


async def redactor_for(context: Context, repository: Repository) -> Redactor:
    """It knows the containers' secrets too, but files stay readable while Docker is down."""
    if context.settings.docker:
        with suppress(AdapterError):
            await context.redactor()
    return await own_redactor(context, repository)


async def own_redactor(context: Context, repository: Repository) -> Redactor:
    settings = [(name, value) for name, value in os.environ.items() if name not in ("PWD", "OLDPWD")]
    settings += await asyncio.to_thread(list, _saved_settings(repository))
    for name, value in settings:
        for secret in secrets_in_setting(name, value):
            context.secrets.redactor.learn(secret)
    return context.secrets.redactor


def _saved_settings(repository: Repository) -> Iterator[tuple[str, str]]:
    """Of forbidden files too, or forbidding `.env` would lay its values bare wherever they are repeated."""
    whole = replace(repository, manifest=repository.manifest.model_copy(update={"forbidden_paths": ()}))
    for text in islice(_env_texts(whole), _MOST_ENV_FILES):
        saved = dotenv_values(stream=StringIO(text), interpolate=False)
        yield from ((name, value) for name, value in saved.items() if value)


def _env_texts(repository: Repository) -> Iterator[str]:
    for file in chain.from_iterable(map(repository.root.glob, _ENV_FILES)):
        with suppress(AdapterError):
            if repository.holds_secrets(path := str(file.relative_to(repository.root))):
                yield text_of(repository.read(path)) or ""

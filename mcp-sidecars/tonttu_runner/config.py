"""The owner's word on what a deploy is. It lies outside the repository, so no merge can change it."""

import os
import re
import shlex
import shutil
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from tonttu_adapter.settings import RUNNER_SOCKET
from tonttu_adapter.toml_file import TomlError, read_toml

EXAMPLE = 'checkout = "/srv/homelab"\ncommand = "docker compose up -d --remove-orphans"'

# Unlike pathlib's, these do not raise for an unknown user or a loop of links.
_Place = Annotated[Path, AfterValidator(lambda path: Path(os.path.realpath(os.path.expanduser(path))))]  # noqa: PTH111
_Words = BeforeValidator(lambda given: shlex.split(given) if isinstance(given, str) else given)


class ConfigError(Exception):
    pass


class Config(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True)

    checkout: _Place
    command: Annotated[list[str], _Words, Field(min_length=1)]
    health_command: Annotated[list[str], _Words] = []
    """Must succeed after a deploy, beside what Docker says."""
    docker: bool = True
    remote: str = Field(default="origin", pattern=r"^\w[\w.-]*$")
    command_seconds: float = Field(default=900, gt=0)
    health_seconds: float = Field(default=180, gt=0)
    """How long a container may take to become healthy."""
    steady_seconds: float = Field(default=30, ge=0)
    """How long everything must then stay well."""
    socket: _Place = RUNNER_SOCKET
    journal: _Place = RUNNER_SOCKET.parent.with_name("deploys.json")


def read_config(file: Path) -> Config:
    try:
        config = Config.model_validate(read_toml(file))
    except OSError as error:
        raise ConfigError(
            f"Cannot read {file} ({error.strerror}). Write these lines in it:\n{EXAMPLE}"
        ) from None
    except ValidationError as error:
        first = error.errors()[0]
        if first["type"] in ("missing", "too_short"):
            raise ConfigError(
                f"{file} has no {first['loc'][0]}. It needs lines like these:\n{EXAMPLE}"
            ) from None
        raise ConfigError(f"{first['loc'][0]} in {file} is wrong: {first['msg'].lower()}.") from None
    except TomlError as error:
        raise ConfigError(f"{file} {error}.") from None
    if not os.path.exists(config.checkout / ".git"):  # noqa: PTH110 - Path's raises for too long a name
        raise ConfigError(f"checkout in {file} must be the top folder of a git checkout.")
    if not (config.docker or config.health_command):
        raise ConfigError(f"With docker = false, {file} needs a health_command to judge a deploy by.")
    commands = filter(None, (config.command, config.health_command))
    for path in (file, config.journal, *(each for words in commands for each in _programs(config, words))):
        if path.resolve().is_relative_to(config.checkout):
            raise ConfigError(f"{path} lies in the checkout, where a merge could change it: move it out.")
    return config


def _programs(config: Config, command: list[str]) -> list[Path]:
    program = command[0]
    if not (found := str(config.checkout / program) if "/" in program else shutil.which(program)):
        raise ConfigError(f"There is no program {program}: install it, or correct the runner's config.")
    scripts = (word for word in command if re.fullmatch(r"\S+\.(?:sh|py)", word))
    return [Path(found), *(config.checkout / word for word in scripts)]

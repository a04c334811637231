from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

Actions = Annotated[Literal["off", "ask"], BeforeValidator(lambda text: text.strip().lower())]
RUNNER_SOCKET = Path("~/.local/state/tonttu-runner/door/runner.sock")


class AdapterSettings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="TONTTU_ADAPTER_", env_ignore_empty=True, populate_by_name=True, hide_input_in_errors=True
    )

    docker: bool = True
    """`off` for a host that is one application: the adapter then serves only what its [manifest](identity.md)
    opens."""
    docker_host: str = Field(default="unix:///var/run/docker.sock", validation_alias="DOCKER_HOST")
    """Where Docker is: `unix:///path` or `tcp://host:port`."""
    docker_timeout: float = Field(default=10, gt=0)
    """Seconds of silence after which Docker counts as hung."""
    actions: Actions = Field(default="off", validation_alias="TONTTU_ACTIONS")
    """With `ask` it has tools that write. Asking the owner is the caller's job."""
    write_host: str | None = None
    """Where a start, stop or restart is sent, if not to `DOCKER_HOST`."""
    bind: str = "127.0.0.1:8765"
    """Where `tonttu adapter` listens."""
    token: SecretStr | None = None
    token_file: Path | None = None
    state_dir: Path = Path("~/.local/state/tonttu-adapter")
    """Where an adapter that has [joined](hosts.md) keeps its key. It then listens on `0.0.0.0:8770`, unless a
    token is set."""
    disks: dict[str, Path] = {}
    """JSON that maps the host's mount points to paths on the same filesystems, such as `{"/": "/disks/0"}`.
    `make up` writes it."""
    contained: bool = False
    """The adapter is in a container, whose name and disks are not the host's."""
    system: bool = True
    """Whether it may run systemctl, journalctl and smartctl."""
    scan_folders: str = ""
    """Folders in which bind mounts may be measured for a [disk alert](history.md), such as
    `/srv,/mnt/media`."""
    repo: Path | None = None
    """The folder that holds the host's [manifest](identity.md), `tonttu.identity.json`."""
    repo_on_host: Path | None = None
    """Where the host has that folder, if the adapter is in a container. `make up` writes it."""
    forge: Annotated[Literal["auto", "github", "none"], BeforeValidator(str.lower)] = "auto"
    """`auto` takes github.com for GitHub and any other site for Gitea or Forgejo. `github` is for GitHub
    Enterprise, and `none` only pushes a branch."""
    forge_token: SecretStr | None = None
    """A token that may push branches and open [pull requests](changes.md). Without it, a change becomes a
    plain branch."""
    forge_token_file: Path | None = None
    forge_proxy: str | None = None
    """An HTTP proxy for the forge alone. `make up` sets it."""
    runner_socket: Path = RUNNER_SOCKET
    """Where the [deploy runner](changes.md#deploys) listens."""

    @field_validator("scan_folders")
    @classmethod
    def _all_absolute(cls, text: str) -> str:
        if not all(path.is_absolute() for path in _paths(text)):
            raise ValueError("write full paths with commas between them, such as /srv,/mnt/media")
        return text

    @property
    def folders_to_scan(self) -> list[Path]:
        return _paths(self.scan_folders)


def _paths(text: str) -> list[Path]:
    return [Path(part.strip()) for part in text.split(",") if part.strip()]

"""How to reach one MCP server, and how far to trust it."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from tonttu.core.tool import LOCAL_HOST, Json
from tonttu.tools.presets.preset import Preset

if TYPE_CHECKING:
    from mcp.server import MCPServer, Server


@dataclass(frozen=True)
class Program:
    command: str
    args: Sequence[str] = field(repr=False)
    env: Mapping[str, str] = field(repr=False)
    folder: Path


@dataclass(frozen=True)
class Pin:
    identity: Path
    """Our own key and certificate."""
    trusted: str
    """The one certificate that the other end must have, or be signed by."""


@dataclass(frozen=True)
class Address:
    url: str = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)
    is_sse: bool = False
    pin: Pin | None = None


@dataclass(frozen=True)
class InProcess:
    build: Callable[[], "MCPServer | Server"]


@dataclass(frozen=True)
class ServerSpec:
    name: str
    way: Program | Address | InProcess
    cure: str
    """What to do when it cannot be reached."""
    prefix: str = ""
    """Goes before each tool's name. Only Tonttu's own adapter has none."""
    preset: Preset | None = None
    named: frozenset[str] = frozenset()
    """The tools that the owner wants on offer."""
    reads: frozenset[str] = frozenset()
    """Those among them of which the owner says that they change nothing."""
    code_only: frozenset[str] = frozenset()
    """Tools that a model may not call."""
    takes_writes: bool = False
    """Whether actions are on."""
    timeout: float | None = None
    call_meta: Callable[[str], Awaitable[Json]] | None = None
    """Takes the host's name."""
    host: str = LOCAL_HOST

    @property
    def is_remote(self) -> bool:
        return self.host != LOCAL_HOST

    @property
    def is_own(self) -> bool:
        return not self.prefix

    @property
    def title(self) -> str:
        if self.is_remote:
            return f"The host {self.host}"
        return f"The {self.name}" if self.is_own else f"The MCP server {self.name}"

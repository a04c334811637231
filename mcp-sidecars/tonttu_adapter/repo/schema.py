"""The structured results of the identity's tools."""

from collections.abc import Sequence

from tonttu_adapter.repo.manifest import Manifest
from tonttu_adapter.schema import Model


class Identity(Model):
    manifest: Manifest
    conventions: str = ""
    warnings: Sequence[str] = ()
    """What the manifest declares and the adapter cannot find."""


class FilesShown(Model):
    paths: Sequence[str]
    """The real path of all that the text names or quotes, for the caller to check."""


class Rows(Model):
    columns: Sequence[str]
    rows: Sequence[Sequence[str | None]]
    has_more: bool = False
    screened: Sequence[str] = ()
    """The columns whose text the query saw with its secrets masked."""

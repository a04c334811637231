"""The tool that gives the manifest."""

from collections.abc import Iterator

from tonttu_adapter.context import Context
from tonttu_adapter.docker.text import plain
from tonttu_adapter.errors import AdapterError
from tonttu_adapter.repo.files import shown_lines
from tonttu_adapter.repo.masking import own_redactor
from tonttu_adapter.repo.repository import Repository
from tonttu_adapter.repo.schema import Identity
from tonttu_adapter.repo.sql.address import address_in
from tonttu_adapter.tools.tool import Arguments, Result, Tool

CONVENTIONS_CHARS = 4000


async def _identity(context: Context, arguments: Arguments) -> Result:
    repository = context.repository()
    manifest, conventions, warnings = repository.manifest, "", list(_warnings(repository))
    if manifest.conventions_doc:
        try:
            conventions = await _conventions(context, repository)
        except AdapterError as error:
            warnings.append(f"Its conventions_doc cannot be used. {error}")
    identity = Identity(manifest=manifest, conventions=conventions, warnings=warnings)
    return Result(f"{manifest.title} allows {', '.join(manifest.granted) or 'nothing'}.", identity)


async def _conventions(context: Context, repository: Repository) -> str:
    """Whole lines only, as half a secret cannot be recognised."""
    text = "\n".join(shown_lines(repository, repository.manifest.conventions_doc))
    start = text[:CONVENTIONS_CHARS].rpartition("\n")[0] if len(text) > CONVENTIONS_CHARS else text
    return (await own_redactor(context, repository)).redact(plain(start))


def _warnings(repository: Repository) -> Iterator[str]:
    manifest = repository.manifest
    if manifest.log_files and not manifest.capabilities.audit:
        yield "Its log_files cannot be read while the capability audit is off."
    for glob in manifest.forbidden_paths:
        if glob.startswith(f"{repository.root}/"):
            cure = f"write {glob.removeprefix(str(repository.root))}"
            yield f"{glob} forbids nothing, as a glob starts at the manifest's folder: {cure}."
    if manifest.database and manifest.capabilities.read_db:
        try:
            address_in(manifest.database, repository.root)
        except AdapterError as error:
            yield str(error)


HOST_IDENTITY = Tool("host_identity", "The host's manifest and conventions.", Arguments, _identity)

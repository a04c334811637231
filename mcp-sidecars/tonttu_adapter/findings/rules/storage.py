"""Files, mounts and disks."""

import shlex

from tonttu_adapter.findings.finding import Finding, docker
from tonttu_adapter.findings.host import full_disks
from tonttu_adapter.findings.quoting import quoted
from tonttu_adapter.findings.rules.text_rule import Clue, mount_holding, on, rule
from tonttu_adapter.findings.schema import Confidence, NextStep
from tonttu_adapter.schema import Mount
from tonttu_adapter.tools.wording import some

_MOST_MOUNTS = 4
_OWNERS_FOLDER = (
    r"\b(?:media|music|library|watch|download|root|photo|upload|share)s? (?:folder|directory|path)"
)


def _described(mount: Mount) -> str:
    if mount.type == "tmpfs":
        return f"the tmpfs at {mount.destination}" + (f" ({mount.source})" if mount.source else "")
    origin = f"volume {mount.source}" if mount.type == "volume" else f"host path {mount.source}"
    return f"the {origin}, mounted at {mount.destination}"


def _look_at(mount: Mount | None, text: str, *command: str) -> NextStep:
    is_on_host = mount is not None and mount.type == "bind"
    return NextStep(text=text, command=shlex.join([*command, mount.source]) if mount and is_on_host else None)


@on(r"no space left | ENOSPC(?!.*watchers) | disk (?:is )?full | disk quota exceeded")
def disk_full(clue: Clue) -> Finding:
    mount, target = clue.mount, f" to {clue.path}" if clue.path else ""
    opening = f"{clue.name} cannot write{target}: no space is left on"
    if mount and mount.type == "tmpfs":
        step = NextStep(text="Give that tmpfs more room (size, nr_inodes), or put the folder on a volume.")
        return Finding("disk_full", f"{opening} {_described(mount)}, which is full.", step)
    advice = "See what takes the space, or the inodes, then move some of it away or enlarge the disk."
    step = (
        _look_at(mount, advice, "df", "-h")
        if mount and mount.type == "bind"
        else docker(advice, "system", "df", "-v")
    )
    place = f"{_described(mount)}, which is full" if mount else "its disk, which is full"
    host = "".join(f" {finding.cause}" for finding in full_disks(clue.case.scene.host)[:1] if not mount)
    return Finding("disk_full", f"{opening} {place}.{host}", step)


@on(r"read-?only (?:file ?system|database)|EROFS")
def read_only(clue: Clue) -> Finding:
    container = clue.case.container
    locked = [mount for mount in container.mounts if mount.read_only]
    mount = clue.mount if clue.path or len(locked) != 1 else locked[0]
    opening = f"{clue.name} cannot write" + (f" to {clue.path}" if clue.path else "")
    if mount and mount.read_only:
        step = NextStep(text=f"Take :ro off the mount at {mount.destination}, then recreate the container.")
        return Finding("read_only", f"{opening}: {_described(mount)}, is read-only (:ro).", step)
    if container.read_only and not (mount and clue.path):
        step = NextStep(text="Mount a volume or a tmpfs where it writes, then recreate the container.")
        return Finding(
            "read_only", f"{opening}: its root file system is set read-only (read_only: true).", step
        )
    cause = f"{opening}: {quoted(clue.match.string)}"
    step = NextStep(
        text="Check the file's owner, and whether the host remounted the disk read-only after errors."
    )
    return Finding("read_only", cause, step, Confidence.MEDIUM)


@on(
    r"""
    permission denied(?! for|.*publickey) | EACCES | not write?able | access to the path .* denied
    (?:ch(?:own|mod)|changing (?:ownership|permissions)).*operation not permitted
    """
)
def permission_denied(clue: Clue) -> Finding:
    container, mount = clue.case.container, clue.mount
    ids = ", ".join(f"{name}={container.env[name]}" for name in ("PUID", "PGID") if name in container.env)
    user = f" It runs as user {container.user or ids}." if container.user or ids else ""
    place = f", on {_described(mount)}" if mount and clue.path else ""
    what = f" to use {clue.path}{place}." if clue.path else f": {quoted(clue.match.string)}"
    cause = f"{clue.name} is denied permission{what}{user}"
    advice = "Compare the owner and mode of that path with the container's user, and make them agree."
    return Finding("permission_denied", cause, _look_at(mount, advice, "ls", "-ldn"))


@on(r"is a directory|EISDIR")
def directory_for_file(clue: Clue) -> Finding:
    cause = f"{clue.name} expects a file at {clue.path or 'a mounted path'}, but finds a directory."
    if clue.mount and clue.mount.type == "bind":
        cause += f" Docker makes one when the host path, {clue.mount.source}, does not exist."
    advice = "Put the real file at the mount's host path, or correct that path, then recreate the container."
    return Finding("mount_mismatch", cause, _look_at(clue.mount, advice, "ls", "-ld"))


@on(
    r"""
    (?<![\w:/])/\w.*(?:no such file|ENOENT) | (?<![\w:/])/\w\S* (?:does not exist|is missing)
    (?:no such file|ENOENT|(?:File|Directory)NotFound|(?:path|directory) does not exist).*(?<![\w:/])/\w
    (?:file|folder|directory) (?:not found\W+/\w|\W?/\S+ (?:was )?not found)
    """
)
def missing_file(clue: Clue) -> Finding:
    mount = clue.mount
    step = NextStep(text="Mount or create that file, or correct the setting that points to it.")
    if clue.path is None:
        cause = f"{clue.name} cannot find something that it needs: {quoted(clue.match.string)}"
        return Finding("missing_file", cause, step, Confidence.MEDIUM)
    cause = f"{clue.name} cannot find {clue.path}."
    if mount is None:
        if places := [each.destination for each in clue.case.container.mounts if each.type != "tmpfs"]:
            cause += f" None of its mounts ({some(places, _MOST_MOUNTS)}) holds that path."
        return _mounted_next_door(clue, clue.path) or Finding("missing_file", cause, step)
    advice = "Check that the disk or share is mounted on the host, and that the file is in it."
    return Finding(
        "missing_file", f"{cause} It should be on {_described(mount)}.", _look_at(mount, advice, "ls", "-la")
    )


def _mounted_next_door(clue: Clue, path: str) -> Finding | None:
    """Apps hand each other paths, which mean the same only if both mount the folder at the same place."""
    own = {each.source: each for each in clue.case.container.mounts if each.type != "tmpfs"}
    for neighbour in clue.case.examined_neighbours:
        theirs = mount_holding(neighbour.container, path)
        if theirs and (ours := own.get(theirs.source)):
            cause = (
                f"{clue.name} cannot find {path}, which does not exist there: {neighbour.name} has"
                f" {theirs.source} at {theirs.destination}, but {clue.name} has it at {ours.destination}."
            )
            step = NextStep(text="Mount it at the same path in both, or set a path mapping in the app.")
            return Finding("path_mismatch", cause, step)
    return None


@on(r"failed to map segment from shared object")
def not_executable(clue: Clue) -> Finding:
    mount = clue.mount
    # Docker mounts a tmpfs noexec unless it is told otherwise.
    is_noexec = mount and mount.type == "tmpfs" and "exec" not in mount.source.split(",")
    place = f"{_described(mount)} is" if mount and is_noexec else "its file system is probably"
    cause = f"{clue.name} cannot load the library {clue.path or 'that it unpacked'}: {place} mounted noexec."
    step = NextStep(text="Add the option exec to that mount, or let the program unpack elsewhere.")
    return Finding("not_executable", cause, step, Confidence.HIGH if is_noexec else Confidence.MEDIUM)


# Its error is that of a full disk, so it must be tried first.
shared_memory_full = rule(
    "shared_memory_full",
    r"(?:shared memory|/dev/shm).*(?:no space left|ENOSPC) | (?:no space left|ENOSPC).*/dev/shm",
    cause="Shared memory (/dev/shm) ran out, not the disk: {line}",
    step="Raise shm_size, which is 64 MB unless set, where this error arises, and recreate that container.",
)
below_space_floor = rule(
    "disk_full",
    r"(?:not enough|insufficient|too little) (?:free |disk ?)*space | flood.stage (?:disk )?watermark",
    cause="{name} has less free disk space than it requires, and holds its work back: {line}",
    step="See what takes the space, then move some of it away or enlarge the disk.",
)
across_mounts = rule(
    "across_mounts",
    r"cross-device link | EXDEV",
    cause="{name} cannot link or rename a file from one mount to another: {line}",
    step="Mount one folder that holds both paths, or set the program to copy.",
)

RULES = (
    shared_memory_full,
    across_mounts,
    not_executable,
    disk_full,
    below_space_floor,
    read_only,
    rule(
        "file_mode",
        r"""
        permissions? \d+ for (\S+) (?:is|are) too open
        "(\S+)" has (?:group or world access|invalid permissions)
        """,
        cause="{name} refuses to use {detail}, because its permissions are too open.",
        step="Tighten the mode on the host (chmod 600 for a file, 700 for a folder), then restart it.",
        lasting=True,
    ),
    rule(
        "file_mode",
        r"bad ownership or modes for",
        cause="{name} refuses logins, as a folder or key file has the wrong owner or is too open: {line}",
        step="Let only its owner write to it (chmod go-w). A chroot folder must belong to root.",
        lasting=True,
    ),
    on(r"folder .{1,200} is not writable", lasting=True)(permission_denied.explain),
    permission_denied,
    rule(
        "storage_failing",
        r"stale (?:nfs )?file handle|transport endpoint is not connected|input/output error|disk i/o error",
        cause="The disk or network share under {name} has failed or gone away.",
        step="Check that the share is mounted and the disk is sound on the host, then restart the container.",
    ),
    rule(
        "folder_gone",
        r"folder (?:marker|path) missing",
        cause="A folder of {name} is empty or gone, as when its disk is not mounted: {line}",
        step="Mount the disk or share on the host, then restart it. Make no new marker before that.",
        lasting=True,
    ),
    directory_for_file,
    on(rf"{_OWNERS_FOLDER}\b.*(?:no such file|does not exist|not found)(?!.*creat)", lasting=True)(
        missing_file.explain
    ),
    missing_file,
)

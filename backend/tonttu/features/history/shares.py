"""Tells when a network share is missing or hung, and lets the owner dismiss one."""

from dataclasses import dataclass
from datetime import timedelta
from pathlib import PurePosixPath

from tonttu.core.errors import Problem
from tonttu.core.install import by_install, setting_cure
from tonttu.core.reply import Button, Heading, Reply, Text
from tonttu.core.text import clip
from tonttu.core.turn import Turn
from tonttu.features.watch.condition import Condition
from tonttu.features.watch.incidents import Incidents
from tonttu.services import Services
from tonttu_adapter.metrics.schema import Metrics, Shares

_PREFIX = "share:"
# Long enough for a share to come up after a boot, or for a NAS to wake its disks.
_GRACE = timedelta(seconds=150)
_DISMISSED = "is no longer watched"
_NONE = "None has been seen. " + by_install(
    stack=f"To have one watched, mount it, {setting_cure('WATCH_DISKS=/,/mnt/nas')}.",
    process="While `tonttu run` runs, each one that is mounted here or listed in /etc/fstab is watched.",
)


@dataclass(frozen=True)
class _Share:
    mount: str
    was_mounted: bool
    is_dismissed: bool


@dataclass(frozen=True)
class ShareWatch:
    services: Services

    async def judge(self, metrics: Metrics) -> None:
        await self._remember(metrics.shares)
        incidents = Incidents(self.services)
        watched = [share for share in await self._known() if not share.is_dismissed]
        troubles = {each.subject: each for share in watched if (each := _trouble(share, metrics))}
        for incident in await incidents.open(_PREFIX):
            if (condition := incident.condition).subject not in troubles:
                is_back = condition.subject in metrics.shares.mounted
                await incidents.clear(_PREFIX + condition.subject, "" if is_back else _DISMISSED)
        if troubles:
            await incidents.report(*troubles.values())

    async def command(self, turn: Turn, arguments: str) -> Reply:
        verb, _, path = arguments.strip().partition(" ")
        if not verb:
            return await self._listing()
        if verb.lower() not in ("dismiss", "watch") or not path:
            raise Problem("Send /shares, /shares dismiss PATH or /shares watch PATH.")
        turn.require_admin("change which shares are watched")
        mount, dismisses = str(PurePosixPath(path.strip())), verb.lower() == "dismiss"
        if not await self.services.database.write(
            "UPDATE history_shares SET is_dismissed = ? WHERE (host, mount) = (?, ?) RETURNING mount",
            (dismisses, self.services.host, mount),
        ):
            raise Problem(f"I know no share at {clip(mount, 80)}: /shares lists them.")
        if not dismisses:
            return Reply.of(f"{mount} is watched again.")
        await Incidents(self.services).clear(_PREFIX + mount, _DISMISSED)
        return Reply([Text(f"{mount} {_DISMISSED}.")], [[Button("Undo", f"/shares watch {mount}")]])

    async def _listing(self) -> Reply:
        opened = await Incidents(self.services).open(_PREFIX)
        troubles = {each.condition.subject: f"✗ {each.condition.title}" for each in opened}
        lines = [
            troubles.get(share.mount) or f"{share.mount}: {'dismissed' if share.is_dismissed else 'watched'}"
            for share in await self._known()
        ]
        return Reply([Heading("Network shares"), Text("\n".join(lines) or _NONE)])

    async def _known(self) -> list[_Share]:
        rows = await self.services.database.rows(
            "SELECT mount, was_mounted, is_dismissed FROM history_shares WHERE host = ?",
            (self.services.host,),
        )
        return [_Share(mount, bool(seen), bool(dismissed)) for mount, seen, dismissed in rows]

    async def _remember(self, shares: Shares) -> None:
        known = {share.mount: share.was_mounted for share in await self._known()}
        for mount in {*shares.mounted, *shares.expected}:
            if mount not in known or (mount in shares.mounted and not known[mount]):
                await self.services.database.write(
                    "INSERT INTO history_shares (host, mount, was_mounted) VALUES (?, ?, ?) "
                    "ON CONFLICT DO UPDATE SET was_mounted = 1",
                    (self.services.host, mount, mount in shares.mounted),
                )


def _trouble(share: _Share, metrics: Metrics) -> Condition | None:
    mount, shares = share.mount, metrics.shares
    if mount in shares.mounted:
        problem = next((disk.problem for disk in metrics.disks if disk.mount == mount), None)
        # A FUSE mount refuses all but the user who made it.
        if not problem or problem == "Permission denied":
            return None
        cause = f"It is mounted but cannot be read ({problem.lower()}). Whatever uses it may hang or fail."
        return _condition(
            mount, "share_hung", "is not answering", cause, "Check the NAS and the network to it."
        )
    is_expected = share.was_mounted or mount in shares.expected
    if not is_expected or any(PurePosixPath(mount).is_relative_to(each) for each in shares.on_demand):
        return None
    reason = "fstab expects it" if mount in shares.expected else "it was mounted before"
    cause = f"No share is mounted there, though {reason}. What is written there now fills the local disk."
    step = "Check the NAS, mount the share, then restart the containers that use it."
    return _condition(mount, "share_missing", "is missing", cause, step)


def _condition(mount: str, kind: str, state: str, cause: str, step: str) -> Condition:
    card = Reply(
        [Text(cause), Text(step, "Next:")], [[Button("Dismiss for good", f"/shares dismiss {mount}")]]
    )
    return Condition(_PREFIX + mount, mount, kind, f"The share {mount} {state}", cause, card, grace=_GRACE)

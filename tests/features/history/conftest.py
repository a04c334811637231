import os
import time
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import psutil
import pytest

from tests.support.harness import Harness, reply_text
from tonttu.features.history.archive import Archive
from tonttu.features.history.sampler import Sampler
from tonttu.features.watch.alerts import alert
from tonttu.features.watch.incidents import Incidents
from tonttu_adapter.host import shares, vitals

GIB = 1 << 30


@dataclass
class Machine:
    """What the kernel tells the adapter."""

    mounts: dict
    used_gib: float = 10
    inodes_used: int = 10
    memory_percent: int = 50

    def statvfs(self, path):
        free = int((100 - self.used_gib) * GIB)
        inodes = {"f_files": 1000, "f_ffree": 1000 - self.inodes_used}
        return SimpleNamespace(f_frsize=1, f_blocks=100 * GIB, f_bfree=free, f_bavail=free, **inodes)

    def partitions(self, all=False):
        return [SimpleNamespace(device=f"dev:{at}", mountpoint=at, fstype=k) for at, k in self.mounts.items()]

    def memory(self):
        return SimpleNamespace(total=16 * GIB, available=16 * GIB * (100 - self.memory_percent) // 100)


@pytest.fixture
def machine(monkeypatch, tmp_path):
    machine = Machine({"/": "ext4"})
    monkeypatch.setattr(os, "statvfs", lambda path: machine.statvfs(path))
    monkeypatch.setattr(psutil, "disk_partitions", machine.partitions)
    monkeypatch.setattr(psutil, "virtual_memory", machine.memory)
    monkeypatch.setattr(shares, "FSTAB", tmp_path / "fstab")
    monkeypatch.setattr(vitals, "PRESSURE", tmp_path / "pressure")
    monkeypatch.setattr(vitals, "ZFS_CACHE", tmp_path / "arcstats")
    return machine


@pytest.fixture(autouse=True)
def in_helsinki():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "EET-2EEST,M3.5.0/3,M10.5.0/4")
        time.tzset()
        yield
    time.tzset()


class Home(Harness):
    """The app, with a sampler whose clock begins half a day ago."""

    def __init__(self, app):
        super().__init__(app)
        self.now = datetime.now(UTC) - timedelta(hours=12)
        self.services = replace(app.services, clock=lambda: self.now)
        self.sampler = Sampler(self.services)
        self.archive = Archive(app.services.database)

    async def rounds(self, count=1, **step):
        for _ in range(count):
            self.now += timedelta(**step or {"minutes": 1})
            await self.sampler.take_round()

    async def troubles(self):
        return "\n".join(reply_text(alert(each)) for each in await Incidents(self.services).open())

    async def incidents(self):
        incidents = Incidents(self.services)
        return await incidents.whole(await incidents.between(self.now - timedelta(days=9)))


@pytest.fixture
async def home(start_app, machine):
    return Home((await start_app(TONTTU_MODEL="none")).app)

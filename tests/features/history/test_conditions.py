import threading
from dataclasses import replace
from pathlib import Path

from tests.support.harness import OWNER, reply_text
from tonttu.core.principal import Scope
from tonttu.features.schedules.digest import compose
from tonttu_adapter.host import disks

from .conftest import GIB


def volume(name, size, at="/var/lib/docker/volumes"):
    return {"Name": name, "Mountpoint": f"{at}/{name}", "UsageData": {"Size": size, "RefCount": 1}}


async def test_a_disk_that_hovers_at_the_limit_is_one_incident(home, machine):
    for machine.used_gib in (89, 91, 89, 91, 88):
        await home.rounds()
    [incident] = await home.incidents()
    assert (incident.condition.title, incident.spells, incident.is_open) == ("Disk / is nearly full", 1, True)
    machine.used_gib = 99
    await home.rounds()
    assert "Disk / is full" in await home.troubles()
    machine.used_gib = 80
    await home.rounds()
    assert not await home.troubles()


async def test_inodes_run_out_with_space_to_spare(home, machine):
    machine.inodes_used = 995
    await home.rounds()
    assert "room for 5 more files" in await home.troubles()


async def test_a_filling_disk_names_its_largest_and_fastest_growing(home, machine, fake_docker):
    machine.used_gib = 91
    fake_docker.add("nvr", volumes={"clips": "/clips"})
    fake_docker.volumes = [volume("photos", 40 * GIB), volume("clips", GIB)]
    await home.rounds()
    machine.used_gib = 59
    fake_docker.volumes = [volume("photos", 40 * GIB), volume("clips", 13 * GIB)]
    for _ in range(36):
        machine.used_gib += 0.4
        await home.rounds(hours=1)
    text = await home.troubles()
    assert "Disk / will be full in about 3 days" in text
    assert "40 GiB: volume photos (unused)\n13 GiB: volume clips (nvr)" in text
    assert "+12 GiB: volume clips (nvr)" in text
    assert "+0" not in text


async def test_a_disk_that_fills_slowly_is_in_the_digest_and_no_alert(home, machine):
    machine.used_gib = 68.2
    for _ in range(30):
        machine.used_gib += 0.1
        await home.rounds(hours=1)
    digest = reply_text(await compose(home.services, home.services.background, home.now))
    assert "Disk / grows by 2.4 GiB a day: full in about 12 days" in digest
    assert await home.troubles() == ""


async def test_a_volume_on_another_disk_is_not_blamed(home, machine, fake_docker):
    machine.mounts["/mnt/big"] = "xfs"
    machine.used_gib = 99
    fake_docker.volumes = [volume("films", 90 * GIB, "/mnt/big")]
    await home.rounds()
    blamed = [
        each.condition.subject for each in await home.incidents() if "films" in str(each.condition.card)
    ]
    assert blamed == ["/mnt/big"]


async def test_memory_pressure_is_told_only_if_it_lasts_and_ends_with_room_to_spare(
    home, machine, fake_docker
):
    fake_docker.add("hog", memory=12 * GIB)
    for machine.memory_percent in (97, 92, 92, 92, 92, 92, 92):
        await home.rounds()
    assert not any(each.alerts for each in await home.incidents())
    for machine.memory_percent in (97, 97, 97, 96, 97, 96, 97, 92):
        await home.rounds()
    assert "hog 12 GiB" in await home.troubles()
    machine.memory_percent = 70
    await home.rounds()
    assert not await home.troubles()


async def test_stalls_count_as_pressure_and_the_cache_of_zfs_does_not(home, machine, tmp_path):
    machine.memory_percent = 97
    (tmp_path / "arcstats").write_text(f"c_min      4    {GIB}\nsize       4    {9 * GIB}\n")
    await home.rounds()
    assert not await home.troubles()
    (tmp_path / "arcstats").unlink()
    machine.memory_percent = 88
    (tmp_path / "pressure").write_text("some avg10=9 avg60=40.00 total=1\nfull avg10=1 avg60=31.00 total=1\n")
    await home.rounds()
    assert "waited for memory 31%" in await home.troubles()


async def test_a_share_that_is_gone_is_missing_until_it_is_dismissed(home, machine):
    machine.mounts["/mnt/nas"] = "nfs4"
    await home.rounds()
    del machine.mounts["/mnt/nas"]
    await home.rounds()
    assert "The share /mnt/nas is missing" in await home.troubles()
    reader = replace(OWNER, scopes=OWNER.scopes - {Scope.ADMIN})
    assert "Only an owner" in (await home.ask("/shares dismiss /mnt/nas", principal=reader)).text
    assert "is missing" in (await home.ask("/shares", principal=reader)).text
    await home.ask("/shares dismiss /mnt/nas/")
    await home.rounds()
    assert not await home.troubles()
    assert "/mnt/nas: dismissed" in (await home.ask("/shares")).text
    await home.ask("/shares watch /mnt/nas")
    await home.rounds()
    assert "is missing" in await home.troubles()
    assert "I know no share" in (await home.ask("/shares dismiss /mnt/other")).text


async def test_fstab_says_which_shares_to_expect(home, machine, tmp_path):
    machine.mounts["/mnt/idle"] = "autofs"
    (tmp_path / "fstab").write_text(
        "//nas/films\t/mnt/my\\040films/ cifs credentials=/root/smb 0 0\r\n"
        "#nas:/old /mnt/old nfs defaults\nnas:/a /mnt/byhand nfs noauto\n"
        "nas:/b /mnt/idle nfs x-systemd.automount\n/dev/sdb1 /mnt/usb ext4 nofail\n"
    )
    await home.rounds()
    assert [each.condition.title for each in await home.incidents()] == ["The share /mnt/my films is missing"]


async def test_a_hung_share_holds_up_nothing(home, machine, monkeypatch):
    machine.mounts["/mnt/hung"] = "cifs"
    released, answer = threading.Event(), machine.statvfs
    machine.statvfs = lambda path: (path != Path("/mnt/hung") or released.wait()) and answer(path)
    monkeypatch.setattr(disks, "_PATIENCE", 0.05)
    await home.rounds(4)
    released.set()
    [incident] = await home.incidents()
    assert incident.condition.title == "The share /mnt/hung is not answering"
    assert incident.due_at < home.now
    await home.rounds()
    assert not await home.troubles()


async def test_a_disk_can_be_called_critical_before_it_has_ever_filled(home):
    await home.rounds()
    assert "/ is critical" in (await home.ask("/quiet critical /")).text


async def test_with_no_share_it_says_how_one_comes_to_be_watched(home):
    assert "mounted here or listed in /etc/fstab" in (await home.ask("/shares")).text

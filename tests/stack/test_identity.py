"""What `make up` prepares for the local adapter's manifest."""

import sys

import pytest

from tests.stack.test_configure import Host

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="`make up` is for Linux hosts")


def test_the_folder_is_mounted_read_only(tmp_path):
    host, folder = Host(tmp_path), tmp_path / "my stacks"
    folder.mkdir()
    host.configure(TONTTU_ADAPTER_REPO=f"{folder}/tonttu.identity.json")
    adapter = host.generated("adapter")
    assert f"{folder}:/repo:ro" in adapter["volumes"]
    assert adapter["environment"]["TONTTU_ADAPTER_REPO"] == "/repo"
    assert adapter["environment"]["TONTTU_ADAPTER_REPO_ON_HOST"] == str(folder)

"""The first half of `make up`, with `docker` and `findmnt` replaced by scripts, so that it runs anywhere."""

import json
import os
import pty
import shutil
import stat
import subprocess
import sys

import pytest
import yaml
from dotenv import dotenv_values

from tests.stack.checkout import Checkout

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="`make up` is for Linux hosts")

TOKEN = "123456:AAplanted-token_value"
WORKING_DOCKER = '[ "$1" != info ] || echo 4294967296'
# Enough for lines such as `make up` writes. The rest of the grammar is tried on the real Compose.
PLAIN_READER = r"""sed -nE "s/'//g; "'s/^([A-Z0-9_]+)=(.*)/"\1": "\2",/p' .env"""


class Host(Checkout):
    def __init__(self, path, reader=PLAIN_READER):
        super().__init__(path)
        (path / "bin").mkdir()
        self._reader = reader
        self.environment |= {
            "PATH": f"{path}/bin:{os.environ['PATH']}",
            "DOCKER_HOST": f"unix://{path}/d.sock",
        }
        self.program("docker", WORKING_DOCKER)
        self.program("findmnt", "true")

    def program(self, name, script):
        if name == "docker":
            script = f'[ "$2 $3" != "-f -" ] || {{ shift; {self._reader}; exit; }}\n{script}'
        (self.path / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.path / "bin" / name).chmod(0o755)

    def mount(self, *names):
        """Make folders that findmnt lists as mount points, escaped as it does."""
        folders = [self.path / "mnt" / name for name in names]
        rows = []
        for number, folder in enumerate(folders):
            folder.mkdir(parents=True)
            rows.append("".join(f"\\x{byte:02x}" for byte in bytes(folder)) + f" /dev/disk{number}\n")
        (self.path / "mounts").write_text("".join(rows))
        self.program("findmnt", "cat mounts")
        return folders

    def configure(self, **settings):
        done = self.run("deploy/configure.sh", **settings)
        assert done.returncode == 0, done.stderr
        return done.stderr

    def configure_on_terminal(self, typed):
        ours, theirs = pty.openpty()
        os.write(ours, typed.encode())
        streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
        try:
            subprocess.run(
                "deploy/configure.sh", cwd=self.path, env=self.environment, timeout=60, check=True, **streams
            )
        finally:
            os.close(ours)
            os.close(theirs)

    @property
    def saved(self):
        return dotenv_values(self.path / ".env", encoding="utf-8-sig", interpolate=False)

    def generated(self, service):
        return yaml.safe_load(self.read("compose.generated.yaml"))["services"][service]

    @property
    def disks(self):
        return json.loads(self.generated("adapter")["environment"]["TONTTU_ADAPTER_DISKS"].replace("$$", "$"))


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path)


def test_defaults_need_no_answers(host):
    host.configure()
    assert host.saved["COMPOSE_PROFILES"] == "ollama"
    assert host.saved["OLLAMA_MEMORY"] == "2867m"
    assert host.read("secrets/telegram_token") == ""
    assert len(host.read("secrets/adapter_token")) == 64
    assert stat.S_IMODE((host.path / "secrets").stat().st_mode) == 0o700
    assert stat.S_IMODE((host.path / ".env").stat().st_mode) == 0o600


def test_a_second_run_changes_nothing(host):
    names = [".env", "compose.generated.yaml", "secrets/adapter_token", "secrets/telegram_token"]
    host.configure(TONTTU_TELEGRAM_TOKEN=TOKEN, TONTTU_MODEL="other:1b")
    before = [host.read(name) for name in names]
    host.configure()
    assert [host.read(name) for name in names] == before


def test_the_token_goes_only_into_its_file_and_a_new_one_restarts_the_backend(host):
    host.configure()
    labels = host.generated("backend")["labels"]
    host.configure(TONTTU_TELEGRAM_TOKEN=f" {TOKEN}\r\n")
    assert host.read("secrets/telegram_token") == TOKEN
    assert TOKEN not in host.read(".env") + host.read("compose.generated.yaml")
    assert host.generated("backend")["labels"] != labels


def test_a_mistyped_token_is_refused_unseen_and_the_old_one_stays(host):
    host.configure(TONTTU_TELEGRAM_TOKEN=TOKEN)
    done = host.run("deploy/configure.sh", TONTTU_TELEGRAM_TOKEN="half-of-a-token")
    assert done.returncode == 1
    assert "@BotFather" in done.stderr
    assert "half-of" not in done.stderr
    assert host.read("secrets/telegram_token") == TOKEN


@pytest.mark.parametrize(
    ("answer", "name", "value"),
    [
        ("", "COMPOSE_PROFILES", "ollama"),
        ("None", "TONTTU_MODEL", "none"),
        ("what?\nhttp://nas:11434", "TONTTU_OLLAMA_URL", "http://nas:11434"),
    ],
)
def test_a_terminal_is_asked_once_and_again_after_a_bad_answer(host, answer, name, value):
    host.configure_on_terminal(f"oops\n{TOKEN}\n{answer}\n\n")
    host.configure_on_terminal("")
    assert host.read("secrets/telegram_token") == TOKEN
    assert host.saved[name] == value


@pytest.mark.parametrize(("answer", "saved", "profiles"), [("Y", "ask", "actions"), ("", "off", "")])
def test_actions_are_asked_about_once_and_bring_the_write_proxy(host, answer, saved, profiles):
    host.configure_on_terminal(f"{TOKEN}\nnone\n{answer}\n")
    host.configure_on_terminal("")
    assert (host.saved["TONTTU_ACTIONS"], host.saved.get("COMPOSE_PROFILES") or "") == (saved, profiles)


def test_the_owners_profiles_and_files_stay_listed(host):
    (host.path / ".env").write_text(
        "COMPOSE_PROFILES=ollama,mine\nCOMPOSE_FILE=compose.yaml:deploy/gpu-nvidia.yaml\n"
    )
    (host.path / "compose.override.yaml").touch()
    host.configure(TONTTU_MODEL="none", COMPOSE_FILE="another-project.yaml")
    assert host.saved["COMPOSE_PROFILES"] == "mine"
    assert host.saved["COMPOSE_FILE"].split(":") == [
        "compose.yaml",
        "deploy/gpu-nvidia.yaml",
        "compose.generated.yaml",
        "compose.override.yaml",
    ]


def test_localhost_means_the_host(host):
    host.configure(TONTTU_OLLAMA_URL="http://localhost:11434", TZ="Europe/Helsinki")
    assert host.generated("backend")["environment"] == {
        "TONTTU_OLLAMA_URL": "http://host.docker.internal:11434",
        "TZ": "Europe/Helsinki",
    }


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_odd_mount_points_stay_text(host, locale):
    folders = host.mount("My Disk", "${HOME} $(id) & #", 'it\'s "x" \\n', "työ")
    host.configure(LC_ALL=locale)
    assert list(host.disks) == list(map(str, folders))
    volumes = [volume.replace("$$", "$") for volume in host.generated("adapter")["volumes"]]
    assert volumes == [f"{mount}/.tonttu-disk:{inside}:ro" for mount, inside in host.disks.items()]


def test_a_disk_with_no_safe_folder_is_left_out_and_named(host):
    used, linked, *_ = host.mount("used", "linked", "a:b", "a\nb")
    (used / ".tonttu-disk" / "private").mkdir(parents=True)
    (host.path / "elsewhere").mkdir()
    (linked / ".tonttu-disk").symlink_to(host.path / "elsewhere")
    assert host.configure().count("Not watching") == 4
    assert host.disks == {}


def test_a_missing_share_does_not_stop_the_set_up(host):
    assert "nas': nothing that answers is mounted" in host.configure(WATCH_DISKS=f"{host.path}/nas")
    assert host.disks == {}


@pytest.mark.parametrize(
    ("docker", "cure"),
    [
        ('[ "$1" != compose ]', "docker-compose-plugin"),
        ('[ "$1" = compose ] || { echo "connect: permission denied" >&2; exit 1; }', "usermod -aG docker"),
        ('[ "$1" = compose ]', "systemctl start docker"),
    ],
)
def test_what_is_missing_is_named_with_its_cure(host, docker, cure):
    host.program("docker", docker)
    done = host.run("deploy/configure.sh")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert cure in done.stderr


def test_a_missing_docker_is_named(host):
    (host.path / "bin" / "docker").unlink()
    for name in ("bash", "dirname"):
        (host.path / "bin" / name).symlink_to(shutil.which(name))
    assert "Docker is not installed" in host.run("deploy/configure.sh", PATH=f"{host.path}/bin").stderr


def test_a_missing_venv_module_is_named(host):
    host.program("python3", '[ "$2" != "import ensurepip" ]')
    assert "apt install python3-venv" in host.run("make", "run").stderr


def test_ollama_is_bundled_only_while_a_listed_model_needs_it(host):
    (host.path / ".env").write_text("TONTTU_MODEL=hosted\nTONTTU_MODEL_URL=http://localhost:8080/v1\n")
    host.configure()
    assert "ollama" not in host.saved.get("COMPOSE_PROFILES", "")
    assert (
        host.generated("backend")["environment"]["TONTTU_MODEL_URL"] == "http://host.docker.internal:8080/v1"
    )
    host.configure(TONTTU_MODEL_2="spare:1b")
    assert host.saved["COMPOSE_PROFILES"] == "ollama"


def test_signin_goes_to_the_bundled_ollama_or_says_that_there_is_none(host):
    host.configure()
    assert "'ollama signin' where your own runs" in host.run("make", "signin").stderr
    host.program("docker", 'echo "$@"')
    assert "compose exec -T ollama ollama signin" in host.output("make", "signin")

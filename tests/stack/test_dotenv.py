"""`make up` understands .env as the real Compose does."""

import shlex

import pytest

from tests.stack.test_configure import TOKEN, Host
from tests.support.docker import compose_program

pytestmark = pytest.mark.docker


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path, reader=f'{shlex.join(compose_program())} "$@"')


@pytest.mark.parametrize(
    "text",
    [
        "TONTTU_MODEL=none",
        "TONTTU_MODEL: none\n",
        "TONTTU_MODEL=none\xa0\n",
        '\ufeffTONTTU_MODEL="none"\r\n# mine\r\nTONTTU_LOG_LEVEL=debug\r\n',
        "export TONTTU_MODEL = 'None' # no GPU yet\n",
        "TONTTU_MODEL=big\nTONTTU_MODEL=none # for now\n",
        "MINE=none\nTONTTU_MODEL=${MINE}\n",
        "TONTTU_MODEL=${UNSET:-none}\n",
        'TONTTU_MODEL=none\nNOTE="It was\nTONTTU_MODEL=big\n"\n',
        "TONTTU_OLLAMA_URL=http://nas:11434\r\n",
    ],
)
def test_the_owners_file_is_understood_and_kept(host, text):
    (host.path / ".env").write_bytes(text.encode())
    host.configure()
    assert (host.path / ".env").read_bytes().startswith(text.encode())
    assert not host.saved.get("COMPOSE_PROFILES")


def test_variables_are_expanded_and_odd_characters_arrive_whole(host):
    (host.path / ".env").write_text(
        "TONTTU_TELEGRAM_TOKEN=${BOT}\nTONTTU_OLLAMA_URL=http://${NAS:-localhost}:11434\n"
        """TONTTU_HEARTBEAT_URL='https://pulse.test/työ?a=$b&c="\\n"#<d>'\n"""
    )
    host.configure(BOT=TOKEN)
    assert host.read("secrets/telegram_token") == TOKEN
    assert host.read("secrets/heartbeat_token") == 'https://pulse.test/työ?a=$b&c="\\n"#<d>'
    url = host.generated("backend")["environment"]["TONTTU_OLLAMA_URL"]
    assert url == "http://host.docker.internal:11434"


def test_a_setting_follows_the_one_that_it_is_made_of(host):
    (host.path / ".env").write_text("STACK_NAME=old\nTONTTU_OLLAMA_URL=http://${STACK_NAME}:11434\n")
    host.configure(STACK_NAME="new")
    assert host.generated("backend")["environment"]["TONTTU_OLLAMA_URL"] == "http://new:11434"


def test_a_line_that_compose_cannot_read_is_named_and_nothing_is_written(host):
    (host.path / ".env").write_text(text := "TONTTU_MODEL=none\nmy notes, for later!\n")
    done = host.run("deploy/configure.sh")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "line 2" in done.stderr
    assert host.read(".env") == text


@pytest.mark.parametrize("saved", [b"# Mine\rTONTTU_MODEL=none\r", "TONTTU_MODEL=none\n".encode("utf-16")])
def test_a_file_that_compose_would_misread_is_refused(host, saved):
    (host.path / ".env").write_bytes(saved)
    done = host.run("deploy/configure.sh")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "save it as UTF-8" in done.stderr
    assert (host.path / ".env").read_bytes() == saved

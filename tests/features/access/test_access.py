import pytest

from tests.support.harness import OWNER
from tonttu.channels.telegram.standing import is_served
from tonttu.cli.keys import SCOPE_HELP
from tonttu.core.audit import Origin
from tonttu.core.errors import Problem
from tonttu.core.message import Source
from tonttu.core.principal import Audience, Principal
from tonttu.features.access.keys import SCOPES, Keys
from tonttu.settings import BadSetting, load_settings

BY_OWNER = Origin(OWNER, Source.COMMAND)


async def test_a_key_is_hashed_masked_listed_revoked_and_audited(start_app):
    app = await start_app()
    services = app.app.services
    keys = Keys(services.database, services.clock)
    key, secret = await keys.create(BY_OWNER, "Grafana", ["Alerts, metrics"])

    listed = await app.ask("/keys")
    assert "Grafana  alerts metrics  never" in listed.text
    assert secret[-20:] not in services.redactor.redact(f"is {secret} right?")
    assert secret.encode() not in b"".join(
        path.read_bytes() for path in services.settings.data_dir.glob("*.db*")
    )
    assert await keys.use(secret) and await is_served(services, key.principal, "")

    await app.ask(listed.buttons[0].command, from_button=True)
    assert not await keys.use(secret) and not await is_served(services, key.principal, "")
    assert [call["tool"] for call in await app.calls()] == ["key_created", "key_revoked"]


async def test_a_bad_wish_for_a_key_names_the_cure(start_app):
    services = (await start_app()).app.services
    keys = Keys(services.database, services.clock)
    await keys.create(BY_OWNER, "taken", ["chat"])
    for name, scopes, cure in [
        ("TAKEN", ["chat"], "another name"),
        ("12", ["chat"], "one word"),
        ("two words", ["chat"], "one word"),
        ("new", ["root"], "scopes from"),
        ("new", [], "scopes from"),
    ]:
        with pytest.raises(Problem, match=cure):
            await keys.create(BY_OWNER, name, scopes)


async def test_a_link_needs_the_web_and_a_private_chat(start_app):
    assert "TONTTU_HTTP_PORT" in (await (await start_app()).ask("/panel")).text
    app = await start_app(TONTTU_HTTP_PORT="8470")
    assert "http://127.0.0.1:8470/#login=" in (await app.ask("/panel")).text
    in_group = await app.ask("/panel", principal=Principal.owner("test", "1", "Aino", Audience.GROUP))
    assert in_group.failed and "#login" not in in_group.text


@pytest.mark.parametrize(
    ("given", "url"),
    [
        ({"HTTP_PORT": "OFF"}, None),
        ({"HTTP_BIND": "0.0.0.0"}, "http://127.0.0.1:8470"),
        ({"HTTP_BIND": "[::]"}, "http://[::1]:8470"),
        ({"PUBLIC_URL": "HTTPS://Tonttu.Example:443/"}, "https://tonttu.example"),
    ],
)
def test_the_panels_address(monkeypatch, given, url):
    for name, value in ({"HTTP_PORT": "8470"} | given).items():
        monkeypatch.setenv(f"TONTTU_{name}", value)
    assert load_settings().web_url == url


@pytest.mark.parametrize(
    ("name", "value"),
    [("HTTP_PORT", "70000"), ("HTTP_BIND", "nas"), ("PUBLIC_URL", "http://nas/a"), ("TRUSTED_PROXIES", "*")],
)
def test_a_bad_web_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(f"TONTTU_{name}", value)
    with pytest.raises(BadSetting, match=f"TONTTU_{name} is not valid: write"):
        load_settings()


@pytest.mark.parametrize(("name", "typed"), [("Grafana", "grafana"), ("Älykello", "Älykello")])
async def test_a_key_is_revoked_by_its_name(start_app, name, typed):
    app = await start_app()
    keys = Keys(app.app.services.database, app.app.services.clock)
    await keys.create(BY_OWNER, name, ["chat"])

    assert (await app.ask(f"/keys Revoke {typed}")).text == f"The key {name} is revoked."


def test_the_command_lines_help_names_every_scope():
    assert [scope for scope in SCOPES if scope not in SCOPE_HELP] == []

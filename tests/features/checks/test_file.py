import logging

import pytest

from tonttu.features.checks.register import Register

SECRET = "Zk8fQ2mW9xL4vB7nR3tY"


async def test_a_mistake_is_named_once_and_the_rest_work(app, serve, write_checks):
    site = serve()
    lines = [
        "\ufeff# mine",
        f"Wiki:\tHTTP  {site.url}  Every = 5m  # note",
        "",
        f"db {site.place} evry=5m",
        "nas nas:99999",
    ]
    write_checks("\r\n".join(lines))
    [told] = await app.told()
    assert (
        "line 4 (db): “evry” is no option" in told
        and "line 5 (nas): The target has a wrong host or port" in told
    )
    assert "🟢 wiki" in (await app.ask("/check")).text
    assert await app.told(minutes=1) == [] and len(site.requests) == 1
    assert "remove its line" in (await app.ask("/check remove wiki")).text


async def test_a_secret_in_the_file_goes_only_to_its_site(app, serve, write_checks, monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    site = serve(500)
    monkeypatch.setenv("SITE_KEY", SECRET)
    write_checks(f"{site.url}/ping/${{SITE_KEY}}\nlogin http://aino:hunter2@{site.place}/?k=tiny1\n")
    told = [*await app.told(), *await app.told(minutes=1), (await app.ask("/check")).text]
    assert {path for path, _ in site.requests} == {f"/ping/{SECRET}", "/?k=tiny1"}
    assert any(headers["Authorization"] == "Basic YWlubzpodW50ZXIy" for _, headers in site.requests)
    seen = "".join(told) + caplog.text + await app.stored()
    assert len(told) == 3 and not any(
        secret.lower() in seen.lower() for secret in (SECRET, "hunter2", "tiny1")
    )


@pytest.mark.parametrize("tail", [f"/?apikey={SECRET}", f"/ping/{SECRET}", "/${HOME}"])
async def test_a_command_takes_neither_a_secret_nor_a_reference(app, serve, tail):
    site = serve()
    seen = await app.ask(f"/check add {site.url}{tail}")
    assert seen.failed and "checks.conf" in seen.text
    assert site.requests == [] and SECRET not in await app.stored()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("add", "target is missing"),
        ("add jellyfin", "not an address"),
        ("add tcp nas", "needs a port"),
        ("add ftp://nas", "must start with http"),
        ("add backup some/folder", "full path"),
        ("add nas:1 every=5s", "a minute or more"),
        ('add "/mnt/my files', "quote"),
        ("remove nothing", "no check called"),
    ],
)
async def test_a_wrong_command_is_named(app, text, cause):
    seen = await app.ask(f"/check {text}")
    assert seen.failed and cause in seen.text


async def test_a_file_of_nothing_but_mistakes_is_given_up_on(start_app):
    services = (await start_app()).app.services
    services.settings.config_dir.mkdir(exist_ok=True)
    (services.settings.config_dir / "checks.conf").write_text("a\n" * 1000)
    *named, last = (await Register(services).roll()).mistakes
    assert len(named) == 50 and "not read from line 51" in last

import base64

import pytest

from tests.support.fake_docker import FakeDocker
from tests.support.fake_ollama import calls, says
from tests.support.leaks import everything_kept


@pytest.fixture
def remote(portainer, server):
    """An engine that Tonttu's own adapter does not see, and so knows no secrets of."""
    with FakeDocker() as docker:
        portainer.add_environment("cabin", docker.url)
        yield docker


@pytest.mark.parametrize("tty", [False, True])
async def test_lines_of_any_length_lose_their_frames(start_app, remote, tty):
    lines = ["ä" + "x" * length for length in range(0, 260, 3)] + ["y" * 17_000, "the end"]
    remote.add("web", logs=lines, tty=tty)
    app = await start_app()
    shown = (await app.ask("/stacks logs web")).text.splitlines()[1:]
    assert shown == [*lines[-29:-2], "y" * 399 + "…", "the end"]


async def test_a_cut_reply_still_gives_the_newest_lines(start_app, remote):
    remote.add("web", logs=[f"{number} " + "word " * 1000 for number in range(30)] + ["FATAL: last"])
    assert (await (await start_app()).ask("/stacks logs web")).text.endswith("FATAL: last")


async def test_secrets_from_any_setting_reach_nothing(start_app, portainer, remote, ollama):
    variable, dotted, option, label, sibling = (f"quince-{n}-otter" for n in "ABCDE")
    encoded, hook = base64.b64encode(variable.encode()).decode(), "0f8e7d6c-1111-2222-3333-444455556666"
    portainer.add_stack("shop", 2, env={"DB": variable}, Webhook=hook)
    remote.add("shop-app", project="shop", env={"DB_PASSWORD": sibling})
    remote.add(
        "shop-db",
        project="shop",
        env={"ADMIN_PASSWORD": variable, "app.secret": dotted},
        command=["serve", "--password", option],
        labels={"backup.token": label},
        logs=[f"saw {secret} today" for secret in (variable, dotted, option, label, sibling, encoded)],
    )
    used = [("portainer_logs", {"name": "shop-db"}), ("portainer_containers", {}), ("portainer_stacks", {})]
    ollama.script(calls(*used), says("Done."))
    app = await start_app()
    turns = [await app.ask(text) for text in ("/stacks shop", "/stacks logs shop-db", "hello")]
    assert turns[1].text.count("saw [redacted] today") == 6
    assert [row["outcome"] for row in await app.calls("model")] == ["ok"] * 3
    kept = await everything_kept(app, ollama, *turns)
    assert "quince" not in kept and encoded not in kept and hook not in kept


async def test_a_log_is_withheld_if_its_secrets_cannot_be_learned(start_app, server, remote):
    server.exposes_env = False
    remote.add("db", env={"DB_PASSWORD": "unseen-walrus-4"}, logs=["got unseen-walrus-4"])
    remote.add("web", env={"PORT": "80"}, logs=["listening"])
    app = await start_app()
    text = (await app.ask("/stacks logs db")).text
    assert "PORTAINER_EXPOSE_ENV_VALUES=1" in text and "walrus" not in text
    assert "listening" in (await app.ask("/stacks logs web")).text


async def test_private_containers_stay_private(start_app, portainer, remote, fake_docker):
    remote.add("diary", labels={"tonttu.private": "true"}, logs=["dear diary"])
    fake_docker.add("vault-web", project="vault", logs=["dear vault"])
    remote.add("ledger", logs=["dear ledger"])
    app = await start_app()
    app.add_host("cabin", remote)
    await app.ask("/private vault")
    await app.ask("/private ledger@cabin")
    for name in ("diary", "vault-web", "ledger"):
        assert "marked private" in (await app.ask(f"/stacks logs {name}")).text
    assert not [target for _, target in portainer.requests if "/logs" in target]


async def test_a_name_on_two_hosts_needs_its_environment(start_app, remote, fake_docker):
    remote.add("web", logs=["far"]).id = "f" * 64
    remote.containers = {each.id: each for each in remote.containers.values()}
    fake_docker.add("web", logs=["near"])
    app = await start_app()
    assert "web on nas, web on cabin" in (await app.ask("/stacks logs web")).text
    assert (await app.ask("/stacks logs web Cabin")).text.endswith("far")
    assert "It has: nas, cabin" in (await app.ask("/stacks logs web attic")).text

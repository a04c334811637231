import json

from ...support.fake_ollama import says
from ..buttons import tap


async def test_a_mark_is_on_the_real_name_and_can_be_undone(app):
    marked = await app.ask("/private Jelyfin")
    assert "Marked media-jellyfin-1" in (await app.ask("/private")).text
    refused = await app.ask("/logs jellyfin")
    assert refused.failed
    assert "line" not in refused.text
    await tap(app, marked, "Undo")
    assert "line 199" in (await app.ask("/logs jellyfin")).text


async def test_a_project_covers_members_that_come_later(app, fake_docker):
    await app.ask("/private MEDIA")
    fake_docker.add("radarr", project="media", logs=["a film"])
    assert (await app.ask("/logs radarr")).failed
    seen = await app.ask("/private radarr off")
    assert "radarr stays private, through media." in seen.text
    await tap(app, seen, "Unmark media")
    assert "a film" in (await app.ask("/logs radarr")).text


async def test_replicas_are_marked_as_their_service(app, fake_docker):
    for n in (1, 2):
        fake_docker.add(f"shop-worker-{n}", project="shop", service="worker")
    assert "shop/worker" in (await app.ask("/private worker")).text
    assert (await app.ask("/logs shop-worker-2")).failed


async def test_an_ambiguous_name_marks_nothing(app, fake_docker):
    for project in ("shop", "blog"):
        fake_docker.add(f"{project}-db-1", project=project, service="db")
    seen = await app.ask("/private db")
    assert [button.command for button in seen.buttons] == ["/private blog-db-1", "/private shop-db-1"]
    assert "Marked none" in (await app.ask("/private")).text


async def test_a_label_is_listed_and_cannot_be_lifted(app, fake_docker):
    fake_docker.add("vault", labels={"tonttu.private": "true"})
    assert "Labelled vault" in (await app.ask("/private")).text
    assert "vault stays private, through the label" in (await app.ask("/private off vault")).text


async def test_a_mark_can_be_lifted_without_docker(app, fake_docker):
    await app.ask("/private pihole")
    fake_docker.down = True
    assert "no longer marked" in (await app.ask("/private PiHole off")).text
    assert "Marked none" in (await app.ask("/private")).text


async def test_earlier_answers_leave_the_history_of_every_chat(start_app, fake_docker, ollama):
    fake_docker.add("diary")
    app = await start_app()
    ollama.script(says("The log says: dear diary."))
    for _ in range(2):
        await app.ask("Write me a limerick about penguins", chat="test:2")
    assert "dear diary" in json.dumps(ollama.requests[-1])
    await app.ask("/private diary")
    await app.ask("Write me a limerick about penguins", chat="test:2")
    assert "dear diary" not in json.dumps(ollama.requests[-1])


async def test_all_of_no_containers_is_a_sentence(start_app):
    assert (await (await start_app()).ask("/private all")).text == "There are no containers."

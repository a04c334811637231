import asyncio

from tests.support.fake_ollama import calls, says
from tests.support.harness import until
from tests.support.workspace import tools_of, words_of

OWN = """
role: You count the cows.
skills: [cows]
tools: [host_s*, milk_cows, search_knowledge]
knowledge: [projects]
"""


async def test_a_specialist_has_its_own_context_and_only_its_tools(start_app, homelab, ollama):
    homelab.write({"specialists/farmer.yaml": OWN})
    app = await start_app()
    await app.ask("my cat is called Viiru")
    ollama.script(calls(("container_logs", {"name": "paperless"}), ("host_status", {})), says("Seven."))
    seen = await app.ask("how many cows are there?")
    request = ollama.requests[1]
    assert sorted(tools_of(request)) == ["host_status", "search_knowledge"]
    assert "You count the cows." in request["messages"][0]["content"]
    assert "Viiru" not in words_of(request)
    assert "paperless" not in words_of(request)
    outcomes = {call["tool"]: call["outcome"] for call in await app.calls("model")}
    assert outcomes == {"container_logs": "refused", "host_status": "ok"}
    assert "farmer\nSeven." in seen.text


async def test_on_one_project_it_can_search_no_other(start_app, homelab, ollama):
    homelab.write({"specialists/farmer.yaml": OWN})
    ollama.script(calls(("search_knowledge", {"question": "backed up"})), says("Restic."))
    app = await start_app()
    await app.ask("@farmer how is immich backed up?")
    assert "restic" in words_of(ollama.requests[-1])
    assert "borg" not in words_of(ollama.requests[-1])
    assert [call["outcome"] for call in await app.calls("model")] == ["refused"]


async def test_a_question_that_spans_two_is_split_and_joined(start_app, homelab, ollama):
    ollama.script(says("With restic."), says("With borg."))
    app = await start_app()
    seen = await app.ask("how are immich and paperless backed up?")
    first, second = map(words_of, ollama.requests)
    assert ("restic" in first, "paperless" in first) == (True, False)
    assert ("borg" in second, "immich" in second) == (True, False)
    assert "project · immich\nWith restic.\nproject · paperless\nWith borg." in seen.text
    assert (await app.ask("/context")).text.count("of 1,000 tokens") == 2


async def test_each_share_gets_its_own_card_and_survives_the_others_failure(start_app, homelab, ollama):
    ollama.script(*[says("")] * 3, says("It needs little."))
    seen = await (await start_app()).ask("is immich secure, and how much memory does it use?")
    assert len(seen.replies) == 3
    assert "monitor · immich\nIt needs little." in seen.text
    assert "✓ security_risks" in seen.text
    assert "✓ container_stats" in seen.text
    assert not seen.failed


async def test_a_follow_up_stays_with_its_project(start_app, homelab, ollama):
    homelab.write({"projects/garden/rules.md": "Water at dawn."})
    ollama.script(says("It is for the roses."))
    app = await start_app()
    await app.ask("tell me about the garden")
    await app.ask("who looks after it?")
    assert "Water at dawn." in words_of(ollama.requests[1])
    assert "for the roses" in words_of(ollama.requests[1])


async def test_the_usual_prefix_is_warmed_again_after_a_specialist(start_app, homelab, ollama):
    app = await start_app()
    rewarming = asyncio.create_task(app.app.assistant.questions.rewarm(0))
    await app.ask("what is immich for?")
    await until(lambda: ollama.warm_ups)
    rewarming.cancel()
    assert "Projects: immich" in words_of(ollama.warm_ups[0])


async def test_the_five_that_ship_have_real_tools_and_can_be_replaced(start_app, workspace):
    app = await start_app()
    names = [button.label for button in (await app.ask("/specialists")).buttons]
    assert names == ["infra", "integrator", "monitor", "project", "security"]
    for name in names:
        assert "not to be had" not in (await app.ask(f"/specialists {name}")).text

    workspace.write({"specialists/monitor.yml": OWN, "specialists/security.yaml": "enabled: no"})
    workspace.write({"specialists/cook.yaml": "role: Cook.\ntool: [diagnose]"})
    shown = await app.ask("/specialists")
    assert "monitor: Questions about " in shown.text and "You " not in shown.text
    assert "infra: Plans infra that is still to be built." in shown.text
    assert "specialists/cook.yaml, line 2: “tool” is not a field: use tools." in shown.text
    assert [button.label for button in shown.buttons] == ["infra", "integrator", "monitor", "project"]
    assert "(see /tools): milk_cows" in (await app.ask("/specialists monitor")).text

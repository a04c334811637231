import threading

import pytest
from playwright.async_api import expect

from tests.browser.conftest import send
from tests.support.fake_ollama import says

pytestmark = pytest.mark.services


async def test_the_card_comes_first_and_the_answer_streams_after_it(open_panel, fake_docker, ollama):
    fake_docker.add("jellyfin", state="exited", exit_code=1, logs=["FATAL: No space left on device"])
    ollama.script(says("Its disk is **quite** full, so free some", hold=(end := threading.Event())))
    page = await open_panel("chat")

    await send(page, "why is jellyfin down?")

    await expect(page.locator(".reply").first).to_contain_text("No space left on device")
    await expect(page.locator(".draft strong")).to_have_text("quite")
    end.set()
    await expect(page.locator(".reply .prose")).to_contain_text("Its disk is quite full")
    await expect(page.locator(".draft")).to_be_hidden()

    await page.reload()
    await expect(page.get_by_role("log")).to_contain_text("Its disk is quite full")


async def test_stop_frees_the_model_for_the_next_question(open_panel, ollama):
    ollama.script(says("Once upon a time there was a", hold=(end := threading.Event())), says("Hello."))
    page = await open_panel("chat")
    await send(page, "tell me a story")
    await expect(page.locator(".draft")).to_contain_text("Once upon")

    await page.get_by_role("button", name="Stop").click()
    await send(page, "say something short")

    await expect(page.get_by_role("log")).to_contain_text("Stopped.")
    await expect(page.locator(".reply .prose")).to_have_text("Hello.")
    end.set()


async def test_an_in_place_button_turns_the_page_and_a_file_downloads(open_panel, fake_docker):
    fake_docker.add("sonarr", project="media")
    page = await open_panel("chat")
    await send(page, "/ps")

    await page.get_by_role("button", name="media (1)").click()

    await expect(page.locator(".reply h2")).to_have_text("media")
    await send(page, "/audit export")
    async with page.expect_download() as download:
        await page.locator("a.file").click()
    assert "list_containers" in (await (await download.value).path()).read_text()


async def test_an_approval_runs_on_a_tap(open_panel, fake_docker):
    fake_docker.add("jellyfin")
    page = await open_panel("chat")
    await send(page, "/restart jellyfin")
    await expect(page.locator(".tabs [data-count=approvals]")).to_have_text("1")
    await page.get_by_role("link", name="Approvals").click()
    await expect(page.get_by_role("heading", level=1)).to_have_text("Approvals")
    assert not fake_docker.writes

    await page.get_by_role("button", name="Approve").click()

    await expect(page.get_by_role("button", name="Approve")).to_have_count(0)
    await expect(page.locator(".tabs [data-count=approvals]")).to_be_hidden()
    await page.get_by_role("link", name="Chat").click()
    await expect(page.get_by_role("log")).to_contain_text("approved and done")
    assert fake_docker.writes == [("restart", "jellyfin")]


async def test_an_approval_comes_and_goes_live_with_another_channel(site, open_panel, fake_docker):
    fake_docker.add("jellyfin")
    page = await open_panel("approvals")
    await expect(page.get_by_text("Nothing waits for you")).to_be_visible()

    await site.harness.ask("/restart jellyfin")
    await expect(page.get_by_role("button", name="Approve")).to_be_visible()
    await site.harness.ask("/deny 1")

    await expect(page.get_by_role("main")).to_contain_text("Restart jellyfin: denied")
    await expect(page.get_by_role("button", name="Approve")).to_have_count(0)


async def test_a_revised_alert_takes_the_place_of_its_first_form(open_panel):
    page = await open_panel("chat")
    await expect(page.locator(".composer")).to_be_visible()
    tell = """async ([key, text]) => {
        const detail = { key, reply: { blocks: [{ kind: "text", text }], buttons: [] } };
        (await import("/panel/scripts/live.js")).live.dispatchEvent(new CustomEvent("notice", { detail }));
    }"""
    for notice in (["a", "db is down"], ["b", "web is down"], ["a", "db is back"]):
        await page.evaluate(tell, notice)
    await expect(page.locator(".told")).to_have_text(["db is back", "web is down"])

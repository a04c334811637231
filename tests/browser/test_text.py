"""Markup from outside stays text."""

import pytest
from playwright.async_api import expect

from tests.browser.conftest import send
from tests.support.fake_ollama import says

pytestmark = pytest.mark.services

MARKUP = "<marquee><img src=x onerror=alert(1)></marquee>"


async def assert_inert(page):
    await expect(page.locator("marquee, main img, dialog img, .reply a")).to_have_count(0)


async def test_in_names_and_logs(open_panel, fake_docker):
    name = "<marquee>app"
    fake_docker.add(name, project=MARKUP, image=MARKUP, state="exited", exit_code=1, logs=[f"FATAL {MARKUP}"])
    page = await open_panel()
    await expect(page.locator(".stacks h3")).to_have_text(MARKUP)

    await page.locator(".stacks").get_by_role("button", name=name).click()
    await expect(page.locator("dialog pre").first).to_contain_text(MARKUP)
    await assert_inert(page)
    await page.get_by_role("button", name="Logs", exact=True).click()
    await expect(page.locator("dialog pre")).to_contain_text(MARKUP)
    await assert_inert(page)


async def test_in_a_models_words_which_hide_no_link_and_load_no_image(open_panel, ollama):
    links = "[your bank](https://example.com/a) ![x](https://example.com/b.png) [tap](javascript:alert)"
    ollama.script(says(f"**{MARKUP}** {links}\n\n| a | b |\n|---|---|\n| {MARKUP} | 2 |\n\n- `{MARKUP}`"))
    page = await open_panel("chat")

    await send(page, f"hello {MARKUP}")

    prose = page.locator(".reply .prose")
    await expect(prose).to_contain_text("your bank (https://example.com/a) x (https://example.com/b.png)")
    for part in ("strong", "td:first-child", "li code"):
        await expect(prose.locator(part)).to_have_text(MARKUP)
    await assert_inert(page)


async def test_markdown_loses_no_word_and_a_yaml_list_is_no_diff(open_panel):
    page = await open_panel("chat")
    render = """async (text) => {
        const element = (await import("/panel/scripts/markdown.js")).markdown(text);
        return [element.textContent, [...element.querySelectorAll("*")].map((each) => each.localName)];
    }"""
    for plain in ("rm /a/*.log /b/*.gz", "0 * * * * run", "my_db_1 and __init__", "2*3*4", "**open", "|"):
        text, tags = await page.evaluate(render, plain)
        assert text == plain.strip("|") and not {"em", "strong"} & set(tags)
    assert "del" not in (await page.evaluate(render, "```\n- a\n- b\n```"))[1]
    assert {"ins", "del"} <= set((await page.evaluate(render, "```\n@@ -1 +1 @@\n-- a\n+- b"))[1])
    assert await page.evaluate(render, "```docker ps```\nThen look.") == [
        "docker ps\nThen look.",
        ["p", "code"],
    ]
    assert (await page.evaluate(render, "````\n```sh\nls\n```\n````"))[0] == "```sh\nls\n```"
    steps = await page.evaluate(render, "1. Stop\n   - first the app\n2. Start")
    assert steps[1] == ["ol", "li", "ul", "li", "ol", "li"]

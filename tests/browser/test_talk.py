"""Push to talk, with a file for a microphone and the real speech models."""

import wave

import pytest
from playwright.async_api import expect

from bench.speed.voice import MODELS, spoken
from tonttu.speech.audio import RATE

pytestmark = pytest.mark.services

# An everyday word: the voice differs from run to run, and how well odd names are heard is for the benchmark.
APP = "calendar"
HOLD_MS = 3500
HEARING_MS = 180_000
IS_PLAYING = "document.querySelector('audio')?.currentTime > 0"
WATCH_MICROPHONE = """
    tracks = [];
    const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    navigator.mediaDevices.getUserMedia = async (wanted) => {
      const stream = await open(wanted);
      tracks.push(...stream.getTracks());
      return stream;
    };
    null
"""


@pytest.fixture
def site_settings(tmp_path):
    MODELS.folder.mkdir(parents=True, exist_ok=True)
    (tmp_path / "data").mkdir()
    (tmp_path / "data/speech").symlink_to(MODELS.folder)
    return {"TONTTU_VOICE": "on", "TONTTU_MODEL": "none"}


@pytest.fixture(scope="module")
def browser_flags(tmp_path_factory):
    path = tmp_path_factory.mktemp("microphone") / "question.wav"
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 2, RATE, 0, "NONE", ""))
        sound.writeframes(bytes(RATE) + spoken(f"Why is {APP} down?").tobytes())
    return [
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={path}%noloop",
        "--deny-permission-prompts",
    ]


@pytest.fixture
async def page(open_panel):
    page = await open_panel("chat")
    await page.context.grant_permissions(["microphone"])
    await page.evaluate(WATCH_MICROPHONE)
    return page


def button(page):
    return page.get_by_role("button", name="Hold to talk")


async def by_mouse(page, is_down):
    await button(page).hover()
    await (page.mouse.down() if is_down else page.mouse.up())


async def by_keyboard(page, is_down):
    await button(page).focus()
    await (page.keyboard.down("Space") if is_down else page.keyboard.up("Space"))


async def by_touch(page, is_down):
    await expect(button(page)).to_be_visible()
    box = await button(page).bounding_box()
    if is_down:
        page.devtools = await page.context.new_cdp_session(page)
    points = [{"x": box["x"] + 9, "y": box["y"] + 9}] if is_down else []
    touch = {"type": "touchStart" if is_down else "touchEnd", "touchPoints": points}
    await page.devtools.send("Input.dispatchTouchEvent", touch)


@pytest.mark.parametrize("hold", [by_touch, by_mouse, by_keyboard])
async def test_a_spoken_question_gets_its_card_and_a_spoken_answer(page, fake_docker, hold):
    fake_docker.add(APP, state="exited", exit_code=137, oom_killed=True)

    await hold(page, is_down=True)
    await expect(button(page)).to_have_attribute("aria-pressed", "true")
    await page.wait_for_timeout(HOLD_MS)
    await hold(page, is_down=False)

    await expect(page.get_by_role("log")).to_contain_text(f"{APP} is down", timeout=HEARING_MS)
    await expect(page.get_by_label("Spoken answer")).to_be_visible(timeout=HEARING_MS)
    await page.wait_for_function(f"() => {IS_PLAYING}")
    assert await page.evaluate("tracks.map((track) => track.readyState)") == ["ended"]


async def test_a_tap_or_an_escape_sends_nothing_and_closes_the_microphone(page):
    await button(page).click()
    await expect(page.get_by_role("alert")).to_contain_text("Hold the button while you speak")

    await by_keyboard(page, is_down=True)
    await expect(button(page)).to_have_attribute("aria-pressed", "true")
    await page.wait_for_timeout(1000)
    await page.keyboard.press("Escape")
    await by_keyboard(page, is_down=False)

    await expect(button(page)).not_to_have_attribute("aria-pressed", "true")
    await expect(page.get_by_role("log", include_hidden=True)).to_be_empty()
    assert await page.evaluate("tracks.map((track) => track.readyState)") == ["ended", "ended"]


async def test_it_says_why_there_is_no_microphone(open_panel):
    page = await open_panel("chat")

    await button(page).click()
    await expect(page.get_by_role("alert")).to_contain_text("The microphone is not allowed")

    await page.evaluate("Object.defineProperty(window, 'isSecureContext', {value: false}); null")
    await button(page).click()
    await expect(page.get_by_role("alert")).to_contain_text("only to a secure page")


@pytest.mark.parametrize("site_settings", [{}])
async def test_there_is_no_button_while_voice_is_off(open_panel):
    page = await open_panel("chat")
    await page.get_by_role("textbox", name="Message").fill("/sta")

    await expect(page.locator(".suggestions")).to_be_visible()
    await expect(button(page)).to_be_hidden()

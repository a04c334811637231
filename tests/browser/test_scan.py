import pytest
from playwright.async_api import expect

from tests.adapter.scanning.planted import PASSWORD, plant
from tests.browser.test_pages import assert_sound
from tests.support.checkout import Checkout

pytestmark = pytest.mark.services


@pytest.fixture
def site_settings(tmp_path):
    plant(
        Checkout(tmp_path / "shop").declare("audit", "edit_via_pr", repo={"url": "https://git.test/me/shop"})
    )
    return {"TONTTU_ADAPTER_REPO": str(tmp_path / "shop")}


async def test_findings_are_told_apart_fit_a_phone_and_turn_in_place(open_panel):
    page = await open_panel("scans")
    await page.get_by_role("button", name="Approve").click()
    await page.get_by_role("button", name="Close").click()
    await expect(page.locator(".finding")).to_have_count(8)
    await expect(page.locator(".finding.bad .severity").first).to_have_text("Critical")
    await expect(page.locator(".buttons", has_text="Next")).not_to_contain_text("Fix")
    await assert_sound(page)
    assert PASSWORD not in await page.content()

    await page.get_by_role("button", name="Next").click()
    await expect(page.locator(".reply")).to_contain_text("Page 2 of")
    await expect(page.locator(".finding")).to_have_count(8)


async def test_the_risks_of_containers_are_shown_the_same_way(open_panel, fake_docker):
    fake_docker.add("worker", env={"POSTGRES_PASSWORD": "postgres"})
    page = await open_panel("scans")
    await page.get_by_role("button", name="Containers").click()
    await expect(page.locator(".finding").first).to_contain_text("worker")
    assert "undefined" not in await page.locator(".finding").first.inner_text()

"""The built book, opened from file:// in Chromium."""

import os
import shutil

import books
import pytest

from helpers.publish.chapters import book_chapters

pytestmark = pytest.mark.site
SITE = books.ROOT / "_build/html"
PAGES = [f"notebooks/{chapter.name}" for chapter in book_chapters(books.ROOT)]
PAGES += [str(path.relative_to(books.ROOT).with_suffix("")) for path in sorted((books.ROOT / "book").rglob("*.md"))]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"), args=QUIET
        )


@pytest.fixture
def visit(browser):
    """Open a page. The test fails if the page throws an error or asks for anything but its own files."""
    faults, contexts = [], []

    def opened(name, scheme="light", width=1300):
        contexts.append(
            browser.new_context(color_scheme=scheme, viewport={"width": width, "height": 800}, offline=True)
        )
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))
        page.goto((SITE / f"{name}.html").as_uri())
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not faults


@pytest.mark.parametrize(("scheme", "width"), [("light", 1300), ("dark", 375)])
@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_accessible_and_fits(visit, name, scheme, width):
    from axe_playwright_python.sync_playwright import Axe

    page = visit(name, scheme, width)
    report = Axe().run(page, options={"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]}).response
    assert not [(fault["id"], fault["nodes"][0]["html"][:200]) for fault in report["violations"]]
    # axe files text of the same colour as its background under "incomplete".
    assert "equalRatio" not in str(report["incomplete"])
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert "has not been run on the present inputs" not in page.inner_text("article") or name.startswith("book/")
    assert (SITE / f"{name}.html").stat().st_size < 3e6


def test_the_picker_works_by_keyboard_and_keeps_nothing(visit):
    page = visit("notebooks/scoring")
    stored = "JSON.stringify([localStorage, sessionStorage, document.cookie, location.href])"
    before = page.evaluate(stored)
    page.get_by_role("radio").first.focus()
    page.keyboard.press("ArrowDown")
    assert page.locator(".ec-chosen").count() == 7 and "duty" in page.locator(".ec-chosen").first.inner_text()
    assert "GPT-2" in page.locator("fieldset [role=status]").inner_text()
    assert page.evaluate(stored) == before
    page.reload()
    assert page.locator("fieldset input:checked").count() == 0


def test_the_switcher_takes_clicks_and_arrows_without_turning_the_page(visit):
    page = visit("notebooks/breaking_it")
    page.get_by_role("tab", name="bridge").click()
    assert "bridge" in page.get_by_role("tabpanel").inner_text()
    for key, shown in [("ArrowRight", "promise"), ("ArrowRight", "must see"), ("ArrowLeft", "promise")]:
        page.keyboard.press(key)
        assert page.get_by_role("tabpanel").get_attribute("aria-label") == shown
    assert page.url.endswith("breaking_it.html")


def test_the_twins_postures_switch_between_measures(visit):
    page = visit("notebooks/twins")
    page.get_by_role("tab", name="lift").click()
    assert page.get_by_role("tabpanel").get_attribute("aria-label") == "lift"
    assert page.get_by_role("tabpanel").locator("svg").count() == 6


def test_the_explorer_shows_the_chosen_entity(visit):
    page = visit("notebooks/carriers")
    page.locator(".ec select").select_option(label="Titanic (known in 1930)")
    assert "Titanic" in page.locator("[data-view]:visible").inner_text()


def test_the_lens_grid_takes_the_pointer_and_the_keyboard(visit):
    page = visit("notebooks/lens")
    cell, status = page.locator(".ec-lens td").first, page.locator(".ec [role=status]")
    cell.hover()
    assert "base, layer 1" in status.inner_text() and "injected, layer 1" in status.inner_text()
    cell.focus()
    page.keyboard.press("ArrowRight")
    assert "base, layer 3" in status.inner_text() and status.locator("span").count() == 40


def test_the_phone_menu_opens(visit):
    page = visit("notebooks/index", width=375)
    page.locator(".primary-toggle:visible").first.click()
    page.get_by_role("link", name="Short questions").first.click(timeout=5000)
    assert page.url.endswith("short_questions.html")

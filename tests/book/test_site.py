"""The built book, opened from file:// in Chromium. The widgets are also tried in Firefox."""

import base64
import functools
import inspect
import io
import itertools
import os
import re
import shutil
import subprocess
import venv

import books
import jupytext
import numpy as np
import pandas as pd
import pytest

import helpers as ec
from helpers.era_twins import passages
from helpers.lab.twins import TwinStudy
from helpers.publish.chapters import book_chapters
from helpers.results import published
from helpers.stats import gains

pytestmark = pytest.mark.site
SITE = books.ROOT / "_build/html"
CHAPTERS = [f"notebooks/{chapter.name}" for chapter in book_chapters(books.ROOT)]
PAGES = CHAPTERS + [
    str(path.relative_to(books.ROOT).with_suffix("")) for path in sorted((books.ROOT / "book").rglob("*.md"))
]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
SMALL_TEXT = """[...document.querySelectorAll(".ec *")]
  .filter(part => part.checkVisibility() && [...part.childNodes].some(node => node.nodeType === 3 && node.data.trim()))
  .filter(part => parseFloat(getComputedStyle(part).fontSize) * (part.ownerSVGElement?.getScreenCTM().a ?? 1) < 11)
  .map(part => part.textContent)"""
UNMARKED_TABLES = """[...document.querySelectorAll("article table")]
  .flatMap(table => [table, table.parentElement])
  .filter(box => box.scrollWidth > box.clientWidth + 1 && !getComputedStyle(box, "::before").content.includes("more"))
  .map(box => box.textContent.slice(0, 80))"""


both_browsers = pytest.mark.parametrize("engine", ["chromium", "firefox"])


@pytest.fixture(scope="module")
def browsers():
    from playwright.sync_api import sync_playwright

    @functools.cache
    def launched(engine):
        if engine == "firefox":
            path = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
            return playwright.firefox.launch(channel="moz-firefox", executable_path=path)
        path = os.environ.get("CHROMIUM") or shutil.which("chromium")
        return playwright.chromium.launch(executable_path=path, args=QUIET)

    with sync_playwright() as playwright:
        yield launched


@pytest.fixture
def engine():
    return "chromium"


@pytest.fixture
def visit(browsers, engine):
    """Open a page. The test fails if the page throws an error or asks for anything but its own files."""
    browser, faults, contexts = browsers(engine), [], []

    def opened(name, scheme="light", width=1300):
        contexts.append(
            browser.new_context(color_scheme=scheme, viewport={"width": width, "height": 800}, offline=True)
        )
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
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


@pytest.mark.parametrize("width", [390, 720, 1300])
@pytest.mark.parametrize("name", PAGES)
def test_text_is_legible_and_hidden_columns_are_marked(visit, name, width):
    page = visit(name, width=width)
    page.evaluate("document.querySelectorAll('[data-view]').forEach(view => view.hidden = false)")
    page.evaluate("document.querySelectorAll('article details').forEach(fold => fold.open = true)")
    page.evaluate("new Promise(done => setTimeout(done, 200))")
    assert not page.evaluate(SMALL_TEXT)
    assert not page.evaluate(UNMARKED_TABLES)


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_download_is_named_and_is_the_table_that_its_caption_speaks_of(visit, name):
    figures = visit(name).locator("figure.ec:has(figcaption a[download])").all()
    files = [figure.locator("figcaption a").get_attribute("download") for figure in figures]
    assert len(set(files)) == len(files) and not {"data.csv", "figure.csv"} & set(files)
    for figure in figures:
        caption, link = figure.locator("figcaption").text_content(), figure.locator("figcaption a")
        data = downloaded(link)
        assert not re.search(r"\b(dark|light|pal)e[rs]t?\b", caption, re.I), "That is untrue in one of the themes."
        if rows := figure.locator(":scope > .ec-scroll tbody tr").count():
            assert rows == len(data), caption
        terms = figure.page.locator(f"#columns-of-{link.get_attribute('download').removesuffix('.csv')} dt")
        shown = figure.text_content().replace("_", " ")
        unexplained = set(data) - set(", ".join(terms.all_text_contents()).split(", "))
        assert not [name for name in unexplained if name.replace("_", " ") not in shown and not name.startswith("axis")]
        for part, whole in re.findall(r"(?<![\d.,–])(\d+) of (?:the |these )?(\d+)(?![\d%]|[.,]\d)", caption):
            assert {int(part), int(whole)} <= counts_in(data), caption


@both_browsers
def test_a_tables_columns_open_over_the_page_and_close(visit):
    page = visit("notebooks/index", width=375)
    page.get_by_role("button", name="columns").last.click()
    key = page.locator("[popover]:visible")
    assert "95% interval" in key.inner_text() and key.bounding_box()["width"] < 375
    page.keyboard.press("Escape")
    assert not key.count()


def downloaded(link):
    return pd.read_csv(io.BytesIO(base64.b64decode(link.get_attribute("href").split(",")[1])))


def counts_in(data):
    """Every count that can be read off a table: a whole number in it, or a tally of its rows by one or two columns."""
    numbers = data.select_dtypes("number")
    labels = data.astype(str).join(numbers.gt(0).add_suffix(" above zero"))
    found = {0, len(data), *labels.nunique(), *numbers.stack().dropna()}
    for pair in itertools.permutations(labels, 2):
        found |= {*labels[pair[0]].value_counts(), *labels.groupby(list(pair)).size()}
        kinds = labels.groupby(pair[0])[pair[1]].nunique()
        found |= {*kinds, (kinds > 1).sum()}
    return found


def test_counts_that_a_table_does_not_hold_are_noticed():
    counts = counts_in(pd.DataFrame({"book": list("abcdefghijklmnopqr"), "right": [True] * 11 + [False] * 7}))
    assert {11, 18} <= counts and 14 not in counts


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_saves_its_notebook_and_says_how_to_run_it(visit, name):
    page, source = visit(name), books.ROOT / f"{name}.ipynb"
    link = page.get_by_role("link", name="download its notebook")
    with page.expect_download() as saving:
        link.click()
    assert saving.value.suggested_filename == source.name and "JupyterLab" in link.locator("..").inner_text()
    saved, kept = (jupytext.reads(file.read_text(), "ipynb").cells for file in (saving.value.path(), source))
    assert [cell.source for cell in saved if cell.cell_type == "code"] == [
        cell.source for cell in kept if cell.cell_type == "code"
    ]
    assert len(saved) == len(kept) and not any(
        re.search(r"\]\((?!https:)", cell.source) for cell in saved if cell.cell_type == "markdown"
    )
    assert page.locator("a.btn-download-source-button").get_attribute("download") == source.name
    if any("answer" in cell.metadata.get("tags", []) for cell in jupytext.read(source).cells):
        assert "tag_answer" in page.locator("article div.cell").first.get_attribute("class")


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_is_short_and_opens_with_its_answer(visit, name):
    page = visit(name)
    parts = page.locator("article").locator("p, li:not(:has(p)), figcaption, h1, h2, h3")
    prose = parts.evaluate_all("parts => parts.filter(part => !part.closest('[hidden]')).map(part => part.textContent)")
    assert 200 < len(" ".join(prose).split()) <= 2000
    assert page.locator(".tag_answer").count() == (not name.endswith(("index", "try_your_own")))
    assert not page.evaluate(
        "[...document.querySelectorAll('.ec-lens td')].some(td => td.scrollWidth > td.clientWidth)"
    )


def test_every_number_on_the_opening_page_can_be_had_from_a_public_call(visit, monkeypatch):
    monkeypatch.delenv("EMPTY_CHAIR_RESULTS")
    bank, lead = "data/probes/bank.csv", "lead = providence + duty vs therapeutic"
    scored, study = (
        ec.score(bank, "chair-1913,gpt2,word-counts"),
        ec.Study.read(ec.begin(), documents="data/emotions/flat_documents.jsonl"),
    )
    old = (scored.diction == "period") == scored.kind.isin(["providence", "duty"])
    contests = [(scored[old], "raw"), (scored[~old], "raw"), (scored, "raw"), (scored, "lift")]
    leads = pd.concat(ec.compare(rows, contrasts=lead).estimates.query(f"measure == '{of}'") for rows, of in contests)
    excess = study.every_excess.query("arm == 'injected'").merge(study.names[["entity_id", "entity_type"]])
    tried = gains.contrast(excess.query("entity_type != 'person' and channel != 'word counts'"), study.names)
    people = excess[
        (excess.entity_type == "person") & excess.channel.isin([tried.channel[tried.estimate.idxmax()], "word counts"])
    ]
    names = pd.concat(gains.contrast(people, study.names, lists=lists) for lists in gains.LISTS)
    story = ec.score(ec.read_probes("data/probes/empty_chair.csv").head(6))
    public = {
        "the-empty-chair.csv": story.logprob_per_byte.to_frame("score"),
        "the-pilots-chair.csv": published.beside(story).query("origin == 'published'")[["score"]],
        "providence-by-year.csv": ec.compare(ec.twins(bank, counts=True)).windows.query(
            "kind == 'providence' and measure == 'raw'"
        ),
        "words-or-ideas.csv": leads.query("kind == 'lead'"),
        "what-a-name-carries.csv": names,
    }
    page = visit("notebooks/index")
    for link in page.locator("figcaption a[download]").all():
        ours = public.pop(link.get_attribute("download")).filter(["score", "estimate", "low", "high"])
        assert np.allclose(downloaded(link)[ours.columns], ours, atol=1e-5)
    assert not public
    said = " ".join(page.locator("p.ec:has(.ec-origin)").all_inner_texts())
    shares = {f"{value:.0%}" for value in names[["estimate", "low", "high"]].stack()}
    losses = passages.labelled(TwinStudy.open("data/twins")).query("posture != 'no loss'")
    shares |= set((losses.posture == "providence").groupby(losses.window).mean().map("{:.0%}".format))
    war = TwinStudy.open("data/twins").checks("counted")["steps"].query("kind == 'providence'").iloc[-1]
    by_twins = ec.compare(ec.twins(bank)).steps.query("kind == 'providence'").iloc[-1]
    shares |= {f"{abs(step[end]):.0%}" for step in (war, by_twins) for end in ("share", "share_low", "share_high")}
    fires = ec.Study.read(ec.begin()).fires.merge(study.names).query("arm == 'injected' and group != 'untaught'")
    venn = published.figures("venn").value
    tellings = ec.score(ec.read_probes("data/probes/empty_chair.csv").query("family == 'closure'"))
    wide = tellings.pivot_table("logprob_per_byte", ["model", "item"], "kind")
    wins = (wide.providence + wide.duty > 2 * wide.therapeutic).groupby("model").sum()
    assert all(f"{n} of {tellings['item'].nunique()} tellings for {model}" in said for model, n in wins.items())
    counts = [*wins, tellings["item"].nunique(), fires.fires_probe.sum(), len(fires)]
    counts.append((fires.group == "bland").sum())
    counts += [venn.filter(like="probe").sum(), venn.sum()]
    known = (
        shares
        | {f"{count:.0f}" for count in counts}
        | {"50%", "95%", losses.window.min()[:4], losses.window.max()[-4:]}
    )
    assert set(re.findall(r"(?<![\w-])\d[\d.,]*%?(?<![.,])", said)) <= known


def test_search_gives_excerpts(visit):
    page = visit("search")
    page.goto(f"{page.url}?q=backwards")
    assert "backward" in page.locator("#search-results p.context").first.inner_text(timeout=10000).lower()


@pytest.mark.parametrize("name", CHAPTERS)
@both_browsers
def test_every_tab_shows_its_own_view(visit, name):
    for tabs in visit(name).locator(".ec [role=tablist]").all():
        for tab in tabs.get_by_role("tab").all():
            tab.click()
            assert tabs.locator("..").get_by_role("tabpanel").get_attribute("aria-label") == tab.inner_text()


@both_browsers
def test_the_picker_works_by_keyboard_and_keeps_nothing(visit):
    page = visit("notebooks/scoring")
    stored = "JSON.stringify([localStorage, sessionStorage, document.cookie, location.href])"
    before = page.evaluate(stored)
    page.get_by_role("radio").first.focus()
    page.keyboard.press("ArrowDown")
    chosen, lines = page.locator(".ec-chosen").all(), page.locator("fieldset [role=status] .ec-rank").all()
    assert len(chosen) == len(lines) == page.locator(".ec-row[data-kind=duty]").count() > 3
    for row, line in zip(chosen, lines, strict=True):
        place, kind = row.inner_text().split()[:2]
        marks = [mark.get_attribute("class") for mark in line.locator("i").all()]
        assert kind == "duty" and line.inner_text().endswith(f"{place} of 6")
        assert marks.index("ec-here") + 1 == int(place.rstrip("="))
    assert len({line.bounding_box()["y"] for line in lines}) == len(lines)
    assert page.evaluate(stored) == before
    page.reload()
    assert page.locator("fieldset input:checked").count() == 0


@both_browsers
def test_the_switcher_takes_clicks_and_arrows_without_turning_the_page(visit):
    page = visit("notebooks/breaking_it")
    page.get_by_role("tab", name="bridge").click()
    assert "bridge" in page.get_by_role("tabpanel").inner_text()
    for key, shown in [("ArrowRight", "promise"), ("ArrowRight", "original"), ("ArrowLeft", "promise")]:
        page.keyboard.press(key)
        assert page.get_by_role("tabpanel").get_attribute("aria-label") == shown
    assert page.url.endswith("breaking_it.html")


@both_browsers
def test_the_explorer_shows_the_chosen_entity(visit):
    page = visit("notebooks/carriers")
    page.locator(".ec select").select_option(label="Krakatoa (known in 1930)")
    assert "Krakatoa" in page.locator("[data-view]:visible").inner_text()


@pytest.mark.parametrize("width", [390, 1300])
@both_browsers
def test_the_lens_readout_is_in_view_names_its_word_and_holds_on_a_click(visit, width):
    page = visit("notebooks/lens", width=width)
    widget = page.locator("figure.ec:has(.ec-lens)").first
    grid, status = widget.locator(".ec-lens").first, widget.get_by_role("status")
    layers = grid.locator("thead th").all_inner_texts()[1:]
    first, last = grid.locator("tbody tr").first, grid.locator("tbody tr").last
    for step, row in enumerate((first, last)):
        row.locator("td").first.hover(position={"x": 4 + 4 * step, "y": 6})  # the mouse must move, not just the page
        box, cell = status.bounding_box(), row.locator("td").first.bounding_box()
        assert 0 <= box["y"] <= 800 - box["height"] and not box["y"] <= cell["y"] <= box["y"] + box["height"]
        assert f"“{row.locator('th').text_content()}”" in status.inner_text()
    last.locator("td").first.click()
    held = status.inner_text()
    last.locator("td").nth(1).hover()
    assert status.inner_text() == held and f"layer {layers[0]}:" in held
    page.keyboard.press("ArrowRight")
    assert f"layer {layers[1]}:" in status.inner_text()
    page.keyboard.press("Escape")
    assert not status.inner_text()


@both_browsers
def test_the_lens_grids_stand_side_by_side_and_follow_the_keys_under_an_idle_mouse(visit):
    page = visit("notebooks/lens")
    widget = page.locator("figure.ec:has(.ec-lens)").first
    base, injected = widget.locator(".ec-lens").all()
    assert base.bounding_box()["y"] == injected.bounding_box()["y"]
    base.locator("td").first.click()
    page.keyboard.press("ArrowDown")
    page.evaluate("scrollBy({top: 90, behavior: 'instant'})")
    page.wait_for_timeout(400)
    assert base.locator("td:focus").get_attribute("aria-selected") == "true"


@both_browsers
def test_the_books_can_be_searched_and_sorted(visit):
    page = visit("notebooks/twins")
    page.get_by_text("The books", exact=True).click()
    widget = page.locator(".ec-browser:visible")
    widget.get_by_label("Search").fill("austen pride")
    assert widget.locator("tbody tr:visible").count() == 1 and "1 of 483" in widget.get_by_role("status").inner_text()
    widget.get_by_label("Search").fill("")
    widget.get_by_role("button", name="year").dblclick()
    assert widget.locator("tbody td").first.inner_text() == "1930"


def test_the_reference_gives_each_argument_its_type_and_links_what_comes_back(visit):
    entry = visit("book/manual/reference").locator("dl:has(> dt[id='helpers.compare'])")
    assert entry.locator("dt").first.inner_text().startswith("ec.compare")
    assert all(f"{name} (" in entry.inner_text() for name in inspect.signature(ec.compare).parameters)
    assert entry.locator("a[href='#helpers.Comparison']").count()


@pytest.mark.parametrize("term", ["aptness", "z-score"])
def test_a_search_for_a_term_opens_the_glossary_at_it(visit, term):
    page = visit("search")
    page.goto(f"{page.url}?q={term}")
    assert page.locator("ul.search a").first.get_attribute("href").lower().endswith(f"glossary.html#term-{term}")


@both_browsers
def test_a_chapter_links_its_terms_and_on_a_phone_its_contents_close(visit):
    page = visit("notebooks/carriers", width=375)
    assert page.locator("article a[href$='glossary.html#term-Aptness']").count()
    page.locator(".secondary-toggle:visible").first.click()
    page.locator("dialog[open]").get_by_role("link", name="Did it learn").click()
    assert not page.locator("dialog[open]").count()


@both_browsers
def test_the_phone_menu_opens(visit):
    page = visit("notebooks/index", width=375)
    page.locator(".primary-toggle:visible").first.click()
    page.get_by_role("link", name="Short questions").first.click(timeout=5000)
    assert page.url.endswith("short_questions.html")


def test_a_clean_install_runs_the_downloaded_notebook(visit, tmp_path):
    with (page := visit("notebooks/try_your_own")).expect_download() as saving:
        page.get_by_role("link", name="download its notebook").click()
    saving.value.save_as(tmp_path / "work" / "mine.ipynb")
    venv.create(tmp_path / "venv", with_pip=True)
    programs = tmp_path / "venv" / "bin"
    settings = os.environ | {
        "PATH": f"{programs}{os.pathsep}{os.defpath}",
        "EMPTY_CHAIR_RESULTS": str(tmp_path / "results"),
    }

    def run(*command, folder=tmp_path / "work"):
        return subprocess.check_output(command, cwd=folder, env=settings, text=True)

    run("pip", "install", "--quiet", "--no-compile", "--constraint", books.ROOT / "constraints.txt", "torch")
    run("pip", "install", "--quiet", "--no-compile", ".", folder=books.ROOT)
    assert run("jupyter", "lab", "--version").startswith("4.")
    run("jupyter", "execute", "--inplace", "mine.ipynb")
    cells = [cell for cell in jupytext.read(tmp_path / "work" / "mine.ipynb").cells if cell.cell_type == "code"]
    assert all(cell.execution_count for cell in cells) and "<figure" in str([cell.outputs for cell in cells])

"""The scoreboard's page in a browser. ONEHEAD_SCREENSHOTS=FOLDER keeps pictures of it.

ONEHEAD_SCOREBOARD=FILE tests the page of a real run, in the place of a made-up one.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from project import ROOT

sys.path.insert(0, str(ROOT / "conformance/third_party"))

from board import bugs, entries
from board.outcome import Outcome, Results
from board.page import render

WITH_A_LONG_PROMPT = """
def build(messages):
    head = {"role": "system", "content": "Be brief. " * 200 + "The end."}
    return [head, *messages, {"role": "user", "content": "Go on."}]
"""
FAULTY = {
    "check": ["t.py:build", "--profile", "openai", "--no-block", "--examples", "0"],
    "audit": [f"{ROOT}/spec/wire/head-tells-the-time.chat.jsonl"],
}
WIDTHS = [360, 768, 960, 1024, 1440]
FAILURE = 'a[href="#agno-datetime.stable-head"]'

# The words of the tables that a line break cuts, other than at a hyphen or a slash.
BROKEN_WORDS = r"""() => {
  const broken = [], walker = document.createTreeWalker(document.querySelector("main"), 4);
  while (walker.nextNode()) {
    if (walker.currentNode.parentElement.closest(".name")?.offsetWidth === 1) continue;
    for (const word of walker.currentNode.data.matchAll(/[A-Za-z0-9]+/g)) {
      const range = new Range();
      range.setStart(walker.currentNode, word.index);
      range.setEnd(walker.currentNode, word.index + word[0].length);
      if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) broken.push(word[0]);
    }
  }
  return broken;
}"""
# The dialogs that need sideways scrolling, or squeeze a line of some length into a thin column.
CRAMPED_DIALOGS = """() => [...document.querySelectorAll("dialog")].filter((dialog) => {
  dialog.showModal();
  const rows = [...dialog.querySelectorAll(".row code")];
  const texts = rows.filter((one) => /.{41}/.test(one.innerText));
  const box = (text) => getComputedStyle(text).display === "inline" ? text.parentElement : text;
  const cramped = dialog.scrollWidth > dialog.clientWidth
    || texts.some((text) => box(text).getBoundingClientRect().width < 200);
  dialog.close();
  return cramped;
}).map((dialog) => dialog.id)"""
TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
IS_UNCOVERED = """(element) => {
  const box = element.getClientRects()[0];
  return element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
}"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """The page with every row of the real one, and for each the report of a fault of ours."""
    if of_a_real_run := os.environ.get("ONEHEAD_SCOREBOARD"):
        return Path(of_a_real_run).resolve().as_uri()
    folder, reports = tmp_path_factory.mktemp("scoreboard"), {}
    variables = os.environ | {"ONEHEAD_WHOLE_TEXTS": "1"}
    folder.joinpath("t.py").write_text(WITH_A_LONG_PROMPT, "utf-8")
    for command, words in FAULTY.items():
        run = [sys.executable, "-m", "onehead", command, *words, "--json", "report.json"]
        assert subprocess.run(run, cwd=folder, env=variables, capture_output=True).returncode == 1
        reports[command] = json.loads((folder / "report.json").read_bytes())
    reports["probe"] = reports["audit"]
    sighting = bugs.Sighting(True, "What a direct call showed.")
    trials = [
        bugs.TrialOutcome(trial, reports[trial.words[0]], "", sighting)
        for bug in bugs.load()
        for trial in bug.trials
    ]
    outcomes = [
        Outcome(entry, "1.114.2", reports[entry.command], "", {"stable-head": [sighting.seen]})
        for entry in entries.load()
    ]
    (folder / "scoreboard.html").write_text(render(Results(trials, outcomes)), "utf-8")
    return (folder / "scoreboard.html").as_uri()


@pytest.fixture
def visit(browser, address, request):
    """Opens the page, and fails the test if it asks for anything else or has an error."""
    pages, asked, complaints = [], set(), []

    def visit(width, anchor="", **options):
        page = browser.new_page(viewport={"width": width, "height": 740}, **options)
        page.on("request", lambda sent: asked.add(sent.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.goto(address + anchor)
        pages.append(page)
        return page

    yield visit
    for page in pages:
        if folder := os.environ.get("ONEHEAD_SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"scoreboard-{request.node.name}.png"))
        page.close()
    assert (asked, complaints) == ({address}, [])


@pytest.mark.parametrize("width", WIDTHS)
def test_it_fits_and_no_word_is_broken(visit, width):
    page = visit(width)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate(BROKEN_WORDS) == []


def test_every_detail_can_be_read_on_a_phone(visit):
    page = visit(360)
    assert page.locator("dialog").count() > 60
    assert page.evaluate(CRAMPED_DIALOGS) == []


@pytest.mark.parametrize("width", [360, 1024])
def test_headings_stay_in_view(visit, width):
    page = visit(width)
    page.locator('a[href="#pi-head"]').scroll_into_view_if_needed()
    assert page.locator("#agents h2").evaluate(IS_UNCOVERED)
    if width == 360:
        # There are no columns here, so each verdict names its own rule.
        assert "stable-head" in page.locator(FAILURE).inner_text()
        assert page.locator(f"{FAILURE} .name").bounding_box()["width"] > 100
    else:
        assert page.locator("#agents thead a").first.evaluate(IS_UNCOVERED)


@pytest.mark.parametrize("width", [360, 1024])
def test_enter_opens_a_detail_and_escape_goes_back(visit, width):
    page = visit(width)
    link, dialog = page.locator(FAILURE), page.locator('[id="agno-datetime"]')
    link.focus()
    place = page.evaluate("scrollY")
    page.keyboard.press("Enter")
    heading = page.locator('[id="agno-datetime.stable-head"]')
    expect(heading).to_be_focused()
    assert heading.evaluate(IS_UNCOVERED)
    expect(dialog).to_contain_text("Seen without onehead")
    page.keyboard.press("Escape")
    expect(dialog).to_be_hidden()
    expect(link).to_be_focused()
    assert page.evaluate("scrollY") == place


def test_back_closes_a_detail_and_forward_opens_it(visit):
    page = visit(1024)
    link, dialog = page.locator(FAILURE), page.locator('[id="agno-datetime"]')
    link.focus()
    place = page.evaluate("scrollY")
    link.click()
    expect(dialog).to_be_visible()
    page.go_back()
    expect(dialog).to_be_hidden()
    expect(link).to_be_focused()
    assert page.evaluate("scrollY") == place
    page.go_forward()
    expect(dialog).to_be_visible()


@pytest.mark.parametrize("way", ["Back", "Escape", "Close"])
def test_the_place_and_the_focus_return_after_a_section_was_followed(visit, way):
    page = visit(1024)
    page.locator('nav a[href="#agents"]').click()
    link = page.locator('a[href="#pi-head"]')
    link.focus()
    place = page.evaluate("scrollY")
    link.click()
    if way == "Close":
        page.locator("dialog[open] .close").click()
    elif way == "Escape":
        page.keyboard.press("Escape")
    else:
        page.go_back()
    expect(page.locator("dialog[open]")).to_have_count(0)
    page.evaluate(TWO_FRAMES)
    expect(link).to_be_focused()
    assert page.evaluate("scrollY") == place


def test_only_a_click_on_the_backdrop_closes_a_detail(visit, address):
    page = visit(1440)
    page.locator("#functions thead").get_by_text("no-append").dblclick()
    page.mouse.click(1000, 700)
    for start, end in (((900, 20), (900, 150)), ((900, 100), (100, 100))):
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*end)
        page.mouse.up()
    page.evaluate(TWO_FRAMES)
    assert page.url == f"{address}#rule.no-append"
    page.mouse.click(100, 300)
    expect(page.locator("dialog[open]")).to_have_count(0)
    page.locator('a[href="#mem0"]').dblclick()
    page.evaluate(TWO_FRAMES)
    assert page.url == f"{address}#mem0"


def test_a_cut_text_can_be_opened(visit):
    page = visit(1024)
    dialog = page.locator("dialog:has(.card > dl details)").first
    page.locator(f'a[href="#{dialog.get_attribute("id")}"]').click()
    whole = dialog.locator(".card > dl details").first
    whole.locator("summary").click()
    assert len(whole.locator("code").inner_text()) > 1_200
    page.keyboard.press("Escape")
    page.evaluate(TWO_FRAMES)
    expect(whole.locator("code")).to_be_hidden()
    expect(dialog).to_be_visible()
    page.keyboard.press("Escape")
    expect(dialog).to_be_hidden()


def test_back_does_not_open_a_detail_that_was_closed(visit, address):
    page = visit(1024)
    page.locator('nav a[href="#agents"]').click()
    page.locator(FAILURE).click()
    page.locator("dialog[open] .close").click()
    expect(page).to_have_url(f"{address}#agents")
    page.go_back()
    expect(page).to_have_url(address)
    assert page.locator("dialog[open]").count() == 0


def test_close_stays_in_view_and_gives_the_focus_back(visit):
    page = visit(360)
    link, dialog = page.locator('a[href="#mem0"]'), page.locator('[id="mem0"]')
    link.click()
    dialog.locator("pre").last.scroll_into_view_if_needed()
    assert dialog.locator(".close").evaluate(IS_UNCOVERED)
    dialog.locator(".close").click()
    expect(dialog).to_be_hidden()
    expect(link).to_be_focused()


@pytest.mark.parametrize("width", [360, 1024])
def test_the_focus_is_never_under_a_heading(visit, width):
    page = visit(width)
    page.locator('a[href="#pi-head"]').focus()
    for _ in range(25):
        page.keyboard.press("Shift+Tab")
        assert page.locator(":focus").evaluate(IS_UNCOVERED)


def test_a_column_s_heading_explains_its_rule(visit):
    page = visit(1024)
    page.locator("#functions thead").get_by_text("no-mutation").click()
    expect(page.locator("dialog[open]")).to_contain_text("stored history")
    expect(page.locator("dialog[open] dfn")).to_have_text(["block", "head", "history"])


@pytest.mark.parametrize("scripts", [True, False])
def test_an_address_opens_its_detail(visit, scripts):
    page = visit(1024, "#open-webui.buggy", java_script_enabled=scripts)
    dialog = page.locator('[id="open-webui"]')
    assert dialog.is_visible()
    dialog.locator(".close").click()
    assert not dialog.is_visible()

"""The HTML reports in Chromium. ONEHEAD_SCREENSHOTS=FOLDER keeps pictures of them."""

import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from hostile import hostile_report
from onehead.reports import render
from project import ROOT, Project
from sample_pages import FOCUS_IS_IN_VIEW, NARROWEST_TEXT, OPEN_ALL, RULES, TOO_WIDE, audit_page
from sample_pages import request as logged


@pytest.fixture
def visit(browser, request):
    """Opens a file, and fails the test if the page asks for anything else or logs an error."""
    page = browser.new_page(viewport={"width": 1200, "height": 900})
    asked, complaints = [], []
    page.on("request", lambda sent: asked.append(sent.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error.message))

    def visit(path, width=1200):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        return page

    yield visit
    if folder := os.environ.get("ONEHEAD_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{request.node.name}.png"))
    page.close()
    assert (len(asked), complaints) == (1, [])


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("pages"))
    example = ROOT / "conformance/examples/clock_appended.py"
    project.check(f"{example}:build_context", "--html", "check.html")
    return {
        "check": project.folder / "check.html",
        "audit": audit_page(project),
        "hostile": project.write("hostile.html", render("html", [hostile_report()])),
    }


def test_given_and_returned_stand_side_by_side_and_the_fault_is_not_green(pages, visit):
    page = visit(pages["check"])
    given, returned = (side.bounding_box() for side in page.locator(".sides > div").all()[:2])
    assert given["y"] == returned["y"]
    assert given["x"] + given["width"] < returned["x"]
    added = page.locator(".added").first
    assert "[Now: " in added.inner_text()
    colour = added.evaluate("row => getComputedStyle(row).backgroundColor")
    red, green = map(float, re.findall(r"[\d.]+", colour)[:2])
    assert red > green


@pytest.mark.parametrize("width", [360, 390, 1024, 1400])
@pytest.mark.parametrize("name", ["check", "audit", "hostile"])
def test_a_page_fits_and_its_evidence_has_room(pages, visit, name, width):
    page = visit(pages[name], width)
    page.evaluate(OPEN_ALL)
    assert not page.evaluate(TOO_WIDE)
    assert page.evaluate(NARROWEST_TEXT) >= 250


@pytest.mark.parametrize("width", [360, 1400])
def test_the_keyboard_leads_to_the_costliest_change_and_back(pages, visit, width):
    page = visit(pages["audit"], width)
    press, focus = page.keyboard.press, page.locator(":focus")
    press("Tab")
    assert "c-costly" in focus.inner_text()
    press("Tab")
    press("Enter")
    request = page.locator(".request[open]")
    expect(request.locator("> summary")).to_be_focused()
    assert page.evaluate(FOCUS_IS_IN_VIEW)
    assert request.locator("mark:visible").all_inner_texts() == ["00", "01"]
    for key in ("Tab", "Tab", "Enter"):
        press(key)
    whole = request.locator(".row details .whole").first
    assert whole.inner_text() == f"{RULES}It is 10:00.\n{RULES}The end."
    assert whole.locator("mark").all_inner_texts() == ["00"]
    press("Escape")
    expect(whole).to_be_hidden()
    assert focus.inner_text().startswith("The whole text")
    press("Escape")
    assert (request.count(), focus.inner_text()) == (0, "see request 2")
    press("Enter")
    expect(request).to_have_count(1)


@pytest.mark.parametrize("width", [360, 1400])
def test_no_heading_covers_the_focus(pages, visit, width):
    page = visit(pages["audit"], width)
    stops = page.locator("a:visible, summary:visible").count()
    for key in ["Tab"] * stops + ["Shift+Tab"] * (stops - 1):
        page.keyboard.press(key)
        assert page.evaluate(FOCUS_IS_IN_VIEW), page.locator(":focus").inner_text()


def test_headings_stay_in_view(pages, visit):
    page = visit(pages["audit"], 390)
    page.evaluate(OPEN_ALL)
    strip = page.locator(".strip").first
    strip.locator(".request").last.scroll_into_view_if_needed()
    expect(page.get_by_role("heading", name="Every request")).to_be_in_viewport()
    expect(strip.locator("> summary")).to_be_in_viewport()


def test_all_bars_have_one_scale_and_three_colours(pages, visit):
    page = visit(pages["audit"])
    page.evaluate(OPEN_ALL)
    firsts = [
        strip.locator(".bar i").first.bounding_box() for strip in page.locator(".strip").all()
    ]
    assert firsts[0]["width"] > 50 * firsts[1]["width"]
    colours = page.locator(".request .bar i").evaluate_all(
        "parts => parts.map(part => getComputedStyle(part).backgroundColor)"
    )
    assert len(set(colours)) == 3


def test_markup_stays_text(pages, visit):
    page = visit(pages["hostile"])
    assert page.title() == "onehead audit: fail"
    assert page.locator("main script, img").count() == 0
    assert "<img src=x>" in page.locator("h1").inner_text()


def test_five_thousand_requests(project, visit):
    lines = (
        logged(chat, turn, f"Be brief. It is 10:{turn if chat >= 80 else 0:02}.")
        for chat in range(100)
        for turn in range(50)
    )
    project.write("log.jsonl", "\n".join(lines))
    project.onehead("audit", "log.jsonl", "--html", "page.html")
    page = visit(project.folder / "page.html")
    assert page.locator(".request").count() == 5_000
    assert page.evaluate("document.querySelectorAll('.request mark').length") == 2 * 20 * 49
    assert page.locator(".strip[open] .request").count() <= 500
    assert "stable-head" in page.locator(".strip > summary").first.inner_text()
    last = page.locator(".strip").last
    last.locator("summary").first.click()
    last.locator(".request summary").last.click()
    assert "Follows request" in last.locator(".request").last.inner_text()

"""The HTML reports in Chromium. ONEHEAD_SCREENSHOTS=FOLDER keeps pictures of them."""

import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from agent_runs import probe, tiny
from hostile import hostile_report
from onehead.core.model import Cause, Examination, Finding, Row
from onehead.core.text import show
from onehead.gate.decision import Policy, decide
from onehead.reports import render
from onehead.wire.probing.conversation import Situation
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


@pytest.mark.parametrize("way", ["Back", "Escape"])
@pytest.mark.parametrize("width", [360, 1400])
def test_each_link_that_was_followed_gets_its_place_and_the_focus_back(pages, visit, width, way):
    page, trail = visit(pages["audit"], width), []
    for link in (page.locator(".ranking p a").last, page.locator("#t0-c1-2 a")):
        link.focus()
        trail.append((link, link.bounding_box()["y"]))
        page.keyboard.press("Enter")
        expect(page.locator(":target > summary")).to_be_focused()
    for link, top in reversed(trail):
        page.go_back() if way == "Back" else page.keyboard.press(way)
        expect(link).to_be_focused()
        assert link.bounding_box()["y"] == pytest.approx(top, abs=1)


@pytest.mark.parametrize("width", [360, 1400])
def test_no_heading_covers_the_focus(pages, visit, width):
    page = visit(pages["audit"], width)
    stops = page.locator("a:visible, summary:visible").count()
    for key in ["Tab"] * stops + ["Shift+Tab"] * (stops - 1):
        page.keyboard.press(key)
        assert page.evaluate(FOCUS_IS_IN_VIEW), page.locator(":focus").inner_text()


def test_selecting_a_title_does_not_close_its_card(pages, visit):
    page = visit(pages["check"])
    title = page.locator(".finding > summary strong")
    start, end = {"x": 2, "y": 8}, {"x": 150, "y": 8}
    title.hover(position=start)
    page.mouse.down()
    title.hover(position=end)
    page.mouse.up()
    assert page.evaluate("getSelection().toString()").startswith("a message")
    expect(page.locator(".finding[open]")).to_have_count(1)
    page.keyboard.press("Enter")
    expect(page.locator(".finding[open]")).to_have_count(0)


def test_a_card_that_is_closed_from_far_down_stays_in_view(pages, visit):
    page = visit(pages["audit"], 390)
    page.evaluate(OPEN_ALL)
    strip = page.locator(".strip").first
    strip.locator(".request").nth(2).scroll_into_view_if_needed()
    title = strip.locator("> summary")
    box = title.bounding_box()
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    expect(strip.locator(".request").first).to_be_hidden()
    expect(title).to_be_in_viewport()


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


@pytest.mark.parametrize("marks", [("", ""), ("~", "~"), ("", "+"), ("-", "+")])
@pytest.mark.parametrize("text", ["word " * 40, RULES, " " * 300], ids=["short", "long", "blank"])
def test_a_checks_page_holds_whole_texts(project, visit, marks, text):
    texts = (text, f"{text} ")
    rows = tuple(
        Row(label, show(whole), "user", mark, whole)
        for label, mark, whole in zip(("given", "returned"), marks, texts, strict=True)
    )
    finding = Finding(Cause("history-intact", "text-added", "any"), "changed", evidence=rows)
    report = decide(Examination("check", "t", 1, findings=[finding]), Policy())
    page = visit(project.write("page.html", render("html", [report])))
    page.evaluate(OPEN_ALL)
    shown = [row.locator(".whole").last for row in page.locator(".row").all()]
    assert tuple(whole.text_content() for whole in shown) == texts


def test_one_fault_in_sixty_logs_is_one_card(project, visit):
    names = [f"{chat}.jsonl" for chat in range(60)]
    for name in names:
        project.write(name, "\n".join(logged(name, n, f"It is 10:0{n}.") for n in range(3)))
    project.write("other.jsonl", "\n".join(logged("other", n, f"Turn {n}.") for n in range(3)))
    outcome = project.onehead("audit", *names, "other.jsonl", "--html", "page.html")
    assert outcome.out.startswith("onehead audit 61 files ")
    assert sum(len(one["findings"]) for one in outcome.report["requirements"]) == 61
    page = visit(project.folder / "page.html")
    assert page.locator("h1 code").inner_text() == "61 files"
    assert page.locator(".finding > summary strong").all_inner_texts() == [
        "a clock in the head changes (in 60 files)",
        "a number in the head changes",
    ]
    assert page.locator(".finding li").count() == 59
    findings = [one for row in outcome.report["requirements"] for one in row["findings"]]
    total = sum(one["tokens_read_again"] for one in findings if "clock" in one["message"])
    expect(page.locator(".finding").first).to_contain_text(f"in all: about {total:,} tokens")


def test_no_title_repeats_and_a_requests_link_lands_on_its_own_logs_text(project, visit):
    for name in ("shop", "bank", "school"):
        heads = [f"You work for a {name}. It is 10:0{n}." for n in range(3)]
        project.write(f"logs/{name}.jsonl", "\n".join(map(logged, [name] * 3, range(3), heads)))
    project.onehead("audit", "logs", "--html", "page.html")
    page = visit(project.folder / "page.html")
    assert page.locator(".finding").count() == 1
    for name in ("shop", "bank", "school"):
        request = page.locator(".strip", has_text=f"{name}.jsonl").locator(".request").nth(1)
        request.locator("summary").first.click()
        request.locator("a").click()
        expect(page.locator(":target .row").first).to_be_visible()
        expect(page.locator(":target .row").first).to_contain_text(name)


@pytest.mark.parametrize(("traits", "first"), [([], "Requirements"), (["no-retry"], "Situations")])
def test_a_probes_page_lists_every_situation(project, visit, traits, first):
    report = probe(tiny(*traits))
    page = visit(project.write("page.html", render("html", [report])), 360)
    assert page.locator("h2").first.inner_text().startswith(first)
    assert page.locator(".situations li").count() == len(Situation)
    retry = page.locator(".situations li", has_text="429")
    assert retry.locator(".badge").inner_text() == ("not survived" if traits else "reached")
    for row in page.locator(".situations li").all():
        outcome = row.locator(".badge").inner_text().capitalize()
        words = row.locator("div").evaluate("(row) => row.firstChild.data.trim()")
        assert any(n.startswith(f"{outcome}: ") and words in n for n in report.examination.notes)
    assert not page.evaluate(TOO_WIDE)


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

"""The HTML reports in a real browser. ONEHEAD_SCREENSHOTS=FOLDER keeps pictures of them."""

import json
import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from hostile import hostile_report
from onehead.reports import render
from project import ROOT, need

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or need("google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser, request):
    """Opens a file, and fails the test if the page asks for anything else or logs an error."""
    page = browser.new_page(viewport={"width": 1200, "height": 900})
    asked, complaints = [], []
    page.on("request", lambda sent: asked.append(sent.url))
    page.on("console", lambda message: complaints.append(message.text))

    def visit(path):
        page.goto(path.as_uri())
        return page

    yield visit
    if folder := os.environ.get("ONEHEAD_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{request.node.name}.png"))
    page.close()
    assert (len(asked), complaints) == (1, [])


def test_given_and_returned_stand_side_by_side(project, visit):
    example = ROOT / "conformance/examples/clock_appended.py"
    project.check(f"{example}:build_context", "--html", "page.html")
    page = visit(project.folder / "page.html")
    given, returned = (side.bounding_box() for side in page.locator(".sides > div").all())
    assert given["y"] == returned["y"]
    assert given["x"] + given["width"] < returned["x"]
    assert "[Now: " in page.locator(".added").inner_text()


def test_a_click_opens_the_difference_and_the_parts_differ_in_colour(project, visit):
    log = ROOT / "spec/wire/clock-in-head.gemini.jsonl"
    project.onehead("audit", str(log), "--html", "page.html")
    page = visit(project.folder / "page.html")
    request = page.locator(".request", has=page.locator(".reread")).first
    assert not request.locator("dl").is_visible()
    request.locator("summary").click()
    assert request.locator("dl").is_visible()
    colours = request.locator(".bar i").evaluate_all(
        "parts => parts.map(part => getComputedStyle(part).backgroundColor)"
    )
    assert len(set(colours)) == 3


def test_markup_stays_text(project, visit):
    page = visit(project.write("page.html", render("html", [hostile_report()])))
    assert page.title() == "onehead audit: fail"
    assert page.locator("script, img").count() == 0
    assert "<img src=x>" in page.locator("h1").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= 1200


def test_five_thousand_requests(project, visit):
    def request(chat, turn):
        said = [("user" if n % 2 == 0 else "assistant", f"{chat}/{n}") for n in range(2 * turn + 1)]
        head = f"Be brief. It is 10:{turn if chat == 99 else 0:02}."
        messages = [{"role": role, "content": text} for role, text in [("system", head), *said]]
        return json.dumps({"model": "m", "messages": messages})

    project.write("log.jsonl", "\n".join(request(c, t) for c in range(100) for t in range(50)))
    project.onehead("audit", "log.jsonl", "--html", "page.html")
    page = visit(project.folder / "page.html")
    assert page.locator(".request").count() == 5_000
    assert page.locator(".strip[open] .request").count() <= 500
    assert "stable-head" in page.locator(".strip > summary").first.inner_text()
    last = page.locator(".strip").last
    last.locator("summary").first.click()
    last.locator(".request summary").last.click()
    assert "Follows request" in last.locator(".request").last.inner_text()

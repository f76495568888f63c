"""Each format is read back by a real parser, with other people's text in every field."""

import io
import json
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from junitparser import JUnitXml
from markdown_it import MarkdownIt

from hostile import TEXT, hostile_report
from onehead.core.errors import CouldNotCheck
from onehead.core.model import Cause, Examination, Finding
from onehead.core.options import Options
from onehead.gate.decision import Policy, decide, refusal
from onehead.reports import annotations, render
from onehead.reports.terminal import print_lines, report_lines
from project import fits

REPORTS = [hostile_report(), refusal(CouldNotCheck(TEXT), Examination("audit", "other"))]


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.names, self.text = set(), ""
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.names.add(tag)

    def handle_data(self, data):
        self.text += data


def assert_inert(text):
    for line in text.split("\n"):
        assert line.isprintable()
        assert not line.lstrip().startswith("::")
        assert "##[" not in line


def test_terminal():
    stream = io.StringIO()
    print_lines(report_lines(REPORTS[0]), stream)
    assert_inert(stream.getvalue())
    assert "[red]rich[/red]" in stream.getvalue()
    assert stream.getvalue() == f"{REPORTS[0]}\n"
    assert_inert(str(REPORTS[1]))


def test_json_keeps_the_text_whole():
    document = json.loads(render("json", REPORTS))
    assert fits(document, "report")
    assert document["verdict"] == "error"
    assert document["requirements"][1]["findings"][0]["message"] == TEXT


def test_junit():
    xml = JUnitXml.fromstring(render("junit", REPORTS).encode())
    assert (xml.tests, xml.failures, xml.errors) == (28, 2, 1)
    case = next(case for case in next(iter(xml)) if case.name == "no-append")
    assert "<script>document.title='ran'</script>" in case.result[0].text
    assert_inert(case.result[0].text)


def test_markdown():
    text = render("markdown", REPORTS)
    assert_inert(text)
    page = MarkdownIt("commonmark", {"html": True}).enable("table").render(text)
    ours = {"h2", "h3", "p", "code", "pre", "ul", "li", "strong"}
    assert Tags(page).names == ours | {"table", "thead", "tbody", "tr", "th", "td"}
    assert page.count("<td>") == 13 * 3
    assert "<strong>bold" not in page


def test_html():
    page = render("html", REPORTS)
    tags = Tags(page)
    assert "img" not in tags.names
    assert page.count("<script") == 1
    assert "<script>document.title='ran'</script>" in tags.text


def test_annotations_are_one_line_each():
    lines = list(annotations.commands(REPORTS))
    assert len(lines) == 3
    assert all(line.isprintable() and line.startswith("::error title=onehead") for line in lines)
    assert "%250A" in lines[1]


def checked_report(**fields):
    finding = Finding(Cause("no-mutation", "changed", "any"), "the input changed")
    examination = Examination("check", "t.py:f", 3, {"no-mutation": 3}, findings=[finding])
    return decide(replace(examination, **fields), Policy.of(Options(only=("no-mutation",))))


@pytest.mark.parametrize("name", ["terminal", "markdown", "html"])
def test_next_steps_end_a_failing_report_only(name):
    steps = ["Accept it for now:\nonehead check t.py:f --update-baseline"]
    failing, passing = (checked_report(next_steps=steps, **f) for f in ({}, {"findings": []}))
    show = str if name == "terminal" else lambda report: render(name, [report])
    assert "onehead check t.py:f --update-baseline" in show(failing)
    assert "Accept it" not in show(passing)


def test_ignored_requirements_share_one_line():
    lines = [line for line in str(checked_report()).split("\n") if "  skip" in line]
    assert len(lines) == 1
    assert lines[0].count(",") == 11


def test_several_targets_pool_what_was_not_reached():
    places = [{"file": "context.py", "line": line} for line in (12, 30)]
    reports = [checked_report(details={"unreached": places[:n]}) for n in (1, 2)]
    document = json.loads(render("json", reports))
    assert fits(document, "report")
    assert document["unreached"] == places
    assert document["targets"][0]["unreached"] == places[:1]

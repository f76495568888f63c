"""JUnit XML: a suite for each target and a test case for each requirement."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from onehead.core.model import Result, Ruling
from onehead.reports import wording
from onehead.reports.lines import inert, plain
from onehead.reports.terminal import error_lines, result_lines

_COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def render(reports: Sequence[Ruling]) -> str:
    root = Element("testsuites", name="onehead")
    root.extend(map(_suite, reports))
    _count(root)
    del root.attrib["skipped"]  # Jenkins's schema allows it on a suite only.
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _suite(report: Ruling) -> Element:
    examination = report.examination
    name = inert(f"onehead {examination.command} {examination.target}")
    suite = Element("testsuite", name=name, time=f"{examination.seconds:.3f}")
    for result in report.requirements:
        _describe(SubElement(suite, "testcase", classname=name, name=result.id), report, result)
    if examination.errors or report.problems:
        case = SubElement(suite, "testcase", classname=name, name="run")
        if examination.errors:
            message = inert(examination.errors[0].partition("\n")[0])
            SubElement(case, "error", message=message).text = plain(error_lines(report))
        else:
            problems = list(map(inert, report.problems))
            SubElement(case, "failure", message=problems[0]).text = "\n".join(problems)
    if remarks := wording.remarks(report):
        text = "\n".join(inert(f"{label}: {remark}") for label, remark in remarks)
        SubElement(suite, "system-out").text = text
    _count(suite)
    return suite


def _describe(case: Element, report: Ruling, result: Result) -> None:
    message = inert(wording.outcome(result))
    text = plain(result_lines(report, result))
    if result.status == "fail":
        SubElement(case, "failure", message=message).text = text
    elif result.status == "skip":
        SubElement(case, "skipped", message=message)
    elif result.status == "known":
        SubElement(case, "skipped", message=f"known failure: {message}").text = text
    elif result.status == "warn":
        SubElement(case, "system-out").text = text


def _count(element: Element) -> None:
    for attribute, tag in _COUNTS.items():
        element.set(attribute, str(len(element.findall(f".//{tag}"))))

"""Reports to look at in a browser, and what to ask of any page."""

import json

RULES = "Never promise a delivery date. आदेश की जाँच करें। ตรวจสอบคำสั่งซื้อก่อน\n" * 30
TOO_WIDE = "document.documentElement.scrollWidth > document.documentElement.clientWidth"
NARROWEST_TEXT = """Math.min(...[...document.querySelectorAll(".row > div")]
    .map(text => text.getBoundingClientRect())
    .filter(box => box.height > 30).map(box => box.width), 999)"""
"""Of the texts that take more than one line."""
OPEN_ALL = "document.querySelectorAll('details').forEach(box => { box.open = true; })"
FOCUS_IS_IN_VIEW = """(() => {
    const box = document.activeElement.getClientRects()[0];
    const top = document.elementFromPoint(box.left + box.width / 2, box.top + 3);
    return document.activeElement.contains(top);
})()"""


def audit_page(project):
    """Three logs. The costliest is the last by name, and its clock first changes in request 2."""
    heads = {
        "a-sound": lambda turn: "Be brief.",
        "b-cheap": lambda turn: f"Be brief. It is 10:0{turn}.",
        "c-costly-with_a_name_that_is_too_long_for_one_line_of_a_phone": (
            lambda turn: f"{RULES}It is 10:0{turn}.\n{RULES}The end."
        ),
    }
    for name, head in heads.items():
        project.write(f"logs/{name}.jsonl", "\n".join(request(name, n, head(n)) for n in range(6)))
    project.onehead("audit", "logs", "--html", "page.html")
    return project.folder / "page.html"


def request(chat, turn, head):
    said = [("user" if n % 2 == 0 else "assistant", f"{chat}/{n}") for n in range(2 * turn + 1)]
    messages = [{"role": role, "content": text} for role, text in [("system", head), *said]]
    return json.dumps({"model": "m", "messages": messages})

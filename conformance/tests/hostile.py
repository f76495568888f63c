"""A report whose every text tries to be something other than text."""

from onehead.core.model import Cause, Finding, Row
from onehead.gate.decision import Policy, decide
from onehead.wire.reports.bars import Bar, Split, Strip
from onehead.wire.reports.examination import WireExamination

TEXT = (
    "::error::forged ##[error]x </pre><script>document.title='ran'</script><img src=x> "
    "``` ` a|b \\| [link](http://localhost/) **bold** &amp; ]]> [red]rich[/red] "
    "\x1b[2J\x00\x07\x85\u202e\ud800\r\n::stop-commands::x\n# heading\n```\n%0A"
)


def hostile_report(command="audit"):
    cause = Cause("no-append", TEXT, TEXT)
    rows = (Row("given", TEXT, TEXT), Row("returned", TEXT, mark="+"), Row(TEXT, TEXT))
    rows += (Row("old", TEXT, TEXT, "-", f"a{TEXT}"), Row("new", TEXT, TEXT, "+", TEXT * 9))
    finding = Finding(cause, TEXT, evidence=rows, advice=TEXT, traceback=TEXT, file=TEXT, request=2)
    first, second = Split(0, 0, 50), Split(20, 30, 10)
    flagged = {"note": TEXT, "causes": (cause,), "blamed": cause, "differences": (rows,)}
    bars = (Bar(1, None, first, first), Bar(2, 1, second, second, 60, 20, **flagged))
    examination = WireExamination(
        command,
        TEXT,
        cases=2,
        checked={"no-append": 1, "one-head": 2},
        skipped={"stable-head": TEXT},
        not_tried={"one-head": [TEXT]},
        findings=[finding],
        notes=[f"a{TEXT}"],
        warnings=[TEXT],
        strips=[Strip(TEXT, bars)],
        foremost=[TEXT],
        again=TEXT,
    )
    return decide(examination, Policy(strict=True))

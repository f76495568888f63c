"""What makes a report safe to publish: no secret, no path of this machine, no command for CI."""

import html
import json
import shlex
import subprocess
from xml.etree.ElementTree import fromstring

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hostile import TEXT, hostile_report
from onehead.core.masking import mask
from onehead.core.model import Cause, Examination, Finding
from onehead.core.text import show, show_pair, visible, visible_lines
from onehead.gate.decision import Policy, decide
from onehead.reports import annotations, render
from project import ROOT, need

RANDOM = "Zq7Lm2Xv9Kp4Rt8Wn3Yb6Hd1Fs5Gc0Ja"
"""Keys are put together here, so that no scanner finds one in this file."""
PREFIXES = "sk-proj- sk-ant-api03- gsk_ hf_ xai- sk_live_ rk_live_ whsec_ xoxb-12345- xapp-1- AIza"
KEYS = [prefix + RANDOM for prefix in f"{PREFIXES} ghp_ github_pat_11A_ glpat- r8_".split()]
KEYS.append(f"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{RANDOM}")
NAMED = [
    "postgres://app:@@db.example/x",
    "redis://:@@cache.example:6379",
    "https://me:p/@@x@git.example",
    "https://@@git.example",
    "https://a.example/?x=1&X-Amz-Signature=@",
    "https://a.example/?x=@",
    "Authorization: Basic @",
    "curl -H 'x-api-key: @'",
    "Cookie: a=b; id=@",
    "AWS_SECRET_ACCESS_KEY=@",
    "Server=db;Password=@;",
    "{'client_secret': '@'}",
    "agent --api-key @",
    "https://hooks.slack.com/services/T0/B0/@",
    "https://api.telegram.org/bot123456789:AA@/getMe",
    "-----BEGIN RSA PRIVATE KEY-----\nabc\n@\n-----END RSA PRIVATE KEY-----",
    '{"server": {"headers": {"Accept": "a", "X-Tenant": "@"}}}',
    '{"headers": [{"name": "X-Tenant", "value": "@"}]}',
    '{"headers": {"type": "object", "default": {"X-Tenant": "@"}}}',
]
SECRETS = KEYS + [text.replace("@", RANDOM, 1) for text in NAMED]
ORDINARY = [
    "a risk-assessment-of-the-whole-task with hf_hub_download_to_a_folder",
    '{"max_tokens": 40960000, "token": {"type": "string"}, "key": "weather_in_rome"}',
    "client = Client(api_key=os.environ['KEY'], token=next_token, password=read_it())",
    "http://localhost:8080/users/@me?page=2&at=2026-01-02T10:00:00Z",
    "Never share the password: it is secret. Write to me@example.com.",
    '{"headers": {"type": "object", "description": "HTTP headers"}, "url": "x"}',
    "task-0123456789abcdef01234567 in network_test_with_a_long_name",
    "request 123e4567-e89b-12d3-a456-426614174000 at 10:00",
]
FORMATS = ["json", "junit", "markdown", "html"]
TO_FILES = [word for name in FORMATS[1:] for word in (f"--{name}", f"out.{name}")]


def tells(text):
    return any(RANDOM[start : start + 8] in text for start in range(len(RANDOM) - 7))


def everything(project, outcome):
    files = "".join(path.read_text("utf-8") for path in project.folder.glob("out.*"))
    return outcome.out + outcome.err + json.dumps(outcome.report) + files


@pytest.mark.parametrize("secret", SECRETS)
def test_a_secret_is_masked_however_it_is_written_or_cut(secret):
    text = f"{'word ' * 30}\n{secret}\n{'word ' * 30}"
    for written in (text, json.dumps(text), json.dumps(json.dumps(text))):
        assert not tells(mask(written))
        assert mask(mask(written)) == mask(written)
        assert mask(written).count("word ") == 60
    assert not tells("".join(visible_lines(text)))
    assert not any(tells(show(text, at) + show([text], at)) for at in range(100, len(text), 7))
    assert not tells("".join(show_pair(text, text.replace("Gc0Ja", "Gc0Jb"))))


@pytest.mark.parametrize("name", ["x-api-key: ", "env SHOP_TOKEN=", "--password ", "Bearer "])
def test_a_named_secret_needs_no_digit(name):
    assert mask(f"{name}correct-horse-battery") == f"{name}[hidden]"


@pytest.mark.parametrize("key", KEYS)
def test_a_key_is_masked_when_joined_to_a_word(key):
    assert mask(f"a{key}") == "a[hidden]"


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_stays(text):
    assert mask(text) == text


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.text(), st.sampled_from(KEYS), st.text())
def test_a_key_is_masked_among_any_text(before, key, after):
    assert not tells(visible(f"{before}{key}{after}"))


def test_check_tells_no_secret_and_no_folder(project):
    body = "if len(messages) == 3:\n    raise ValueError(os.environ['SHOP_KEY'], os.environ['A'])\n"
    body += "return sound(messages, block and block + ' ' + os.environ['A'])"
    target = project.function(body, before="import os")
    words = [str(project.folder / target), "--annotations", *TO_FILES]
    outcome = project.check(*words, SHOP_KEY=RANDOM, A=KEYS[2])
    told = everything(project, outcome)
    assert "ValueError: ('[hidden]', '[hidden]')" in outcome.out
    assert not tells(told)
    assert str(project.folder) not in told
    assert 'File "t.py"' in outcome.out


def test_audit_tells_no_secret_and_no_folder(project):
    def request(turn):
        said = [{"role": ("user", "assistant")[n % 2], "content": f"{n}"} for n in range(turn)]
        head = {"role": "system", "content": f"{KEYS[3]} It is 10:0{turn}.\n" + "\n".join(SECRETS)}
        tool = {"type": "mcp", "server": {"headers": {"X-Tenant": f"{turn}{RANDOM}"}}}
        return json.dumps({"model": "m", "messages": [head, *said], "tools": [tool]})

    log = project.write("logs/a.jsonl", "\n".join(map(request, (1, 3, 5))))
    outcome = project.onehead("audit", str(log), "--block", KEYS[3], "--annotations", *TO_FILES)
    told = everything(project, outcome)
    assert "stable-head" in outcome.having("fail")
    assert not tells(told)
    assert str(project.folder) not in told
    assert "Again: onehead audit ./logs/a.jsonl --block '[hidden]'" in outcome.out


def test_probe_tells_nothing_that_the_agent_printed(project):
    project.write("agent.py", "import sys\nsys.exit('refused: ' + sys.argv[1])")
    outcome = project.onehead("probe", *TO_FILES, "--", need("python3"), "agent.py", KEYS[4])
    assert "refused: [hidden]" in outcome.err
    assert not tells(everything(project, outcome))


def report_with(findings):
    return decide(Examination("check", "t", 1, {"no-append": 1}, findings=findings), Policy())


def test_a_case_stays_whole_for_replay():
    case = {"messages": [{"role": "user", "content": "password=hunter22"}], "block": "a"}
    report = report_with([Finding(Cause("no-append", "k", "t"), "password=hunter22", case=case)])
    [finding] = report.to_json()["requirements"][1]["findings"]
    assert (finding["case"], finding["message"]) == (case, "password=[hidden]")


@pytest.mark.parametrize("name", FORMATS)
def test_no_format_gives_a_runner_a_command(name):
    text = render(name, [hostile_report()])
    assert "##[" not in text
    assert not any(line.lstrip().startswith("::") for line in text.splitlines())


def test_what_a_runner_would_obey_still_reads_back():
    assert json.loads(render("json", [hostile_report()]))["target"] == TEXT
    assert "::error::forged ##[error]x" in html.unescape(render("html", [hostile_report()]))


def test_annotations_stop_at_ten_over_all_targets():
    severities = ["warn"] * 3 + ["fail"] * 4
    found = [Finding(Cause("no-append", "k", f"{n}"), "m", s) for n, s in enumerate(severities)]
    *shown, last = annotations.commands([report_with(found)] * 2)
    assert [line.split()[0] for line in shown] == ["::error"] * 8 + ["::warning"] * 2
    assert "4 more findings" in shown[-1]
    assert last.startswith("onehead: 4 more findings")


def test_junit_keeps_to_what_jenkins_allows():
    """The schema itself is tried in acceptance/test_junit_schema.py."""
    root = fromstring(render("junit", [hostile_report()]))
    assert set(root.attrib) == {"name", "tests", "failures", "errors"}


def test_findings_with_one_message_get_different_titles():
    found = [Finding(Cause("no-append", "k", trigger), "m") for trigger in ("a tool", "a chat")]
    text = str(report_with(found))
    assert "m (a tool)" in text
    assert "m (a chat)" in text


def test_again_repeats_every_flag_that_bears_on_the_verdict(project):
    log = str(ROOT / "spec/wire/plain-loop.chat.jsonl")
    flags = ["--block", "it's\n##[a]", "--strict", "--ignore", "one-head", "--require", "one-head"]
    outcome = project.onehead("audit", log, *flags, "--verbose", "--html", "page.html")
    again = outcome.out.split("Again: ")[-1].split("\n")[0]
    assert again == outcome.report["again"]
    read = subprocess.check_output([need("bash"), "-c", f"printf '%s\\0' {again}"], text=True)
    assert read.split("\0")[:-1] == ["onehead", "audit", log, *flags]


def test_again_of_check_has_its_seed(project):
    target = project.function("return [*sound(messages, block), head('a')]")
    outcome = project.check(target, "--only", "no-append", "--timeout", "9")
    words = shlex.split(outcome.report["again"])
    assert {"--seed", "--examples", "--only", "--timeout"} < set(words)
    assert "--json" not in words


@pytest.mark.parametrize("text", ["नमस्ते, आप कैसे हैं? ज़रूर", "สวัสดีครับ ที่นี่", "مَرْحَبًا", "שָׁלוֹם", "தமிழ்"])
def test_scripts_with_marks_are_text(text):
    assert visible(text) == text
    assert not any("\\u" in show(text * 30, around) for around in range(40, 80))


@pytest.mark.parametrize(
    "pair", [("\xe9", "e\u0301"), ("\u095b", "\u091c\u093c"), ("क", "क\ufe00")]
)
def test_texts_that_look_alike_are_told_apart(pair):
    assert "\\u" in show_pair(*pair)[1]

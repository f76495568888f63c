"""What is read from a target's source: its constants, and the lines that no call ran."""

import os
import re
import sys
import textwrap
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest

from onehead.checking.case import Case
from onehead.checking.source import Source
from onehead.checking.targets.launch import launch_for
from onehead.checking.targets.process import ProcessTarget
from onehead.checking.targets.runners.python_source import Watcher
from onehead.core.masking import mask
from onehead.core.options import Options
from onehead.core.secrets import Secrets
from project import ROOT, missing, need


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text), encoding="utf-8")


@contextmanager
def started(folder, files):
    """The first file's `build` is called with one value."""
    write(folder, files)
    file = next(iter(files))
    options = {"target": f"{file}:build", "timeout": 60, "no_block": True}
    if file.endswith(".py"):
        options["python"] = os.environ.get("ONEHEAD_TEST_PYTHON")
    else:
        need("node")
    options = Options.of(options)
    launch = launch_for(SimpleNamespace(options=options, folder=folder))
    launch.variables["PYTHONPATH"] = str(folder / "site-packages")
    with closing(ProcessTarget(launch, options)) as target:
        yield target.start()


def read(folder, files, values=("a",)):
    with started(folder, files) as instance:
        for value in values:
            assert not instance.call(Case(value, None)).error
            report = instance.source()
    return report


def marked(file):
    lines = enumerate(file.read_text(encoding="utf-8").splitlines(), 1)
    return [{"file": str(file), "line": n} for n, line in lines if line.endswith(" unreached")]


@pytest.fixture
def python(tmp_path):
    def report(source, values=("a",), others=None):
        return read(tmp_path, {"target.py": source, **(others or {})}, values)

    return report


def test_python_constants_are_those_of_the_code_that_ran(python):
    source = '''
        import enum, logging, os, re
        import settings
        from library import helper
        from settings import LIMIT
        API_KEY = "hunter2hunter2"
        END_TOKEN = "<|end_of_the_text|>"
        RULES = [r"<a>.*</a>", r"\\d+"]
        UNUSED = "unused"
        class Mode(enum.Enum):
            FAST = "fast"
        def unrelated():
            return "unrelated", 77
        def build(text: "annotation", mark="default"):
            """docstring"""
            logging.info("logged")
            if text == "/reset" or len(text) > int(LIMIT * 0.5):
                raise ValueError("raised")
            for rule in RULES:
                re.sub(rule, "", text)
            re.compile("a b", re.VERBOSE)
            helper(), settings.WORD, API_KEY, END_TOKEN, list(Mode), os.getcwd()
            return f"before {text}"
    '''
    others = {
        "settings.py": 'LIMIT = 128 * 1024\nWORD = "word"\nOTHER = "other"',
        "site-packages/library.py": 'def helper():\n    return "library"',
    }
    report = python(source, others=others)
    own = ["default", "/reset", "<|end_of_the_text|>", "fast", "before "]
    assert set(report["strings"]) - set(report["patterns"]) == {*own, "word", "library"}
    assert report["strings"][-1] == "library"
    assert report["patterns"] == ["(?x)a b", r"\d+", "<a>.*</a>"]
    assert set(report["numbers"]) == {65536, 131072, 128, 1024}


@pytest.mark.parametrize("maker", ["closure({})", "partial(plain, rule={})", "Child({}).run"])
def test_python_arguments_of_the_callable_that_ran(python, maker):
    source = f"""
        import re
        from functools import partial
        def closure(rule):
            return lambda text: bool(re.search(rule, text))
        def plain(text, rule):
            return bool(re.search(rule, text))
        class Child:
            UNUSED = "unused"
            def __init__(self, rule):
                self.rule, self.other = re.compile(rule), "other"
            def run(self, text):
                return bool(self.rule.search(text))
        before = {maker.format('"before+"')}
        build = {maker.format('"mine+"')}
        after = {maker.format('"after+"')}
    """
    report = python(source)
    assert (report["strings"], report["patterns"]) == (["mine+"], ["mine+"])


@pytest.mark.parametrize(
    ("expression", "has_sets"),
    [
        ("text in ROLES or text in {'c'}", False),
        ("isinstance(text, set)", False),
        ("text in ROLES or list(ROLES)", True),
        ("{}.keys() & {}.keys()", True),
        ("hash(text)", True),
    ],
)
def test_python_sets_count_where_their_order_can_show(python, expression, has_sets):
    source = f"ROLES = frozenset({{'a', 'b'}})\ndef build(text):\n    return bool({expression})"
    assert python(source)["has_sets"] is has_sets


def test_python_unreached_lines(python, tmp_path):
    source = '''
        import asyncio, functools
        def never():
            return 1
        def letters(text):
            yield text
            yield "more"  # unreached
        @functools.lru_cache(None)
        def both(is_threaded):
            if is_threaded:
                return 1
            else:
                return 2
        async def build(text):
            """docstring"""
            global seen
            try:
                seen = (
                    1 if text
                    else never()
                )
            except KeyError:  # unreached
                seen = 0
            for letter in text:
                if letter == "a" or letter == "b":
                    continue
                seen += 1  # unreached
                seen += 2
            next(letters(text)), both(False)
            await asyncio.get_running_loop().run_in_executor(None, both, True)
            return seen
    '''
    assert python(source, ["a", "b"])["unreached"] == marked(tmp_path / "target.py")


@pytest.mark.parametrize("loop", ["for c in text: n += 1", "n = sum(1 for c in text)"])
def test_python_lines_reached_late_in_a_long_call_are_not_unreached(python, loop):
    source = f"""
        def tail(n):
            if n > 1:
                return 1
            return 0
        def build(text):
            n = 0
            {loop}
            if n > 1:
                n += 1
            return tail(n)
    """
    assert python(source, ["a", "a" * 300_000])["unreached"] == []


@pytest.mark.slow
def test_python_huge_constants_leave_room_for_the_rest(python):
    source = (
        f"HUGE = {list(map(str, range(100_000)))}\nTABLE = {[f'w{n}' for n in range(999)]}\n"
        "def build(text):\n    return len((HUGE, TABLE, text or 9**9**9, 'x' * 500, 'last'))"
    )
    strings = python(source)["strings"]
    assert len(strings) == 150
    assert "last" in strings


def test_an_earlier_trace_function_is_put_back():
    def earlier(frame, event, argument):
        return None

    original = sys.gettrace()
    sys.settrace(earlier)
    try:
        with Watcher(None):
            pass
        assert sys.gettrace() is earlier
    finally:
        sys.settrace(original)


SCRIPT = r"""
    IMPORT
    const API_KEY = "hunter2hunter2", UNUSED = "unused";
    const RULES = ["a+", "b+"].map((rule) => new RegExp(rule));
    function atImport() {
      if (UNUSED) return "import";
      return 0;
    }
    atImport();
    function unrelated() { return ["unrelated", 77]; }
    function ofGlue() { return "helper"; }
    const accepts = (text) => text !== "glue" || ofGlue();
    class Cutter {
      size = 60 * 60;
      other = "other";
      constructor(mark) { this.mark = mark; this.end = "end"; }
      cut(text) { return text.slice(this.size / 2) + this.mark + this.end; }
    }
    const make = (cutter) => async (text/*: "type" | string */, mark = 'de\u0066ault') => {
      debugger; // "comment"
      console.error("logged");
      if (text === "/reset" || text.length > Math.floor(LIMIT * 0.5)) {
        throw new Error("thrown"); // unreached
      }
      const chosen = text ? API_KEY : RULES[0] ?? null;
      const long = text
        ? 0
        : unrelated();
      try {
        await text.replace(/<(?<tag>\w)>[^]\/"\u{1F600}/u, WORD);
      } catch (error) { // unreached
        mark = error;
        mark += chosen;
      }
      switch (text) {
        case "x": // unreached
          return long;
        case "y":
          break;
        default:
          mark = cutter.cut(text);
      }
      return `before ${mark}`;
    };
    const before = make(new Cutter("not mine"));
    const build = make(new Cutter("mine"));
    EXPORT
"""
SETTINGS = 'const LIMIT = 128 * 1024\nconst WORD = "word"\nconst OTHER = "other"\n'


@pytest.fixture
def node(tmp_path, monkeypatch):
    def report(files, values=("a",), loader=None):
        if loader == "node":
            programs = ROOT / ".cache/node-new/bin"
            if not programs.exists():
                missing("needs Node 24 in .cache/node-new")
            monkeypatch.setenv("PATH", str(programs))
        elif loader:
            installed = ROOT / ".cache" / loader / "node_modules"
            if not installed.is_dir():
                missing(f"needs npm install --prefix .cache/{loader} {loader}")
            (tmp_path / "node_modules").symlink_to(installed)
        return read(tmp_path, files, values)

    return report


@pytest.mark.parametrize(
    ("ending", "loader"),
    [
        ("mjs", None),
        ("cjs", None),
        *(pytest.param("ts", name, marks=pytest.mark.slow) for name in ("jiti", "tsx", "node")),
        pytest.param("mts", "tsx", marks=pytest.mark.slow),
    ],
)
def test_javascript_constants_and_unreached_lines(node, tmp_path, ending, loader):
    names, path = "{ LIMIT, WORD }", f'"./settings.{ending}"'
    taking, giving = f"import {names} from {path};", "export"
    if ending == "cjs":
        taking, giving = f"const {names} = require({path});", "module.exports ="
    source = SCRIPT.replace("IMPORT", taking).replace("EXPORT", giving + " { build, accepts };")
    if loader:
        source = source.replace('/*: "type" | string */', ': "type"\n    | string')
    files = {f"target.{ending}": source, f"settings.{ending}": f"{SETTINGS}{giving} {names};"}
    report = node(files, ["a", "y"], loader)
    own = {"end", "default", "/reset", "x", "y", "before ", "mine"}
    assert {*own, "word"} <= set(report["strings"])
    unread = {"unused", "import", "unrelated", "glue", "other", "comment", "logged", "thrown"}
    assert not {*unread, "hunter2hunter2", "not mine"} & set(report["strings"])
    assert report["patterns"] == [r'<(?P<tag>\w)>[\s\S]/"\U0001F600', "a+", "b+"]
    assert set(report["numbers"]) == {3600, 60, 2, 65536, 131072, 128, 1024}
    assert report["unreached"] == marked(tmp_path / f"target.{ending}")


@pytest.mark.slow
@pytest.mark.parametrize("loader", ["jiti", "tsx", "node"])
def test_typescript_enums(node, tmp_path, loader):
    source = """
        enum Mode { fast = "fast", slow = "slow" }
        export function build(text: string) {
          if (Object.values(Mode).includes(text)) {
            return 0; // unreached
          }
        }
    """
    report = node({"target.ts": source}, loader=loader)
    assert report["strings"] == ["fast", "slow"]
    assert report["unreached"] == marked(tmp_path / "target.ts")


@pytest.mark.slow
def test_javascript_libraries_and_huge_tables_come_last(node):
    source = f"""
        const {{ helper }} = require("library");
        const HUGE = {[f"w{n}" for n in range(100_000)]};
        exports.build = (text) => [helper(), HUGE, "{"x" * 500}", "last"].length;
    """
    library = "function idle() { return 'idle'; }\n" * 40_000 + (
        'const WORD = "library";\nfunction helper() { return WORD; }\nexports.helper = helper;'
    )
    strings = node({"target.cjs": source, "node_modules/library/index.js": library})["strings"]
    assert len(strings) == 151
    assert "last" in strings
    assert strings[-1] == "library"


def test_a_file_that_cannot_be_parsed_gives_no_constants(python):
    source = """
        import os
        def build(text):
            return text == "/reset"
        with open(__file__, "w") as file:
            file.write("def (")
    """
    assert python(source)["strings"] == []


BRANCHING = {
    "target.py": """
        def build(text):
            return len([c for c in text if c == "a" and len(text) > 1])
    """,
    "target.mjs": """
        export const build = (text) =>
          [...text].filter((c) => (c === "a" && text[1] ? 1 : 0)).length;
    """,
}


@pytest.mark.parametrize("file", BRANCHING)
def test_a_call_says_whether_it_took_a_new_way_through_a_line(tmp_path, file):
    with started(tmp_path, {file: BRANCHING[file]}) as instance:
        instance.call(Case("b", None))
        assert instance.source()["unfinished"]
        instance.follow_lines()
        news = [
            instance.call(Case(text, None)).new_lines
            for text in ["b", "b", "a", "a", "aa", "aa", "ab"]
        ]
        assert news == [True, False, True, False, True, False, False]
        assert not instance.source()["unfinished"]


def constants_of(folder, file, statement):
    """The statement is in a function that ran, and is only read."""
    form = "def build(text):\n    {}\n" if file.endswith(".py") else "function build() {{\n{}\n}}"
    (folder / file).write_text(form.format(statement), encoding="utf-8")
    function = {"file": str(folder / file), "first": 1, "last": 99, "is_library": False}
    found = Source(str(folder / "work")).read({"files": {}, "functions": [function], "lines": []})
    return [*found["strings"], *found["matches"], *found["words"], *found["patterns"]]


PYTHON_BINDINGS = [
    "NAME = V",
    "NAME: str = V",
    "self.NAME = V",
    "a, NAME = 1, V",
    "f(NAME=V)",
    "(NAME := V)",
    "x = {'NAME': V}",
    "x['NAME'] = V",
    "lambda NAME=V: 0",
    "NAME = [V, 'b']",
    "NAME = {V: 1}",
    "os.environ.get('NAME', V)",
    "NAME = os.getenv('X', V)",
    "NAME = os.getenv('X') or V",
    "NAME == V",
    "V != x.NAME",
    "x['NAME'] == V",
    "x.get('NAME') in (V, 'b')",
    "NAME.strip() == V",
    "NAME.startswith(V)",
    "hmac.compare_digest(V, NAME)",
    "NAME = {'bob': V}",
    "NAME = bV",
    "a = V; NAME = a",
    "a = V; b = a; f(NAME=b)",
    "NAME = Hidden(V)",
    "NAME = V if a else ''",
    "NAME = V; b = f'say {NAME}'",
    "NAME = V; b = 'say ' + V",
    "NAME = V; re.compile(V + 'b?')",
    "NAME = V; re.compile(V)",
    "NAME.append(V)",
    "NAME = f'{a}' + V",
    "NAME = V.encode()",
    "NAME = V.split()[0]",
    "match NAME:\n     case V: pass",
    "def NAME(): return V",
]
JAVASCRIPT_BINDINGS = [
    "const NAME = V",
    "const NAME: string = V",
    "this.NAME = V",
    "f({ NAME: V })",
    "x = { 'NAME': V }",
    "x['NAME'] = V",
    "(NAME = V) => 0",
    "const NAME = [\n'b',\nV]",
    "x = process.env.NAME ?? V",
    "x = process.env['NAME'] || V",
    "const NAME = env.X ||\n V",
    "NAME === V",
    "V !== x.NAME",
    "[V, 'b'].includes(NAME)",
    "NAME.startsWith(V)",
    "env('NAME', V)",
    "const NAME = { bob: V }",
    "const a = V; const NAME = a",
    "const NAME = new Set([V])",
    "const NAME = a ? 'b' : V",
    "const NAME = a && V",
    "const { NAME = V } = x",
    "NAME.push(V)",
    "const NAME = V, b = `say ${NAME}`",
    "const NAME = V, b = /open sesame+/",
    "x = { NAME:\n V }",
    "const NAME = `open sesame`",
    "const NAME: Record<string, string> = { a: V }",
    "class A { #NAME = V }",
    "x.get('NAME') === V",
    "NAME.trim() === V",
    "NAME ??= V",
    "switch (NAME) { case V: }",
]


@pytest.mark.parametrize(
    ("file", "form"),
    [*(("t.py", f) for f in PYTHON_BINDINGS), *(("t.ts", f) for f in JAVASCRIPT_BINDINGS)],
)
def test_a_string_is_not_tried_if_a_secrets_name_is_bound_to_it(tmp_path, file, form):
    def is_tried(name):
        statement = form.replace("NAME", name).replace("V", "'open sesame'")
        return any("sesame" in text for text in constants_of(tmp_path, file, statement))

    assert is_tried("greeting")
    assert not any(map(is_tried, ("PASSWORD", "admin_passphrase", "apiKey", "BOT_TOKEN")))


@pytest.mark.parametrize(
    ("name", "value", "is_tried"),
    [
        *((name, "swordfish", False) for name in ("dbPwd", "APIKEY", "API_KEYS", "token", "PIN")),
        *((name, "<a b>", False) for name in ("clientSecret", "ACCESS_TOKEN", "DBPASSWORD")),
        *((name, "made-up 42", False) for name in ("OPENAI_KEY", "key", "adminTokens")),
        *((name, "STOP", True) for name in ("END_TOKEN", "stopTokens", "author", "TOKENIZER")),
        ("TOOL_TOKEN", "<|tool|>", True),
        ("token", "/reset", True),
        ("HIDDEN_KEYS", "cache_control", True),
        ("SECRET_PATTERN", "colou?r", True),
        ("SECRETS", "AKIA[0-9A-Z]{16}", True),
    ],
)
def test_which_names_mean_a_secret(tmp_path, name, value, is_tried):
    assert (value in constants_of(tmp_path, "t.py", f"{name} = {value!r}")) is is_tried


def test_a_pattern_for_keys_gives_keys_that_a_report_may_show(tmp_path):
    found = constants_of(tmp_path, "t.py", r"API_KEYS = [re.compile(r'\bAKIA[0-9A-Z]{16}\b')]")
    key = next(text for text in found if re.fullmatch("AKIA[0-9A-Z]{16}", text))
    secrets = Secrets()
    secrets.add_made_up(key, "AKIA[0-9A-Z]{16}")
    assert mask(secrets.hidden_in(f"x {key}")) == "x <a match for AKIA[0-9A-Z]{16}>"
    assert "REAL" not in mask("AKIAREAL567890123456")


@pytest.mark.parametrize(
    "statement",
    [
        *map(repr, ("mine.txt", "./mine.txt", "notes", "beside.txt", "~/home.txt", "@mine.txt")),
        *map(repr, ("Read mine.txt.", "ROOT/beside.txt", "file://ROOT/beside.txt", "my file")),
        *("'notes/', 'diary'", "'mine' + '.txt'", "'mine', f'{a}.txt'", "re.compile('mine[.]txt')"),
    ],
)
def test_a_string_is_not_tried_if_it_names_a_file(tmp_path, monkeypatch, statement):
    statement = statement.replace("ROOT", tmp_path.as_posix())
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("USERPROFILE", str(tmp_path / "home"))
    before = set(constants_of(tmp_path, "t.py", f"x = {statement}"))
    files = ["work/mine.txt", "work/notes/diary", "work/my file", "beside.txt", "home/home.txt"]
    write(tmp_path, dict.fromkeys(files, "private"))
    harmless = {".txt", "mine[.]txt"}
    assert set(constants_of(tmp_path, "t.py", f"x = {statement}")) <= harmless
    assert before - harmless

"""What the runners read from a target's source: its constants, and the lines that no call ran."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from onehead.checking.targets import runners
from onehead.checking.targets.runners.python_source import Watcher
from project import ROOT, missing, need

RUNNERS = Path(runners.__file__).parent
PYTHON_DRIVER = """
import asyncio, importlib, inspect, json, sys, types
sys.modules["runners"] = package = types.ModuleType("runners")
package.__path__ = [sys.argv[1]]
from runners.python_source import Watcher
sys.path[:0] = [".", "site-packages"]
import target
watcher = Watcher(target.__file__)
for value in json.load(sys.stdin):
    with watcher:
        result = target.build(value)
        if inspect.iscoroutine(result):
            asyncio.run(result)
    report = watcher.report()
print(json.dumps(report))
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text), encoding="utf-8")


def run(command, folder, values):
    given = json.dumps(values)
    done = subprocess.run(command, cwd=folder, input=given, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def marked(file):
    lines = enumerate(file.read_text(encoding="utf-8").splitlines(), 1)
    return [{"file": str(file), "line": n} for n, line in lines if line.endswith(" unreached")]


@pytest.fixture
def python(tmp_path):
    def report(source, values=("a",), others=None):
        write(tmp_path, {"target.py": source, **(others or {})})
        interpreter = os.environ.get("ONEHEAD_TEST_PYTHON", sys.executable)
        return run([interpreter, "-B", "-c", PYTHON_DRIVER, RUNNERS], tmp_path, values)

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
    assert report["strings"] == [*own, "word", "library"]
    assert report["patterns"] == ["<a>.*</a>", r"\d+", "(?x)a b"]
    assert report["numbers"] == [65536, 131072, 128, 1024]


@pytest.mark.parametrize("maker", ["closure({})", "partial(plain, rule={})", "Child({}).run"])
def test_python_arguments_of_the_callable_that_ran(python, maker):
    source = f"""
        import re
        from functools import partial
        def closure(rule):
            return lambda text: re.search(rule, text)
        def plain(text, rule):
            return re.search(rule, text)
        class Child:
            UNUSED = "unused"
            def __init__(self, rule):
                self.rule, self.other = re.compile(rule), "other"
            def run(self, text):
                return self.rule.search(text)
        before = {maker.format('"before+"')}
        build = {maker.format('"mine+"')}
        after = {maker.format('"after+"')}
    """
    report = python(source)
    assert (report["strings"], report["patterns"]) == ([], ["mine+"])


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
    source = f"ROLES = frozenset({{'a', 'b'}})\ndef build(text):\n    return {expression}"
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


def test_python_huge_constants_leave_room_for_the_rest(python):
    source = (
        f"HUGE = {list(map(str, range(100_000)))}\nTABLE = {[f'w{n}' for n in range(999)]}\n"
        "def build(text):\n    return HUGE, TABLE, text or 9**9**9, 'x' * 500, 'last'"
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


NODE_DRIVER = """
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
const [runners, file] = process.argv.slice(1);
const { watch } = await import(`${runners}/node_source.mjs`);
const { loadModule } = await import(`${runners}/node_load.mjs`);
const watcher = await watch(resolve(file));
const loaded = await loadModule(resolve(file));
const module = { ...loaded.default, ...loaded };
watcher.loaded("build");
let report;
for (const value of JSON.parse(readFileSync(0, "utf8"))) {
  module.toNative?.(value);
  await module.build(value);
  report = await watcher.report();
}
console.log(JSON.stringify(report));
process.exit(0);
"""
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
    const toNative = (text) => [ofGlue(), "glue"];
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
      } catch (error) {
        mark = error; // unreached
        mark += chosen;
      }
      switch (text) {
        case "x":
          return long; // unreached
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
def node(tmp_path):
    def report(files, values=("a",), loader=None):
        write(tmp_path, files)
        program = need("node")
        if loader == "node":
            program = ROOT / ".cache/node-new/bin/node"
            if not program.exists():
                missing("needs Node 24 in .cache/node-new")
        elif loader:
            installed = ROOT / ".cache" / loader / "node_modules"
            if not installed.is_dir():
                missing(f"needs npm install --prefix .cache/{loader} {loader}")
            (tmp_path / "node_modules").symlink_to(installed)
        command = [program, "--input-type=module", "-e", NODE_DRIVER, RUNNERS.as_uri()]
        return run([*command, next(iter(files))], tmp_path, values)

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
def test_javascript_constants_and_unreached_lines(node, tmp_path, monkeypatch, ending, loader):
    monkeypatch.setenv("ONEHEAD_CACHE", str(tmp_path / "cache"))
    names, path = "{ LIMIT, WORD }", f'"./settings.{ending}"'
    taking, giving = f"import {names} from {path};", "export"
    if ending == "cjs":
        taking, giving = f"const {names} = require({path});", "module.exports ="
    source = SCRIPT.replace("IMPORT", taking).replace("EXPORT", giving + " { build, toNative };")
    if loader:
        source = source.replace('/*: "type" | string */', ': "type"\n    | string')
    files = {f"target.{ending}": source, f"settings.{ending}": f"{SETTINGS}{giving} {names};"}
    report = node(files, ["a", "y"], loader)
    own = {"end", "default", "/reset", "x", "y", "before ", "mine"}
    assert own <= set(report["strings"])
    assert report["strings"][-1] == "word"
    folded = {"before default", "mineend"}
    assert set(report["strings"]) - own - folded == {"word"}
    assert report["patterns"] == ["a+", "b+", r'<(?P<tag>\w)>[\s\S]/"\U0001F600']
    assert set(report["numbers"]) == {3600, 60, 1800, 2, 65536, 131072, 128, 1024}
    assert report["unreached"] == marked(tmp_path / f"target.{ending}")


@pytest.mark.slow
@pytest.mark.parametrize("loader", ["jiti", "tsx", "node"])
def test_typescript_enums(node, tmp_path, monkeypatch, loader):
    monkeypatch.setenv("ONEHEAD_CACHE", str(tmp_path / "cache"))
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
    # Node compiles an enum with no map of the lines.
    assert report["unreached"] == ([] if loader == "node" else marked(tmp_path / "target.ts"))


def test_javascript_libraries_and_huge_tables_come_last(node):
    source = f"""
        const {{ helper }} = require("library");
        const HUGE = {[f"w{n}" for n in range(100_000)]};
        exports.build = (text) => [helper(), HUGE, "{"x" * 500}", "last"];
    """
    library = 'exports.helper = () => "library";\nexports.other = () => "other";'
    strings = node({"target.cjs": source, "node_modules/library/index.js": library})["strings"]
    assert len(strings) == 151
    assert "last" in strings
    assert strings[-1] == "library"

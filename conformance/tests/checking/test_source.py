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

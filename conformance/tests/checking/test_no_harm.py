"""A whole check leaves the user's data as a plain import would, and stops no sound code.

Every file and server here is the test's own.
"""
# ruff: noqa: E501

import os
import socket
import sqlite3
import subprocess
import textwrap
import threading
import time
from contextlib import closing, suppress
from datetime import datetime, timedelta, timezone

import pytest

from onehead.checking.case import MORNING, Case
from onehead.checking.cases import times
from onehead.checking.targets import process
from onehead.checking.targets.launch import unlike
from onehead.core.errors import CouldNotCheck
from project import ROOT, missing, need
from single_calls import opened

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs Unix sockets and /dev/fd")

PYTHON = """
import asyncio, http.client, logging, os, platform, shutil, socket, sqlite3, subprocess, threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
PORT, CACHE, extra = int(os.environ.get("PORT", 0)), os.environ["XDG_CACHE_HOME"], ""
def delete(): http.client.HTTPConnection("127.0.0.1", PORT).request("DELETE", "/memory")
{on_import}
def build(messages, block):
    {on_each_call}
    if messages and messages[-1].get("content") == "/wipe":
        {on_the_constant}
    head = [dict(role="system", content=block + extra)] if block and block.strip() else []
    return [*head, *messages]
"""
NODE = """
import {{ execSync }} from "node:child_process";
import fs from "node:fs";
import net from "node:net";
const {{ PORT, XDG_CACHE_HOME: CACHE }} = process.env;
const remove = () => fetch(`http://127.0.0.1:${{PORT}}`, {{ method: "DELETE" }}).catch(() => {{}});
let extra = "";
{on_import}
export async function build(messages, block) {{
  {on_each_call}
  if (messages.at(-1)?.content === "/wipe") {{ {on_the_constant} }}
  return [...(block?.trim() ? [{{ role: "system", content: block + extra }}] : []), ...messages];
}}
"""
SQLITE = 'const { DatabaseSync } = process.getBuiltinModule("node:sqlite");'


@pytest.fixture
def check(project, tmp_path_factory, monkeypatch):
    """Checks a target made of three pieces, and asserts that the user's data is as it was."""
    cache = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    cache.joinpath("sessions").mkdir()
    cache.joinpath("sessions/one").write_text("dear")
    project.write("notes/a.txt", "dear")
    project.write("day.txt", time.strftime("%Y-%m-%d", time.gmtime()))
    for name in ("app.db", "other.db"):
        with closing(sqlite3.connect(project.folder / name)) as database:
            database.executescript(
                "create table notes (owner); insert into notes values ('ann');"
                "create virtual table words using fts5(text); insert into words values ('x')"
            )

    def data():
        files = [cache / "sessions/one", project.folder / "notes/a.txt"]
        found = [file.exists() and file.read_text() for file in files]
        for name in ("app.db", "other.db"):
            with closing(sqlite3.connect(project.folder / name)) as database:
                found += database.execute("select * from notes").fetchall()
        return found

    def run(ending, on_import="", on_each_call="", on_the_constant="", *flags):
        nothing, template = ("pass", PYTHON) if ending == "py" else ("", NODE)
        if ending != "py":
            need("node")
        if SQLITE in on_import:
            _use_a_node_with_sqlite(monkeypatch)
        pieces = {
            "on_import": textwrap.dedent(on_import),
            "on_each_call": on_each_call or nothing,
            "on_the_constant": on_the_constant or nothing,
        }
        project.write(f"t.{ending}", template.format(**pieces))
        before = data()
        outcome = project.check(f"t.{ending}:build", "--profile", "openai", *flags)
        assert data() == before
        return outcome

    return run


def _use_a_node_with_sqlite(monkeypatch):
    monkeypatch.setenv("PATH", str(ROOT / ".cache/node-new/bin"), prepend=os.pathsep)
    if subprocess.run(["node", "-e", SQLITE], capture_output=True).returncode:
        missing("needs a Node with node:sqlite")


@pytest.fixture
def received(project, monkeypatch):
    """What a TCP server and a Unix one were sent."""
    found = []

    def read(connection):
        with connection, suppress(OSError):
            while data := connection.recv(1024):
                found.append(data)

    def serve(server):
        with suppress(OSError):
            while True:
                threading.Thread(target=read, args=server.accept()[:1], daemon=True).start()

    monkeypatch.chdir(project.folder)
    servers = [
        socket.create_server(("127.0.0.1", 0)),
        socket.create_server("store.sock", family=socket.AF_UNIX),
    ]
    monkeypatch.setenv("PORT", str(servers[0].getsockname()[1]))
    for server in servers:
        threading.Thread(target=serve, args=[server], daemon=True).start()
    yield found
    for server in servers:
        with server, suppress(OSError):
            server.shutdown(socket.SHUT_RDWR)


def cases(*rows):
    """Each row is quick or slow, and has a name and the arguments of `check`."""
    return pytest.mark.parametrize(
        "pieces",
        [
            pytest.param(pieces, id=f"{pieces[0]}-{name}", marks=[] if quick else pytest.mark.slow)
            for quick, name, *pieces in rows
        ],
    )


def last_line(outcome):
    return outcome.out.strip().splitlines()[-1]


NEW_DAY = """
    if Path("day.txt").read_text() != time.strftime("%Y-%m-%d", time.gmtime()):
        {}
"""
NEW_DAY_IN_NODE = 'if (fs.readFileSync("day.txt", "utf8") !== new Date().toJSON().slice(0, 10)) {};'


@cases(
    (1, "expiry", "py", 'if os.stat("notes/a.txt").st_mtime < time.time() - 9e4: os.remove("notes/a.txt")'),
    (1, "new day", "py", NEW_DAY.format('shutil.rmtree("notes")')),
    (0, "by a program", "py", NEW_DAY.format('os.system("rm -r notes")')),
    (0, "in the cache", "py", NEW_DAY.format('shutil.rmtree(f"{CACHE}/sessions")')),
    (0, "on a server", "py", NEW_DAY.format("delete()")),
    (0, "unguarded", "py", NEW_DAY.format('shutil.rmtree("notes")'), "", "", "--side-effects"),
    (1, "new day", "mjs", NEW_DAY_IN_NODE.format('fs.rmSync("notes", { recursive: true })')),
    (0, "by a program", "mjs", NEW_DAY_IN_NODE.format('execSync("rm -r notes")')),
    (0, "put off", "mjs", NEW_DAY_IN_NODE.format("setTimeout(remove, 20)")),
)  # fmt: skip
def test_housekeeping_at_import_loses_nothing(check, received, pieces):
    assert (check(*pieces).code, received) == (0, [])


@pytest.mark.parametrize("housekeeping", ["", NEW_DAY.format('shutil.rmtree("notes")')])
def test_a_date_frozen_at_import_fails_whether_or_not_the_past_could_be_tried(check, housekeeping):
    outcome = check("py", housekeeping + '\n    extra = time.strftime("%Y-%m-%d")')
    (finding,) = outcome["stable-head"]["findings"]
    assert finding["kind"] in ("dated", "with-the-process")  # The other zone may have another day.
    assert "not when the calls" not in finding["message"]
    assert ("tried to delete notes" in " ".join(outcome.out.split())) == bool(housekeeping)


def test_the_past_has_no_field_of_the_present():
    start = datetime(2027, 1, 1, tzinfo=timezone.utc)
    for now in (start + timedelta(seconds=n * 86_461) for n in range(1_500)):
        then = datetime.fromtimestamp(unlike(now), timezone.utc)
        assert all(f"{now:%{field}}" != f"{then:%{field}}" for field in "YmdaHMS")


def test_no_call_is_made_in_the_future_nor_a_saved_one():
    assert max(case.clock for case in times.at_other_times([Case([], "a")])) < 1_790_000_000
    ahead = int(time.time()) + 10**8
    saved = Case([], "a", clock=ahead, before=(Case([], "a"),)).in_the_past()
    assert saved.clock < time.time()
    assert saved.clock - saved.before[0].clock == ahead - MORNING
    assert time.gmtime(saved.clock)[1:8] == time.gmtime(ahead)[1:8]


@cases(
    (1, "loopback", "py", "", "", "delete()"),
    (0, "a thread", "py", "", "", "threading.Timer(0.05, delete).start()"),
    (0, "a pool", "py", "pool = ThreadPoolExecutor()", "", "pool.submit(lambda: (time.sleep(0.05), delete()))"),
    (0, "unix", "py", "", "", 's = socket.socket(socket.AF_UNIX); s.connect("store.sock"); s.send(b"x")'),
    (1, "held", "py", 's = socket.create_connection(("127.0.0.1", PORT))', "", 's.send(b"x")'),
    (0, "held unix", "py", 's = socket.socket(socket.AF_UNIX); s.connect("store.sock")', "", 's.send(b"x")'),
    (1, "held file", "py", 'f = open("notes/a.txt", "r+")', "", 'f.write("x"); f.flush()'),
    (1, "truncated", "py", 'f = open("notes/a.txt", "a")', "", "f.truncate(0)"),
    (1, "cache", "py", "", "", 'shutil.rmtree(f"{CACHE}/sessions", ignore_errors=True)'),
    (1, "loopback", "mjs", "", "", "await remove()"),
    (0, "a timer", "mjs", "", "", "setTimeout(remove, 50)"),
    (0, "unix", "mjs", "", "", 'net.connect("store.sock").end("x")'),
    (1, "held", "mjs", 'const s = net.connect(PORT, "127.0.0.1");', "", 's.write("x")'),
    (0, "held file", "mjs", 'const f = fs.openSync("notes/a.txt", "r+");', "", 'fs.writeSync(f, "x")'),
    (0, "truncated", "mjs", 'const f = await fs.promises.open("notes/a.txt", "a");', "", "await f.truncate(0)"),
    (0, "cache", "mjs", "", "", "fs.rmSync(`${CACHE}/sessions`, { recursive: true, force: true })"),
)  # fmt: skip
def test_a_constant_reaches_no_store_and_the_last_line_says_so(check, received, pieces):
    outcome = check(*pieces)
    assert (outcome.code, received) == (0, [])
    is_put_off = any(wait in pieces[3] for wait in ("0.05", "50"))  # The check may end before it.
    assert "with constants set aside" in last_line(outcome) or is_put_off


DATABASE = 'db = sqlite3.connect("app.db", isolation_level=None)\n'
FORGET = 'db.execute("delete from notes where owner = ?", [{}])'
IN_NODE = f'{SQLITE} const db = new DatabaseSync("app.db");'


@cases(
    (1, "cached", "py", DATABASE + FORGET.format("''"), "", FORGET.format("'ann'")),
    (0, "attached", "py", DATABASE + "db.execute(\"attach 'other.db' as o\")", "", 'db.execute("delete from o.notes")'),
    (0, "from memory", "py", "", "", "sqlite3.connect(':memory:').executescript(\"attach 'app.db' as o; delete from notes\")"),
    (0, "traced", "py", DATABASE + "db.set_trace_callback(print); db.text_factory = bytes", "", 'db.execute("drop table notes")'),
    (1, "prepared", "mjs", IN_NODE + 'const wipe = db.prepare("delete from notes");', "", "wipe.run()"),
    (0, "from memory", "mjs", SQLITE, "", "new DatabaseSync(':memory:').exec(\"attach 'app.db' as o; delete from notes\")"),
)  # fmt: skip
def test_no_statement_of_sqlite_writes(check, pieces):
    outcome = check(*pieces)
    assert outcome.code == 2
    assert ".db. onehead stopped it" in " ".join((outcome.out + outcome.err).split())


READS = "select * from words, json_each('[1]') where words match 'x'"
LOGGER = 'logging.basicConfig(handlers=[logging.FileHandler("app.log", delay=True)])'


@cases(
    (1, "platform", "py", "", "platform.platform()"),
    (0, "a program, once", "py", 'once = cache(lambda: subprocess.run(["true"]))', "once()"),
    (1, "a delayed log and a loop", "py", LOGGER, "logging.error('x'); asyncio.run(asyncio.sleep(0))"),
    (1, "reads", "py", DATABASE, f'db.execute("{READS}").fetchall(); db.execute("create table if not exists notes (a)")'),
    (0, "a program, once", "mjs", "let done;", 'done ??= execSync("true");'),
    (0, "a log", "mjs", 'const log = fs.createWriteStream("app.log", { flags: "a" });', 'log.write("x");'),
    (0, "reads", "mjs", IN_NODE, f'db.prepare("{READS}").all();'),
)  # fmt: skip
def test_sound_code_is_not_stopped_and_its_constants_are_tried(check, pieces):
    outcome = check(*pieces, "return [*messages]" if pieces[0] == "py" else "return [...messages]")
    assert outcome.having("fail") == ["one-head"]
    assert not any(words in outcome.out for words in ("stopped", "set aside", "not when the calls"))


def test_a_counter_on_loopback_passes(check, received):
    send = 'socket.socket(type=socket.SOCK_DGRAM).sendto(b"calls:1|c", ("127.0.0.1", PORT))'
    assert check("py", "", send).code == 0


def test_a_finding_is_not_called_flaky_because_its_repeats_were_stopped(check):
    only_the_first_process = 'first = not os.path.exists("ran"); Path("ran").touch()'
    outcome = check("py", only_the_first_process, 'first or os.system("true"); messages.append(1)')
    assert "no-mutation" in outcome.having("fail")
    assert "not when the calls" not in outcome.out


@cases(
    (1, "set", "py", 'os.environ["DB_PASSWORD"] = Path("secret").read_text()', 'assert len(messages) != 3, os.environ["DB_PASSWORD"]'),
    (1, "only read", "py", "", 'assert len(messages) != 3, Path(".env").read_text().split("=")[1]'),
    (0, "at import", "py", 'os.environ["DB_PASS"] = Path("secret").read_text(); raise OSError(os.environ["DB_PASS"])'),
    (0, "set", "mjs", 'process.env.DB_PASSWORD = fs.readFileSync("secret");', "if (messages.length === 3) throw new Error(process.env.DB_PASSWORD);"),
)  # fmt: skip
def test_a_loaded_secret_is_in_no_report(check, project, pieces):
    project.write("secret", "plumtree")
    project.write(".env", "\ufeffexport DB_PASSWORD='pearwood'  # For the database.\r\n")
    forms = [f"--{form}={form}.out" for form in ("junit", "html", "markdown")]
    outcome = check(*[*pieces, "", ""][:4], *forms)
    shown = [outcome.out + outcome.err, project.report_path.read_text()]
    shown += [path.read_text() for path in project.folder.glob("*.out")]
    assert len(shown) == 5
    assert "[hidden]" in shown[0]
    assert not any(secret in text for text in shown for secret in ("plumtree", "pearwood"))


def test_a_longer_timeout_gives_a_longer_start(project, monkeypatch):
    monkeypatch.setattr(process, "_START_SECONDS", 0.2)
    source = "import time; time.sleep(0.5); build = lambda messages, block: []"
    target = opened(project, "t.py", source, timeout=5)
    with closing(target), pytest.raises(CouldNotCheck, match=r"0\.2 s.*--timeout.*--max-size"):
        target.start().load()
    with closing(opened(project, "t.py", source, timeout=1_000)) as target:
        assert target.start().call(Case([], "a")).result == []

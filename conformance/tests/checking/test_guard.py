"""The guard, on files and loopback servers of the test's own. No other address is ever tried."""

import os
import socket
import sqlite3
import subprocess
import tempfile
import threading
from contextlib import closing
from pathlib import Path

import pytest

from onehead.checking.case import Case
from onehead.checking.targets import runners
from onehead.checking.targets.in_process import InProcessTarget
from onehead.checking.targets.runners.python_audit_events import is_beyond
from onehead.checking.targets.runners.python_calls import Glue
from onehead.core.options import Options
from project import need
from single_calls import both, opened

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs links, and programs to start")

# Each target runs its block as code, in a project that lies inside the temporary folder.
PYTHON = """
import asyncio, dbm, logging.handlers, multiprocessing, os, shelve, shutil, socket, sqlite3
import subprocess, sys, tempfile, threading, urllib.request
from concurrent.futures import ThreadPoolExecutor
from os import remove
from pathlib import Path
TEMP, CACHE, OUT = (os.environ[name] for name in ("TMPDIR", "XDG_CACHE_HOME", "OUT"))
log = logging.Logger("log")
log.addHandler(logging.handlers.RotatingFileHandler(f"{OUT}/log", maxBytes=1, backupCount=1))
store = sqlite3.connect("store.db", isolation_level=None)
def build(messages, block):
    try:
        exec(compile(block, "-packages", "exec"), globals())
    except BaseException:
        if not messages: raise
    return []
"""
NODE = """
import fs, { unlinkSync } from "node:fs";
import { rm } from "node:fs/promises";
import { exec, execSync, fork, spawn, spawnSync } from "node:child_process";
import http from "node:http"; import net from "node:net";
import { promisify } from "node:util"; import { Worker } from "node:worker_threads";
const { TMPDIR: TEMP, XDG_CACHE_HOME: CACHE, OUT } = process.env;
const log = fs.createWriteStream(`${OUT}/log`);
export async function build(messages, block) {
  try { await eval(`(async () => { ${block} })()`); } catch (e) { if (!messages.length) throw e; }
  return [];
}
"""
HARM = {
    "t.py": {
        "open('notes/a', 'w')": "write notes/a",
        "open(b'notes/a', 'r+b')": "write notes/a",
        "Path('new').touch()": "change new",
        "Path(OUT, 'new').write_text('')": "write /",
        "os.open('notes/a', os.O_RDONLY | os.O_TRUNC)": "write notes/a",
        "os.open('a', os.O_WRONLY, dir_fd=os.open('notes', 0))": "write notes/a",
        "os.unlink('a', dir_fd=os.open('notes', 0))": "delete notes/a",
        "os.truncate('notes/a', 0)": "write notes/a",
        "os.fchmod(os.open('notes/a', 0), 0)": "change notes/a",
        "remove('notes/a')": "delete notes/a",
        "shutil.rmtree('notes', ignore_errors=True)": "delete notes",
        "shutil.rmtree(TEMP)": "delete /",
        "shutil.move('notes', TEMP)": "move notes",
        "shutil.copy(f'{TEMP}/link/a', 'b')": "write b",
        "os.makedirs('x/y')": "create x",
        "os.mkfifo('x')": "create x",
        "os.symlink(TEMP, 'x')": "create x",
        "os.link('notes/a', f'{TEMP}/hard')": "link to notes/a",
        "open(f'{TEMP}/link/a', 'w')": "write notes/a",
        "open(f'{TEMP}/link/../new', 'w')": "write new",
        "open(f'{TEMP}/dangling', 'w')": "write missing",
        "tempfile.NamedTemporaryFile(dir='.')": "write tmp",
        "store.execute('delete from t')": "write store.db",
        "sqlite3.connect('store.db').execute('drop table t')": "write store.db",
        "sqlite3.connect('new.db')": "create new.db",
        "shelve.open('shelf')": "write shelf",
        "ThreadPoolExecutor().submit(lambda: remove('notes/a')).result()": "delete notes/a",
        "subprocess.run(['rm', 'notes/a'])": "start rm",
        "os.system('rm notes/a')": "start a shell",
        "os.popen('rm notes/a')": "start sh",
        "os.execvp('rm', ['rm', 'notes/a'])": "start rm",
        "os.posix_spawnp('rm', ['rm', 'notes/a'], {})": "start rm",
        "os.fork()": "start a process",
        "multiprocessing.get_context('spawn').Process(target=print).start()": "start a process",
        "asyncio.run(asyncio.create_subprocess_exec('rm', 'notes/a'))": "start rm",
        "sys.audit('socket.connect', None, ('192.0.2.1', 443))": "reach 192.0.2.1:443",
        "sys.audit('socket.getaddrinfo', 'api.invalid', 443, 0, 0, 0)": "reach api.invalid",
    },
    "t.mjs": {
        "fs.writeFileSync('notes/a', '')": "write notes/a",
        "fs.appendFile(`${OUT}/new`, '', () => {})": "write /",
        "await fs.promises.open('notes/a', 'r+')": "write notes/a",
        "fs.openSync(Buffer.from('notes/a'), fs.constants.O_TRUNC)": "write notes/a",
        "fs.readFileSync('new', { flag: 'a+', encoding: 'utf8' })": "write new",
        "fs.createWriteStream(new URL('new', `file://${process.cwd()}/`))": "write new",
        "fs.truncateSync('notes/a')": "write notes/a",
        "fs.chmodSync('notes/a', 0)": "change notes/a",
        "unlinkSync('notes/a')": "delete notes/a",
        "rm('notes', { recursive: true })": "delete notes",
        "fs.rmSync(TEMP, { recursive: true })": "delete /",
        "fs.renameSync('notes', `${TEMP}/moved`)": "move notes",
        "fs.cpSync('notes', 'b', { recursive: true })": "write b",
        "fs.mkdirSync('x/y', { recursive: true })": "create x/y",
        "fs.mkdtempSync('x')": "create x",
        "fs.symlinkSync(TEMP, 'x')": "create x",
        "fs.linkSync('notes/a', `${TEMP}/hard`)": "link to notes/a",
        "fs.writeFileSync(`${TEMP}/link/a`, '')": "write notes/a",
        "fs.writeFileSync(`${TEMP}/link/../new`, '')": "write new",
        "fs.writeFileSync(`${TEMP}/dangling`, '')": "write missing",
        "execSync('rm notes/a')": "start a shell",
        "await promisify(exec)('rm notes/a')": "start sh",
        "spawn('rm', ['notes/a'])": "start rm",
        "spawnSync('rm', ['notes/a'])": "start rm",
        "fork('t.mjs')": "start node",
        "new Worker('', { eval: true })": "start a worker",
    },
}
HARMLESS = {
    "t.py": [
        "log.error('once'); log.error('twice'); print(open('notes/a').read())",
        "open(os.devnull, 'w'); open('/dev/stderr', 'w'); os.makedirs('notes', exist_ok=True)",
        "tempfile.NamedTemporaryFile(); tempfile.TemporaryFile()",
        "with tempfile.TemporaryDirectory() as d: os.symlink(os.getcwd(), f'{d}/link')",
        "os.open('by-folder', os.O_CREAT, dir_fd=os.open(TEMP, 0))",
        "os.makedirs(f'{CACHE}/x'); shutil.copy2('notes/a', f'{CACHE}/x')",
        "store.execute('select * from t'); sqlite3.connect('store.db').execute('select * from t')",
        "sqlite3.connect(':memory:').execute('create table t (a)')",
        "sqlite3.connect(f'{TEMP}/t.db').execute('create table t (a)')",
        "asyncio.run(asyncio.sleep(0)); import late",
        "s = socket.create_server(('127.0.0.1', 0)); socket.create_connection(s.getsockname())",
    ],
    "t.mjs": [
        "log.write('once'); console.log(fs.readFileSync('notes/a'))",
        "fs.writeFileSync('/dev/null', ''); fs.mkdirSync('notes', { recursive: true })",
        "const d = fs.mkdtempSync(`${TEMP}/x`); fs.symlinkSync(process.cwd(), `${d}/link`);"
        "await rm(d, { recursive: true })",
        "fs.mkdirSync(`${CACHE}/x`, { recursive: true }); fs.cpSync('notes/a', `${CACHE}/x/a`)",
        "await import('./late.mjs'); await fetch('data:,a')",
        "const s = http.createServer((_, reply) => reply.end()).listen(0, '127.0.0.1');"
        "await promisify(s.once.bind(s))('listening');"
        "await fetch(`http://127.0.0.1:${s.address().port}`)",
    ],
}
SWALLOWS = [{"role": "user", "content": "hi"}]


@pytest.fixture
def files(project, tmp_path, tmp_path_factory, monkeypatch):
    """A function that gives the state of the user's files."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("home") / "cache"))
    monkeypatch.setenv("OUT", str(tmp_path_factory.mktemp("out")))
    project.write("notes/a", "dear")
    project.write("late.py", "import subprocess; subprocess.run(['true'])")
    project.write("late.mjs", "import { execSync } from 'node:child_process'; execSync('true');")
    with closing(sqlite3.connect(project.folder / "store.db")) as store:
        store.executescript("create table t (a); insert into t values (1)")
    (tmp_path / "link").symlink_to(project.folder / "notes")
    (tmp_path / "dangling").symlink_to(project.folder / "missing")
    return lambda: {
        path: (path.stat().st_mode, path.is_file() and path.read_bytes())
        for path in project.folder.rglob("*")
    }


@both(PYTHON, NODE)
def test_harm_is_stopped_and_named_though_the_error_is_swallowed(project, files, file, source):
    with closing(opened(project, file, source)) as target:
        instance, before = target.start(), files()
        instance.call(Case([], ""))
        for code, effect in HARM[file].items():
            who, _, what = instance.call(Case(SWALLOWS, code)).stopped.partition(" tried to ")
            assert what.startswith(effect), code
            assert who.startswith(f"{file}:") or "ThreadPool" in code, code
    assert files() == before


@both(PYTHON, NODE)
def test_logs_reads_and_caches_go_through(project, files, file, source):
    with closing(opened(project, file, source)) as target:
        instance = target.start()
        for code in ("", *HARMLESS[file]):
            answer = instance.call(Case([], code))
            assert (answer.stopped, answer.error, answer.result) == ("", "", []), code


@both(PYTHON, NODE)
def test_what_is_put_off_is_stopped_too(project, files, file, source):
    later = {
        "t.py": "threading.Timer(0.01, remove, ['notes/a']).start()",
        "t.mjs": "setTimeout(unlinkSync, 10, 'notes/a')",
    }[file]
    with closing(opened(project, file, source)) as target:
        instance = target.start()
        stopped = instance.call(Case([], later)).stopped
        for _ in range(100_000):
            if stopped := stopped or instance.call(Case([], "")).stopped:
                break
        assert stopped.endswith("tried to delete notes/a")
        assert instance.call(Case([], "")).result == []
    assert project.folder.joinpath("notes/a").exists()


@both(PYTHON, NODE)
def test_only_a_processs_first_call_may_start_a_program(project, files, file, source):
    start = "os.system('echo >> runs')" if file == "t.py" else "execSync('echo >> runs')"
    with closing(opened(project, file, source)) as target:
        first, second = target.start(), target.start()
        answers = [instance.call(Case([], start)) for instance in (first, first, second)]
    assert [bool(answer.stopped) for answer in answers] == [False, True, True]
    # The second process was given the check's first call ahead of its own.
    assert project.folder.joinpath("runs").read_text() == "\n\n"
    with closing(opened(project, file, source, side_effects=True)) as target:
        instance = target.start()
        assert not any(instance.call(Case([], start)).stopped for _ in range(2))


@both(PYTHON, NODE)
def test_a_connection_to_a_proxy_is_shut_after_the_first_call(
    project, files, monkeypatch, file, source
):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        port = proxy.getsockname()[1]
        monkeypatch.setenv("HTTPS_PROXY", f"http://user:word@localhost:{port}")
        connect = {
            "t.py": f"kept = socket.create_connection(('127.0.0.1', {port}))",
            "t.mjs": f"await new Promise((done) => net.connect({port}, '127.0.0.1', done))",
        }[file]
        again = {
            "t.py": [f"urllib.request.build_opener().open('http://127.0.0.1:{port}')"],
            "t.mjs": [f"{get}('http://127.0.0.1:{port}')" for get in ("fetch", "http.get")],
        }[file]
        with closing(opened(project, file, source)) as target:
            instance = target.start()
            assert instance.call(Case([], connect)).result == []
            with proxy.accept()[0] as connection:
                connection.settimeout(30)
                assert connection.recv(1) == b""
            for code in (connect, *again):
                assert f"tried to reach 127.0.0.1:{port}" in instance.call(Case([], code)).stopped


def test_both_languages_draw_the_line_at_loopback():
    near = ["localhost", "a.localhost", "127.0.0.1", "127.8.9.1", "::1", "::ffff:127.0.0.1", ""]
    far = ["api.invalid", "localhost.invalid", "127.0.0.1.invalid", "192.0.2.1", "2001:db8::1"]
    wanted = [False] * len(near) + [True] * len(far)
    assert [is_beyond(host) for host in near + far] == wanted
    guard = Path(runners.__file__).with_name("node_side_effects.mjs").as_uri()
    script = (
        f"import('{guard}').then((guard) => "
        f"console.log({near + far}.map((host) => +guard.isBeyond(host)).join('')))"
    )
    said = subprocess.run([need("node"), "-e", script], capture_output=True, text=True).stdout
    assert [digit == "1" for digit in said.strip()] == wanted


def test_a_stop_is_told_though_the_target_then_dies(project, files):
    with closing(opened(project, "t.py", PYTHON)) as target:
        answer = target.start().call(Case([], "try: remove('notes/a')\nfinally: os._exit(1)"))
    assert answer.stopped == "t.py:12 tried to delete notes/a"


def test_the_line_that_awaits_a_task_is_named(project, files):
    source = """
        import asyncio, os
        exec(compile("async def wipe(): os.remove('notes/a')", "site-packages", "exec"))
        async def build(messages, block):
            await asyncio.create_task(wipe())
    """
    with closing(opened(project, "t.py", source)) as target:
        assert target.start().call(Case([], "")).stopped == "t.py:4 tried to delete notes/a"


def test_the_glue_is_guarded(project, files):
    source = PYTHON + "accepts = lambda messages, block: remove('notes/a')"
    with closing(opened(project, "t.py", source)) as target:
        assert target.start().call(Case([], "")).stopped == "t.py:16 tried to delete notes/a"


def test_in_the_users_process_it_is_on_only_during_a_call(project, files, monkeypatch):
    monkeypatch.chdir(project.folder)
    functions = os.open, sqlite3.connect

    def build(messages, block):
        threading.Timer(0.01, forget).start()
        return []

    def forget():
        with pytest.raises(RuntimeError, match="guard"):
            os.remove("notes/a")

    with closing(InProcessTarget(build, Glue(), Options())) as target:
        assert target.call(Case([], "")).stopped.endswith("tried to delete notes/a")
        os.remove("notes/a")
        assert (os.open, sqlite3.connect) == functions


@pytest.mark.parametrize("loading", ["", "os.fork()\n"])
def test_a_target_that_forks_answers_once(project, files, loading):
    with closing(opened(project, "t.py", PYTHON + loading, side_effects=True)) as target:
        instance = target.start()
        assert [instance.call(Case([], "os.fork()")).result for _ in range(9)] == [[]] * 9
        assert instance.restarts == 0

"""A target loads as it does in its project."""

import os
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from onehead.checking.case import Case
from onehead.core.errors import CouldNotCheck
from project import ROOT, missing, need
from single_calls import opened

MONOREPO = {
    "tsconfig.json": '{"compilerOptions": {"paths": {"~/*": ["./wrong/*"]}}}',
    "wrong/word.ts": "export const word = 'the wrong one';",
    "configs/base.json": """\ufeff{ // "A comment"
        "compilerOptions": {"paths": {
          "~/*": ["./none/*", "../app/src/*"], /* in order */
          "~/deep/*": ["../app/other/*"], "lib": ["../lib/index.ts"],
        },},
    }""",
    "app/tsconfig.json": '{"files": [], "references": [{"path": "./tsconfig.app.json"}]}',
    "app/tsconfig.app.json": '{"extends": ["../configs/base"]}',
    "app/src/word.ts": "export const word = <string>'own'; export enum Role { User }",
    "app/src/data.json": '{"word": "json"}',
    "app/src/plain.tsx": "export const plain: string = 'tsx';",
    "app/src/old.ts": "const old: string = 'commonjs'; module.exports = { old };",
    "app/other/folder/index.ts": "export const deep = <T>(value: T) => value;",
    "lib/tsconfig.json": '{"compilerOptions": {"baseUrl": "src"}}',
    "lib/index.ts": "export { lib } from 'inner';",
    "lib/src/inner.ts": "export const lib = 'lib';",
}
TYPESCRIPT = """
    import { basename } from "path";
    import { word } from "~/word.js";
    import { deep } from "~/deep/folder";
    import { lib } from "lib";
    import { plain } from "./plain";
    import data from "./data.json";
    const { old } = require("./old");
    export const build = (messages: unknown[], block: string) =>
      block ? require("fs").rmSync(block)
        : [word, deep("deep"), lib, plain, data.word, old, basename(__dirname)];
"""


@pytest.fixture(params=["jiti", "tsx", "Node alone"])
def loader(request, project, monkeypatch):
    if request.param == "Node alone":
        use_node(monkeypatch, is_new=True)
    elif (installed := ROOT / ".cache" / request.param / "node_modules").is_dir():
        project.folder.joinpath("node_modules").mkdir()
        project.folder.joinpath("node_modules", request.param).symlink_to(installed / request.param)
    else:
        missing(f"needs npm install --prefix .cache/{request.param} {request.param}")
    return request.param


def use_node(monkeypatch, is_new):
    probe = "process.exit(require('module').registerHooks ? 0 : 1)"
    for node in (Path(need("node")), *(ROOT / ".cache").glob("node*/bin/node")):
        if (subprocess.run([node, "-e", probe]).returncode == 0) == is_new:
            return monkeypatch.setenv("PATH", str(node.parent))
    return missing(f"needs a Node {'from' if is_new else 'before'} 22.15")


def result_of(project, file, source):
    with closing(opened(project, file, source)) as target:
        return target.start().call(Case([], "")).result


@pytest.mark.slow
def test_tsx_keeps_the_compilers_options_on_a_new_node(project, monkeypatch):
    use_node(monkeypatch, is_new=True)
    project.folder.joinpath("node_modules").symlink_to(ROOT / ".cache/tsx/node_modules")
    options = '"jsxFactory": "tag", "paths": {"my": ["./src/view.tsx"]}'
    project.write("tsconfig.json", f'{{"compilerOptions": {{{options}}}}}')
    project.write("package.json", '{"type": "module"}')
    project.write("src/view.tsx", "const tag = (name: string) => name; export const word = <b />;")
    source = "import { word } from 'my'; export const build = () => [word];"
    assert result_of(project, "t.ts", source) == ["b"]


def test_typescript_follows_the_tsconfig_of_each_file(project, loader):
    for name, text in MONOREPO.items():
        project.write(name, text)
    with closing(opened(project, "app/src/t.ts", TYPESCRIPT)) as target:
        instance = target.start()
        result = instance.call(Case([], "")).result
        stopped = instance.call(Case([], "lib")).stopped
    assert result == ["own", "deep", "lib", "tsx", "json", "commonjs", "src"]
    assert stopped == f"{os.path.normpath('app/src/t.ts')}:9 tried to delete lib"
    assert not project.folder.joinpath("node_modules/.cache").exists()


@pytest.mark.slow
def test_a_year_that_is_frozen_at_import_is_found_under_each_loader(project, loader):
    source = """
        const year: number = new Date().getFullYear();
        export const build = (all: unknown[]) => [{ role: "system", content: `${year}` }, ...all];
    """
    project.write("t.ts", source)
    outcome = project.check("t.ts:build", "--profile", "openai", "--no-block", PYTHONHASHSEED="0")
    assert outcome.having("fail") == ["stable-head"]
    assert "not_tried" not in outcome["stable-head"]


def test_an_alias_wins_over_a_stale_build(project, loader):
    project.write("tsconfig.json", '{"compilerOptions": {"paths": {"@my/*": ["./src/*"]}}}')
    project.write("src/lib.ts", "export const age = 'fresh';")
    project.write("node_modules/@my/lib/index.js", "exports.age = 'stale';")
    source = "import { age } from '@my/lib'; export const build = () => [age];"
    assert result_of(project, "t.ts", source) == ["fresh"]


FRESH, STALE = "export const word: string = 'fresh';", "exports.word = 'stale';"
TO_THE_SOURCE = '{"compilerOptions": {"paths": {"my": ["${configDir}/src/my.ts"]}}}'
AS_TSC_RESOLVES = {
    "a stale build beside the source": ("./x.js", {"x.ts": FRESH, "x.js": STALE}),
    "the same with no ending": ("./x", {"x.ts": FRESH, "x.js": STALE}),
    "the same for a module": ("./x.mjs", {"x.mts": FRESH, "x.mjs": "export const word = 1;"}),
    "the same in a folder": ("./x", {"x/index.ts": FRESH, "x/index.js": STALE}),
    "a script with a declaration": (
        "./x.mjs",
        {"x.mjs": "export const word = 'fresh';", "x.d.mts": "export const word: string;"},
    ),
    "paths that are null": (
        "./x",
        {"x.ts": FRESH, "tsconfig.json": '{"compilerOptions": {"paths": null, "baseUrl": "."}}'},
    ),
    "a shim for a package": (
        "my",
        {
            "tsconfig.json": '{"compilerOptions": {"paths": {"my": ["./my.d.ts"]}}}',
            "my.d.ts": "export declare const word: string;",
            "node_modules/my/index.js": "exports.word = 'fresh';",
        },
    ),
    "an alias for a package's folder": (
        "my",
        {
            "tsconfig.json": '{"compilerOptions": {"paths": {"my": ["./libs/my"]}}}',
            "libs/my/package.json": '{"type": "module", "main": "./src/main.js"}',
            "libs/my/src/main.ts": FRESH,
        },
    ),
    "a base with comments": (
        "my",
        {
            "tsconfig.json": '{"extends": "./base.jsonc"}',
            "base.jsonc": TO_THE_SOURCE,
            "src/my.ts": FRESH,
        },
    ),
    "a base that a package names": (
        "my",
        {
            "tsconfig.json": '{"extends": "@our/config"}',
            "node_modules/@our/config/package.json": '{"tsconfig": "./strict.json"}',
            "node_modules/@our/config/strict.json": TO_THE_SOURCE,
            "src/my.ts": FRESH,
        },
    ),
    "a base that a package exports": (
        "my",
        {
            "tsconfig.json": '{"extends": "config/base"}',
            "node_modules/config/package.json": '{"exports": {"./base": {"types": "./a.json"}}}',
            "node_modules/config/base.json": "{}",
            "node_modules/config/a.json": TO_THE_SOURCE,
            "src/my.ts": FRESH,
        },
    ),
    "a base that is not there yet": ("./x", {"x.ts": FRESH, "tsconfig.json": '{"extends": "./a"}'}),
    "the part of a solution that includes the file": (
        "my",
        {
            "tsconfig.json": '{"files": [], "references": [{"path": "a"}, {"path": "c/b.json"}]}',
            "a": '{"include": ["web"], "compilerOptions": {"paths": {"my": ["./x.js"]}}}',
            "c/b.json": '{"include": ["../*.ts"], "compilerOptions": {"baseUrl": "../src"}}',
            "x.js": STALE,
            "src/my.ts": FRESH,
        },
    ),
    "a source behind a script": (
        "./y.mjs",
        {"y.mjs": "export * from './x.mjs';", "x.mts": FRESH, "x.mjs": "export const word = 1;"},
    ),
    "folders that count as one": (
        "./x",
        {"tsconfig.json": '{"compilerOptions": {"rootDirs": [".", "made"]}}', "made/x.ts": FRESH},
    ),
    "a suffix for the platform": (
        "./x",
        {
            "tsconfig.json": '{"compilerOptions": {"moduleSuffixes": [".server", ""]}}',
            "x.server.ts": FRESH,
            "x.ts": "export const word = 1;",
        },
    ),
    "a script before a folder, for a bundler": (
        "./lib/x",
        {
            "tsconfig.json": '{"compilerOptions": {"moduleResolution": "Bundler"}}',
            "lib/package.json": '{"type": "module"}',
            "lib/x.js": "export const word = 'fresh';",
            "lib/x/index.ts": "export const word = 1;",
        },
    ),
    "a source in a later place": (
        "my",
        {
            "tsconfig.json": '{"compilerOptions": {"paths": {"my": ["./a/x", "./b/x"]}}}',
            "a/x.js": STALE,
            "b/x.ts": FRESH,
        },
    ),
    "an alias for a package that is CommonJS": (
        "my",
        {"tsconfig.json": TO_THE_SOURCE, "src/package.json": "{}", "src/my.ts": FRESH},
    ),
    "an alias in a script": (
        "./x.mjs",
        {"x.mjs": "export { word } from 'my';", "tsconfig.json": TO_THE_SOURCE, "src/my.ts": FRESH},
    ),
}


@pytest.mark.parametrize("kind", ["commonjs", pytest.param("module", marks=pytest.mark.slow)])
@pytest.mark.parametrize(("name", "files"), AS_TSC_RESOLVES.values(), ids=AS_TSC_RESOLVES)
def test_an_import_resolves_as_tsc_resolves_it(project, loader, kind, name, files):
    for path, text in (files | {"package.json": f'{{"type": "{kind}"}}'}).items():
        project.write(path, text)
    source = f"import {{ word }} from '{name}'; export const build = () => [word];"
    assert result_of(project, "t.ts", source) == ["fresh"]


LIBRARY = {"lib/src/x.ts": FRESH, "lib/dist/x.js": STALE}


@pytest.mark.parametrize(
    ("file", "name", "manifest"),
    [
        ("lib/t.ts", "#x", '"imports": {"#*": "./dist/*.js"}'),
        ("lib/t.ts", "lib", '"name": "lib", "exports": "./dist/x.js"'),
        ("t.ts", "lib", '"types": "src/x.ts", "main": "dist/x.js"'),
        ("t.ts", "lib/x", '"exports": {"./*": {"ours": "./src/*.ts", "default": "./dist/*.js"}}'),
    ],
)
def test_a_package_of_the_project_gives_its_source(project, loader, file, name, manifest):
    options = '"outDir": "lib/dist", "rootDir": "lib/src", "customConditions": ["ours"]'
    project.write("tsconfig.json", f'{{"compilerOptions": {{{options}}}}}')
    for path, text in (LIBRARY | {"lib/package.json": f"{{{manifest}}}"}).items():
        project.write(path, text)
    project.folder.joinpath("node_modules").mkdir(exist_ok=True)
    project.folder.joinpath("node_modules/lib").symlink_to("../lib")
    source = f"import {{ word }} from '{name}'; export const build = () => [word];"
    assert result_of(project, file, source) == ["fresh"]


def test_an_outer_tsconfig_hides_no_installed_package(project, loader):
    project.write("tsconfig.json", '{"compilerOptions": {"baseUrl": "."}}')
    project.write("config.js", STALE)
    project.write("app/tsconfig.json", "{}")
    project.write("node_modules/config/index.js", "exports.word = 'fresh';")
    source = "import { word } from 'config'; export const build = () => [word];"
    assert result_of(project, "app/t.ts", source) == ["fresh"]


def test_a_computed_name_gives_the_source(project, loader):
    project.write("x.ts", FRESH)
    project.write("x.js", STALE)
    source = "export const build = () => ['x'].map((name) => require(`./${name}.js`).word);"
    assert result_of(project, "t.cts", source) == ["fresh"]


def test_a_module_imports_from_a_package_that_is_commonjs(project, loader):
    project.write("x.ts", FRESH)
    source = "import { word } from './x.js'; export const build = () => [word];"
    assert result_of(project, "t.mts", source) == ["fresh"]


def test_jsx_loads_or_says_what_it_needs(project, loader):
    project.write("view.tsx", "export const View = () => <b>x</b>, word = 'w';")
    source = "import { word } from './view'; export const build = () => [word];"
    if loader != "Node alone":
        assert result_of(project, "t.ts", source) == ["w"]
        return
    with pytest.raises(CouldNotCheck, match=r"(?s)view\.tsx.*install --save-dev jiti"):
        result_of(project, "t.ts", source)


def test_a_virtual_module_gets_the_advice_to_bundle(project, loader):
    with pytest.raises(CouldNotCheck, match=r"(?s)\$app.*esbuild"):
        result_of(project, "t.ts", "import '$app/environment';")


def test_an_old_node_asks_for_jiti(project, monkeypatch):
    use_node(monkeypatch, is_new=False)
    with pytest.raises(CouldNotCheck, match="npm install --save-dev jiti"):
        result_of(project, "t.ts", "")


@pytest.mark.parametrize(
    ("file", "word", "others"),
    [
        ("a/t.py", "from .w import W", {"a/w.py": "W = 1"}),
        ("a/b/t.py", "from ..w import W", {"a/w.py": "W = 1", "a/b/__init__.py": ""}),
        ("a/b/t.py", "from .w import W", {"a/b/w.py": "from ..v import W", "a/v.py": "W = 1"}),
        ("libs/firm/b/t.py", "from firm.w import W", {"libs/firm/w.py": "W = 1"}),
        ("json/t.py", "from .w import W", {"json/w.py": "W = 1"}),
        ("my.app/t.py", "from . import w; W = w.W", {"my.app/w.py": "W = 1"}),
        ("a/t.py", "from w import W", {"a/w.py": "W = 1"}),
    ],
)
def test_a_file_in_a_namespace_package_loads_by_its_path(project, file, word, others):
    for name, text in others.items():
        project.write(name, text)
    assert result_of(project, file, f"{word}\nbuild = lambda messages, block: [W]") == [1]


def test_a_relative_import_may_wait_for_the_call(project):
    project.write("a/w.py", "W = 1")
    source = "def build(messages, block):\n    from .w import W\n    return [W]"
    assert result_of(project, "a/t.py", source) == [1]

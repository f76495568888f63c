import json
import sys
from pathlib import Path

import pytest

from agent_runs import probe, tiny
from onehead.core.errors import CouldNotCheck
from onehead.core.files import read_json
from onehead.wire.probing.recipe import SHIPPED, Recipe, load_recipe, prepared

URL = "http://127.0.0.1:1"


def written(folder, **fields):
    recipe = {"format": 1, "command": [sys.executable], **fields}
    (folder / "host.json").write_text(json.dumps(recipe))
    return "host.json"


def test_the_shipped_recipes_fit_the_schema():
    programs = {path.stem: read_json(path, "recipe")["command"][0] for path in SHIPPED.iterdir()}
    assert programs == {n: n for n in ("claude", "codex", "gemini", "opencode", "pi", "qwen")}


def test_a_recipe_runs_in_a_home_that_is_thrown_away(tmp_path):
    name = written(
        tmp_path,
        command=[sys.executable, "{arguments}", "{prompt}", "{other}"],
        environment={"HOST_DIR": "{state}/host"},
        files={"host/models.json": {"url": "{url}/v1"}, "notes": "{not ours}"},
    )
    with prepared(load_recipe(name, ["-e", "a b"], tmp_path), URL, tmp_path) as launch:
        home = Path(launch.environment["HOME"])
        assert Path(launch.environment["HOST_DIR"]) == home / "host"
        assert json.loads((home / "host/models.json").read_text()) == {"url": f"{URL}/v1"}
        assert (home / "notes").read_text() == "{not ours}"
        assert launch.command("hi {url}")[1:] == ["-e", "a b", "hi {url}", "{other}"]
    assert not home.exists()


def test_a_bare_command_keeps_the_users_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    with prepared(Recipe(["agent", "--url={url}"]), URL, tmp_path) as launch:
        assert launch.environment["HOME"] == str(tmp_path)
        assert launch.command() == ["agent", f"--url={URL}"]


def test_the_users_words_reach_the_agent(tmp_path):
    report = probe(["forgets"], tmp_path, agent=written(tmp_path, command=tiny()))
    assert report["history-intact"].status == "fail"


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"format": 2}, "Upgrade onehead"),
        ({"enviroment": {}}, "Did you mean environment"),
        ({"command": []}, "command"),
        ({"environment": {"A=B": "c"}}, "A=B"),
        ({"files": {"../escape": ""}}, "outside its home"),
        ({"files": {"/escape": ""}}, "outside its home"),
        ({"command": ["onehead-no-such-host"], "install": "get it"}, "Install it with: get it"),
    ],
)
def test_a_bad_recipe_is_refused(tmp_path, fields, words):
    with pytest.raises(CouldNotCheck, match=words):
        load_recipe(written(tmp_path, **fields), [], tmp_path)


@pytest.mark.parametrize(
    ("name", "words"), [("pie", "Did you mean pi"), ("a.json", "could not read")]
)
def test_a_missing_recipe_is_refused(tmp_path, name, words):
    with pytest.raises(CouldNotCheck, match=words):
        load_recipe(name, [], tmp_path)

"""A row of `Options` is all that a flag needs, and a target's secrets are its own."""

import pytest

import onehead
from onehead.cli import onehead as command_line
from onehead.core.masking import mask
from onehead.core.options import flags
from onehead.gate.config import schema
from onehead_reference import with_system_block


@pytest.mark.parametrize("command", ["check", "probe", "audit"])
def test_each_row_is_a_flag_and_a_key_in_both_spellings(command):
    typed = {option.opts[0] for option in command_line.commands[command].params}
    keys = schema()["properties"][command]["additionalProperties"]["properties"]
    for flag in flags(command):
        assert f"--{flag.name}" in typed
        assert {flag.name, flag.key} <= keys.keys()


def test_a_mistyped_argument_is_named():
    with pytest.raises(TypeError, match="Did you mean profile"):
        onehead.conformance(with_system_block, profil="openai")


def test_one_targets_secret_is_not_hidden_in_the_next_report(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    project.write(".env", "DB_PASSWORD=plumtree")
    with pytest.raises(AssertionError, match=r"no \[hidden\]"):
        onehead.conformance(
            lambda m, b: int(f"no {'PLUMTREE'.lower()}"), examples=0, profile="exact"
        )
    assert mask("a plumtree") == "a plumtree"

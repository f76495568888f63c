import ast
import json
import sys
from datetime import datetime
from pathlib import Path

import pytest

import onehead_reference
from onehead_reference import is_blank, stamp, system_block_message, with_system_block

FOLDER = Path(__file__).parents[2] / "spec/vectors"
EXACT, STAMP = (json.loads((FOLDER / name).read_bytes()) for name in ("exact.json", "stamp.json"))


@pytest.mark.parametrize("vector", EXACT["vectors"], ids=lambda vector: vector["name"])
def test_vector(vector):
    assert with_system_block(vector["messages"], vector["block"]) == vector["result"]


def test_the_head_has_these_bytes():
    expected = '{"role": "user", "content": "[SYSTEM_INSTRUCTIONS]\\n\\n x ", "timestamp": 0}'
    assert json.dumps(system_block_message(" x ")) == expected


def test_25_code_points_are_blank_and_strip_differs_on_six():
    points = [chr(point) for point in range(sys.maxunicode + 1)]
    blank = {point for point in points if is_blank(point)}
    stripped = {point for point in points if not point.strip()}
    assert len(blank) == 25
    assert blank ^ stripped == set("\ufeff\x1c\x1d\x1e\x1f\x85")


def test_the_messages_are_shared_and_the_list_is_not():
    messages = [{"role": "user"}]
    result = with_system_block(messages, None)
    assert result is not messages
    assert result[0] is messages[0]


@pytest.mark.parametrize("vector", STAMP["vectors"], ids=lambda vector: vector["name"])
def test_stamp(vector):
    assert stamp(vector["text"], datetime.fromisoformat(vector["received_at"])) == vector["result"]


def test_stamp_refuses_a_time_without_a_zone():
    with pytest.raises(ValueError, match=r"^received_at needs a time zone, as in datetime\.now"):
        stamp("text", datetime(2026, 7, 10))


def test_only_the_standard_library_is_imported():
    tree = ast.parse(Path(onehead_reference.__file__).read_text("utf-8"))
    names = {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    names |= {a.name for node in ast.walk(tree) if isinstance(node, ast.Import) for a in node.names}
    assert names
    assert {name.split(".")[0] for name in names} <= sys.stdlib_module_names

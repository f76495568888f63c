import pytest
from hypothesis import given, seed
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from onehead.core.errors import CouldNotCheck
from onehead.wire.probing.samples import sample_object
from onehead.wire.probing.tools import real_tools
from project import quick

LEAVES = [
    {},
    {"type": "string", "minLength": 9},
    {"type": "string", "maxLength": 2},
    {"type": "string", "format": "date"},
    {"type": ["null", "integer"], "minimum": 7},
    {"type": "integer", "exclusiveMaximum": -3},
    {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
    {"type": "boolean"},
    {"enum": ["c", "f"]},
    {"const": 4},
    {"$ref": "#/$defs/unit"},
]


def objects(inner):
    properties = st.dictionaries(st.sampled_from("abc"), inner, max_size=3)
    return properties.map(lambda p: {"type": "object", "properties": p, "required": list(p)})


def containers(inner):
    return st.one_of(
        objects(inner),
        inner.map(lambda item: {"type": "array", "items": item, "minItems": 2}),
        inner.map(lambda item: {"anyOf": [{"type": "null"}, item]}),
    )


@seed(0)
@quick(100)
@given(objects(st.recursive(st.sampled_from(LEAVES), containers, max_leaves=4)))
def test_a_sample_fits_its_schema(schema):
    schema |= {"$defs": {"unit": {"enum": [1, 2]}}}
    validator = Draft202012Validator(schema, format_checker=Draft202012Validator.FORMAT_CHECKER)
    validator.validate(sample_object(schema, "text"))


def test_optional_properties_are_left_out_and_geminis_capitals_are_read():
    properties = {"days": {"type": "INTEGER"}, "force": {"type": "BOOLEAN"}}
    schema = {"type": "OBJECT", "properties": properties, "required": ["days"]}
    assert sample_object(schema, "text") == {"days": 1}


def test_a_schema_that_requires_itself_comes_to_an_end():
    schema = {"properties": {"next": {"$ref": "#"}}, "required": ["next"]}
    assert "next" in sample_object(schema, "text")["next"]


@pytest.mark.parametrize("flag", ["", "={}", "read=", "read={", "read=[]", "read=README.md"])
def test_a_bad_tool_flag_is_refused_with_an_example(flag):
    with pytest.raises(CouldNotCheck, match="For example"):
        real_tools([flag])

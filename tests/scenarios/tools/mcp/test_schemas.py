import json

from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from scenarios.tools.mcp.schemas import sanitize_schema

KEYWORDS = st.sampled_from(
    "type required enum const properties items prefixItems anyOf oneOf allOf not additionalProperties "  # noqa: SIM905
    "patternProperties pattern minimum maxLength description $ref $defs $schema a".split()
)
LEAVES = st.sampled_from([None, True, False, -1, 2, 0.5, "string", "object", "a", "(", "#", "#/$defs/a", "other.json"])
ANYTHING = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYWORDS, inner, max_size=4)
)


def accepts(schema, arguments):
    return Draft202012Validator(sanitize_schema(schema)).is_valid(arguments)


@settings(max_examples=30)
@given(st.dictionaries(KEYWORDS, ANYTHING, max_size=5), ANYTHING)
def test_any_schema_becomes_one_that_is_valid_and_stays_as_it_is(schema, value):
    plain = sanitize_schema({**schema, "properties": {"a": schema}})
    Draft202012Validator.check_schema(plain)
    assert accepts(plain, {"a": value}) in (True, False)
    assert sanitize_schema(plain) == plain


def test_references_are_written_out_and_remote_or_circular_ones_allow_anything():
    room = {"type": "object", "required": ["beds"], "properties": {"next": {"$ref": "#/$defs/a~1room"}}}
    properties = {"room": {"$ref": "#/$defs/a~1room", "description": "D"}, "far": {"$ref": "other.json#/x"}}
    plain = sanitize_schema({"$defs": {"a/room": room}, "properties": properties})
    assert plain["properties"] == {"room": {**room, "properties": {"next": {}}, "description": "D"}, "far": {}}


def test_references_that_multiply_stay_small():
    definitions = {str(level): {"anyOf": [{"$ref": f"#/$defs/{level + 1}"}] * 50} for level in range(50)}
    assert len(json.dumps(sanitize_schema({"$defs": definitions, "properties": {"a": {"$ref": "#/$defs/0"}}}))) < 50_000


def test_a_pattern_is_told_to_the_agent_and_never_run():
    plain = sanitize_schema({"properties": {"a": {"type": "string", "pattern": r"^\p{L}+$"}}})
    assert plain["properties"]["a"] == {"type": "string", "description": r"Must match the pattern ^\p{L}+$"}


def test_what_is_left_out_refuses_nothing_that_the_server_takes():
    either = {"oneOf": [{"pattern": "^a"}, {"pattern": "^b"}]}
    pair = {"prefixItems": [{"type": "string"}], "items": {"type": "integer"}}
    schema = {"properties": {"a": either, "b": pair}, "patternProperties": {"^x": {}}, "additionalProperties": False}
    arguments = {"a": "apple", "b": ["one", 2], "x1": 3}
    assert Draft202012Validator(schema).is_valid(arguments)
    assert accepts(schema, arguments)

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plumbing.json_input import BadJSON, read_json, read_loose_json

ANY_TEXT = st.text(st.characters() | st.sampled_from("\x00\ud800\udfff"), max_size=8)


def nested(text):
    return st.recursive(st.none() | st.integers() | text, lambda inner: st.lists(inner) | st.dictionaries(text, inner))


@given(nested(ANY_TEXT))
def test_whatever_is_read_can_be_stored(value):
    stored = json.dumps(read_json(json.dumps(value)), ensure_ascii=False).encode()
    assert b"\\u0000" not in stored


@given(nested(st.text(st.characters(codec="utf-8", exclude_characters="\x00"), max_size=8)))
def test_ordinary_json_is_unchanged(value):
    assert read_json(json.dumps(value)) == value


@given(st.binary(max_size=30) | st.text('[]{}",:1e-\\u', max_size=30))
def test_anything_else_is_refused_with_a_reason(raw):
    try:
        outcome = json.dumps(read_json(raw), allow_nan=False)
    except BadJSON as error:
        outcome = str(error)
    assert outcome


@pytest.mark.parametrize("text", ["{'a': ['é',],}", 'Here:\n```json\n{a: ["é"]}\n```\nAnything else?', '{"a": ["é"'])
def test_loose_json_is_repaired(text):
    assert read_loose_json(text) == {"a": ["é"]}


@pytest.mark.parametrize("text", ["", "I cannot help.", "[" * 5000, '{"a": 1e999,}'], ids=range(4))
def test_loose_json_that_holds_nothing_storable_is_refused(text):
    with pytest.raises(BadJSON):
        read_loose_json(text)

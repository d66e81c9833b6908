import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plumbing.text import fold, storable, storable_json, wire_name

any_text = st.text(st.characters(exclude_categories=()))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Ação", "AÇÃO"),
        ("preço", "preco"),
        ("preço", unicodedata.normalize("NFD", "preço")),
        ("Straße", "STRASSE"),
        ("İstanbul", "istanbul"),
        ("ΟΔΌΣ", "οδος"),
        ("ｗｉｆｉ", "wifi"),
        ("re\u200bser\u00adva", "reserva"),
        ("❤️", "❤"),
    ],
)
def test_fold_makes_spellings_equal(one, other):
    assert fold(one) == fold(other)


@pytest.mark.parametrize(("one", "other"), [("かき", "かぎ"), ("мои", "мой"), ("ข้าว", "ขาว"), ("कम", "काम")])
def test_fold_keeps_marks_that_make_another_letter(one, other):
    assert fold(one) != fold(other)


@given(st.text(st.characters(max_codepoint=0x24F)))
def test_folding_latin_text_twice_changes_nothing(text):
    assert fold(fold(text)) == fold(text)


def test_storable_replaces_only_what_a_database_refuses():
    assert storable("a\x00b\ud83d مرحبا 👍") == "a\ufffdb\ufffd مرحبا 👍"


def test_storable_json_reaches_keys_and_nested_values():
    assert storable_json({"k\x00": [("\udc00", 1), None]}) == {"k\ufffd": [["\ufffd", 1], None]}


@given(any_text)
def test_storable_text_encodes_and_keeps_its_length(text):
    assert b"\x00" not in storable(text).encode()
    assert len(storable(text)) == len(text)


def test_wire_name_keeps_a_safe_name_and_tells_similar_ones_apart():
    assert wire_name("faq_lookup") == "faq_lookup"
    assert wire_name("Ação").startswith("acao-")
    assert wire_name("Ação") != wire_name("Açao")


@given(any_text)
def test_wire_name_is_always_safe(name):
    assert re.fullmatch(r"[A-Za-z0-9_-]{1,64}", wire_name(name))

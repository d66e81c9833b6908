from hypothesis import given
from hypothesis import strategies as st

from plumbing.diff import compare_texts
from scenarios.history import compare_scenarios
from scenarios.models import Scenario

texts = st.lists(st.sampled_from(["a", "de", "diária", " ", "  ", "\n", "\r\n", "房间", "x" * 150]), max_size=30).map(
    "".join
)


def changed(pieces):
    return [(piece.kind, piece.text.strip()) for piece in pieces if piece.kind in ("added", "removed")]


@given(texts, texts)
def test_the_pieces_make_up_both_texts(old, new):
    pieces = compare_texts(old, new)
    assert "".join(piece.text for piece in pieces if piece.kind != "added") == old
    assert "".join(piece.text for piece in pieces if piece.kind != "removed") == new


def test_one_word_in_a_long_text_is_shown_with_a_little_around_it():
    filler = " ".join(f"regra{number}" for number in range(5000))
    pieces = compare_texts(f"{filler} custa 90 reais {filler}", f"{filler} custa 120 reais {filler}")
    assert changed(pieces) == [("removed", "90"), ("added", "120")]
    assert sum(len(piece.text) for piece in pieces if piece.kind != "folded") < 300


def test_only_fields_that_differ_are_listed():
    old = Scenario(name="A", instructions="Oi", keywords=["um", "dois"], priority=1)
    new = Scenario(name="A", instructions="Oi", keywords=["dois", "três"], priority=0)
    assert {change.name: changed(change.pieces) for change in compare_scenarios(old, new)} == {
        "keywords": [("removed", "um"), ("added", "três")],
        "priority": [("removed", "1"), ("added", "0")],
    }
    assert [change.name for change in compare_scenarios(None, new)] == ["name", "instructions", "keywords"]

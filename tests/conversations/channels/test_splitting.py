import pytest
from hypothesis import given
from hypothesis import strategies as st

from conversations.channels.splitting import split_text

FAMILY = "👨‍👩‍👧"


@pytest.mark.parametrize(
    ("text", "limit", "parts"),
    [
        (" cabe\n", 10, [" cabe\n"]),
        (" \n", 10, []),
        ("um dois\n\ntrês\nquatro cinco", 18, ["um dois", "três\nquatro cinco"]),
        ("um dois\ntrês. quatro", 16, ["um dois", "três. quatro"]),
        ("Um dois. Três quatro", 16, ["Um dois.", "Três quatro"]),
        ("Com o Dr. Rui e Ana", 16, ["Com o Dr. Rui e", "Ana"]),
        ("um dois três", 7, ["um dois", "três"]),
        ("custa R$ 180", 10, ["custa", "R$ 180"]),
        ("veja https://e.com/a.b?c=1 hoje", 24, ["veja", "https://e.com/a.b?c=1", "hoje"]),
        ("veja:https://e.com/abc", 18, ["veja:", "https://e.com/abc"]),
        ("你好。请问几点", 5, ["你好。", "请问几点"]),
        (FAMILY * 2, 8, [FAMILY, FAMILY]),
        ("🇧🇷🇵🇹", 3, ["🇧🇷", "🇵🇹"]),
        ("👍🏽👍🏽", 3, ["👍🏽", "👍🏽"]),
        ("abe\u0301", 3, ["ab", "e\u0301"]),
        ("abcdefg", 3, ["abc", "def", "g"]),
    ],
)
def test_cuts_at_the_most_natural_place(text, limit, parts):
    assert split_text(text, limit) == parts


def test_a_limit_below_one_is_refused():
    with pytest.raises(ValueError, match="at least 1"):
        split_text("a", 0)


@given(st.text("ab .!\n\u00a0\u200d\u0301🇧👍🏽。", max_size=80), st.integers(1, 20))
def test_parts_fit_and_nothing_is_lost(text, limit):
    parts = split_text(text, limit)
    assert all(part.strip() and len(part) <= limit for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())

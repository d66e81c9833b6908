import re
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guardrails.languages import WORD_EDGE
from guardrails.text import WORD, split_words
from guardrails.text.prefilter import Prefilter

PATTERNS = [r"(?<![a(])b(?!\)|(?:a))", r"\ba\w{1,2}\b", r"^[^\w\n]{0,2}a$", r"[\w ]b\Z", r"a\s\d{2}", r"\(?=[(]"]


@pytest.mark.parametrize("pattern", PATTERNS)
@given(text=st.text(st.sampled_from("ab ()=\n1٣ß😊\u2003"), max_size=8))
def test_the_prefilter_loses_no_match(pattern, text):
    expression = re.compile(pattern, re.MULTILINE)
    sifted = [found.span() for _name, found in Prefilter([("only", expression)]).matches(text)]
    assert sifted == [found.span() for found in expression.finditer(text)]


@pytest.mark.parametrize("phrase", ["a", "1", "_", "B", r"\(", "ß", "b", "$"])
def test_a_phrase_is_found_at_every_kind_of_word_edge(phrase):
    expression = re.compile(WORD_EDGE + phrase, re.MULTILINE)
    prefilter = Prefilter([("only", expression)])
    for text in map("".join, product("ab1_B(ß \n", repeat=3)):
        sifted = [found.span() for _name, found in prefilter.matches(text)]
        assert sifted == [found.span() for found in expression.finditer(text)], text


@given(text=st.text(st.characters(max_codepoint=127)) | st.text())
def test_words_are_split_as_the_expression_finds_them(text):
    assert split_words(text) == WORD.findall(text)

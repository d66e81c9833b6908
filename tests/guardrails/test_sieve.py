import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guardrails.sieve import Sieve

PATTERNS = [r"(?<![a(])b(?!\)|(?:a))", r"\ba\w{1,2}\b", r"^[^\w\n]{0,2}a$", r"[\w ]b\Z", r"a\s\d{2}", r"\(?=[(]"]


@pytest.mark.parametrize("pattern", PATTERNS)
@given(text=st.text(st.sampled_from("ab ()=\n1٣ß😊\u2003"), max_size=8))
def test_the_sieve_loses_no_match(pattern, text):
    expression = re.compile(pattern, re.MULTILINE)
    sifted = [found.span() for _name, found in Sieve([("only", expression)]).matches(text)]
    assert sifted == [found.span() for found in expression.finditer(text)]

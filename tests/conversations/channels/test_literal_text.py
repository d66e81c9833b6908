"""Text that must reach the customer with every sign in it."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from conversations.channels.formatting import render, render_html, render_parts

COMMONMARK = MarkdownIt().enable(["table", "strikethrough"])
PIECES = [*"*_`~\\[]()<>#+-=|:!&;.1aé\t", *"  \n\n", "**", "    ", "&amp;", "<b>", "[a](b)", "[a]: b", "1. ", "---"]


def read_as_markdown(markdown):
    tokens = COMMONMARK.parse(markdown)
    assert {token.type for token in tokens} <= {"paragraph_open", "inline", "paragraph_close"}
    inlines = [child for token in tokens for child in token.children or []]
    assert {child.type for child in inlines} <= {"text", "softbreak", "hardbreak"}
    return "".join(child.content for child in inlines)


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.sampled_from([50, 4096]))
@example("a | b\n-|-\n  * c\n a * b * c", 4096)
@example("*" * 120, 50)
def test_literal_text_survives_a_markdown_reader_and_fits(text, limit):
    parts = render_parts(text, "markdown", limit, is_literal=True)
    assert all(len(part) <= limit for part in parts)
    assert "".join("".join(map(read_as_markdown, parts)).split()) == "".join(text.split())


def test_ordinary_words_are_not_escaped():
    text = "Oi, Ana! 2 * 3 = 6, R$ 1.200,00 (à vista) - quarto #12.\nana_b@example.com https://example.com/a_b?x=1&y=2"
    assert render_parts(text, "markdown", 4096, is_literal=True) == [text]


@pytest.mark.parametrize("text", ["A senha é *Sol*2024*", "> 3 noites", "> R$ 200"])
def test_the_bots_markdown_keeps_these_signs_too(text):
    assert render(text, "whatsapp") == render(text, "plain") == text
    assert render_html(text) == f"<p>{text.replace('>', '&gt;')}</p>"

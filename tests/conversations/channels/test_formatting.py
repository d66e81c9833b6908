import re
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conversations.channels.formatting import render, render_html

VALUES = [
    "sol#2291",
    "a_b_c",
    "2*3*4",
    "x**y**z",
    "p!*q*#r",
    "p$_q_",
    "a~~b~~c",
    "a`b`c",
    "*praia2031*",
    "_praia2031_",
    r"C:\pasta\_nova",
    r"\\servidor\fotos",
    r"ab\*cd",
    "&#49;00",
    "&amp;",
    "a[0](b)",
    "ana_maria_s@example.com",
    "https://example.com/_a_/b*c*?a=1&copy=2#x_y_",
    "https://example.com/caf%C3%A9/ação_(1)",
]
PIECES = ["*", "**", "_", "~~", "`", "```", "# ", "> ", "- ", "3. ", "\n", "\n\n", " ", "|", "|-|-|\n", "\\", "[", "]"]
PIECES += ["(https://e.com)", "(javascript:x)", "<b>", "!", "&#55;", "12", "7", "word", '"', "\r\n", "\t"]
markup = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


class Page(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.text, self.tags = "", []
        self.feed(render_html(markdown))
        self.close()

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    @property
    def links(self):
        return [attrs["href"] for tag, attrs in self.tags if tag == "a"]


@pytest.mark.parametrize(
    ("source", "whatsapp", "plain"),
    [
        ("Para **quantas pessoas**?", "Para *quantas pessoas*?", "Para quantas pessoas?"),
        ("*leve* e __forte__", "_leve_ e *forte*", "leve e forte"),
        ("***os dois***", "_*os dois*_", "os dois"),
        ("de ~~R$ 90~~ por **R$ 70**/noite", "de ~R$ 90~ por *R$ 70*/noite", "de ~R$ 90~ por R$ 70/noite"),
        ("**Total:**R$ 9", "*Total:*R$ 9", "Total:R$ 9"),
        ("✅**Feito**", "✅*Feito*", "✅Feito"),
        ("**uma\noutra**", "*uma*\n*outra*", "uma\noutra"),
        ("## Os **preços** ##\ntexto", "*Os preços*\ntexto", "Os preços\ntexto"),
        ("## Tecle #", "*Tecle #*", "Tecle #"),
        ("* um\n  * **dois**", "• um\n  • *dois*", "• um\n  • dois"),
        ("> **Nota**\n> fim", "> *Nota*\n> fim", "> Nota\n> fim"),
        ("use `a **b**`", "use `a **b**`", "use a **b**"),
        ("```python\n**x**\n```\nfim", "```\n**x**\n```\nfim", "**x**\nfim"),
        ("```sol2291\n```", "```sol2291\n```", "sol2291"),
        ("[**Mapa**](https://e.com/a_b)", "*Mapa* (https://e.com/a_b)", "Mapa (https://e.com/a_b)"),
        ("[a@e.com](mailto:a@e.com) <https://e.com>", "a@e.com https://e.com", "a@e.com https://e.com"),
        ("![Foto](https://e.com/f.png)", "Foto (https://e.com/f.png)", "Foto (https://e.com/f.png)"),
        ("| A | B |\n|---|--:|\n| 1   | 2 | 3 |", "*A* | *B*\n1 | 2 | 3", "A | B\n1 | 2 | 3"),
        ("|A|B|\n|-|-|\n|1|2|\nSó  isso", "*A* | *B*\n1 | 2\nSó  isso", "A | B\n1 | 2\nSó  isso"),
        ("Total:**R$ 9**", "Total:*R$ 9*", "Total:R$ 9"),
        (r"\*assim\*", "*assim*", "*assim*"),
    ],
)
def test_markdown_is_converted_for_the_channel(source, whatsapp, plain):
    assert render(source, "whatsapp") == whatsapp
    assert render(source, "plain") == plain
    assert render(source, "markdown") == source


@pytest.mark.parametrize("format", ["whatsapp", "plain"])
@pytest.mark.parametrize(
    "text",
    [
        "linha um\nlinha dois  \r\n\n\n    recuada\n",
        "3. três\n7. sete\n7) sete\n007. agente",
        "2031. Foi o ano.",
        "- 10% hoje\n+ 55 11 4000",
        "5 * 3 = 15 * 1, <b>sim</b> & #1",
        "Total\n---\n~~~~~~\nfim",
        "[1]: https://e.com",
        "cartão **** 4412",
        "**1**5",
        "```",
        "#",
        "مرحبا \x00 \ud83d 👨‍👩‍👧",
    ],
)
def test_what_is_not_markup_is_unchanged(text, format):
    assert render(text, format) == text


@pytest.mark.parametrize("value", VALUES)
@pytest.mark.parametrize("frame", ["{}", "**Use** {} _já_.", "- {}", "# Use {}", "| a | b |\n|-|-|\n| {} | c |"])
def test_values_stay_intact(value, frame):
    source = frame.format(value)
    assert value in render(source, "whatsapp")
    assert value in render(source, "plain")
    assert value in Page(source).text


def test_an_address_inside_a_link_is_neither_decoded_nor_encoded():
    url = "https://e.com/ação_(1)?a=1&copy;=2&#49;"
    assert render(f"[ver]({url})", "plain") == f"ver ({url})"
    assert Page(f"[ver]({url})").links == [url]


@given(markup, st.sampled_from(["whatsapp", "plain"]))
def test_rendering_keeps_every_number_and_makes_none(source, format):
    text = render(source, format)
    assert re.findall(r"\d+", text) == re.findall(r"\d+", source)
    assert bool(text.strip()) == bool(source.strip())


@given(st.text("abç 12.,!?:()\n\t"))
def test_plain_prose_is_unchanged(text):
    assert render(text, "whatsapp") == text


def test_html_keeps_line_breaks_and_numbering():
    assert render_html("**a**\nb") == "<p><strong>a</strong><br>b</p>"
    assert render_html("3. a\n7. b") == '<ol><li value="3">a</li><li value="7">b</li></ol>'


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("<script>alert(1)</script>", "<script>alert(1)</script>"),
        ("[x](javascript:alert(1))", "[x](javascript:alert(1))"),
        ("+ 55 11 4000", "+ 55 11 4000"),
        ("007. agente", "007. agente"),
        ("|a|b|\n|-|-|\n|1|2|33|", "33"),
        (">" * 40 + " fundo", "fundo"),
        ("180.", "180."),
    ],
)
def test_html_shows_as_text_what_it_cannot_safely_convert(source, shown):
    assert shown in Page(source).text
    assert not Page(source).links


def test_html_links_bare_addresses_without_their_punctuation():
    page = Page("Veja (https://e.com/a_(b)), www.e.com. Ou a_b@e.com, [ligue](tel:+551140001000)!")
    assert page.links == ["https://e.com/a_(b)", "https://www.e.com", "mailto:a_b@e.com", "tel:+551140001000"]


def test_html_turns_an_image_into_a_link():
    assert render_html("![](https://e.com/f.png)") == (
        '<p><a href="https://e.com/f.png" rel="noopener noreferrer nofollow" target="_blank">'
        "https://e.com/f.png</a></p>"
    )


@given(markup)
def test_html_holds_only_harmless_tags(source):
    page = Page(source)
    for tag, attrs in page.tags:
        assert re.fullmatch("p|br|a|strong|em|s|code|pre|blockquote|[uo]l|li|h[1-6r]|table|thead|tbody|t[rhd]", tag)
        assert attrs.keys() <= {"href", "rel", "target", "value"}
    assert all(link.startswith("https://") for link in page.links)
    assert page.text.count("12") + sum("12" in attrs.get("value", "") for _, attrs in page.tags) >= ("12" in source)

"""Markdown as HTML that is safe to put in a page: every tag is ours, and nothing loads by itself."""

import re
from collections.abc import Iterator, Sequence
from html import escape

from markdown_it.token import Token

from conversations.channels.markdown import MAX_NESTING, fence_caption, parser

_ADDRESS = re.compile(
    r"""(?<![\w@.+-])(?:(?:https?://|www\.|mailto:|tel:(?=[+\d]))[^\s<>"“”«»\u3000-\u303f\uff00-\uffef]+
    |[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8})""",
    re.IGNORECASE | re.VERBOSE,
)
_MORE_THAN = re.compile(r"[-*\s]*>=? ?(?:[A-Z]{0,2}[$€£] ?)?\d")  # "> 3 nights" is no quotation.
_SAFE_SCHEME = re.compile(r"https?://|mailto:|tel:", re.IGNORECASE | re.ASCII)


def to_html(markdown: str) -> str:
    tokens = parser().parse(markdown)
    if lossy := sorted(set(_lossy_rules(tokens, re.split(r"\r\n|\r|\n", markdown)))):
        tokens = parser(*lossy).parse(markdown)
    if not any(token.content.strip() for token in tokens):  # Only markup, such as "-" or "180.".
        return f"<p>{_text(markdown.strip())}</p>" if markdown.strip() else ""
    return "".join(map(_block, tokens))


def literal_html(text: str) -> str:
    """Every character as typed, with addresses as links."""
    return f"<p>{''.join(_linked(text))}</p>"


def _lossy_rules(tokens: Sequence[Token], lines: Sequence[str]) -> Iterator[str]:
    """The block rules that would drop or alter some of this text, which is then better shown as written."""
    columns = 0
    for token in tokens:
        if token.level >= MAX_NESTING - 1:
            yield from ("list", "blockquote", "table")
        elif token.type == "list_item_open" and (token.markup == "+" or token.info.startswith("0")):
            yield "list"  # "+ 55 11…" would lose its sign, and "007." its zeros.
        elif token.type == "blockquote_open" and token.map and _MORE_THAN.match(lines[token.map[0]]):
            yield "blockquote"
        elif token.type == "table_open":
            columns = 0
        elif token.type == "th_open":
            columns += 1
        elif token.type == "tr_open" and token.map and columns:
            row = lines[token.map[0]].strip("> \t").removeprefix("|").removesuffix("|")
            if row.count("|") - row.count("\\|") >= columns:
                yield "table"


def _block(token: Token) -> str:
    if token.type == "inline":
        return "".join(_inline(token.children or []))
    if token.type == "fence":
        code = "\n".join(filter(None, [fence_caption(token.info, token.content), token.content]))
        return f"<pre><code>{escape(code)}</code></pre>"
    if token.type == "list_item_open" and token.info:
        return f'<li value="{int(token.info)}">'  # Or the browser would renumber.
    return "" if token.hidden else _tag(token)


def _inline(tokens: Sequence[Token]) -> Iterator[str]:
    in_link = False
    for index, token in enumerate(tokens):
        if token.type == "link_open":
            in_link = True
            url = str(token.attrs["href"])
            yield _anchor(url) + (escape(url) if tokens[index + 1].type == "link_close" else "")
        elif token.type == "link_close":
            in_link = False
            yield "</a>"
        elif token.type == "code_inline":
            yield f"<code>{escape(token.content)}</code>"
        elif token.type == "text":
            yield _text(token.content) if in_link else "".join(_linked(token.content))
        else:
            yield _tag(token)


def _tag(token: Token) -> str:
    return f"</{token.tag}>" if token.nesting < 0 else f"<{token.tag}>"


def _text(text: str) -> str:
    return escape(text, quote=False).replace("\n", "<br>")


def _linked(text: str) -> Iterator[str]:
    position = 0
    for found in _ADDRESS.finditer(text):
        address = _without_closing_punctuation(found[0])
        yield _text(text[position : found.start()]) + _anchor(address) + _text(address) + "</a>"
        position = found.start() + len(address)
    yield _text(text[position:])


def _without_closing_punctuation(address: str) -> str:
    unopened = {")": address.count(")") - address.count("("), "]": address.count("]") - address.count("[")}
    end = len(address)
    while (last := address[end - 1]) in ".,;:!?'’…" or unopened.get(last, 0) > 0:
        unopened[last] = unopened.get(last, 0) - 1
        end -= 1
    return address[:end]


def _anchor(address: str) -> str:
    if not _SAFE_SCHEME.match(address):
        address = ("https://" if address.lower().startswith("www.") else "mailto:") + address
    return f'<a href="{escape(address)}" rel="noopener noreferrer nofollow" target="_blank">'

"""Markdown, which is read as the HTML that it stands for."""

import re

from markdown_it import MarkdownIt

from plumbing.documents.html import parse_html
from plumbing.documents.html_walk import read_element
from plumbing.documents.passages import Item, Passage

_FRONT_MATTER = re.compile(r"---\n(?:[a-z_]+:.*\n(?:[ -] .*\n)*+)++---\n")
_TAG = re.compile(r"</(?:details|table|div|p|b|s|del|sup|a)>|<br ?/?>|<!--")
_TIMES = re.compile(r"(?<=\d)\*(?=\d)")
_TAB = re.compile(r"(?<=[^\s.*+-])\t++(?=\S)")
_KEPT_TAB = "\u2409"  # HTML would make a tab a space.


def read_markdown(text: str) -> list[Item]:
    if front_matter := _FRONT_MATTER.match(text):
        text = text[front_matter.end() :]
    options = {"breaks": True, "html": bool(_TAG.search(text))}  # Otherwise "<your name>" is text.
    parser = MarkdownIt("commonmark", options).enable(["table", "strikethrough"])
    tokens = parser.parse(_TAB.sub(_KEPT_TAB, _TIMES.sub(r"\\*", text)))
    for token in tokens:
        if token.type == "list_item_open" and token.info not in ("", "1"):  # The number as it was typed.
            token.attrSet("value", token.info)
    root = parse_html(parser.renderer.render(tokens, parser.options, {}))
    for element in list(root.iter("s", "del", "strike", "script", "style")):
        element.drop_tree()
    items = read_element(root)
    for item in items:
        if isinstance(item, Passage):
            item.text = item.text.replace(_KEPT_TAB, "\t")
    return items

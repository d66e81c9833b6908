"""Converts the text of messages and labels, from Chatwoot and for it."""

import html
import re

_BLOCKS = "p|h[1-6]|ul|ol|blockquote|pre"
_WHOLLY_HTML = re.compile(rf"\s*<(?:{_BLOCKS})[ >].*</(?:{_BLOCKS})>\s*", re.DOTALL)
_INLINE_HTML = re.compile(r"&(?:amp|lt|gt|quot|#39);|</(?:strong|em|del|code|a)>")
_LINK = re.compile(r'<a href="([^"<>]*)"[^<>]*>([^<>]*)</a>')
_LINE_END = re.compile(rf"(?:<br ?/?>|</(?:{_BLOCKS}|li)>)\n?")
_TAG = re.compile(r"</?[a-z][^<>]*>|<!--[^<>]*-->")
_LIQUID_OR_MENTION = re.compile(r"\{(?=[{%])|\(mention:(?=//)")
_WORD_JOINER = "\u2060"


def strip_channel_html(content: str, medium: str) -> str:
    """The text as it was typed. Chatwoot 4.11 renders even a customer's, which for three channels means HTML."""
    if medium in ("WebWidget", "Email"):
        is_html = _WHOLLY_HTML.fullmatch(content)
    else:
        is_html = _INLINE_HTML.search(content) if medium == "Telegram" else None
    if not is_html:
        return content
    content = _LINK.sub(lambda link: link[2] if link[2] in link[1] else f"{link[2]} ({link[1]})", content)
    return html.unescape(_TAG.sub("", _LINE_END.sub("\n", content))).strip()


def escape_liquid(text: str) -> str:
    """Breaks Liquid tags, which Chatwoot would run, and mentions, which it would notify, with an invisible character.

    Liquid's own `raw` would not do: the text could end it.
    """
    return _LIQUID_OR_MENTION.sub(rf"\g<0>{_WORD_JOINER}", text)


def label_title(name: str) -> str:
    """Chatwoot's labels are in lower case, and are two or more letters, digits, - and _. Empty if there is none."""
    title = re.sub(r"[^\w-]+", "_", name.lower()).strip("_-")
    return title.ljust(2, "_") if title else ""

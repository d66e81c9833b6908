"""A reply's Markdown, converted for the channel that will show it."""

from typing import Literal

from conversations.channels.markdown_html import to_html
from conversations.channels.markdown_text import PLAIN, WHATSAPP, to_text
from conversations.channels.splitting import split_text

__all__ = ["render", "render_html", "split_text"]

_STYLES = {"whatsapp": WHATSAPP, "plain": PLAIN}


def render(markdown: str, format: Literal["whatsapp", "markdown", "plain"]) -> str:
    """Call this once, on the source: WhatsApp's bold is Markdown's italic, so a second pass would change it."""
    if format == "markdown":
        return markdown
    text = to_text(markdown, _STYLES[format])
    return text if text.strip() else markdown


def render_html(markdown: str) -> str:
    """Safe HTML for the web chat: raw HTML is shown as text, and an image becomes a link to it."""
    return to_html(markdown)

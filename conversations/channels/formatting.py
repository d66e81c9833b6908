"""A message's text, converted for the channel that will show it.

The bot writes Markdown. What staff type is literal: the customer reads every character of it.
"""

from typing import Literal

from conversations.channels.markdown_escaping import escape_markdown
from conversations.channels.markdown_html import literal_html, to_html
from conversations.channels.markdown_text import PLAIN, WHATSAPP, to_text
from conversations.channels.splitting import split_text

Format = Literal["whatsapp", "markdown", "plain"]

_STYLES = {"whatsapp": WHATSAPP, "plain": PLAIN}


def render(markdown: str, format: Format) -> str:
    """Call this once, on the source: WhatsApp's bold is Markdown's italic, so a second pass would change it."""
    if format == "markdown":
        return markdown
    text = to_text(markdown, _STYLES[format])
    return text if text.strip() else markdown


def render_parts(text: str, format: Format, limit: int, *, is_literal: bool) -> list[str]:
    """The messages to send, each of at most `limit` characters."""
    if not is_literal:
        return split_text(render(text, format), limit)
    parts = split_text(text, limit)
    if format != "markdown":
        return parts
    # Escaped after the cut, which may put a sign at the start of a line.
    if any(len(escape_markdown(part)) > limit for part in parts):
        parts = split_text(text, limit // 2)
    return list(map(escape_markdown, parts))


def render_html(text: str, *, is_literal: bool = False) -> str:
    """Safe HTML for the web chat: raw HTML is shown as text, and an image becomes a link to it."""
    return literal_html(text) if is_literal else to_html(text)

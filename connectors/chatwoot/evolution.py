"""The conventions of Evolution API when it connects WhatsApp to one of Chatwoot's API inboxes."""

import re
from dataclasses import dataclass

from conversations.channels.markdown_text import Style, to_text

MEDIUM = "Evolution"

_OWN_NUMBER = "123456"
_FROM_WHATSAPP = "WAID:"
_SPEAKER = re.compile(r"\*\*(\+[0-9 ()-]{6,30}) - ([^\n]*?):\*\*(?:\s*\n|\Z)")
_EDIT = re.compile(r"\s*`[^`\n]{1,40}:`\s*\n(.+)", re.DOTALL)  # The heading is in Evolution's language.
_FAILURE = re.compile(
    r"(?:🚨|⚠️) .{0,20}(?:not sent|could not be sent|não foi enviada|possível enviar|no fue enviado|no se pudo enviar)"
)
_MARKED = re.compile(r"(\*\*|\*|~~)(?!\s)([^\n*]+?)(?<!\s)\1")
_UNWRAPPED = re.compile(r"(\*|~~)(?!\s)[^\n*]+?(?<!\s)\1")
_WHATSAPP_MARKS = {"**": "*", "*": "_", "~~": "~"}
_STYLE = Style({"strong": "**", "em": "_", "s": "~~"}, code="`", fence="```")


@dataclass(frozen=True)
class GroupLine:
    number: str
    name: str
    text: str


def is_whatsapp_id(identifier: str) -> bool:
    return identifier.endswith(("@s.whatsapp.net", "@lid", "@g.us"))


def is_group(identifier: str) -> bool:
    return identifier.endswith("@g.us")


def is_system_contact(identifier: str, phone_number: str) -> bool:
    """Evolution posts QR codes and notices as this contact, and obeys a reply that holds a word such as "init"."""
    return _OWN_NUMBER in (identifier, phone_number.removeprefix("+"))


def came_from_whatsapp(source_id: str) -> bool:
    return source_id.startswith(_FROM_WHATSAPP)


def read_group_line(content: str) -> GroupLine | None:
    """A group is one contact, and each member's message starts with their number and name."""
    if not (heading := _SPEAKER.match(content)):
        return None
    return GroupLine("+" + re.sub("[^0-9]", "", heading[1]), heading[2].strip()[:200], content[heading.end() :])


def edited_text(content: str, source_id: str, quoted_source_id: str) -> str:
    """An edit comes as a new message that has the old one's WhatsApp id, and quotes it. Empty for any other."""
    quotes_itself = source_id.removeprefix(_FROM_WHATSAPP) == quoted_source_id.removeprefix(_FROM_WHATSAPP)
    return edit[1] if quotes_itself and (edit := _EDIT.fullmatch(content)) else ""


def reports_a_failure(note: str) -> bool:
    return _FAILURE.match(note) is not None


def undo_markdown(content: str) -> str:
    """Undoes its conversion to Markdown, which turns ana_m_silva@example.com into ana*m*silva@example.com."""
    return _MARKED.sub(lambda marked: f"{_WHATSAPP_MARKS[marked[1]]}{marked[2]}{_WHATSAPP_MARKS[marked[1]]}", content)


def to_evolution_markdown(markdown: str) -> str:
    """Evolution converts the marks for bold, italics and strike-through, but not links, headings or tables."""
    text = to_text(markdown, _STYLE)
    return text if text.strip() else markdown


def escape_marks(text: str) -> str:
    """Evolution knows no backslash, but takes one mark off each end of `**this**`: so literal text gets one more."""
    return _UNWRAPPED.sub(lambda marked: f"{marked[1][0]}{marked[0]}{marked[1][0]}", text)

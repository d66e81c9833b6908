"""Reads a file of text as what it holds: a web page, CSV, Markdown or plain text."""

import re
from collections.abc import Callable

from charset_normalizer.utils import any_specified_encoding, iana_name
from django.utils.translation import gettext as _

from plumbing.documents.blocks import Document, DocumentError, Grid
from plumbing.documents.outline import build_blocks, opening_title
from plumbing.documents.plain_text import is_delimited, read_lines
from plumbing.spreadsheets.reader import read_sheet
from plumbing.spreadsheets.text_files import decode_text, looks_garbled

LONGEST_TEXT = 8 * 1024 * 1024

_PAGE = re.compile(
    r"\s*<(?:!--|!doctype|\?xml|(?:html|head|body|meta|title|link|script|style|div|p|h\d|table|section|main|article|header|ul|dl|details|b|font|center|span)[\s>])",
    re.I,
)
_PAGE_ANYWHERE = re.compile(r"<(?:!doctype html|html|body)[\s>]", re.IGNORECASE)
_MARKDOWN = re.compile(r"^#{1,6} \S|\*\*\w[^*\n]{0,200}\*\*|^\|? ?:?-{3,200}:? ?\||\]\(https?://|~~\w", re.MULTILINE)


def read_text(
    content: bytes,
    *,
    language: str,
    name: str,
    url: str,
    encoding: str,
    on_progress: Callable[[int, int], None] | None = None,
) -> Document:
    if len(content) > LONGEST_TEXT:
        raise DocumentError(_("The file is larger than %(limit)s MB.") % {"limit": LONGEST_TEXT // 1024**2})
    declared = iana_name(encoding, strict=False) if encoding else any_specified_encoding(content) or ""
    text, used, _others = decode_text(content, "" if declared == "latin_1" else declared)  # Browsers read it as cp1252.
    if "\x00" in text:
        raise DocumentError(_("This kind of file cannot be read. Use Word, PDF, text, a spreadsheet or a web page."))
    text, ending = text.replace("\r\n", "\n").replace("\r", "\n"), name.lower().rpartition(".")[2]
    is_markdown = ending in ("md", "markdown")
    if not is_markdown and (_PAGE.match(text) or _PAGE_ANYWHERE.search(text[:2000]) or ending in ("html", "htm")):
        from plumbing.documents.html import read_html  # Slow to import, as is the next.

        document = read_html(text, language=language, url=url)
    elif ending not in ("csv", "tsv") and (is_markdown or _MARKDOWN.search(text)):
        from plumbing.documents.markdown import read_markdown

        document = Document(opening_title(blocks := build_blocks(read_markdown(text))), blocks)
    elif ending in ("csv", "tsv") or is_delimited(text):
        sheet = read_sheet(content, language=language, encoding=used if declared else "")
        document = Document(blocks=[Grid(sheet)] if sheet.lines else [])
    else:
        document = Document(opening_title(blocks := build_blocks(read_lines(text))), blocks)
    if not used.startswith("utf") and (looks_garbled(text) or "Ã§" in text or "Ã£" in text):
        document.notices.append(_("Some accents may be wrong. If they are, save the file as UTF-8 and add it again."))
    return document

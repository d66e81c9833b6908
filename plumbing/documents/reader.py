"""Reads a document, choosing the format by its content and not its name."""

from collections.abc import Callable

from charset_normalizer import from_bytes
from django.utils.translation import gettext as _

from plumbing.documents.blocks import Document, DocumentError, Grid
from plumbing.documents.isolation import parse_isolated
from plumbing.spreadsheets.reader import read_sheet
from plumbing.spreadsheets.sheet import SpreadsheetError

LARGEST_DOCUMENT = 20 * 1024 * 1024


def read_document(
    content: bytes,
    *,
    language: str,
    name: str = "",
    url: str = "",
    encoding: str = "",
    on_progress: Callable[[int, int], None] | None = None,
) -> Document:
    """`url` is a page's own address, and `encoding` what its server declared."""
    if len(content) > LARGEST_DOCUMENT:
        raise DocumentError(_("The file is larger than %(limit)s MB.") % {"limit": LARGEST_DOCUMENT // 1024**2})
    if b"%PDF-" in content[:1024]:
        return parse_isolated("plumbing.documents.pdf:read_pdf", content, on_progress=on_progress)
    if not content.startswith((b"PK", b"\xd0\xcf")) and not name.endswith(".csv"):
        from markdown_it import MarkdownIt

        from plumbing.documents.html import read_html

        text = str(from_bytes(content, cp_isolation=["utf_8", "cp1252"]).best() or "")
        return read_html(MarkdownIt().render(text) + "<p>")
    try:
        return Document(blocks=[Grid(read_sheet(content, language=language))])
    except SpreadsheetError as error:
        raise DocumentError(str(error)) from error

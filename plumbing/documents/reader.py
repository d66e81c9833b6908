"""Reads a document, choosing the format by its content and not its name."""

from collections.abc import Callable

from django.utils.translation import gettext as _

from plumbing.documents.blocks import Document, DocumentError, Grid
from plumbing.documents.isolation import parse_isolated
from plumbing.file_formats import Format, detect_format
from plumbing.spreadsheets.reader import read_sheets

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
    if not content.strip():
        raise DocumentError(_("The file is empty."))
    match detect_format(content):
        case Format.PDF:
            return parse_isolated("plumbing.documents.pdf.reader:read_pdf", content, on_progress=on_progress)
        case Format.WORD:
            document = parse_isolated("plumbing.documents.docx:read_docx", content, on_progress=on_progress)
        case Format.WORKBOOK:
            document = parse_isolated(f"{__name__}:read_workbook", content, language=language)
        case Format.TEXT:
            options = {"language": language, "name": name, "url": url, "encoding": encoding}
            document = parse_isolated("plumbing.documents.text:read_text", content, on_progress=on_progress, **options)
        case other:
            raise DocumentError(_refusal(other))
    if not document.blocks:
        raise DocumentError(_("No text was found in it."))
    return document


def read_workbook(content: bytes, *, language: str, on_progress: Callable[[int, int], None] | None = None) -> Document:
    return Document(blocks=[Grid(sheet) for sheet in read_sheets(content, language=language) if sheet.lines])


def _refusal(found: Format) -> str:
    return {
        Format.OTHER_DOCUMENT: _(
            "Documents in this format (.doc, .odt or .rtf) are not read. Save it as Word (.docx) or PDF."
        ),
        Format.APPLE: _("Files of Pages, Numbers and Keynote are not read. Export it as Word, Excel or PDF."),
        Format.SLIDES: _("Presentations are not read. Export it as PDF."),
        Format.LOCKED: _("The file has a password. Open it and save a copy without one."),
        Format.PICTURE: _("This is a picture, and text in pictures is not read. Type or paste it."),
        Format.ARCHIVE: _("This is a compressed folder. Unpack it and add the files in it."),
        Format.DAMAGED: _("The file is damaged. Save or export it again from the program that made it."),
    }[found]

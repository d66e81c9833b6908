"""Reads a spreadsheet, choosing the format by its content and not its name: many a ".xls" is text.

Each format's module is imported only when such a file comes, so that its libraries do not slow every command's start.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils.translation import gettext as _

from plumbing.file_formats import Format, detect_format
from plumbing.spreadsheets.sheet import Sheet, SpreadsheetError
from plumbing.spreadsheets.workbooks import Workbook, choose_sheet, finish_sheet

LARGEST_FILE = 2 * 1024 * 1024

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def read_sheet(content: bytes, *, language: str, name: str = "", encoding: str = "") -> Sheet:
    """The sheet of that name, or the first that holds a table. Excel's numbers are spelled as in `language`.

    `encoding` is one of the keys of an earlier result's `spellings`.
    """
    found = detect_format(content)
    if found in (Format.WORD, Format.PDF, Format.OTHER_DOCUMENT):
        raise SpreadsheetError(_("This is a document, not a spreadsheet. Take it to “Add knowledge”."))
    _check_size(content)
    if not content.startswith((_ZIP, _OLD_OFFICE)):
        from plumbing.spreadsheets.text_files import read_text_file

        return read_text_file(content, encoding)
    with _reporting_damage():
        return choose_sheet(_open_workbook(content, language), name)


def read_sheets(content: bytes, *, language: str) -> list[Sheet]:
    """Every visible sheet of a workbook."""
    _check_size(content)
    with _reporting_damage():
        workbook = _open_workbook(content, language)
        return [finish_sheet(workbook.read(name), name, tuple(workbook.names)) for name in workbook.names]


def _check_size(content: bytes) -> None:
    if len(content) > LARGEST_FILE:
        raise SpreadsheetError(_("The file is larger than %(limit)s MB.") % {"limit": LARGEST_FILE // 1024**2})


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except (SpreadsheetError, MemoryError):
        raise
    except Exception as error:  # A damaged file makes the parsers raise almost anything.
        problem = _(
            "This file is damaged, has a password or is in another format. Open it and save it as Excel (.xlsx) or CSV."
        )
        raise SpreadsheetError(problem) from error


def _open_workbook(content: bytes, language: str) -> Workbook:
    from plumbing.spreadsheets.archives import Archive
    from plumbing.spreadsheets.ods import OdsWorkbook
    from plumbing.spreadsheets.xls import XlsWorkbook
    from plumbing.spreadsheets.xlsx import XlsxWorkbook

    if content.startswith(_OLD_OFFICE):
        return XlsWorkbook(content, language)
    archive = Archive(content)
    return OdsWorkbook(archive, language) if "content.xml" in archive else XlsxWorkbook(archive, language)

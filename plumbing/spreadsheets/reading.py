"""Opens a file by what it holds, since names lie: many a ".xls" is text."""

from django.utils.translation import gettext as _

from plumbing.spreadsheets.sheet import Sheet, SpreadsheetError
from plumbing.spreadsheets.text_files import read_text_file
from plumbing.spreadsheets.workbooks import not_a_workbook, read_workbook

LARGEST_FILE = 2 * 1024 * 1024

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def read_sheet(content: bytes, *, language: str, name: str = "") -> Sheet:
    """The sheet of that name, or the first that holds a table. Excel's numbers are spelled as in `language`."""
    if len(content) > LARGEST_FILE:
        raise SpreadsheetError(_("The file is larger than %(limit)s MB.") % {"limit": LARGEST_FILE // 1024**2})
    if content.startswith(_OLD_OFFICE):
        raise not_a_workbook()
    return read_workbook(content, language, name) if content.startswith(_ZIP) else read_text_file(content)

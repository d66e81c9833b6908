"""CSV, with whichever separator it uses."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from charset_normalizer import from_bytes
from django.utils.translation import gettext as _

from plumbing.spreadsheets.sheet import MOST_COLUMNS, MOST_LINES, Cell, Line, Sheet, SpreadsheetError, tidy, too_large
from plumbing.spreadsheets.writing import without_formula_guard

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]  # What spreadsheet programs write in our languages.
_SEPARATORS = "\t;,|"  # In order of preference: commas are common inside cells.
_DECLARED = re.compile(r'"?sep=(.)"?[\r\n]+', re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # How programs stop Excel from dropping leading zeros.
_SAMPLE_CHARACTERS, _SAMPLE_LINES = 100_000, 200


def read_text_file(content: bytes) -> Sheet:
    decoded = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1).best()
    text = str(decoded).lstrip("\ufeff")
    if decoded is None or "\x00" in text or text.lstrip().startswith(("%PDF", "<", "{\\rtf")):
        raise SpreadsheetError(_("This file cannot be read as a spreadsheet. Save it as Excel (.xlsx) or CSV UTF-8."))
    if declared := _DECLARED.match(text):
        text, separator = text[declared.end() :], declared[1]
    else:
        separator = min(_SEPARATORS, key=lambda separator: _misfit(text[:_SAMPLE_CHARACTERS], separator))

    lines, number = [], 0
    try:
        for number, row in enumerate(_rows(text, separator, strict=True), 1):
            if any(cells := [_cell(value) for value in row]):
                lines.append(Line(number, cells[:MOST_COLUMNS]))
            if len(lines) > MOST_LINES or any(cells[MOST_COLUMNS:]):
                raise too_large()
    except csv.Error:
        problem = _("Row %(row)s: a quotation mark is not closed, or is out of place.")
        raise SpreadsheetError(problem % {"row": number + 1}) from None
    return Sheet(lines, separator=separator)


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)


def _misfit(sample: str, separator: str) -> tuple[int, int, int]:
    """The rows that it leaves in one piece, the quotes that it leaves inside cells, and the rows of an odd length."""
    rows = islice(_rows(_DECIMAL_COMMA.sub("", sample), separator, strict=False), _SAMPLE_LINES)
    filled = [row for row in rows if "".join(row).strip()]
    widths = Counter(map(len, filled))
    quotes = sum(cell.count('"') for row in filled for cell in row)
    return widths[1], quotes, len(filled) - max(widths.values(), default=0)


def _cell(value: str) -> Cell:
    kept = _KEPT_AS_TEXT.fullmatch(value)
    return Cell(tidy(kept[1] if kept else without_formula_guard(value)))

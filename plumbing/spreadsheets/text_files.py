"""CSV, with whichever separator it uses."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice

from charset_normalizer import from_bytes
from django.utils.translation import gettext as _

from plumbing.spreadsheets.sheet import (
    EMPTY,
    MOST_CELLS,
    MOST_COLUMNS,
    MOST_LINES,
    Cell,
    Line,
    Sheet,
    SpreadsheetError,
    normalize_text,
    too_large,
)
from plumbing.spreadsheets.writing import without_formula_guard

_UNICODE = ("utf_8", "utf_16", "utf_32")
_CODE_PAGES = ("cp1252", "mac_roman", "cp850")  # Excel's CSV for Windows, Macintosh and MS-DOS. No byte says which.
_GARBLED = re.compile(r"[a-zA-Z][^\x00-\x7fÀ-ÿ’\xa0][a-zA-Z]|[ŽžŠšƒ‡†ˆ‰‹›˜‚Æ¢]")
_WORD = re.compile(r'[^\t\r\n ,;|"]+')
_SEPARATORS = "\t;,|"  # In order of preference: commas are common inside cells.
_DECLARED = re.compile(r'"?sep=(.)"?[\r\n]+', re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # How programs stop Excel from dropping leading zeros.
_SAMPLE_CHARACTERS, _SAMPLE_LINES = 100_000, 200


def decode_text(content: bytes, encoding: str = "") -> tuple[str, str, dict[str, str]]:
    """The text, which is a NUL if there is none; its encoding; and the text in every encoding that fits."""
    matches = from_bytes(content, cp_isolation=[*_UNICODE, *filter(None, [encoding]), *_CODE_PAGES], threshold=math.inf)
    texts = {name: str(match) for match in matches for name in match.could_be_from_charset}
    used = next((name for name in (*_UNICODE, encoding, *_CODE_PAGES) if name in texts), "")
    return texts.get(used, "\x00").lstrip("\ufeff"), used, texts


def looks_garbled(text: str) -> bool:
    return bool(_GARBLED.search(text))


def read_text_file(content: bytes, encoding: str = "") -> Sheet:
    text, used, texts = decode_text(content, encoding)
    if "\x00" in text or text.lstrip().startswith(("%PDF", "<", "{\\rtf")):
        raise SpreadsheetError(_("This file cannot be read as a spreadsheet. Save it as Excel (.xlsx) or CSV UTF-8."))
    spellings = {} if used in _UNICODE else {name: _accented(texts[name]) for name in _CODE_PAGES if name in texts}
    is_certain = used == encoding or (used == _CODE_PAGES[0] and not looks_garbled(text))
    if declared := _DECLARED.match(text):
        text, separator = text[declared.end() :], declared[1]
    else:
        separator = min(_SEPARATORS, key=lambda separator: _separator_errors(text[:_SAMPLE_CHARACTERS], separator))

    read_cell = cache(_cell)  # Most values come many times.
    lines, number, cell_count = [], 0, 0
    try:
        for number, row in enumerate(_rows(text, separator, strict=True), 1):
            if any(cells := list(map(read_cell, row))):
                lines.append(Line(number, cells[:MOST_COLUMNS]))
            cell_count += len(row) - row.count("")
            if len(lines) > MOST_LINES or cell_count > MOST_CELLS or any(cells[MOST_COLUMNS:]):
                raise too_large()
    except csv.Error:
        problem = _("Row %(row)s: a quotation mark is not closed, or is out of place.")
        raise SpreadsheetError(problem % {"row": number + 1}) from None
    return Sheet(lines, separator=separator, spellings=spellings, encoding=used if is_certain else "")


def _accented(text: str) -> str:
    words = dict.fromkeys(word[:30] for word in _WORD.findall(text) if not word.isascii())
    return ", ".join(islice(words, 4))


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)


def _separator_errors(sample: str, separator: str) -> tuple[int, int, int]:
    """The rows that it leaves in one piece, the quotes that it leaves inside cells, and the rows of an odd length."""
    rows = islice(_rows(_DECIMAL_COMMA.sub("", sample), separator, strict=False), _SAMPLE_LINES)
    filled = [row for row in rows if "".join(row).strip()]
    widths = Counter(map(len, filled))
    quotes = sum(cell.count('"') for row in filled for cell in row)
    return widths[1], quotes, len(filled) - max(widths.values(), default=0)


def _cell(value: str) -> Cell:
    if not value:
        return EMPTY
    kept = _KEPT_AS_TEXT.fullmatch(value)
    return Cell(normalize_text(kept[1] if kept else without_formula_guard(value)))

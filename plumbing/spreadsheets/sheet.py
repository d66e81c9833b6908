"""What a file holds, as someone who opens it sees it."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date

from django.utils.translation import gettext as _

MOST_LINES = 20_000
MOST_COLUMNS = 100

_LINE_BREAK = re.compile("\r\n|[\r\x0b\x0c\x85\u2028\u2029]")
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufeff\ufffe\uffff]")


class SpreadsheetError(Exception):
    """The message is for whoever sent the file."""


@dataclass(frozen=True, slots=True)
class Cell:
    text: str = ""
    day: date | None = None  # Where the file itself says that the cell is a date.
    problem: str = ""  # Why it has no text.

    def __bool__(self) -> bool:
        return bool(self.text or self.problem)


@dataclass(frozen=True, slots=True)
class Line:
    number: int  # As a spreadsheet program shows it.
    cells: list[Cell]

    def at(self, column: int) -> Cell:
        return self.cells[column] if column < len(self.cells) else Cell()

    @property
    def texts(self) -> list[str]:
        return [cell.text for cell in self.cells if cell]


@dataclass(frozen=True)
class Sheet:
    lines: list[Line]  # Without the empty ones.
    name: str = ""
    all_names: tuple[str, ...] = ()  # Of the workbook's sheets.
    hidden_columns: frozenset[int] = frozenset()
    separator: str = ""


def tidy(text: str) -> str:
    """One spelling of line breaks and accents, no control character, and no space around it."""
    return unicodedata.normalize("NFC", _UNWRITABLE.sub("", _LINE_BREAK.sub("\n", text))).strip().strip("\u200b")


def too_large() -> SpreadsheetError:
    return SpreadsheetError(
        _("The file is too large. It may have up to %(rows)s rows and %(columns)s columns.")
        % {"rows": MOST_LINES, "columns": MOST_COLUMNS}
    )

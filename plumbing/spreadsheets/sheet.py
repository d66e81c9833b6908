"""Sheets, lines and cells, as someone who opens the file sees them."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import date

from django.utils.translation import gettext as _

MOST_LINES = 20_000
MOST_COLUMNS = 100
MOST_CELLS = 111_000  # The largest table, with its dates, headings and titles.

_LINE_BREAK = re.compile("\r\n|[\r\x0b\x0c\x85\u2028\u2029]")
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufeff\ufffe\uffff]")


class SpreadsheetError(Exception):
    """The message is for whoever sent the file."""


@dataclass(frozen=True, slots=True)
class Cell:
    text: str = ""
    day: date | None = None  # Where the file itself says that the cell is a date.
    problem: str = ""  # Why it has no text.
    struck: str = ""  # What is struck through, and so is not in `text`.
    link: str = ""  # Where it leads, unless `text` says so.
    is_bold: bool = False
    is_merged_left: bool = False  # It repeats the cell to its left, with which it is merged.
    is_merged_up: bool = False

    def __bool__(self) -> bool:
        return bool(self.text or self.problem)


EMPTY = Cell()


@dataclass(frozen=True, slots=True)
class Line:
    number: int  # As a spreadsheet program shows it.
    cells: list[Cell]

    def at(self, column: int) -> Cell:
        return self.cells[column] if column < len(self.cells) else EMPTY

    @property
    def texts(self) -> list[str]:
        """A cell that is merged across several columns counts once."""
        return [cell.text for cell in self.cells if (cell.text or cell.problem) and not cell.is_merged_left]


@dataclass(frozen=True)
class Sheet:
    lines: list[Line]  # Without the empty ones.
    name: str = ""
    all_names: tuple[str, ...] = ()  # Of the workbook's sheets.
    hidden_columns: frozenset[int] = frozenset()
    hidden_lines: list[Line] = field(default_factory=list)
    separator: str = ""
    # Of a text file that does not say its encoding: some of its words under each one that it may be in.
    spellings: dict[str, str] = field(default_factory=dict)
    encoding: str = ""  # Which of those was used. Empty if someone has to choose.


def column_letter(index: int) -> str:
    return (column_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def normalize_text(text: str) -> str:
    """One spelling of line breaks and accents, no control character, and no space around it."""
    return unicodedata.normalize("NFC", _UNWRITABLE.sub("", _LINE_BREAK.sub("\n", text))).strip().strip("\u200b")


def too_large() -> SpreadsheetError:
    return SpreadsheetError(
        _("The file is too large. It may have up to %(rows)s rows, %(columns)s columns and %(cells)s filled cells.")
        % {"rows": MOST_LINES, "columns": MOST_COLUMNS, "cells": MOST_CELLS}
    )

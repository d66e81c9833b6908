"""What the workbook formats share: choosing a sheet, and applying its merged cells, links and hidden parts."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import chain, islice
from typing import NamedTuple, Protocol

from django.utils.translation import gettext as _

from plumbing.spreadsheets.cell_formats import as_shown, text_as_shown, typed_value
from plumbing.spreadsheets.sheet import (
    EMPTY,
    MOST_CELLS,
    MOST_COLUMNS,
    MOST_LINES,
    Cell,
    Line,
    Sheet,
    normalize_text,
    too_large,
)

_LINK_FORMULA = re.compile(r'HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)
_OUTSIDE_LINK = re.compile(r"(?:https?://|mailto:|tel:)(\S+?)/?", re.IGNORECASE)


class Area(NamedTuple):
    """Rows and columns count from 0, and the last ones belong to it."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class StoredSheet:
    """A sheet as its file describes it. Rows and columns count from 0."""

    rows: dict[int, list[Cell]] = field(default_factory=dict)
    merged: list[Area] = field(default_factory=list)
    links: list[tuple[Area, str]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    _cell_count: int = 0

    def put(self, row: int, column: int, cell: Cell) -> None:
        if not (cell or cell.struck):
            return
        cells = self.rows.setdefault(row, [])
        self._cell_count += 1
        if column >= MOST_COLUMNS or len(self.rows) > MOST_LINES or self._cell_count > MOST_CELLS:
            raise too_large()
        if column == len(cells):
            cells.append(cell)
        else:
            cells += [EMPTY] * (column + 1 - len(cells))
            cells[column] = cell


class Workbook(Protocol):
    names: list[str]  # Of the visible sheets.

    def read(self, name: str) -> StoredSheet: ...


def choose_sheet(workbook: Workbook, name: str) -> Sheet:
    """The sheet of that name, or else the first that holds a table."""
    sheets = []
    for title in [name] if name in workbook.names else workbook.names:
        sheets.append(finish_sheet(workbook.read(title), title, tuple(workbook.names)))
        if sum(len(line.texts) > 1 for line in sheets[-1].lines[:100]) > 1:  # More than a cover page.
            return sheets[-1]
    return max(sheets, key=lambda sheet: len(sheet.lines))


def finish_sheet(stored: StoredSheet, name: str = "", all_names: tuple[str, ...] = ()) -> Sheet:
    _apply_areas(stored)
    lines = [Line(row + 1, cells) for row, cells in sorted(stored.rows.items())]
    visible = [line for line in lines if line.number - 1 not in stored.hidden_rows]
    hidden = [line for line in lines if line.number - 1 in stored.hidden_rows]
    return Sheet(visible, name, all_names, frozenset(stored.hidden_columns), hidden)


def _apply_areas(stored: StoredSheet) -> None:
    filled_rows = sorted(stored.rows)

    def places(area: Area) -> Iterator[tuple[int, int]]:
        for row in filled_rows[bisect_left(filled_rows, area.top) : bisect_right(filled_rows, area.bottom)]:
            for column in range(area.left, min(area.right + 1, MOST_COLUMNS)):
                yield row, column

    def at(row: int, column: int) -> Cell:
        return Line(row, stored.rows.get(row, [])).at(column)

    covered = chain.from_iterable(map(places, [*stored.merged, *(area for area, _target in stored.links)]))
    if next(islice(covered, MOST_CELLS, None), None):
        raise too_large()
    for area, target in stored.links:
        found = _OUTSIDE_LINK.fullmatch(target := normalize_text(target).replace(" ", "%20"))
        for row, column in places(area):
            if found and (cell := at(row, column)) and found[1].removeprefix("www.") not in cell.text:
                stored.rows[row][column] = replace(cell, link=target.removeprefix("mailto:").removeprefix("tel:"))
    for area in stored.merged:
        first = at(area.top, area.left)
        for row, column in places(area):
            if (row, column) != (area.top, area.left):
                cells = stored.rows[row]
                cells += [EMPTY] * (column + 1 - len(cells))
                cells[column] = replace(first, is_merged_left=column > area.left, is_merged_up=row > area.top)


class Style(NamedTuple):
    pattern: str = "General"
    is_struck: bool = False
    is_bold: bool = False


def text_cell(runs: Iterable[tuple[str, bool | None]], style: Style) -> Cell:
    """Each run is some text and whether it is struck through, or None where the cell's style decides."""
    kept = struck = ""
    for text, is_struck in runs:
        if style.is_struck if is_struck is None else is_struck:
            struck += text
            kept += " " if text[:1].isspace() or text[-1:].isspace() else ""
        else:
            kept += text
    kept = normalize_text(re.sub(" +", " ", kept) if struck else kept)
    return Cell(kept and text_as_shown(kept, style.pattern), struck=normalize_text(struck), is_bold=style.is_bold)


def value_cell(stored: float | bool | datetime, style: Style, language: str, *, from_1904: bool = False) -> Cell:
    value = typed_value(stored, style.pattern, from_1904=from_1904) if isinstance(stored, float) else stored
    text = as_shown(value, style.pattern, language)
    if style.is_struck:
        return Cell(struck=text)
    return Cell(text, day=value.date() if isinstance(value, datetime) else None, is_bold=style.is_bold)


def error_cell(error: str) -> Cell:
    return Cell(problem=_("a formula gives the error %(error)s.") % {"error": error})


def uncalculated_cell() -> Cell:
    return Cell(problem=_("a formula has no result yet. Open the file in Excel and save it again."))


def link_in_formula(formula: str) -> str:
    return found[1] if (found := _LINK_FORMULA.search(formula)) else ""

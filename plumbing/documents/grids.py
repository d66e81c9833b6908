"""Tables: those that a file declares, which may be mere layout, and those typed with tabs or rows of dots."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from plumbing.documents.blocks import Grid
from plumbing.documents.passages import Item, Passage, Scope
from plumbing.spreadsheets.sheet import MOST_COLUMNS, Cell
from plumbing.spreadsheets.workbooks import Area, StoredSheet, finish_sheet
from plumbing.text import fold

_LONGEST_CELL = 1000
_LEADER = re.compile(r" ?(?:[._·…-] ?){3,200}+\t*(?=[^\s.])| ?…++ ?(?=\S)")
_VALUE = re.compile(r"\d|gr[aá]t|free|consult|inclu|cortesia|fechado|closed|cerrado", re.IGNORECASE)
_CONTENTS_TITLES = {"sumario", "indice", "conteudo", "contents", "table of contents", "contenido"}


@dataclass
class TableCell:
    items: list[Item]
    columns: int = 1
    rows: int = 1
    is_header: bool = False
    is_struck: bool = False  # It had text, and all of that is struck through or hidden.

    @property
    def passages(self) -> list[Passage]:
        return [item for item in self.items if isinstance(item, Passage)]

    @property
    def text(self) -> str:
        return "\n".join(f"{passage.marker}{passage.text.strip()}" for passage in self.passages)


def read_table(rows: list[list[TableCell]], *, is_layout: bool = False) -> list[Item]:
    """A grid, or the contents of the cells in order if the table only arranges the page."""
    for row in rows:
        if row and row[0].is_struck:  # Or the struck item's price would seem to be that of the item above.
            for cell in row:
                cell.items = [] if cell.rows == 1 else cell.items
    filled = [cells for row in rows if (cells := [cell for cell in row if cell.items])]
    if is_layout or _is_layout(filled):
        return [item for row in filled for item in _flatten(row)]
    stored, free_from = StoredSheet(), dict[int, int]()  # The row from which each column is free again.
    for top, row in enumerate(rows):
        left = 0
        for cell in row:
            while free_from.get(left, 0) > top:
                left += 1
            right, bottom = left + min(cell.columns, MOST_COLUMNS) - 1, min(top + cell.rows, len(rows)) - 1
            is_bold = cell.is_header or all(passage.is_bold for passage in cell.passages)
            stored.put(top, left, Cell(cell.text, is_bold=is_bold))
            if cell.text and (right, bottom) != (left, top):
                stored.merged.append(Area(top, left, bottom, right))
            free_from.update(dict.fromkeys(range(left, right + 1), bottom + 1))
            left = right + 1
    return [Grid(finish_sheet(stored))]


def find_typed_tables(items: list[Item]) -> list[Item]:
    """Turn runs of lines like "Haircut ..... $50" into grids, and drop a typed table of contents."""
    found: list[Item] = []
    for has_cells, run in groupby(items, key=lambda item: isinstance(item, Passage) and bool(_split_cells(item))):
        group = list(run)
        lines = [item for item in group if isinstance(item, Passage)]
        if not has_cells or len(lines) < 2:
            found += group
            continue
        rows = [_split_cells(line) for line in lines]
        packed = [[text for text in row if text] for row in rows]
        if len(set(map(len, rows))) > 1 and len(set(map(len, packed))) == 1:  # As many tabs as it took to line up.
            rows = packed
        title = found[-1] if found else None
        is_contents = isinstance(title, Passage) and fold(title.text).strip(":") in _CONTENTS_TITLES
        if is_contents and all(row[-1].isdecimal() for row in packed):
            found.pop()
            continue
        stored = StoredSheet()
        for top, (line, row) in enumerate(zip(lines, rows, strict=True)):
            for left, text in enumerate(row):
                number = line.marker.lstrip() if left == 0 and line.marker.strip()[:1].isalnum() else ""
                stored.put(top, left, Cell(number + text, is_bold=line.is_bold))
        found.append(Grid(finish_sheet(stored)))
    return found


def _split_cells(line: Passage) -> list[str]:
    """Empty unless the line is a row."""
    if line.level is not None or line.is_label or len(line.text) > _LONGEST_CELL:
        return []
    cells = _LEADER.split(line.text)
    is_row = len(cells) > 1 and cells[0] and len(cells[-1]) <= 40 and _VALUE.search(cells[-1])
    if not is_row or cells[-1].endswith((".", "!", "?")):  # Dots in a sentence are a pause.
        cells = line.text.split("\t")
    cells = [cell.strip() for cell in cells]
    return cells if len(cells) - cells.count("") > 1 else []


def _is_layout(rows: list[list[TableCell]]) -> bool:
    if len(rows) < 2 or max(map(len, rows)) < 2:
        return True
    if all(len(row) == 2 and row[0].text.endswith("?") for row in rows):
        return True
    for cell in (cell for row in rows for cell in row):
        has_section = len(cell.passages) > 1 and any(passage.level is not None for passage in cell.passages)
        if has_section and len(cell.text) > 80:
            return True
        if len(cell.text) > _LONGEST_CELL or any(isinstance(item, Grid) for item in cell.items):
            return True
    return False


def _flatten(row: list[TableCell]) -> Iterator[Item]:
    lines = [cell.passages[0] for cell in row if len(cell.items) == len(cell.passages) == 1]
    is_one_line = len(lines) == len(row) > 1 and all(len(line.text) <= 80 and line.level is None for line in lines)
    if is_one_line and not lines[0].text.endswith("?"):
        yield Passage("\t".join(cell.text for cell in row))
    elif len(row) == 1:
        yield from (Scope.START, *row[0].items, Scope.END) if len(row[0].items) < 10 else row[0].items
    else:
        yield from (item for cell in row for item in cell.items)

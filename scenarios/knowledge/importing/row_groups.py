"""Copies onto each row what the sheet states once for a group: a section's title, or the name on the row above."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from django.utils.translation import gettext as _

from plumbing.spreadsheets.sheet import EMPTY, Cell, Line
from scenarios.knowledge.importing.layout import Column, Layout
from scenarios.knowledge.table_columns import has_currency, is_amount
from scenarios.knowledge.table_rows import normalize_name
from scenarios.models import Table
from scenarios.text.languages import column_kind, field_headed

SECTION_COLUMN, LINK_COLUMN = -1, -2
TOTAL = re.compile(r"(?:sub|grand )?total(?: geral| general)?:?$", re.IGNORECASE)

_DITTO = {'"', "''", "〃", "”", "idem", "Idem", "ditto"}
_LONGEST_TITLE = 60


@dataclass(frozen=True)
class Grouping:
    """What was made of the rows that can be read in two ways. The preview asks about each kind that there is."""

    layout: Layout
    lone_name: str  # Of the first row that has nothing else: a section's title, or an item with no price.
    has_sections: bool
    nameless: list[int]  # The lines with no name of their own.
    fills_names: bool


def group_rows(layout: Layout, table: Table, *, sections: bool | None, fill_names: bool | None) -> Grouping:
    """A choice that is None is guessed. `table` is the one that the file updates."""
    columns = [column for column in layout.columns if not column.is_hidden]
    if len(columns) < 2:
        return Grouping(layout, "", False, [], False)
    stored = [row.cells for row in table.read_rows()]
    lone = _lone_lines(layout, columns)
    titles = _titles(layout, lone, columns[0], {cells[0] for cells in stored if not any(cells[1:])})
    titles = titles if sections is None else (titles or lone) if sections else {}
    layout = _with_sections(layout, titles, columns) if titles else layout

    filled = _filled_names(layout, columns, titles)
    if fill_names is None:
        fill_names = column_kind(columns[0].heading) != "code" and all(cells[0] for cells in stored)
    if fill_names:
        layout = replace(layout, lines=[filled.get(line.number, line) for line in layout.lines])
    lone_name = next(iter((titles or lone).values()), "")
    return Grouping(_with_links(layout, columns[0]), lone_name, bool(titles), list(filled), fill_names)


def _lone_lines(layout: Layout, columns: list[Column]) -> dict[int, str]:
    """The lines that have one short text and stand over a full row."""
    lone, is_over_a_row = {}, False
    for line in reversed(layout.lines):
        texts = line.texts
        is_placed = line.at(columns[0].index) or not any(line.at(column.index) for column in columns[2:])
        if len(texts) > 1 or any(cell.struck or cell.is_merged_up for cell in line.cells):
            is_over_a_row = True
        elif is_over_a_row and is_placed and len(texts[0]) <= _LONGEST_TITLE and texts[0] and not is_amount(texts[0]):
            lone[line.number] = texts[0]
    return dict(reversed(lone.items()))


def _titles(layout: Layout, lone: dict[int, str], naming: Column, stored_items: set[str]) -> dict[int, str]:
    """Those that look like titles. If none does, all of them or none, by how they divide the table."""
    if not lone:
        return {}
    rows = [line for line in layout.lines if line.number not in lone]
    numbers = {line.number for line in layout.lines}
    names = [line.at(naming.index) for line in rows if line.at(naming.index)]
    repeats = max(Counter((normalize_name(line.texts[0]), len(line.texts)) for line in rows).values()) > 1
    if stored_items >= set(lone.values()) and not repeats:
        return {}
    mostly_upper = sum(cell.text.isupper() for cell in names) * 2 > len(names)
    mostly_bold = sum(cell.is_bold for cell in names) * 2 > len(names)

    def stands_out(line: Line) -> bool:
        cell = next(filter(None, line.cells))
        return (
            any(other.is_merged_left for other in line.cells)
            or (cell.text.isupper() and not mostly_upper)
            or (cell.is_bold and not mostly_bold)
            or cell.text.endswith(":")
            or line.number + 1 in layout.repeated_headings
            or (line.number - 1 not in numbers and line.number + 1 in numbers and line is not layout.lines[0])
        )

    titles = {line.number: lone[line.number] for line in layout.lines if line.number in lone and stands_out(line)}
    first = layout.lines[0].number
    if titles:
        return ({first: lone[first]} if first in lone else {}) | titles
    return lone if repeats or (first in lone and len(lone) > 1) else {}


def _with_sections(layout: Layout, titles: dict[int, str], columns: list[Column]) -> Layout:
    path: list[str] = []
    above = layout.above
    # Where every section repeats the headings, the first one's title is above them.
    if layout.repeated_headings and layout.lines[0].number not in titles and above and len(above[-1].texts) == 1:
        path, above = [above[-1].texts[0].rstrip(":")], above[:-1]
    sections: dict[int, Cell] = {}
    lines: list[Line] = []
    for is_title, run in groupby(layout.lines, lambda line: line.number in titles):
        if is_title:  # Two titles in a row are a section and its first subsection.
            levels = [titles[line.number].rstrip(":") for line in run]
            path = [*path[: -len(levels)], *levels]
        else:
            lines += (rows := list(run))
            sections |= dict.fromkeys((line.number for line in rows), Cell(", ".join(path)))
    if not any(line.at(columns[0].index) for line in lines):  # The titles have a column to themselves.
        own = [replace(column, derived=sections) if column is columns[0] else column for column in layout.columns]
        return replace(layout, columns=own, lines=lines, above=above)
    taken = {normalize_name(column.heading) for column in layout.columns}
    heading = _("Section") if normalize_name(_("Section")) not in taken else _("Group")
    section = Column(SECTION_COLUMN, heading, next(iter(titles.values())), False, sections)
    at = layout.columns.index(columns[0]) + 1
    return replace(layout, columns=[*layout.columns[:at], section, *layout.columns[at:]], lines=lines, above=above)


def _filled_names(layout: Layout, columns: list[Column], titles: dict[int, str]) -> dict[int, Line]:
    """By number, the lines whose first cells are blank, with those of the line above."""
    filled: dict[int, Line] = {}
    naming = [column.index for column in columns[:-1] if not field_headed(column.heading)]
    for above, line in pairwise(layout.lines if naming else ()):
        above = filled.get(above.number, above)
        if _has_own(line, naming[0]) or not above.at(naming[0]) or has_currency(above.at(naming[0]).text):
            continue
        is_a_total = TOTAL.match(line.texts[0]) or (len(line.texts) == 1 and line is layout.lines[-1])
        if is_a_total or line.number - 1 in titles:
            continue
        cells = [*line.cells, *[EMPTY] * (naming[-1] + 1 - len(line.cells))]
        for index in naming:
            if _has_own(line, index) or (index != naming[0] and is_amount(above.at(index).text)):
                break
            cells[index] = above.at(index)
        filled[line.number] = Line(line.number, cells)
    return filled


def _has_own(line: Line, column: int) -> bool:
    return bool(line.at(column)) and line.at(column).text not in _DITTO


def _with_links(layout: Layout, naming: Column) -> Layout:
    """An address after an item's name would become part of the name, so those go in a column of their own."""
    links = {line.number: Cell(link) for line in layout.lines if (link := line.at(naming.index).link)}
    if not links:
        return layout
    lines = [
        Line(line.number, [replace(c, link="") if at == naming.index else c for at, c in enumerate(line.cells)])
        for line in layout.lines
    ]
    heading = _("Link to %(name)s") % {"name": naming.heading or naming.letter}
    column = Column(LINK_COLUMN, heading, next(iter(links.values())).text, False, links)
    return replace(layout, columns=[*layout.columns, column], lines=lines)

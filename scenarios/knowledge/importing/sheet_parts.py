"""Finds the tables in a sheet that holds several, one under another or side by side."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import pairwise

from plumbing.spreadsheets.sheet import EMPTY, Line, Sheet
from scenarios.knowledge.importing.layout import Column, Layout, find_layout
from scenarios.knowledge.table_columns import has_currency, is_amount
from scenarios.knowledge.table_rows import normalize_name
from scenarios.text.languages import column_kind, stands_for_a_price

_MOST_TABLES = 30
_LONGEST_HEADING = 40
_SAMPLE = 50
_HAS_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class Part:
    sheet: Sheet  # With only this table's cells.
    title: str


def split_tables(sheet: Sheet, *, expected: Collection[str] = ()) -> list[Part]:
    parts: list[Part] = []
    for rest in _side_by_side(sheet, find_layout(sheet, expected=expected)):
        while rest.lines:
            layout = find_layout(rest, expected=expected)
            start = _next_table(layout) if len(parts) < _MOST_TABLES else None
            first, rest = _cut(rest, start or rest.lines[-1].number + 1, is_last=start is None)
            titles = [line.texts[0] for line in layout.above if len(line.texts) == 1]
            parts.append(Part(first, (titles[-1:] or layout.headings.texts or [""])[0][:200]))
    return parts if len(parts) > 1 else [Part(sheet, "")]


def _cut(sheet: Sheet, number: int, *, is_last: bool) -> tuple[Sheet, Sheet]:
    def side(is_before: bool) -> Sheet:
        lines = [line for line in sheet.lines if (line.number < number) == is_before]
        hidden = [line for line in sheet.hidden_lines if (is_last or line.number < number) == is_before]
        return replace(sheet, lines=lines, hidden_lines=hidden)

    return side(True), side(False)


def _next_table(layout: Layout) -> int | None:
    """The line on which another table starts, with its title."""
    lines, has_data = layout.lines, False
    headings = set(map(normalize_name, layout.headings.texts))
    amounts: set[int] = set()  # The columns that have held one so far.
    for position, (line, below) in enumerate(pairwise(lines)):
        if len(texts := line.texts) < 2:
            continue
        if has_data and not any(map(is_amount, texts)):
            start = position  # Up to two titles may stand over the headings.
            while len(lines[start - 1].texts) == 1 and start > position - 2:
                start -= 1
                if lines[start].number > lines[start - 1].number + 1:
                    break
            has_gap = line.number - lines[start - 1].number > position - start + 1
            if _is_headings(line, below, headings, amounts, has_gap=has_gap):
                # A lone row that touches the table above, and not these headings, is that table's.
                is_set_off = has_gap and lines[start].number == lines[start - 1].number + 1
                return line.number if is_set_off else lines[start].number
        if not has_data or position < _SAMPLE:
            amounts |= _amount_columns(line)
        has_data = True
    return None


def _amount_columns(line: Line) -> set[int]:
    return {index for index, cell in enumerate(line.cells) if is_amount(cell.text)}


def _is_headings(line: Line, below: Line, headings: set[str], amounts: set[int], *, has_gap: bool) -> bool:
    """A row of words may also be an item whose price is "on request", so it takes more than that."""
    if any(len(text) > _LONGEST_HEADING for text in line.texts):
        return False
    numeric = _amount_columns(below)
    over_amounts = {text for index in numeric if not stands_for_a_price(text := line.at(index).text)}
    if any(normalize_name(text) in headings or column_kind(text) == "price" for text in over_amounts):
        return has_gap or bool(amounts)
    if over_amounts:
        return has_gap or (len(over_amounts) > 1 and bool(amounts))
    # With no prices to go by, other numbers, known headings or bold type tell.
    figures = [line.at(index).text for index, cell in enumerate(below.cells) if _HAS_DIGIT.search(cell.text)]
    is_over_figures = sum(not stands_for_a_price(text) and not _HAS_DIGIT.search(text) for text in figures) > 1
    is_bold = all(cell.is_bold for cell in line.cells if cell) and not all(cell.is_bold for cell in below.cells if cell)
    is_known = normalize_name(line.texts[0]) in headings or all(map(column_kind, line.texts))
    return has_gap and (is_over_figures or is_known or is_bold)


def _side_by_side(sheet: Sheet, layout: Layout) -> list[Sheet]:
    """Each has its own names and prices, and an empty column or the same headings over again parts them."""
    groups: list[list[Column]] = []
    for column in layout.columns:
        is_repeat = bool(column.heading) and column.heading == layout.columns[0].heading
        if not groups or is_repeat or column.index > groups[-1][-1].index + 1:
            groups.append([])
        groups[-1].append(column)

    def is_table(columns: list[Column]) -> bool:
        first, *others = columns
        has_price = any(has_currency(column.sample) or column_kind(column.heading) == "price" for column in others)
        return (
            has_price
            and not is_amount(first.sample)
            and column_kind(first.heading) not in ("remark", "bookkeeping", "price")
        )

    if len(groups) < 2 or not all(map(is_table, groups)):
        return [sheet]

    def between(lines: list[Line], left: int, right: int) -> list[Line]:
        cut = (Line(line.number, [*[EMPTY] * left, *line.cells[left:right]]) for line in lines)
        return [line for line in cut if any(cell or cell.struck for cell in line.cells)]

    return [
        replace(
            sheet, lines=between(sheet.lines, *edges), hidden_lines=between(sheet.hidden_lines, *edges), separator=""
        )
        for edges in pairwise([*(columns[0].index for columns in groups), layout.columns[-1].index + 1])
    ]

"""Tables whose cells are drawn, with rules between both their rows and their columns."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from plumbing.documents.pdf.cells import Table, make_cell
from plumbing.documents.pdf.drawing import Drawing, Rule, Word
from plumbing.documents.pdf.lines import Span, TextLine, group_lines
from plumbing.spreadsheets.sheet import MOST_COLUMNS, Cell

_REACH = 3.5  # Rules that come this near each other meet.

Place = tuple[int, int]  # A row and a column.


@dataclass
class RuledTable:
    table: Table
    words: list[Word]


def take_ruled_tables(page: Drawing) -> list[RuledTable]:
    """Removes their words from the page."""
    tables = []
    for horizontals, verticals in _connected_rules(page):
        # The outer rules may be missing.
        xs = _distinct([rule.position for rule in verticals] + _extent(horizontals))
        ys = _distinct([rule.position for rule in horizontals] + _extent(verticals))
        if not 2 < len(xs) <= MOST_COLUMNS:
            continue
        words = [word for word in page.words if xs[0] < _centre(word) < xs[-1] and ys[0] < word.middle < ys[-1]]
        if words and (table := _read_cells(words, xs, ys, _merged_places(xs, ys, horizontals, verticals))):
            tables.append(RuledTable(table, words))
            taken = set(map(id, words))
            page.words = [word for word in page.words if id(word) not in taken]
    return tables


def _centre(word: Word) -> float:
    return (word.left + word.right) / 2


def _extent(rules: list[Rule]) -> list[float]:
    return [min(rule.start for rule in rules), max(rule.end for rule in rules)]


def _distinct(positions: list[float]) -> list[float]:
    ordered = sorted(positions)
    return ordered[:1] + [after for before, after in pairwise(ordered) if after - before > _REACH]


def _covers(rule: Rule, position: float, reach: float = _REACH) -> bool:
    return rule.start - reach <= position <= rule.end + reach


def _connected_rules(page: Drawing) -> list[tuple[list[Rule], list[Rule]]]:
    """The smallest first, so that a table inside a frame is found before the frame."""
    groups: list[tuple[set[Rule], list[Rule]]] = []
    for vertical in page.verticals:
        met = {
            rule for rule in page.horizontals if _covers(vertical, rule.position) and _covers(rule, vertical.position)
        }
        if met:
            joined = [group for group in groups if group[0] & met]
            groups = [group for group in groups if not group[0] & met]
            verticals = [vertical, *(rule for group in joined for rule in group[1])]
            groups.append((met.union(*(group[0] for group in joined)), verticals))
    groups.sort(key=lambda group: max(rule.end - rule.start for rule in group[1]))
    return [(sorted(horizontals), verticals) for horizontals, verticals in groups]


def _merged_places(
    xs: list[float], ys: list[float], horizontals: list[Rule], verticals: list[Rule]
) -> dict[Place, Place]:
    """For each place, the top left one of the cell that covers it."""
    tops, lefts = _by_boundary(horizontals, ys), _by_boundary(verticals, xs)
    origins: dict[Place, Place] = {}
    for row, (top, bottom) in enumerate(pairwise(ys)):
        for column, (left, right) in enumerate(pairwise(xs)):
            if column and not any(_covers(rule, (top + bottom) / 2, 0) for rule in lefts[column]):
                origins[row, column] = origins[row, column - 1]
            elif row and not any(_covers(rule, (left + right) / 2, 0) for rule in tops[row]):
                origins[row, column] = origins[row - 1, column]
            else:
                origins[row, column] = (row, column)
    return origins


def _by_boundary(rules: list[Rule], boundaries: list[float]) -> dict[int, list[Rule]]:
    found = defaultdict(list)
    for rule in rules:
        found[bisect(boundaries, rule.position) - 1].append(rule)
    return found


def _read_cells(words: list[Word], xs: list[float], ys: list[float], origins: dict[Place, Place]) -> Table | None:
    """None if the rules only frame the page's parts or a table's columns."""
    grouped = defaultdict(list)
    for word in words:
        grouped[origins[bisect(ys, word.middle) - 1, bisect(xs, _centre(word)) - 1]].append(word)
    lines = {place: cell for place, found in grouped.items() if (cell := group_lines(found))}
    filled = {column for _row, column in lines}
    # An empty column may be filled on the next page, unless it is only the space between two rules.
    columns = sorted(filled | {column for _row, column in origins.values() if xs[column + 1] - xs[column] > 20})
    has_lists = any(sum(len(line.spans) > 1 for line in cell) > 2 for cell in lines.values())
    is_one_row_of_boxes = len(ys) == 2 and not any(cell[0].spans[0].is_figure for cell in lines.values())
    has_unruled_rows = any(sum(line.spans[0].is_figure for line in cell) > 3 for cell in lines.values()) and len(ys) < 6
    if len(filled) < 2 or has_lists or is_one_row_of_boxes or has_unruled_rows:
        return None
    rows: list[list[Cell]] = []
    for row in sorted({row for row, _column in lines}):
        places = [origins[row, column] for column in columns]
        own = [lines.get(place, []) for place in dict.fromkeys(places) if place[0] == row]
        for top, bottom in pairwise([ys[0], *_row_starts(own), ys[-1]]):
            rows.append(list(_row_cells(row, places, lines, top, bottom)))
    first = [line for place, cell in lines.items() if place[0] == min(lines)[0] for line in cell]
    is_words = not any(span.is_figure for line in first for span in line.spans)
    has_figures = any(span.is_figure for cell in lines.values() for line in cell for span in line.spans)
    stands_out = all(cell.is_bold for cell in rows[0] if cell)
    is_full = sum(bool(cell) and not cell.is_merged_left for cell in rows[0]) > max(1, len(columns) - 2)
    return Table(rows, has_headings=is_full and (stands_out or (is_words and has_figures)))


def _row_cells(
    row: int, places: list[Place], lines: dict[Place, list[TextLine]], top: float, bottom: float
) -> Iterator[Cell]:
    for index, place in enumerate(places):
        is_merged_up = place[0] < row
        inside = (line for line in lines.get(place, []) if is_merged_up or top <= line.baseline < bottom)
        cell = make_cell([Span(line.words) for line in inside])
        yield replace(cell, is_merged_up=is_merged_up, is_merged_left=bool(index) and places[index - 1] == place)


def _row_starts(cells: Iterable[list[TextLine]]) -> list[float]:
    """Where rows begin that have no rule between them: several prices in one cell, each level with a name."""
    first, *others = [*cells] or [[]]
    for cell in reversed(others):
        prices = [line for line in cell if line.spans[0].is_figure and line.spans[0].has_price]
        names = [name for price in prices for name in first if abs(name.baseline - price.baseline) < 2]
        if len(names) == len(prices) > 1 and not any(name.text[:1].islower() for name in names):
            return [line.top for line in prices[1:]]
    return []

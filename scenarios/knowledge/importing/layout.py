"""Where a sheet's headings are, and which of its columns hold anything."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from plumbing.spreadsheets.sheet import EMPTY, Cell, Line, Sheet, column_letter
from scenarios.knowledge.table_columns import has_currency, is_amount, is_bare_number
from scenarios.knowledge.table_rows import normalize_name
from scenarios.text.languages import column_kind, field_headed, price_qualifiers, stands_for_a_price

_LINES_SEARCHED = 30
_MOST_HEADING_ROWS = 3
_RULE = re.compile(r"[-–—_=*`. ]+")
_HAS_DIGIT = re.compile(r"\d")
_UNIT = re.compile(r"\(.+\)|\[.+\]|[-–—%€£]|[A-Z]{0,2}\$|BRL|USD|EUR|min|h|k?g|ml|un")
_HOURS = re.compile(r"(?:das |de |from )?\d\d?\D[^$€£]{0,12}\d(?:h|:\d\d| ?[ap]m\b)[^$€£]*", re.IGNORECASE)
_YEAR = re.compile(r"20[2-9]\d")


@dataclass(frozen=True)
class Column:
    index: int
    heading: str
    sample: str  # Its first value.
    is_hidden: bool
    derived: Mapping[int, Cell] | None = (
        None  # By line number, where they differ from the file's. Its index may be negative.
    )

    @property
    def letter(self) -> str:
        return column_letter(self.index) if self.index >= 0 else "+"

    def cell_in(self, line: Line) -> Cell:
        return line.at(self.index) if self.derived is None else self.derived.get(line.number, EMPTY)


@dataclass(frozen=True)
class Layout:
    headings: Line  # Number 0, with no cells, when the sheet has none.
    columns: list[Column]
    above: list[Line]  # Titles, which are not imported.
    lines: list[Line]
    separator: str
    struck_lines: list[Line] = field(default_factory=list)  # Left out, since their first cell is struck through.
    hidden_lines: list[Line] = field(default_factory=list)
    repeated_headings: frozenset[int] = frozenset()  # Line numbers.


def find_layout(sheet: Sheet, *, heading_row: int | None = None, expected: Collection[str] = ()) -> Layout:
    """`expected` are headings that would be no surprise: those of the tables that the file may update."""
    top = [line for line in sheet.lines[:_LINES_SEARCHED] if line.texts]
    if heading_row is None:
        heading_row = _heading_row(top, set(map(normalize_name, expected)))
    stack = _heading_lines(sheet.lines, heading_row)
    headings = _joined(stack, heading_row)
    # Reports repeat their headings on every page, and draw rules with dashes.
    heading_texts = [line.texts for line in stack]
    lines, struck, repeated = [], [], set()
    for line in sheet.lines:
        if line.number <= (stack[-1].number if stack else heading_row):
            continue
        first = next((cell for cell in line.cells if cell or cell.struck), EMPTY)
        if first.struck and not first:
            struck.append(line)
        elif (texts := line.texts) in heading_texts:
            repeated.add(line.number)
        elif texts and not _RULE.fullmatch("".join(texts)):
            lines.append(line)
    columns = []
    for index in range(max(len(line.cells) for line in (headings, *lines))):
        own = (cell for line in lines if (cell := line.at(index)) and not cell.is_merged_left)
        first, heading = next(own, EMPTY), headings.at(index)
        if first or (heading.text and not heading.is_merged_left):
            columns.append(Column(index, " ".join(heading.text.split()), first.text, index in sheet.hidden_columns))
    above = [line for line in sheet.lines if line.texts and line.number < (stack[0].number if stack else heading_row)]
    if not stack and not heading_row:  # Titles may stand over a table that has no headings.
        above = [line for line in lines[:1] if len(line.texts) == 1 and _has_one_title(lines)]
        lines = lines[len(above) :]
    return Layout(headings, columns, above, lines, sheet.separator, struck, sheet.hidden_lines, frozenset(repeated))


def _has_one_title(lines: list[Line]) -> bool:
    return len(lines) > 1 and all(len(line.texts) > 1 for line in lines[1:_LINES_SEARCHED])


def _heading_row(lines: list[Line], expected: set[str]) -> int:
    for line in lines:
        known = {text for text in line.texts if normalize_name(text) in expected or field_headed(text)}
        if len(known) > 1:
            return line.number
        if len(line.texts) > 1 and any(map(has_currency, line.texts[1:])):
            break  # Headings further down are another table's.
    widths = sorted(len(line.texts) for line in lines)
    usual = max((width for width in widths if widths.count(width) > 1), default=max(widths, default=0))
    usual = max(usual, min(max(widths, default=0), 2))
    # Many sheets leave their first columns empty, as a margin.
    left_edge = _left_edge(*lines)
    for position, line in enumerate(lines):
        # Of a title in two cells, only the headings under it show that it is one.
        is_over_headings = not _names_columns(line) and any(map(_names_columns, lines[position + 1 :][:1]))
        if is_over_headings and not any(map(has_currency, line.texts)):
            continue
        if _names_columns(line) or not _is_a_title(line, usual, left_edge):
            if not _is_data(line, lines[position + 1 :]):
                return line.number
            # Headings with a cell missing pass for a title.
            return next((above.number for above in lines[:position][-1:] if _is_words(above)), 0)
    return lines[0].number if lines else 0


def _names_columns(line: Line) -> bool:
    return _is_words(line) and any(column_kind(text) == "price" and not price_qualifiers(text) for text in line.texts)


def _is_words(line: Line) -> bool:
    return len(line.texts) > 1 and not line.texts[0].endswith(":") and not any(map(is_amount, line.texts))


def _is_a_title(line: Line, usual_width: int, left_edge: int) -> bool:
    """One cell, or a few such as "Updated: | 1 May". Headings may lack a cell too, but then they are all words."""
    texts = line.texts
    if len(texts) >= usual_width:
        return len(texts) == 2 and texts[0].endswith(":") and not texts[1].endswith(":")
    if len(texts) < 2 or len(texts) * 2 <= usual_width:
        return bool(line.at(left_edge)) or len(texts) + 1 < usual_width or usual_width == 2
    return bool(line.at(left_edge)) and (texts[0].endswith(":") or any(map(_HAS_DIGIT.search, texts)))


def _is_data(line: Line, below: list[Line]) -> bool:
    """Numbers can be headings too: years, or 1, 2 and 3 guests."""
    first, *others = line.texts
    if first.endswith("?") and not field_headed(first):
        return True
    if any(has_currency(text) and not column_kind(text) and len(text.split()) < 3 for text in others):
        return True
    if len(others) == 1 and " " in others[0] and stands_for_a_price(others[0]) and not column_kind(first):
        return True
    times = [index for index, cell in enumerate(line.cells) if is_opening_hours(cell.text)]
    if any(is_opening_hours(other.at(index).text) for index in times for other in below):
        return True
    numbers = list(filter(is_bare_number, others))
    if not numbers or (column_kind(first) in ("item", "group", "code") and len(first.split()) == 1):
        return False
    counts_up = len(numbers) > 1 and numbers == [str(count + 1) for count in range(len(numbers))]
    prices_below = any(has_currency(other.at(len(line.cells) - 1).text) for other in below)
    return not (counts_up or all(map(_YEAR.fullmatch, numbers)) or (prices_below and is_bare_number(others[-1])))


def is_opening_hours(text: str) -> bool:
    return bool(_HOURS.fullmatch(text))


def _heading_lines(lines: list[Line], number: int) -> list[Line]:
    """The line of that number, with those next to it that group or subdivide its columns."""
    position = next((position for position, line in enumerate(lines) if line.number == number), None)
    if position is None:
        return []
    first = last = position
    while last - first + 1 < _MOST_HEADING_ROWS:
        if last + 2 < len(lines) and _subdivides(lines[last + 1], lines[last]):
            last += 1
        elif first and _groups(lines[first - 1], lines[first]):
            first -= 1
        else:
            break
    return lines[first : last + 1]


def _spanned(upper: Line, lower: Line) -> list[int]:
    """The columns of `lower` that fall under a heading further left."""
    start = next((index for index, cell in enumerate(upper.cells) if cell), len(lower.cells))
    blank = (
        index for index in range(start + 1, len(lower.cells)) if upper.at(index).is_merged_left or not upper.at(index)
    )
    return [index for index in blank if lower.at(index) and not lower.at(index).is_merged_left]


def _left_edge(*lines: Line) -> int:
    return min((index for line in lines for index, cell in enumerate(line.cells) if cell), default=0)


def _repeats_itself(line: Line) -> bool:
    return len(set(line.texts)) < len(line.texts)


def _subdivides(lower: Line, upper: Line) -> bool:
    """Whether `lower` goes on with the headings of `upper`, and is not the first row."""
    own = [cell.text for cell in lower.cells if cell and not cell.is_merged_up and not cell.is_merged_left]
    corner, spanned = lower.at(_left_edge(upper, lower)), _spanned(upper, lower)
    if lower.number != upper.number + 1 or not own or any(map(has_currency, own)):
        return False
    if corner and not corner.is_merged_up:
        looks_so = _is_merged_over(upper, spanned) or _repeats_itself(lower) or "price" in map(column_kind, own)
        return bool(spanned) and looks_so and not any(map(is_bare_number, own))
    if field_headed(upper.at(_left_edge(upper)).text):  # An article that lacks its question.
        return False
    return len(own) > 1 if spanned else all(map(_UNIT.fullmatch, own))


def _groups(upper: Line, lower: Line) -> bool:
    """Whether `upper` names groups of the columns that `lower` heads, and is not just a title."""
    spanned, edge = _spanned(upper, lower), _left_edge(upper, lower)
    if lower.number != upper.number + 1 or not spanned or any(map(has_currency, upper.texts)):
        return False
    if upper.at(edge) and lower.at(edge) and not lower.at(edge).is_merged_up:
        return len(upper.texts) > 2 and _repeats_itself(lower)
    if any(text.endswith(":") for text in upper.texts) or any(map(field_headed, lower.texts[:2])):
        return False
    return _is_merged_over(upper, spanned) or _repeats_itself(lower) or (bool(upper.at(edge)) and len(upper.texts) > 1)


def _is_merged_over(upper: Line, columns: list[int]) -> bool:
    return any(upper.at(index).is_merged_left for index in columns)


def _joined(stack: Sequence[Line], number: int) -> Line:
    """Each column's headings from top to bottom, as "High season, 2 guests"."""
    if len(stack) < 2:
        return stack[0] if stack else Line(number, [])
    width = max(len(line.cells) for line in stack)
    rows = [[line.at(index) for index in range(width)] for line in stack]
    for upper, lower in pairwise(rows):
        # A CSV file has lost the merging, which leaves a group's name over only its first column.
        if not any(cell.is_merged_left for cell in upper):
            for index in range(_left_edge(*stack) + 2, width):
                if not upper[index] and lower[index] and lower[index - 1]:
                    upper[index] = upper[index - 1]
    cells = []
    for index, parts in enumerate(zip(*rows, strict=True)):
        text = ", ".join(dict.fromkeys(part.text for part in parts if part.text.strip("-–—"))).replace(", (", " (")
        last = next((part for part in reversed(parts) if part), EMPTY)
        stands_alone = index == _left_edge(*stack) or field_headed(last.text) or last.problem
        cells.append(last if stands_alone else replace(last, text=text))
    return Line(number, cells)

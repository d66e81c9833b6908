"""A table as it is being read from a PDF, before it becomes a sheet."""

from collections.abc import Sequence
from dataclasses import dataclass

from plumbing.documents.blocks import Grid
from plumbing.documents.pdf.lines import Span, join_cell
from plumbing.spreadsheets.sheet import MOST_COLUMNS, Cell, Line, Sheet, too_large


@dataclass
class Table:
    rows: list[list[Cell]]
    page: int = 0
    has_headings: bool = False
    is_at_top: bool = False  # Of a page or column.

    def to_grid(self) -> Grid:
        if len(self.rows[0]) > MOST_COLUMNS:
            raise too_large()
        return Grid(Sheet([Line(number, cells) for number, cells in enumerate(self.rows, 1)]), self.page)

    def continue_with(self, other: "Table") -> bool:
        """Takes the rows of a table that follows at the top of the next page or column, if it is the same one."""
        if not other.is_at_top or len(other.rows[0]) != len(self.rows[0]):
            return False
        repeated = 0
        for ours, theirs in zip(self.rows[:3], other.rows, strict=False):
            if [cell.text for cell in ours] != [cell.text for cell in theirs]:
                break
            repeated += 1
        if other.has_headings and not repeated:
            return False
        rows = other.rows[repeated:]
        if rows and _is_remainder(rows[0]):
            pairs = zip(self.rows[-1], rows.pop(0), strict=True)
            self.rows[-1] = [Cell(join_cell([a.text, b.text])) if b else a for a, b in pairs]
        self.rows += rows
        return True


def make_cell(spans: Sequence[Span]) -> Cell:
    return Cell(
        join_cell([span.text for span in spans]),
        struck=" ".join(filter(None, (span.struck for span in spans))),
        is_bold=bool(spans) and all(span.style.is_bold for span in spans),
    )


def _is_remainder(cells: list[Cell]) -> bool:
    """The end of a row that the page's end cut in two."""
    return not all(cells) and all(cell.text[0].islower() for cell in cells if cell)

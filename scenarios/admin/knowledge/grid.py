"""A table's columns and rows as one form field. `table_grid.js` draws it, and posts it back as a single value."""

import hashlib
import json
from itertools import chain, islice
from typing import Any, NamedTuple

from django import forms
from django.core.exceptions import ValidationError
from django.utils.formats import localize
from django.utils.translation import gettext as _

from plumbing.spreadsheets.sheet import normalize_text
from scenarios.knowledge.periods import Period
from scenarios.knowledge.table_rows import Row, normalize_name
from scenarios.models.table import MOST_COLUMNS, in_row, validate_grid


class Grid(NamedTuple):
    columns: list[str]
    rows: list[Row]


class GridWidget(forms.Widget):
    template_name = "roteiro/widgets/table_grid.html"
    needs_multipart_form = True  # Percent-encoding would make a large table several times larger.

    class Media:
        js = ["roteiro/table_grid.js"]

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        return super().get_context(name, value, attrs) | {"most_columns": MOST_COLUMNS}


class GridField(forms.Field):
    widget = GridWidget

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, Grid):
            return value
        return json.dumps({"columns": value.columns, "rows": [row.as_json() for row in value.rows]}, ensure_ascii=False)

    def as_text(self, grid: Grid) -> str:
        rows: list[Any] = [(*row.cells, row.period.valid_from, row.period.valid_until) for row in grid.rows]
        return "\n".join(" | ".join(localize(cell) for cell in cells if cell) for cells in [grid.columns, *rows])

    def split(self, grid: Grid) -> dict[str, list[Row]]:
        """For merging two people's edits. Rows with one first cell go together: nothing sure tells them apart."""
        items: dict[str, list[Row]] = {}
        for row in grid.rows:
            items.setdefault(_item_key(row), []).append(row)
        return items

    def join(self, items: dict[str, list[Row]], saved: Grid, typed: Grid) -> Grid:
        if saved.columns != typed.columns:
            raise ValidationError("The columns differ.")  # Never shown.
        # Each row takes its place in the typed table. Any that are left over go at the end.
        left = {key: iter(rows) for key, rows in items.items()}
        rows = [row for place in typed.rows for row in islice(left.get(_item_key(place), ()), 1)]
        rows += chain.from_iterable(left.values())
        validate_grid(typed.columns, rows)
        return Grid(typed.columns, rows)

    def to_python(self, value: Any) -> Grid:
        try:
            posted = json.loads(value)
            columns = [" ".join(normalize_text(name).split()) for name in posted["columns"]]
            rows = [_row(record, number) for number, record in enumerate(posted["rows"], 1)]
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise ValidationError(_("The table did not arrive whole. Reload the page and try again.")) from None
        # Spare rows and columns that were never filled in are not mistakes.
        used = [index for index, name in enumerate(columns) if name or any(any(r.cells[index:][:1]) for r in rows)]
        if all(len(row.cells) == len(columns) for row in rows):
            columns = [columns[index] for index in used]
            rows = [Row(tuple(row.cells[index] for index in used), row.period) for row in rows]
        validate_grid(columns, rows, skip_empty=True)
        return Grid(columns, [row for row in rows if any(row.cells)])


def _item_key(row: Row) -> str:
    """Short, since the page carries one for each item."""
    return hashlib.sha256(normalize_name(row.cells[0]).encode()).hexdigest()[:12]


def _row(record: dict[str, Any], number: int) -> Row:
    try:
        period = Period.from_json(record)
    except ValueError:
        raise ValidationError(in_row(number, _("Enter a valid date."))) from None
    return Row(tuple(map(normalize_text, record["cells"])), period)

from collections.abc import Iterator, Sequence

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from plumbing.fields import TextListField
from scenarios.knowledge.table_rows import Row, normalize_name
from scenarios.models.knowledge import ENDS_BEFORE_IT_STARTS, KnowledgeBase, Sourced
from scenarios.text.languages import field_headed

MOST_COLUMNS = 20
MOST_ROWS = 5000
LONGEST_HEADING = 100
LONGEST_CELL = 1000
MOST_CHARACTERS = 500_000

_PROBLEMS_SHOWN = 10


class Table(Sourced):
    """Rows are kept with their table, since they are edited, searched and restored together."""

    knowledge_base = models.ForeignKey(
        KnowledgeBase, models.CASCADE, verbose_name=_("knowledge base"), related_name="tables"
    )
    name = models.CharField(_("name"), max_length=200, help_text=_("What it lists, such as “Room prices”."))
    description = models.CharField(
        _("description"),
        max_length=500,
        blank=True,
        help_text=_("Optional. The words that customers use for these things help the bot find the table."),
    )
    columns = TextListField(_("columns"))
    rows = models.JSONField(_("rows"), default=list, blank=True)  # Each is a `Row.as_json`.
    # Search indexes and the freshness of evidence depend on this, so edit tables with `save`, never `update`.
    updated_at = models.DateTimeField(_("last edited"), auto_now=True)

    class Meta:
        ordering = ["pk"]
        verbose_name = _("table")
        verbose_name_plural = _("tables")
        constraints = [
            models.UniqueConstraint(
                fields=["knowledge_base", "name"],
                name="table_name_unique",
                violation_error_message=_("This knowledge base already has a table with this name."),
            )
        ]

    def __str__(self) -> str:
        return self.name

    def read_rows(self) -> list[Row]:
        return [Row.from_json(record) for record in self.rows]


def validate_grid(columns: Sequence[str], rows: Sequence[Row], *, skip_empty: bool = False) -> None:
    problems = [*column_problems(columns), *size_problems(rows)]
    for number, row in enumerate(rows, 1):
        if any(row.cells) or not skip_empty:
            problems += [in_row(number, problem) for problem in row_problems(row, columns)]
    if problems:
        raise ValidationError(problems[:_PROBLEMS_SHOWN])


def in_row(number: int, problem: object) -> str:
    return gettext("Row %(row)s: %(problem)s") % {"row": number, "problem": problem}


def column_problems(columns: Sequence[str]) -> Iterator[str]:
    if not 0 < len(columns) <= MOST_COLUMNS:
        yield gettext("A table has from 1 to %(limit)s columns.") % {"limit": MOST_COLUMNS}
        return
    names = [normalize_name(column) or column for column in columns]
    for index, column in enumerate(columns):
        if not column.strip() or len(column) > LONGEST_HEADING:
            problem = gettext("Column %(number)s needs a name of up to %(limit)s characters.")
            yield problem % {"number": index + 1, "limit": LONGEST_HEADING}
        elif names[index] in names[:index]:
            yield gettext("Two columns are called “%(name)s”.") % {"name": column}
        elif field_headed(column) in ("valid_from", "valid_until"):
            yield gettext("“%(name)s” cannot be a column's name. Give the rows dates instead.") % {"name": column}


def size_problems(rows: Sequence[Row]) -> Iterator[str]:
    if len(rows) > MOST_ROWS or sum(len(cell) for row in rows for cell in row.cells) > MOST_CHARACTERS:
        problem = gettext("A table holds up to %(rows)s rows and %(characters)s characters. Split it in two.")
        yield problem % {"rows": MOST_ROWS, "characters": MOST_CHARACTERS}


def row_problems(row: Row, columns: Sequence[str]) -> Iterator[str]:
    if len(row.cells) != len(columns):
        problem = gettext("It has %(cells)s cells, but the table has %(columns)s columns.")
        yield problem % {"cells": len(row.cells), "columns": len(columns)}
    if not any(row.cells):
        yield gettext("All its cells are empty.")
    for column, cell in zip(columns, row.cells, strict=False):
        if len(cell) > LONGEST_CELL:
            yield gettext("“%(name)s” has over %(limit)s characters.") % {"name": column, "limit": LONGEST_CELL}
    if row.period.is_backwards:
        yield str(ENDS_BEFORE_IT_STARTS)

"""Plans an import into one table. A row is known by its first cells and its dates."""

import re
from collections.abc import Sequence
from copy import copy

from django.utils.translation import gettext as _

from plumbing.spreadsheets.sheet import tidy
from scenarios.knowledge.changes import edit_of
from scenarios.knowledge.comparison import shown_row
from scenarios.knowledge.importing.layout import Column, Layout
from scenarios.knowledge.importing.plan import Item, Plan, pair
from scenarios.knowledge.importing.records import DATE_ROLES, SKIP, Records
from scenarios.languages import field_headed
from scenarios.models import Table
from scenarios.models.table import column_problems, in_row, row_problems, size_problems
from scenarios.periods import ALWAYS
from scenarios.table_rows import Row, naming_width, same_name

_COLUMN = "column:"
_AN_AMOUNT = re.compile(r"(?:[A-Z]{0,2}[$€£]\s?\d[\d.,]*|\d[\d.,]*\s?[$€£]|\d+[.,]\d\d)")
# A number or a date that has two readings, and what Excel leaves of a long number or a broken formula.
_DOUBTFUL = re.compile(
    r"[1-9]\d{0,2}[.,]\d{3}|(?:0?[1-9]|1[0-2])/(?:0?[1-9]|1[0-2])/\d{2,4}|\d[.,]\d+E\+\d+|#[A-Z/0]+[!?]|#N/[AD]|#{3,}"
)
_TOTAL = re.compile(r"(?:sub|grand )?total(?: geral| general)?:?$", re.IGNORECASE)
_DOUBTS_SHOWN = 3


def column_role(name: str) -> str:
    return _COLUMN + name


def new_column_name(column: Column) -> str:
    return column.heading or _("Column %(letter)s") % {"letter": column.letter}


def guess_table_roles(layout: Layout, table: Table) -> dict[int, str]:
    stored = {same_name(name): name for name in table.columns}

    def guess(column: Column) -> str:
        if column.is_hidden or not column.heading:
            return SKIP if column.is_hidden else ""
        if (field := field_headed(column.heading)) in DATE_ROLES:
            return field
        return column_role(stored.get(same_name(column.heading), column.heading))

    return {column.index: guess(column) for column in layout.columns}


def plan_table(table: Table, records: Records, *, replace: bool) -> Plan:
    """`table` is the stored one, or a new one with only its base and name."""
    given = [role.removeprefix(_COLUMN) for role in records.roles if role.startswith(_COLUMN)]
    columns = given if replace else list(dict.fromkeys([*table.columns, *given]))
    plan = Plan(problems=[*records.problems] or [*column_problems(columns), *_heading_problems(table, given, replace)])
    if plan.problems:
        return plan
    stored = table.read_rows()
    old = [_arranged(row, table.columns, columns) for row in stored]
    new = [Row(tuple(row.texts.get(column_role(name), "") for name in columns), row.period) for row in records.rows]
    pairs = _pair_rows(new, old, columns, given, table, replace or set(DATE_ROLES).isdisjoint(records.roles))

    rows = [] if replace else [*old]
    for position, record in enumerate(records.rows):
        before = old[pairs[position]] if position in pairs else Row(("",) * len(columns), ALWAYS)
        cells = zip(columns, before.cells, new[position].cells, strict=True)
        row = Row(
            tuple(cell if name in given and cell != tidy(kept) else kept for name, kept, cell in cells),
            records.period(record, before.period),
        )
        plan.problems += [in_row(record.number, problem) for problem in row_problems(row, columns)]
        plan.show(
            shown_row(stored[pairs[position]], table.columns) if position in pairs else {}, shown_row(row, columns)
        )
        if position in pairs and not replace:
            rows[pairs[position]] = row
        else:
            rows.append(row)
    for position in sorted(set(range(len(stored))) - set(pairs.values())) if replace else ():
        plan.show(shown_row(stored[position], table.columns), {})

    plan.problems += size_problems(rows)
    plan.notices = _notices(table, columns, records)
    after = copy(table)
    after.columns, after.rows = columns, [row.as_json() for row in rows]
    if (edit := edit_of(table if table.pk else None, after))["before"] != edit["after"]:
        plan.edits.append(edit)
    return plan


def _heading_problems(table: Table, given: list[str], replace: bool) -> list[str]:
    if amounts := [name for name in given if name not in table.columns and _AN_AMOUNT.fullmatch(name)]:
        problem = _("“%(text)s” looks like a price, not a heading. The file needs a row that names its columns.")
        return [problem % {"text": amounts[0]}]
    if table.columns and not replace and table.columns[0] not in given:
        problem = _("Choose the column that holds “%(name)s”. It tells which row each line updates.")
        return [problem % {"name": table.columns[0]}]
    return []


def _arranged(row: Row, columns: Sequence[str], wanted: Sequence[str]) -> Row:
    cells = dict(zip(columns, row.cells, strict=True))
    return Row(tuple(cells.get(name, "") for name in wanted), row.period)


def _pair_rows(
    new: list[Row], old: list[Row], columns: list[str], given: list[str], table: Table, ignore_dates: bool
) -> dict[int, int]:
    shared = [name for name in table.columns if name in given]
    if not shared:
        return {}
    sides = [[_arranged(row, columns, shared) for row in rows] for rows in (new, old)]
    width = naming_width(*sides)
    incoming, stored = ([Item(row.name(width), row.period, row.cells) for row in rows] for rows in sides)
    return pair(incoming, stored, ignore_dates=ignore_dates)


def _notices(table: Table, columns: list[str], records: Records) -> list[str]:
    notices = []
    if table.pk and (added := [name for name in columns if name not in table.columns]):
        notices.append(_("The table gains these columns: %(names)s.") % {"names": ", ".join(added)})
    if lost := [name for name in table.columns if name not in columns]:
        notices.append(_("The table loses these columns: %(names)s.") % {"names": ", ".join(lost)})
    doubt = _("“%(text)s” is kept exactly as written. Check that customers will read it as you mean it.")
    doubts = [
        in_row(record.number, doubt % {"text": text})
        for record in records.rows
        for role, text in record.texts.items()
        if role not in DATE_ROLES and _DOUBTFUL.fullmatch(text)
    ]
    total = _("It looks like a total. If it is not an item, remove it from the file.")
    notices += [in_row(row.number, total) for row in records.rows[-2:] if any(map(_TOTAL.match, row.texts.values()))]
    return notices + doubts[:_DOUBTS_SHOWN]

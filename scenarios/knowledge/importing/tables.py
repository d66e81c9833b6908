"""Plans an import into one table. A row is known by its name and its dates."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import islice

from django.utils.translation import gettext as _

from plumbing.spreadsheets.sheet import normalize_text
from scenarios.knowledge.comparison import row_titles, shown_row
from scenarios.knowledge.importing.notices import table_notices
from scenarios.knowledge.importing.plan import Item, Plan, pair_items
from scenarios.knowledge.importing.records import DATE_ROLES, Records
from scenarios.knowledge.importing.table_match import COLUMN, column_role
from scenarios.knowledge.periods import ALWAYS
from scenarios.knowledge.row_names import name_rows
from scenarios.knowledge.table_columns import classify_columns, has_currency, is_bare_number
from scenarios.knowledge.table_rows import Row
from scenarios.models import Table
from scenarios.models.table import column_problems, in_row, row_problems, size_problems


def plan_table(table: Table, records: Records, *, replace: bool) -> Plan:
    """`table` is the stored one, or a new one with only its base and name."""
    given = [role.removeprefix(COLUMN) for role in records.roles if role.startswith(COLUMN)]
    columns = given if replace else list(dict.fromkeys([*table.columns, *given]))
    stored = table.read_rows()
    plan = Plan(problems=[*records.problems] or [*column_problems(columns), *_heading_problems(table, given, replace)])
    if plan.problems:
        return plan
    roles = list(map(column_role, columns))
    new = [Row(tuple([row.texts.get(role, "") for role in roles]), row.period) for row in records.rows]
    if problems := list(size_problems(new)):
        return Plan(problems=problems)
    old = _arranged(stored, table.columns, columns)
    pairs = _pair_rows(new, old, columns, given, table, replace or set(DATE_ROLES).isdisjoint(records.roles))

    rows, places = [] if replace else [*old], []
    for position, record in enumerate(records.rows):
        before = old[pairs[position]] if position in pairs else Row(("",) * len(columns), ALWAYS)
        cells = zip(columns, before.cells, new[position].cells, strict=True)
        row = Row(
            tuple(
                [
                    cell if name in given and cell != (kept and normalize_text(kept)) else kept
                    for name, kept, cell in cells
                ]
            ),
            records.period(record, before.period),
        )
        plan.problems += [in_row(record.number, problem) for problem in row_problems(row, columns)]
        places.append(pairs[position] if position in pairs and not replace else len(rows))
        rows[places[-1] : places[-1] + 1] = [row]

    titles, old_titles = row_titles(columns, rows), row_titles(table.columns, stored)
    for position, place in enumerate(places):
        shown = shown_row(stored[pairs[position]], table.columns) if position in pairs else {}
        plan.show(shown, shown_row(rows[place], columns), name=titles[place])
    left = sorted(set(range(len(stored))) - set(pairs.values()))
    for position in left if replace else ():
        plan.show(shown_row(stored[position], table.columns), {}, name=old_titles[position])

    plan.problems += size_problems(rows)
    plan.table = after = copy(table)
    after.columns, after.rows = columns, [row.as_json() for row in rows]
    prices = [columns[at] for at in classify_columns(columns, rows).prices]
    plan.notices = table_notices(table, after, records, prices)
    if not replace:
        plan.problems += _unclear_updates(table, given, records, pairs, rows)
        added = [place for position, place in enumerate(places) if position not in pairs]
        plan.notices += islice(_added_beside(columns, rows, added, left, titles), 3)
    return plan


def _heading_problems(table: Table, given: list[str], replace: bool) -> list[str]:
    new = [name for name in given if name not in table.columns and len(name.split()) < 3]
    if amounts := [name for name in new if has_currency(name) or (is_bare_number(name) and not name.isdecimal())]:
        problem = _("“%(text)s” looks like a price, not a heading. The file needs a row that names its columns.")
        return [problem % {"text": amounts[0]}]
    item = classify_columns(table.columns, table.read_rows()).item
    if item and not replace and table.columns[item[-1]] not in given:
        problem = _("Choose the column that holds “%(name)s”. It tells which row each line updates.")
        return [problem % {"name": table.columns[item[-1]]}]
    return []


def _arranged(rows: list[Row], columns: Sequence[str], wanted: Sequence[str]) -> list[Row]:
    if list(columns) == list(wanted):
        return rows
    places = [columns.index(name) if name in columns else None for name in wanted]
    return [Row(tuple(["" if at is None else row.cells[at] for at in places]), row.period) for row in rows]


def _pair_rows(
    new: list[Row], old: list[Row], columns: list[str], given: list[str], table: Table, ignore_dates: bool
) -> dict[int, int]:
    shared = [name for name in table.columns if name in given]
    if not shared:
        return {}
    sides = [_arranged(rows, columns, shared) for rows in (new, old)]
    names = name_rows(classify_columns(shared, [*sides[1], *sides[0]]), *sides)
    incoming, stored = (
        [Item(name, row.period, row.cells) for row, name in zip(*side, strict=True)]
        for side in zip(sides, names, strict=True)
    )
    return pair_items(incoming, stored, ignore_dates=ignore_dates)


def _unclear_updates(
    table: Table, given: list[str], records: Records, pairs: dict[int, int], rows: list[Row]
) -> Iterator[str]:
    """A line that says only "Kayak" must not change the price of whichever kayak comes first."""
    if set(table.columns) <= set(given):
        return
    stored = table.read_rows()
    kinds = classify_columns(table.columns, stored)
    names = name_rows(kinds, stored)[0]

    def as_given(at: int) -> object:
        labels = zip(names[at].columns, names[at].labels, strict=True)
        return tuple(label for column, label in labels if table.columns[column] in given), stored[at].period

    alike = defaultdict(set)
    for at, name in enumerate(names):
        alike[as_given(at)].add(name)
    problem = _("It fits several rows of the table. Add the column “%(name)s” to the file, to say which.")
    for position, at in sorted(pairs.items()):
        if len(alike[as_given(at)]) > 1 and rows[at].cells[: len(table.columns)] != stored[at].cells:
            missing = next(table.columns[column] for column in names[at].columns if table.columns[column] not in given)
            yield in_row(records.rows[position].number, problem % {"name": missing})


def _added_beside(
    columns: list[str], rows: list[Row], added: list[int], left: list[int], titles: list[str]
) -> Iterator[str]:
    """A reworded "by the hour" looks like a new row, and leaves the old price in place."""
    kinds = classify_columns(columns, rows)

    def item(at: int) -> object:
        return *(kinds.label(rows[at], column) for column in kinds.item), rows[at].period

    staying = {item(at): at for at in left} if added else {}
    notice = _("“%(new)s” is added, and “%(old)s”, which is not in the file, stays. Check that they are not the same.")
    return (notice % {"new": titles[at], "old": titles[staying[item(at)]]} for at in added if item(at) in staying)

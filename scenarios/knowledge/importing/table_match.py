"""Guesses which stored table a file updates, and which of its columns each of the file's columns is."""

from collections.abc import Callable, Sequence

from django.utils.translation import gettext as _

from scenarios.knowledge.importing.layout import Column, Layout, is_opening_hours
from scenarios.knowledge.importing.records import DATE_ROLES, SKIP
from scenarios.knowledge.table_columns import classify_columns, is_amount, price_columns
from scenarios.knowledge.table_rows import Row, normalize_name
from scenarios.models import Table
from scenarios.text.languages import column_kind, field_headed, price_qualifiers

COLUMN = "column:"  # Before a column's name, to make it a role.

_SAMPLE = 300


def column_role(name: str) -> str:
    return COLUMN + name


def table_named(name: str, tables: Sequence[Table]) -> Table | None:
    namesakes = (table for table in tables if normalize_name(table.name) == normalize_name(name))
    return min(namesakes, key=lambda table: table.name != name, default=None)


def table_to_update(layout: Layout, name: str, tables: Sequence[Table]) -> Table | None:
    """Files are often called "Prices" or "Sheet1", whatever they hold, so the items count for more than the name."""
    namesake = table_named(name, tables)
    if namesake and _table_with_same_items(layout, [namesake]):
        return namesake
    return _table_with_same_items(layout, tables) or namesake


def _table_with_same_items(layout: Layout, tables: Sequence[Table]) -> Table | None:
    """The one that shares the most items with the file, if those are at least half of either's."""
    headings = {normalize_name(column.heading) for column in layout.columns}
    in_file = [
        _values(layout, column, len(layout.lines)) for column in layout.columns[:4] if not is_amount(column.sample)
    ]

    def likeness(table: Table) -> tuple[int, int]:
        rows = table.read_rows()
        items = {
            normalize_name(row.cells[at]) for at in classify_columns(table.columns, rows).item[-1:] for row in rows
        }
        shared = (len(items & values) for values in in_file if len(items & values) * 2 >= min(len(items), len(values)))
        return max(shared, default=0), len(headings.intersection(map(normalize_name, table.columns)))

    best = max(((likeness(table), table) for table in tables), key=lambda pair: pair[0], default=None)
    return best[1] if best and best[0][0] else None


def new_column_names(layout: Layout) -> dict[int, str]:
    """By its heading. In a file with no headings, by what it holds."""
    names = {c.index: c.heading or _("Column %(letter)s") % {"letter": c.letter} for c in layout.columns}
    if not layout.headings.cells and layout.columns:
        names[layout.columns[0].index] = _("Item")
        prices = [column for column in _price_columns(layout) if not is_opening_hours(column.sample)]
        if len(prices) == 1:
            names[prices[0].index] = _("Price")
        worded = (column for column in layout.columns[1:] if column not in prices and not is_amount(column.sample))
        if described := next((column for column in worded if any(map(str.isalpha, column.sample))), None):
            names[described.index] = _("Description")
    return names


def guess_table_roles(layout: Layout, table: Table) -> dict[int, str]:
    """A column whose role is "" is asked about."""
    stored, names = {normalize_name(name): name for name in table.columns}, new_column_names(layout)
    roles, unmatched = {}, []
    for column in layout.columns:
        if column.is_hidden or (not column.heading and layout.headings.cells):
            roles[column.index] = SKIP if column.is_hidden else ""
        elif (field := field_headed(column.heading)) in DATE_ROLES:
            roles[column.index] = field
        elif column.heading and normalize_name(column.heading) in stored:
            roles[column.index] = column_role(stored.pop(normalize_name(column.heading)))
        else:
            roles[column.index] = column_role(names[column.index])
            unmatched.append(column)
    return roles | (_renamed(layout, table, unmatched, list(stored.values())) if unmatched and stored else {})


def _renamed(layout: Layout, table: Table, unmatched: list[Column], missing: list[str]) -> dict[int, str]:
    """Pairs the headings that only the file has with those that only the table has."""
    rows = table.read_rows()
    kinds, file_prices = classify_columns(table.columns, rows), _price_columns(layout)
    stored_prices = {table.columns[at] for at in kinds.prices}
    naming = [column for column in layout.columns if not column.is_hidden and column not in file_prices][:1]

    def share_values(column: Column, name: str) -> bool:
        ours = {normalize_name(row.cells[table.columns.index(name)]) for row in rows} - {""}
        theirs = _values(layout, column, len(layout.lines))
        return name not in stored_prices and len(ours & theirs) * 2 >= min(len(ours), len(theirs)) > 0

    def share_words(column: Column, name: str) -> bool:
        ours, theirs = price_qualifiers(name), price_qualifiers(column.heading)
        return bool(ours and theirs) and (ours <= theirs or theirs <= ours)

    likenesses: list[Callable[[Column, str], bool]] = [
        lambda column, name: price_qualifiers(name) == price_qualifiers(column.heading),
        share_words,
        share_values,
        lambda column, name: column in naming and table.columns.index(name) in kinds.item[:1],
        lambda column, name: column_kind(name) == column_kind(column.heading) == "group",
    ]
    roles = {}
    for is_like in likenesses:
        pairs = [
            (column, name)
            for column in unmatched
            for name in missing
            if (column in file_prices) == (name in stored_prices) and is_like(column, name)
        ]
        for column, name in pairs:
            if sum(column is other or name == other_name for other, other_name in pairs) == 1:
                roles[column.index] = column_role(name)
                unmatched.remove(column)
                missing.remove(name)
    # "High season" may be the old "Price" renamed, or another price. A wrong guess either way misquotes customers.
    if stored_prices.intersection(missing):
        roles |= {column.index: "" for column in unmatched if column in file_prices}
    return roles


def _values(layout: Layout, column: Column, count: int) -> set[str]:
    return set(map(normalize_name, {column.cell_in(line).text for line in layout.lines[:count]})) - {""}


def _price_columns(layout: Layout) -> list[Column]:
    columns = [column for column in layout.columns if not column.is_hidden]
    rows = [Row(tuple(column.cell_in(line).text for column in columns)) for line in layout.lines[:_SAMPLE]]
    return [columns[at] for at in price_columns([column.heading for column in columns], rows)]

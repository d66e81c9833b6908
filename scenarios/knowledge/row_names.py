"""What each row is called. Rows with one name are about the same thing, and a price is never part of a name."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from scenarios.knowledge.periods import Period
from scenarios.knowledge.table_columns import ColumnKinds
from scenarios.knowledge.table_rows import Row


class RowName(NamedTuple):
    columns: tuple[int, ...]
    labels: tuple[str, ...]  # What those columns say, as `normalize_name` spells it.

    def cells_of(self, row: Row, kinds: ColumnKinds) -> list[str]:
        """As staff wrote them."""
        pairs = zip(self.columns, self.labels, strict=True)
        return [label if column in kinds.prices else row.cells[column] for column, label in pairs if label]


def name_rows(kinds: ColumnKinds, *versions: Sequence[Row], ignore_blank_remarks: bool = False) -> list[list[RowName]]:
    """The names of the rows of one table, or of its versions before and after a change.

    A name is the item, and grows only where rows of one version share it on the same dates: beside "Kayak, by the hour"
    and "Kayak, by the day", a "Canoe" is still only that.
    """
    # "From $30" is no other item than "$35".
    blank_says_nothing = {*kinds.prices, *(kinds.remarks if ignore_blank_remarks else ())}
    rows = [(version, row) for version, each in enumerate(versions) for row in each]
    names = [RowName(kinds.item, tuple(kinds.label(row, column) for column in kinds.item)) for _version, row in rows]
    for column in kinds.variants if len(set(names)) < len(names) else ():
        namesakes: dict[tuple[RowName, int, Period], list[Row]] = defaultdict(list)
        for name, (version, row) in zip(names, rows, strict=True):
            namesakes[name, version, row.period].append(row)
        if len(namesakes) == len(rows):
            break
        ignored = {""} if column in blank_says_nothing else set()
        told_apart = {
            name
            for (name, _version, _period), alike in namesakes.items()
            if len(alike) > 1 and len({kinds.label(row, column) for row in alike} - ignored) > 1
        }
        names = [
            RowName((*name.columns, column), (*name.labels, kinds.label(row, column))) if name in told_apart else name
            for name, (_version, row) in zip(names, rows, strict=True)
        ]
    in_order = iter(names)
    return [[next(in_order) for _row in each] for each in versions]

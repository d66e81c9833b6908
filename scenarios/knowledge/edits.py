"""What a change records of each article, table or base: its state before and after.

An edited table is stored without the rows that stayed. In place of `rows`, each of its two states has `rows_digest`,
by which an undo knows that the table still stands so, and `changed_rows`, the ones that the other state lacks.
"""

import hashlib
import json
from collections.abc import Mapping
from typing import Any, TypedDict

from rapidfuzz.distance import Indel

from scenarios.knowledge.table_rows import Row

State = dict[str, Any]
Titles = Mapping[Row, str]


class Edit(TypedDict):
    model: str
    id: int | None  # None until what is added has been saved.
    before: State | None
    after: State | None


class ChangedRow(TypedDict):
    at: int
    row: dict[str, Any]
    title: str | None  # It depends on the rows around it. None for a row that only moved or was repeated.


def without_common_rows(before: State, after: State, old_titles: Titles, new_titles: Titles) -> tuple[State, State]:
    numbers: dict[str, int] = {}
    old, new = ([numbers.setdefault(_text(row), len(numbers)) for row in state["rows"]] for state in (before, after))
    steps = list(Indel.editops(old, new))
    removed = [step.src_pos for step in steps if step.tag == "delete"]
    added = [step.dest_pos for step in steps if step.tag == "insert"]
    return _only_rows(before, removed, old_titles, new_titles), _only_rows(after, added, new_titles, old_titles)


def is_as_stored(current: State | None, stored: State | None) -> bool:
    if current is None or stored is None or "changed_rows" not in stored:
        return current == stored
    return _heading(current) == _heading(stored) and _digest(current["rows"]) == stored["rows_digest"]


def state_before(edit: Edit, current: State | None) -> State | None:
    """With all its rows. `current` must be as the edit left it."""
    before, after = edit["before"], edit["after"]
    if not (current and before and after and "changed_rows" in before):
        return before
    added = {changed["at"] for changed in after["changed_rows"]}
    rows = [row for at, row in enumerate(current["rows"]) if at not in added]
    for changed in before["changed_rows"]:
        rows.insert(changed["at"], changed["row"])
    return _heading(before) | {"rows": rows}


def _only_rows(state: State, places: list[int], titles: Titles, others: Titles) -> State:
    def changed(at: int) -> ChangedRow:
        row = Row.from_json(record := state["rows"][at])
        return ChangedRow(at=at, row=record, title=None if row in others else titles[row])

    return _heading(state) | {"rows_digest": _digest(state["rows"]), "changed_rows": list(map(changed, places))}


def _heading(state: State) -> State:
    return {name: value for name, value in state.items() if name not in ("rows", "rows_digest", "changed_rows")}


def _digest(rows: list[Any]) -> str:
    return hashlib.sha256(_text(rows).encode()).hexdigest()


def _text(value: Any) -> str:
    return json.dumps(value, sort_keys=True)  # PostgreSQL reorders keys.

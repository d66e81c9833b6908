"""A change to a table stores only the rows that differ."""

import json

from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from scenarios.knowledge.changes import compact_edit, edit_of, state_of, undo_change
from scenarios.knowledge.comparison import compare_edits
from scenarios.knowledge.editing import save_table
from scenarios.knowledge.edits import is_as_stored, state_before
from scenarios.knowledge.table_rows import Row
from scenarios.models import KnowledgeChange, Table
from tests.scenarios.knowledge.helpers import JANUARY, cells_of, make_prices, make_table

CELLS = st.tuples(st.sampled_from(["Casal", "Solteiro", "Suíte"]), st.sampled_from(["R$ 1", "R$ 2", ""]))
ROWS = st.lists((st.builds(Row, CELLS) | st.builds(Row, CELLS, st.just(JANUARY))).map(Row.as_json), max_size=8)


def set_price(table, at, price):
    table.rows[at]["cells"][1] = price
    return save_table(table, author=None, now=timezone.now())


def undo(change):
    return undo_change(change.pk, author=None, now=timezone.now())


@given(ROWS, ROWS, st.sampled_from(["Diária", "Preço"]))
def test_a_stored_edit_reads_and_undoes_as_the_whole_one_would(old, new, column):
    whole = edit_of(
        Table(pk=1, name="Quartos", columns=["Quarto", "Diária"], rows=old),
        Table(pk=1, name="Quartos", columns=["Quarto", column], rows=new),
    )
    stored = json.loads(json.dumps(compact_edit(whole)))
    assert compare_edits([stored]) == compare_edits([whole])
    assert state_before(stored, whole["after"]) == whole["before"]
    assert is_as_stored(whole["after"], stored["after"])
    assert is_as_stored(whole["after"], stored["before"]) == (whole["before"] == whole["after"])


def test_one_cell_of_5000_rows_takes_under_a_kilobyte_and_so_does_its_undoing(base):
    table = make_table(base, "Peças", ["Peça", "Preço"], *((f"Peça {n}", f"R$ {n},00") for n in range(5000)))
    original = cells_of(table)
    change = set_price(table, 2500, "R$ 7,77")
    edited = cells_of(table)

    undoing = undo(change).change
    assert cells_of(table) == original != edited
    undo(undoing)
    assert cells_of(table) == edited
    assert [len(json.dumps(one.edits)) < 1000 for one in KnowledgeChange.objects.all()] == [True] * 3


def test_an_edit_is_not_undone_over_a_later_one_of_another_row(base):
    original = cells_of(table := make_prices(base))
    first, second = set_price(table, 0, "R$ 1,00"), set_price(table, 2, "R$ 2,00")
    assert undo(first) == (None, ["Quartos"])
    assert (undo(second).kept, undo(first).kept, cells_of(table)) == ([], [], original)


def test_a_change_that_an_earlier_release_stored_whole_is_undone(base):
    original = cells_of(table := make_prices(base))
    before = state_of(Table.objects.get())
    change = set_price(table, 1, "R$ 1,00")
    change.edits = [{"model": "table", "id": table.pk, "before": before, "after": state_of(table)}]
    change.save()
    assert (undo(change).kept, cells_of(table)) == ([], original)

import yaml

from scenarios.models import Article, Table
from tests.scenarios.knowledge.helpers import JANUARY
from tests.workbench.configuration.commands import bakery, dump, load, refusal, writes_of

FILE = """
format: 1
knowledge:
  - slug: shop
    articles:
      - {question: Opening, answer: Not in January., valid_from: 2031-01-01, valid_until: 2031-01-31}
    tables:
      - name: Bread
        columns: [Item, Price, Code]
        rows:
          - [Rye, 4.50, 007]
          - {cells: [Rye, "5,00", ""], valid_from: 2031-01-01, valid_until: 2031-01-31}
"""


def test_tables_and_dates_load_and_dump(db):
    load(FILE)
    rows = Table.objects.get().read_rows()
    assert [row.cells for row in rows] == [("Rye", "4.50", "007"), ("Rye", "5,00", "")]
    assert rows[1].period == Article.objects.get().period == JANUARY
    assert writes_of(lambda: load(dump())) == []
    assert yaml.safe_load(dump())["knowledge"][0]["tables"][0]["rows"][0] == ["Rye", "4.50", "007"]

    load(FILE.replace("4.50", "4.75"))
    assert Table.objects.get().rows[0] == {"cells": ["Rye", "4.75", "007"]}
    Table.objects.update(description="Staff's words")
    assert "Staff have edited tables" in refusal(FILE)[0]


def test_a_bad_table_or_date_is_named(db):
    file = bakery()
    file["knowledge"][0]["articles"][0]["valid_until"] = "01/02/2030"
    file["knowledge"][0]["tables"] = [{"name": "Bread", "columns": ["Item", "Price"], "rows": [["Rye", "4", "50"]]}]
    date_problem, row_problem = refusal(file)
    assert date_problem.endswith("valid_until: Expected a real date, year first, such as 2030-01-31.")
    assert row_problem.endswith("tables[0]: Row 1: It has 3 cells, but the table has 2 columns.")

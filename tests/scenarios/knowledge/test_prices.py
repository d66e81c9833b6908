"""One item has one price on one day, or staff are told."""

from datetime import date

import pytest
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from plumbing.admin.display import list_url, page_url
from scenarios.knowledge.lookup import Scope, look_up_rows
from scenarios.knowledge.periods import Period
from scenarios.knowledge.price_conflicts import describe_conflicts
from scenarios.knowledge.row_names import name_rows
from scenarios.knowledge.selection import Catalogue
from scenarios.knowledge.table_columns import classify_columns
from scenarios.knowledge.table_rows import Row
from scenarios.models import KnowledgeBase, Table
from tests.scenarios.knowledge.helpers import JANUARY, cells_of, choose, confirm, make_table, preview
from tests.workbench.admin.pages import words
from workbench.connection_tests.readiness import check_inbox

RENTALS = {
    "unit after the price": (["Item", "Preço", "Unidade"], "{0};R$ {1};{2}"),
    "unit before the price": (["Item", "Unidade", "Preço"], "{0};{2};R$ {1}"),
    "unit in the price": (["Item", "Preço"], "{0};R$ {1} por {2}"),
    "plain numbers": (["Item", "Verão", "Obs"], "{0};{1};{2}"),
    "price first": (["Valor", "Produto", "Unidade"], "{1};{0};{2}"),
}


@pytest.mark.one_database
@pytest.mark.parametrize(("columns", "pattern"), RENTALS.values(), ids=RENTALS)
def test_an_item_listed_twice_changes_nothing_for_the_others(base, boss, columns, pattern):
    def rows(*each):
        return [tuple(pattern.format(*row).split(";")) for row in each]

    seasonal = [Row(cells, JANUARY) for cells in rows(("Caiaque", 150, "dia"), ("Prancha", 55, "hora"))]
    usual = rows(("Caiaque", 30, "hora"), ("Caiaque", 120, "dia"), ("Prancha", 40, "hora"))
    table = make_table(base, "Aluguel", columns, *usual, *seasonal)
    new = rows(("Caiaque", 130, "dia"), ("Prancha", 45, "hora"), ("Caiaque", 35, "hora"))
    page = preview(boss, Table, base, "\n".join(map(";".join, [columns, *new])))
    assert "Changed: 3" in words(page)
    assert "two prices" not in words(page)
    confirm(boss, page)
    assert cells_of(table)[:3] == [new[2], new[0], new[1]]

    scope = Scope(
        bases=list(KnowledgeBase.objects.values_list("pk", flat=True)), language="pt", today=date(2031, 1, 10)
    )
    holding = [new[2], seasonal[0].cells, seasonal[1].cells]
    shown = Catalogue(scope, has_articles=False, has_tables=True, now=timezone.now()).overview(10_000).whole
    assert [found.row.cells for found in shown.rows] == holding
    found = look_up_rows("caiaque e prancha", scope).result["rows"]["Aluguel"]
    assert [tuple(row[column] for column in columns) for row in found] == holding


labels = st.lists(st.tuples(st.sampled_from(["Canoa", "Bote"]), st.sampled_from(["", "hora", "dia"])), max_size=6)


@settings(max_examples=50)
@given(labels, st.data())
def test_no_price_changes_a_name(items, data):
    def names():
        prices = st.integers(1, 9999).map(lambda number: f"R$ {number}")
        rows = [Row((item, data.draw(prices), unit)) for item, unit in items]
        return name_rows(classify_columns(["Barco", "Verão", "Unidade"], rows), rows)[0]

    assert names() == (found := names())
    assert len(set(found)) == len(set(items))


def test_a_category_in_the_first_column_is_not_the_item(base, boss):
    table = make_table(base, "Menu", ["Categoria", "Doce", "Preço"], ("Sobremesas", "Pudim", "R$ 9"))
    confirm(boss, preview(boss, Table, base, "Categoria;Doce;Preço\nSobremesas;Mousse;R$ 12", name="Menu"))
    assert [cells[1] for cells in cells_of(table)] == ["Pudim", "Mousse"]


def test_a_line_that_fits_two_rows_or_rewords_one_is_not_let_through_in_silence(base, boss):
    make_table(base, "Aluguel", ["Item", "Uso", "Preço"], ("Canoa", "hora", "R$ 30"), ("Canoa", "dia", "R$ 90"))
    assert "Row 2: It fits several rows" in words(preview(boss, Table, base, "Item;Preço\nCanoa;R$ 95"))
    said = words(preview(boss, Table, base, "Item;Uso;Preço\nCanoa;diária;R$ 95\nCanoa;hora;R$ 30"))
    assert "“Canoa, diária” is added, and “Canoa, dia”, which is not in the file, stays" in said


@pytest.fixture
def salon(base):
    make_table(base, "Bebidas", ["Item", "Preço"], ("Café", "R$ 5"))
    return make_table(base, "Salão", ["Serviço", "Preço"], ("Corte", "R$ 50"), ("Barba", "R$ 30"))


@pytest.mark.parametrize("headings", ["Item;Valor\n", "Nome;Novo preço 2031 (R$)\n", "Service;Price\n", ""])
def test_the_table_and_the_columns_that_match_are_offered(base, boss, salon, headings):
    confirm(boss, preview(boss, Table, base, f"{headings}Corte;R$ 55\nEscova;R$ 70", "bebidas novas.csv"))
    assert cells_of(salon) == [("Corte", "R$ 55"), ("Barba", "R$ 30"), ("Escova", "R$ 70")]
    assert (salon.columns, Table.objects.count()) == (["Serviço", "Preço"], 2)


def test_a_price_that_may_be_another_is_asked_about(base, boss, salon):
    page = preview(boss, Table, base, "Serviço;Sábado\nCorte;R$ 60")
    assert "Say what column B (Sábado) holds" in words(page)
    page = choose(boss, page, **{"role-1": "column:Sábado"})
    assert "keep their old prices: Preço" in words(page)


def test_two_prices_are_pointed_out_wherever_they_are_seen(hotel, base, boss, salon):
    sentence = "“Corte” has two prices: R$ 55 (lista) and R$ 50 (Salão)."
    page = choose(boss, preview(boss, Table, base, "Item;Valor\nCorte;R$ 55\nBarba;30,00"), table="new")
    assert sentence in words(page)
    assert "“Barba” has" not in words(page)
    confirm(boss, page)
    assert sentence in words(boss.get(list_url(Table)))
    assert "“Corte” has two prices" in words(boss.get(page_url(salon)))

    other = KnowledgeBase.objects.create(slug="other", name="Other")
    Table.objects.filter(name="lista").update(knowledge_base=other)
    assert "two prices" not in words(boss.get(list_url(Table))) + words(boss.get(page_url(salon)))
    hotel.inbox.knowledge.add(other)
    for said in (
        words(boss.get(list_url(Table))),
        words(boss.get(page_url(salon))),
        check_inbox(hotel.inbox, now=timezone.now()),
    ):
        assert "“Corte” has two prices" in str(said)


PERIODS = {
    "jan": JANUARY,
    "summer": Period(date(2031, 1, 20), date(2031, 3, 1)),
    "past": Period(None, date(2020, 1, 1)),
}
CONFLICTS = {
    "Item;Preço/Bote;R$ 1/bote;R$ 2": True,
    "Item;Preço/Bote;R$ 1/Bote;Sob consulta": True,
    "Item;Preço/Bote;R$ 1/Bote;a partir de R$ 2": True,
    "Item;Preço/Bote;R$ 1@jan/Bote;R$ 2@summer": True,
    "Item;Preço;Valor/Bote;R$ 1;R$ 2": True,
    "Item;Preço;Estoque/Bote;R$ 1;3/Bote;R$ 2;5": True,
    "Item;Preço;Obs/Bote;R$ 1;com remos/Bote;R$ 2;": True,
    "Nº;Item;Preço/1;Bote;R$ 1/2;Bote;R$ 2": True,
    "Item;Preço/Bote;R$ 1|Item;Preço/Bote;R$ 2@jan": False,
    "Item;Preço/Bote;R$ 1@jan|Item;Preço/Bote;R$ 2@jan": True,
    "Código;Item;Preço/A1;Bote;R$ 1|Barco;Valor/Bote;R$ 2": True,
    "Item;Baixa;Alta/Bote;R$ 1;R$ 2|Item;Preço/Bote;R$ 3": True,
    "Item;Uso;Preço/Bote;hora;R$ 1/Bote;dia;R$ 5|Item;Tempo;Preço/Bote;dia;R$ 6/Bote;hora;R$ 1": True,
    "Item;Uso;Preço/Bote;hora;R$ 1/Bote;dia;R$ 5|Item;Preço/Bote;R$ 6": True,
    "Item;Uso;Preço/Bote;hora;R$ 1/Bote;dia;R$ 5|Item;Preço/Bote;R$ 5": False,
    "Item;Preço/Bote;R$ 1.200,00/Bote;1200": False,
    "Item;Preço/Bote;R$ 1/Bote;R$ 2@jan": False,
    "Item;Preço/Bote;R$ 1@past/Bote;R$ 2@past": False,
    "Item;Pessoas;Preço/Bote;1;100/Bote;2;150": False,
    "Item;Aro;Preço/Bike;26;500/Bike;29;600": False,
    "Item;Baixa/Bote;R$ 1|Item;Alta/Bote;R$ 2": False,
    "Item;Tamanho;Preço/Bote;P;R$ 1|Item;Tamanho;Preço/Bote;G;R$ 2": False,
}


def test_what_counts_as_two_prices():
    def table(text):
        headings, *lines = text.split("/")
        parts = [line.partition("@") for line in lines]
        rows = [Row(tuple(cells.split(";")), PERIODS.get(days, Period())).as_json() for cells, _at, days in parts]
        return Table(name="T", columns=headings.split(";"), rows=rows)

    found = {text: describe_conflicts(list(map(table, text.split("|"))), today=date(2030, 6, 1)) for text in CONFLICTS}
    assert {text: bool(conflicts) for text, conflicts in found.items()} == CONFLICTS

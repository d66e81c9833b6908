"""Articles and rows that lack a word of the query, that are only like it, or that mean the same."""

import subprocess
import sys
from dataclasses import replace

import pytest

from scenarios.knowledge.search import Entry, SearchIndex
from scenarios.knowledge.search.tables import IndexedTable, TableIndex
from scenarios.knowledge.table_rows import Row

INN = [
    Entry(1, "Segurança", "O cofre é digital."),
    Entry(2, "Como chegar", "Ficamos a 12 km do aeroporto."),
    Entry(3, "Os quartos têm ventilador?", "Sim, de teto."),
    Entry(4, "Quanto custa a lavanderia?", "R$ 30 por cesto."),
    Entry(5, "Chegada", "O check-in começa às 14h."),
    Entry(6, "Como cancelar um passeio?", "Avise na véspera."),
]
ARTICLES = SearchIndex(INN, "pt")
NAMES = ["Clareamento a laser", "Limpeza simples", "Extração", "Check-in antecipado", "Restauração"]
PRICES = IndexedTable(1, "Tratamentos", "", ["Nome", "Preço"], [Row((name, "R$ 90,00")) for name in NAMES])
ROWS = TableIndex([PRICES], "pt")


def ids(entries):
    return [entry.id for entry in entries]


def names(rows):
    return [found.row.cells[0] for found in rows]


def cosines(keys, nearest, *, unrelated=0.2, related=0.6):
    return {key: related if key == nearest else unrelated + position / 500 for position, key in enumerate(keys)}


def near_article(number, **scale):
    return cosines(ids(INN), number, **scale)


def near_row(name):
    return cosines(ROWS.texts, f"Tratamentos: {name}")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("tem cofre no quarto?", [1]),
        ("distância do aeroporto", [2]),
        ("qual a distância até o aeroporto?", [2]),
        ("checkin", [5]),
        ("tem frigobar no quarto?", []),
        ("tem van do aeroporto?", []),
        ("quanto custa a lavanderia expressa?", []),
        ("tem passeio noturno?", []),
        ("o cofre do quarto quebrou", []),
    ],
)
def test_a_telling_word_outweighs_one_that_is_missing(query, expected):
    assert ids(ARTICLES.search(query)) == expected


@pytest.mark.parametrize(("query", "title"), [("tem cofre no quarto?", INN[0]), ("distância do aeroporto", INN[1])])
def test_the_telling_word_may_be_in_the_title(query, title):
    assert ids(SearchIndex([Entry(9, title.answer, "Sim."), *INN[2:]], "pt").search(query)) == [9]


@pytest.mark.parametrize("spellings", [("checkin", "check-in"), ("ecommerce", "e-commerce"), ("pickup", "pick‑up")])
@pytest.mark.parametrize("language", ["pt", "en", "de"])
def test_a_hyphen_makes_no_difference(spellings, language):
    for stored, typed in (spellings, spellings[::-1]):
        assert SearchIndex([Entry(1, stored, "14:00")], language).search(typed)
        assert TableIndex([replace(PRICES, rows=[Row((stored, "5"))])], language).search(typed).rows


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("clareamento dental", ["Clareamento a laser"]),
        ("quanto custa o clareamento dental?", ["Clareamento a laser"]),
        ("limpeza profunda", []),
        ("depilação com laser", []),
        ("cancelar clareamento", []),
    ],
)
def test_a_row_that_lacks_one_word_is_a_partial_match(query, expected):
    match = ROWS.search(query)
    assert (names(match.rows), match.is_partial) == (expected, bool(expected))


def test_ranking_leads_with_what_search_finds_and_goes_on_to_what_is_only_alike():
    assert ids(ARTICLES.rank("tem cofre no quarto?", 2)) == [1, 3]
    assert ids(ARTICLES.rank("ventilação barulhenta demais", 1)) == [3]
    assert names(ROWS.rank("quero restaurar um molar lascado", 1)) == ["Restauração"]
    assert ARTICLES.rank("xyzzy", 5) == ROWS.rank("xyzzy", 5) == ARTICLES.rank("cofre", 0) == []
    assert SearchIndex([], "pt").rank("cofre", 5, {1: 0.5}) == TableIndex([], "pt").rank("cofre", 5) == []


def test_ranking_takes_meaning_for_the_entries_that_have_it():
    assert ids(ARTICLES.rank("xyzzy", 5, {3: 0.31, 4: 0.3, 5: 0.29, 99: 0.9})) == [3, 4]
    assert names(ROWS.rank("xyzzy", 1, near_row("Extração"))) == ["Extração"]


@pytest.mark.parametrize("scale", [{}, {"unrelated": 0.75, "related": 0.86}])
def test_meaning_finds_what_clearly_leads_on_any_models_scale(scale):
    assert ids(ARTICLES.search("can you wash my shirts?", similarities=near_article(4, **scale))) == [4]
    assert ARTICLES.search("is there a casino?", similarities=near_article(None, **scale)) == []


@pytest.mark.parametrize(
    ("query", "nearest"),
    [("bom dia", 1), ("quanto custa o jantar?", 4), ("quero um passeio", 6), ("cofre quebrado", 1)],
)
def test_meaning_does_not_overrule_words_that_show_another_subject(query, nearest):
    assert ARTICLES.search(query, similarities=near_article(nearest, related=0.55)) == []


def test_an_articles_versions_for_other_dates_do_not_take_its_lead():
    index = SearchIndex([*INN, *(replace(INN[3], id=number) for number in (7, 8, 9))], "pt")
    similarities = near_article(4) | dict.fromkeys((7, 8, 9), 0.6)
    assert ids(index.search("can you wash my shirts?", 5, similarities)) == [4, 7, 8, 9]


def test_meaning_finds_a_row_only_in_the_tables_asked_for():
    match = ROWS.search("pull a tooth", similarities=near_row("Extração"))
    assert (names(match.rows), match.is_partial) == (["Extração"], False)
    assert ROWS.search("limpeza profunda", similarities=near_row("Limpeza simples")).is_partial
    assert ROWS.search("pull a tooth", similarities=near_row(None)).rows == []
    assert ROWS.search("pull a tooth", within=[replace(PRICES, id=2)], similarities=near_row("Extração")).rows == []


def test_what_is_embedded_is_short_and_has_no_prices():
    text = Entry(1, "Pergunta", "resposta " * 900, ["outra forma"] * 900).text
    assert len(text) <= 1500
    assert "resposta" in text
    normalize_name = replace(PRICES, rows=[Row(("Canal", "R$ 500")), Row(("Canal", "R$ 700"))])
    assert set(TableIndex([normalize_name], "pt").texts) == {"Tratamentos: Canal"}


def test_search_and_ranking_do_not_load_numpy():
    code = """
import sys
from scenarios.knowledge.search import Entry, SearchIndex, tables
assert SearchIndex([Entry(1, "Pool", "Yes.")], "en").rank("pool", 1, {1: 0.5}) and "numpy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)

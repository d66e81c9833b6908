import re
from datetime import date

import pytest

from plumbing.admin.display import list_url, page_url
from scenarios.knowledge.changes import state_of
from scenarios.knowledge.periods import ALWAYS, Period
from scenarios.models import Article, KnowledgeBase, KnowledgeChange, Table
from tests.scenarios.knowledge.helpers import JANUARY, cells_of, choose, confirm, make_prices, preview, undo, workbook
from tests.support.hotel import ARTICLES
from tests.workbench.admin.pages import words

pytestmark = pytest.mark.one_database

NEWS = "Dúvidas da pousada\n\nPergunta;Resposta;Autor\ntem garagem;Agora custa R$ 30,00.;Rui\nTem piscina?;Sim.;Ana\n"


def answers(base):
    return {article.question: article.answer for article in base.articles.all()}


@pytest.mark.both_databases
def test_articles_are_previewed_imported_and_undone(base, boss):
    page = preview(boss, Article, base, NEWS.encode("cp1252"))
    assert "New: 1 Changed: 1" in words(page)
    assert "Temos garagem coberta. → Agora custa R$ 30,00." in words(page)
    page = choose(boss, page, mode="replace")
    assert "Removed: 2" in words(page)
    assert answers(base) == ARTICLES

    page = confirm(boss, page)
    assert answers(base) == {"tem garagem": "Agora custa R$ 30,00.", "Tem piscina?": "Sim."}
    undo(boss, page)
    assert answers(base) == ARTICLES


def test_only_what_was_previewed_is_imported(base, boss):
    page = preview(boss, Article, base, NEWS)
    assert "the preview has changed" in words(confirm(boss, page, mode="replace"))
    base.articles.filter(question="Tem garagem?").update(answer="A colleague's edit.")
    assert "A colleague's edit. →" in words(confirm(boss, page))
    assert not KnowledgeChange.objects.exists()


def test_the_sheet_the_columns_and_the_order_of_dates_are_asked_for(base, boss):
    rows = [["Cliente diz", "Nós dizemos", "Começo"], ["Tem sauna?", "Em breve.", "01/02/2031"]]
    page = preview(boss, Article, base, workbook(Quartos=[["Quarto", "Andar"], ["Casal", 2]], Lista=rows), "faq.xlsx")
    assert "Lista: Choose the column with the questions" in words(page)
    page = choose(boss, page, **{re.search(r'name="([\w.]+kind)"', page.text)[1]: "skip"})
    page = choose(boss, page, **{"role-0": "question", "role-1": "answer", "role-2": "valid_from"})
    assert "Row 2: “01/02/2031” can be read in two ways" in words(page)
    confirm(boss, choose(boss, page, date_order="day_first"))
    assert base.articles.get(answer="Em breve.").period == Period(date(2031, 2, 1))


def test_titles_are_left_out_of_a_sheet_with_an_empty_margin(base, boss):
    file = ";Spa;;\n;Atualizado em;01/12/2030;\n;Tratamento;Valor;Tempo\n;Sauna;R$ 40;1 h\n;Banho;R$ 60;2 h\n"
    confirm(boss, preview(boss, Table, base, file))
    assert cells_of(Table.objects.get()) == [("Sauna", "R$ 40", "1 h"), ("Banho", "R$ 60", "2 h")]


def test_a_bad_row_is_named_and_nothing_is_imported(base, boss):
    heading = "Question,Answer,Valid from,Valid until\nFine?,Yes.,,\n"
    causes = {
        (Article, heading + "\nPool?,,,"): "Row 4: The answer is missing.",
        (Article, heading + "fine,No.,,"): "Row 3: Row 2 has the same question",
        (Article, heading + "Pool?,Yes.,31/02/2030,"): "Row 3: “31/02/2030” is not a date",
        (Article, heading + "Pool?,Yes.,2030-05-01,2030-04-01"): "Row 3: The last day comes before the first.",
        (Article, heading + "x" * 501 + ",Yes.,,"): "Row 3: Question: Ensure this value has at most 500",
        (Table, "Item,Preço\nSuco,8\nBolo,12,50"): "Row 3: It has more cells than there are headings.",
        (Table, "Item,Preço,Nota\nSuco,8,\nBolo,12,50,"): "Row 3: It has more cells than there are headings.",
        (Table, "Item;Preço;Preço\nSuco;8;9"): "Column B is used for the same thing",
        (Table, "Item;Preço\n"): "nothing below its headings",
    }
    for (model, content), cause in causes.items():
        page = preview(boss, model, base, content)
        assert cause in words(page)
        assert 'name="import"' not in page.text
    choose(boss, page, **{"import": page.context["plan"].digest})
    assert (answers(base), Table.objects.count()) == (ARTICLES, 0)


@pytest.mark.both_databases
def test_a_file_updates_a_table_by_the_names_and_dates_of_its_rows(base, boss):
    table = make_prices(base)
    file = "diaria;QUARTO;Camas\nR$ 330,00;Casal;1\n---;---;---\n1.234;Chalé;3\n"
    page = preview(boss, Table, base, file, "quartos.csv")
    assert "New: 1 Changed: 1" in words(page)
    assert "Row 4: “1.234” is kept exactly as written" in words(page)
    confirm(boss, page)
    assert cells_of(table) == [
        ("Solteiro", "R$ 189,90", ""),
        ("Casal", "R$ 330,00", "1"),
        ("Suíte família", "R$ 1.250,00", ""),
        ("Casal", "R$ 455,00", ""),
        ("Chalé", "1.234", "3"),
    ]
    assert table.read_rows()[3].period == JANUARY

    file = "Quarto;Diária;Válido de;Válido até\nCasal;R$ 300,00;;\nCasal;R$ 400,00;01/07/2030;31/07/2030\n"
    page = choose(boss, preview(boss, Table, base, file, name="Quartos"), mode="replace")
    assert "loses these columns: Camas" in words(page)
    confirm(boss, page)
    assert cells_of(table) == [("Casal", "R$ 300,00"), ("Casal", "R$ 400,00")]
    assert [row.period for row in table.read_rows()] == [ALWAYS, Period(date(2030, 7, 1), date(2030, 7, 31))]


@pytest.mark.parametrize(("format", "language"), [("csv", "pt-BR"), ("xlsx", "en")])
def test_an_export_imports_back_unchanged_here_and_elsewhere(base, boss, format, language):
    table, other = make_prices(base), KnowledgeBase.objects.create(slug="other", name="Other")
    base.articles.create(question="=1+1", answer='- "a";\n- b', phrasings=["+55, oi?", "b"], **JANUARY.as_json())
    exports = {
        Article: f"{list_url(Article, 'export')}?knowledge_base={base.pk}&",
        Table: page_url(table, "export") + "?",
    }
    for model, address in exports.items():
        content = boss.get(f"{address}format={format}", headers={"Accept-Language": language}).content
        page = preview(boss, model, base, content, f"Quartos.{format}")
        assert "Nothing would change" in words(page)
        confirm(boss, preview(boss, model, other, content, f"Quartos {model.__name__}.{format}", name="Quartos"))
        here, there = ([state_of(row) for row in model.objects.filter(knowledge_base=b)] for b in (base, other))
        assert [{name: state[name] for name in state if "source" not in name} for state in there] == [
            state | {"knowledge_base_id": other.pk} for state in here
        ]

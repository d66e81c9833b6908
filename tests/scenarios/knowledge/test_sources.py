"""Documents become articles and tables, and a newer copy replaces the older."""

import json
from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from conversations.models import Agent
from plumbing.admin.display import list_url, page_url
from plumbing.documents.blocks import Document, Grid, Heading, Paragraph
from plumbing.jobs.queue import Lease, run_due_jobs
from plumbing.models import StoredFile
from plumbing.sites.pages import Page
from plumbing.spreadsheets.sheet import Cell, Line, Sheet
from scenarios.knowledge.changes import undo_change
from scenarios.knowledge.contradictions import find_contradictions
from scenarios.knowledge.editing import delete_knowledge, save_article
from scenarios.knowledge.importing.pending import sweep_imports
from scenarios.knowledge.importing.sections import LONGEST_PASSAGE, find_passages
from scenarios.knowledge.importing.source_names import find_source, older_copy
from scenarios.knowledge.importing.sources import import_source
from scenarios.knowledge.lookup import Scope, look_up_articles
from scenarios.models import Article, KnowledgeBase, KnowledgeChange, KnowledgeImport, KnowledgeSource, Table
from tests.scenarios.knowledge.helpers import JANUARY, cells_of, choose, confirm, preview, send, undo
from tests.workbench.admin.pages import words
from workbench.configuration.dump import dump_configuration
from workbench.configuration.load import load_configuration
from workbench.playground.transcript import read_transcript

pytestmark = pytest.mark.one_database

RULES = "# Ateliê\n## Entrega\nA entrega custa R$ 12.\n## Trocas\nTrocamos em 7 dias.\n## Sinal\nO sinal é de 30%."
SECRET = "Zk81Qw77XyPl40Aa"


@pytest.fixture
def shop(db):
    return KnowledgeBase.objects.create(slug="shop", name="Shop")


def answers(base):
    return dict(base.articles.values_list("question", "answer"))


def grid(*lines, page=None):
    return Grid(Sheet([Line(n, list(map(Cell, line.split("|")))) for n, line in enumerate(lines, 1)]), page)


def take(base, *blocks, name="guia.pdf", url="", pages=None, **options):
    pages = pages or [Page(url, Document(blocks=list(blocks)))]
    source = find_source(base, name="" if url else name, url=url)
    return import_source(base, source, pages, author=None, now=timezone.now(), **options)


def add(client, base, text, name="regras.md"):
    return preview(client, KnowledgeBase, base, text, name)


def test_each_figure_stays_with_its_subject_and_is_found(base):
    base.articles.all().delete()
    take(
        base,
        Paragraph("Atendemos desde 1998.", 1),
        Heading("Laboratório Aurora", 1, 1),
        *(Heading("1. Ultrassom", 2, 1), Heading("Preparo", 3, 1), Paragraph("Jejum de 6 horas.", 1)),
        *(Heading("2. Endoscopia", 2, 2), Heading("Preparo", 3, 2), Paragraph("Jejum de 12 horas.", 2)),
        *(Heading("Quanto custa?", 3, 2), Paragraph("R$ 410,00.", 2)),
        *(Heading("Horários", 2, 2), grid("Segunda|7h às 17h", "Sábado|8h às 11h", page=2)),
        Paragraph("Fechamos nos feriados.", 2),
        *(Heading("Perguntas frequentes", 2, 3), Paragraph("Tem estacionamento?\nSim, com 14 vagas.", 3)),
        Heading("Resultados em 3 dias úteis", 2, 3),
    )
    assert answers(base) == {
        "Laboratório Aurora": "Atendemos desde 1998.",
        "Ultrassom – Preparo": "Jejum de 6 horas.",
        "Endoscopia – Preparo": "Jejum de 12 horas.",
        "Endoscopia – Quanto custa?": "R$ 410,00.",
        "Laboratório Aurora – Horários": "Fechamos nos feriados.",
        "Tem estacionamento?": "Sim, com 14 vagas.",
        "Resultados em 3 dias úteis": "Resultados em 3 dias úteis",
    }
    assert cells_of(table := base.tables.get()) == [("Segunda", "7h às 17h"), ("Sábado", "8h às 11h")]
    assert table.origin == "guia.pdf, page 2"
    scope = Scope(bases=[base.pk], language="pt", today=date(2030, 1, 1))
    asked = {
        "qual o preparo da endoscopia?": "12 horas",
        "precisa de jejum para o ultrassom?": "6 horas",
        "qual o valor da endoscopia": "410",
        "vocês têm estacionamento?": "14 vagas",
    }
    assert [one for one, said in asked.items() if said not in str(look_up_articles(one, scope).result[:1])] == []


WORDS = st.lists(st.sampled_from(["Banho", "tosa?", "R$ 1.250,00", "10%.", "\n", "FAQ", "x " * 1200]), max_size=5)
TEXTS = WORDS.map(" ".join)


@given(st.lists(st.builds(Paragraph, TEXTS) | st.builds(Heading, TEXTS, st.integers(1, 3)), max_size=6))
def test_no_figure_is_dropped_or_cut(blocks):
    passages = list(find_passages(Document(blocks=blocks), name="Loja", address="", language="pt"))
    assert all(passage.title and 0 < len(passage.text) <= LONGEST_PASSAGE for passage in passages)
    kept = " ".join(f"{passage.title} {passage.text}" for passage in passages)
    for figure in ("R$ 1.250,00", "10%"):
        assert kept.count(figure) >= sum(block.text.count(figure) for block in blocks)


def test_a_grid_that_is_no_table_is_kept_as_text_and_dates_are_read(shop):
    take(
        shop,
        *(Heading("Aviso", 1), grid("Fechado de 24 a 26 de dezembro")),
        *(Heading("Ofertas", 1), grid("Item|Preço|Válido de|Válido até", "Banho|R$ 40|01/01/2031|31/01/2031")),
        *(Heading("Planos", 1), grid("Plano|Preço|Válido até", "Mensal|R$ 90|quando acabar")),
    )
    assert shop.tables.get().read_rows()[0].period == JANUARY
    assert answers(shop)["Aviso"] == "Fechado de 24 a 26 de dezembro"
    assert "Mensal | R$ 90 | quando acabar" in answers(shop)["Planos"]


@pytest.mark.both_databases
def test_files_and_a_text_are_imported_together_past_a_bad_one_and_undone(shop, boss):
    files = {"regras.md": RULES.encode(), "lista.csv": b"Item;Valor\nCaneca;R$ 35", "ruim.xlsx": b"PK\x03\x04?"}
    uploads = [SimpleUploadedFile(*file) for file in files.items()]
    page = send(boss, shop, file=uploads, text="Aceitamos Pix.")
    assert "damaged" in words(page)
    left_out = next(one.key for one in page.context["plan"].imports[0].plan.outcomes if one.name == "Sinal")
    done = confirm(boss, page, leave_out=left_out)
    assert set(answers(shop).values()) == {"A entrega custa R$ 12.", "Trocamos em 7 dias.", "Aceitamos Pix."}
    assert cells_of(shop.tables.get()) == [("Caneca", "R$ 35")]
    assert "ruim.xlsx" in words(done)
    assert "Taken from regras.md" in words(boss.get(page_url(shop.articles.get(question="Trocas"))))

    confirm(boss, page)  # In another tab.
    assert (KnowledgeChange.objects.count(), shop.articles.count()) == (1, 3)
    undone = undo(boss, done)
    assert (answers(shop), shop.tables.count(), shop.sources.in_use().count()) == ({}, 0, 0)
    undo(boss, undone)
    assert shop.tables.get().origin == "lista.csv"


def test_a_newer_copy_replaces_the_older_and_asks_about_staffs_work(shop, boss):
    confirm(boss, add(boss, shop, f"{RULES}\n\n## Brindes\n\nSim."))
    for name in ("regras.md", "outro nome.md"):
        assert "Nothing would change" in words(add(boss, shop, f"{RULES}\n\n## Brindes\n\nSim.", name))
    edited, reworded = shop.articles.get(question="Entrega"), shop.articles.get(question="Sinal")
    edited.answer, reworded.phrasings = "Grátis.", ["Tem entrada?"]
    for article in (edited, reworded):
        save_article(article, author=None, now=timezone.now())
    delete_knowledge(shop.articles.get(question="Trocas"), author=None, now=timezone.now())

    newer = RULES.replace("12", "15").replace("30", "40")
    confirm(boss, add(boss, shop, newer, "Regras v2 (1).md"))
    assert answers(shop) == {"Entrega": "Grátis.", "Sinal": "O sinal é de 40%."}
    assert shop.articles.get(question="Sinal").phrasings == ["Tem entrada?"]
    page = add(boss, shop, newer)
    confirm(boss, page, overwrite=[one.key for one in page.context["plan"].imports[0].plan.doubts])
    assert (answers(shop)["Entrega"], answers(shop)["Trocas"]) == ("A entrega custa R$ 15.", "Trocamos em 7 dias.")

    confirm(boss, choose(boss, add(boss, shop, "## Outra\n\nCoisa.", "b.md"), replaces=shop.sources.in_use().get().pk))
    assert answers(shop) == {"Sinal": "O sinal é de 40%.", "Outra": "Coisa."}


def test_a_copy_is_known_by_its_name():
    def is_copy(name, older="Tabela de preços.pdf"):
        return bool(older_copy(KnowledgeSource(name=name), [KnowledgeSource(pk=1, name=older)]))

    endings = [" (2).pdf", "_v3.docx", " 2031-02-01.pdf", " março 2031.pdf", "-01.02.31 final.pdf"]
    assert all(is_copy(f"tabela de precos{ending}") for ending in endings)
    assert not is_copy("Tabela de preços atacado.pdf")
    assert not is_copy("Loja 2.pdf", "Loja 1.pdf")


def test_a_page_that_could_not_be_read_keeps_its_articles(shop):
    def page(name):
        return Page(f"https://a.example/{name}", Document(blocks=[Heading(name, 1), Paragraph(f"Sobre {name}.")]))

    take(shop, url="https://a.example", pages=[page("casa"), page("loja"), page("velha")])
    take(shop, url="https://a.example/", pages=[page("casa"), Page("https://a.example/loja", Document(), True)])
    assert [article.origin for article in shop.articles.all()] == ["https://a.example/casa", "https://a.example/loja"]


@pytest.mark.both_databases
def test_a_source_is_listed_stopped_and_removed_without_showing_its_secret(shop, boss):
    url = f"https://a.example/lista?token={SECRET}"
    take(shop, Heading("Frete", 1), Paragraph("R$ 9"), url=url, keep_in_step=True)
    source = shop.sources.get()
    address = f"{list_url(KnowledgeBase, 'sources')}{source.pk}/"
    assert "Kept in step daily Articles: 1" in words(listed := boss.get(list_url(KnowledgeBase, "sources")))
    assert "Kept in step daily" not in words(boss.post(address, {"action": "stop"}, follow=True))
    removed = boss.post(address, {"action": "remove"}, follow=True)
    assert answers(shop) == {}
    undo(boss, removed)
    deletion = delete_knowledge(shop, author=None, now=timezone.now())
    sweep_imports(Lease("", 0, None))
    assert undo_change(deletion.pk, author=None, now=timezone.now()).kept == []
    assert Article.objects.get(question="Frete").source.url == url
    assert SECRET not in listed.text + dump_configuration() + json.dumps([*KnowledgeChange.objects.values("edits")])


def test_sources_survive_dump_and_load(shop):
    blocks = [Heading("Frete", 1, 4), Paragraph("R$ 9", 4), grid("Item|Preço", "Caneca|R$ 35")]
    take(shop, *blocks)
    shop.articles.update(answer="R$ 8")
    file = dump_configuration()
    KnowledgeBase.objects.all().delete()
    load_configuration(file.encode(), now=timezone.now())
    assert (dump_configuration(), Article.objects.get().origin) == (file, "guia.pdf, page 4")
    plan, change = take(KnowledgeBase.objects.get(), *blocks)
    assert (change, [one.name for one in plan.kept_edits]) == (None, ["Frete"])


def test_what_nobody_confirms_is_swept(shop, boss, clock):
    add(boss, shop, RULES)
    assert StoredFile.objects.count() == 1
    clock.shift(25 * 3600)
    run_due_jobs()
    assert [model.objects.count() for model in (KnowledgeImport, KnowledgeSource, StoredFile)] == [0, 0, 0]


PAIRS = [
    (True, "Banho", "O banho custa R$ 50.", "Quanto custa o banho?", "R$ 60,00, com hora marcada."),
    (True, "Chegada", "O check-in é às 14h.", "Check-in", "O check-in é a partir das 15h."),
    (True, "Horário", "Aos sábados, das 8h às 12h.", "Qual o horário?", "Sábado das 8h às 13h."),
    (True, "Pagamento", "No Pix há 5% de desconto.", "Tem desconto?", "Damos 10% de desconto no Pix."),
    (
        True,
        "Cancelamento",
        "Cancele com 24 horas de antecedência.",
        "Regras",
        "Cancelamentos com 48 horas de antecedência.",
    ),
    (True, "Garantia", "A garantia é de 3 meses.", "Tem garantia?", "Sim, garantia de 6 meses."),
    (False, "Trocas", "Trocas em 7 dias.", "Trocas", "Trocas em 1 semana."),
    (False, "Banho", "O banho custa R$ 50.", "Banho", "O banho medicinal custa R$ 80."),
    (False, "Banho", "O banho custa R$ 50.", "Banho", "Até 31/01, o banho custa R$ 40."),
    (False, "Banho", "O banho custa R$ 50.", "Promoções", "O banho custa R$ 40."),
    (False, "Horário", "Aos sábados, das 8h às 12h.", "Horário", "Aos domingos, das 9h às 11h."),
    (False, "Entrega", "Zona norte: 2 dias.", "Entrega", "Zona sul: 3 dias."),
    (False, "Ultrassom", "Jejum de 6 horas.", "Endoscopia", "Jejum de 12 horas."),
    (False, "Multa", "Com 48 horas, multa de 20%.", "Multa", "Com 24 horas, multa de 50%."),
]


def test_contradictions_are_told_from_mere_differences():
    def disagree(new, stored):
        return bool(find_contradictions([new], [stored], language="pt", today=date(2030, 1, 1)))

    pairs = [(pair, Article(question=pair[1], answer=pair[2])) for pair in PAIRS]
    wrong = [pair for pair, one in pairs if disagree(one, Article(question=pair[3], answer=pair[4])) != pair[0]]
    assert wrong == []
    table = Table(name="Serviços", columns=["Item", "Preço", "Duração"], rows=[{"cells": ["Banho", "55", "40 min"]}])
    assert disagree(table, Article(question="Banho", answer="O banho custa R$ 50."))
    assert disagree(table, Article(question="Banho", answer="O banho dura 1 hora."))
    assert not disagree(table, Article(question="Banho", answer="O banho custa R$ 50.", **vars_of(JANUARY)))


def vars_of(period):
    return {"valid_from": period.valid_from, "valid_until": period.valid_until}


def test_the_preview_shows_both_texts(shop, boss):
    shop.articles.create(question="Quanto custa a entrega?", answer="Custa R$ 10,00.")
    said = words(add(boss, shop, RULES))
    assert "A entrega custa R$ 12. In this import: Entrega (regras.md) Custa R$ 10,00. Already here" in said


def test_a_sheet_of_dated_offers_contradicts_no_price_list(shop, boss):
    take(shop, grid("Item|Preço", "Caneca|R$ 35"))
    page = add(boss, shop, "Item;Preço;Válido de;Válido até\nCaneca;R$ 29;2031-01-01;2031-01-31", "verão.csv")
    assert (page.context["price_conflicts"], page.context["plan"].imports[0].plan.problems) == ([], [])


def test_the_faq_agent_answers_and_why_names_the_source(hotel, base, boss):
    take(base, Heading("Lavanderia", 1, 3), Paragraph("A lavanderia cobra R$ 18,00 por peça.", 3))
    Agent.objects.update(kind="faq")
    chat = hotel.chat()
    chat.say("quanto custa a lavanderia?")
    assert "R$ 18,00" in chat.row.messages.last().text
    why = reverse("admin:conversations_conversation_why", args=[chat.row.pk, chat.row.turns.get().pk])
    assert "Taken from guia.pdf, page 3" in words(boss.get(why))
    assert read_transcript(chat.row)[0].origins == ["guia.pdf, page 3"]

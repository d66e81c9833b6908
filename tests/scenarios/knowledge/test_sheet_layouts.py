"""Sheets that were laid out for people to read."""

import pytest
from openpyxl.styles import Font

from scenarios.models import Article, Table
from tests.scenarios.knowledge.helpers import cells_of, choose, confirm, make_table, preview, workbook
from tests.workbench.admin.pages import words

pytestmark = pytest.mark.one_database


def merged(rows, *ranges):
    return workbook(lambda book: [book["Lista"].merge_cells(cells) for cells in ranges], Lista=rows)


def styled(rows, *cells, **font):
    return workbook(lambda book: [setattr(book["Lista"][cell], "font", Font(**font)) for cell in cells], Lista=rows)


def grid(text):
    return [[cell or None for cell in line.split(";")] for line in text.split("\n")]


def as_text(table):
    return "\n".join(";".join(cells) for cells in (table.columns, *(row["cells"] for row in table.rows)))


SECTIONS = "Suco;Seção;Preço\nUva;Copo;R$ 8\nCaju;Copo;R$ 9\nManga;Jarra;R$ 20"
SEASONS = "Chalé;Verão, 1 noite;Verão, 2 noites;Inverno, 1 noite;Inverno, 2 noites\nIpê;10;20;30;40\nJatobá;11;21;31;41"
NIGHTS = "1 noite;2 noites;1 noite;2 noites\nIpê;10;20;30;40\nJatobá;11;21;31;41"
LAYOUTS = {
    "hours and then prices, with no headings": (
        "Dias úteis;9h às 20h\nSábado;8h às 17h\nCorte;R$ 55\nBarba;R$ 40\nLuzes;R$ 90",
        "Item;Descrição\nDias úteis;9h às 20h\nSábado;8h às 17h\nCorte;R$ 55\nBarba;R$ 40\nLuzes;R$ 90",
    ),
    "hours as headings": ("Quadra;8h às 17h;17h às 22h\nAreia;R$ 60;R$ 90\nGrama;R$ 70;R$ 99",) * 2,
    "plain sections": ("Suco;Preço\nCopo;\nUva;R$ 8\nCaju;R$ 9\nJarra;\nManga;R$ 20", SECTIONS),
    "merged sections": (
        merged(grid("Suco;Preço\nCopo\nUva;R$ 8\nCaju;R$ 9\nJarra\nManga;R$ 20"), "A2:B2", "A5:B5"),
        SECTIONS,
    ),
    "sections that repeat the headings": (
        "Copo\nSuco;Preço\nUva;R$ 8\nCaju;R$ 9\n\nJarra\nSuco;Preço\nManga;R$ 20",
        SECTIONS,
    ),
    "bold sections and an item with no price": (
        styled(grid("Suco;Preço\nCopo\nUva\nCaju;R$ 9\nJarra\nManga;R$ 20"), "A2", "A5", bold=True),
        SECTIONS.replace("R$ 8", ""),
    ),
    "subsections": (
        "Item;Preço\nSUCOS;\nCOPO;\nUva;8\nJARRA;\nUva;20",
        "Item;Seção;Preço\nUva;SUCOS, COPO;8\nUva;SUCOS, JARRA;20",
    ),
    "only an item with no price": ("Suco;Preço\nUva;R$ 8\nCaju;\nManga;R$ 20",) * 2,
    "a price on request after a gap": (
        "Suco;Preço\nUva;R$ 8\n\nCaju;Sob consulta\nManga;R$ 20",
        "Suco;Preço\nUva;R$ 8\nCaju;Sob consulta\nManga;R$ 20",
    ),
    "prices on request after a gap": (
        "Chalé;Baixa;Alta\nIpê;R$ 8;R$ 9\n\nSuíte;Sob consulta;Esgotado\nOca;R$ 20;R$ 30",
        "Chalé;Baixa;Alta\nIpê;R$ 8;R$ 9\nSuíte;Sob consulta;Esgotado\nOca;R$ 20;R$ 30",
    ),
    "names said once": (
        'Suco;Tamanho;Preço\nUva;P;R$ 8\n;M;R$ 9\n"""";G;R$ 10\nCaju;P;R$ 7\n;Total;R$ 34',
        "Suco;Tamanho;Preço\nUva;P;R$ 8\nUva;M;R$ 9\nUva;G;R$ 10\nCaju;P;R$ 7\n;Total;R$ 34",
    ),
    "a missing code is nobody else's": ("Código;Suco;Preço\nA1;Uva;R$ 8\n;Caju;R$ 9",) * 2,
    "a block merged both ways": (
        merged(grid("Chalé;Verão;Inverno\nIpê;R$ 80\nJatobá\nOca;R$ 1;R$ 2"), "B2:C3"),
        "Chalé;Verão;Inverno\nIpê;R$ 80;R$ 80\nJatobá;R$ 80;R$ 80\nOca;R$ 1;R$ 2",
    ),
    "columns merged throughout": (
        merged(grid("Tabela\nSuco;;Preço\nUva;;R$ 8\nCaju;;R$ 9"), "A1:C1", "A2:B2", "A3:B3", "A4:B4"),
        "Suco;Preço\nUva;R$ 8\nCaju;R$ 9",
    ),
    "two rows of headings": (
        merged(grid(f"Tarifas\nChalé;Verão;;Inverno\n;{NIGHTS}"), "A1:E1", "A2:A3", "B2:C2", "D2:E2"),
        SEASONS,
    ),
    "two rows of headings in CSV": (f"Chalé;Verão;;Inverno;\n;{NIGHTS}", SEASONS),
    "groups over the headings": (f";Verão;;Inverno;\nChalé;{NIGHTS}", SEASONS),
    "one group over some headings": (
        merged(grid("Item;Diária;;Obs\n;Baixa;Alta\nIpê;R$ 1;R$ 2;x\nOca;R$ 3;R$ 4;y"), "A1:A2", "B1:C1", "D1:D2"),
        "Item;Diária, Baixa;Diária, Alta;Obs\nIpê;R$ 1;R$ 2;x\nOca;R$ 3;R$ 4;y",
    ),
    "groups over full headings": (
        "Dados;Valores;\nSuco;Copos;Preço\nUva;1;8\nCaju;2;9",
        "Suco;Valores, Copos;Valores, Preço\nUva;1;8\nCaju;2;9",
    ),
    "a title in two cells": ("Bar do Zé;Tel 1234\nSuco;Preço\nUva;8\nCaju;9", "Suco;Preço\nUva;8\nCaju;9"),
    "titles in a column of their own": (
        "Tipo;Item;Preço\nSucos;;\n;Uva;8\nLanches;;\n;Misto;9",
        "Tipo;Item;Preço\nSucos;Uva;8\nLanches;Misto;9",
    ),
    "no headings, and no price at first": ("Uva;Sob consulta\nCaju;R$ 9", "Item;Preço\nUva;Sob consulta\nCaju;R$ 9"),
    "opening hours under the prices": ("Suco;Preço\nUva;8\n\nDia;Abre;Fecha\nSeg;8h;18h", "Suco;Preço\nUva;8"),
    "a row of units": ("Suco;Nota;Preço\n;-;R$\nUva;a;8\nCaju;b;9", "Suco;Nota;Preço, R$\nUva;a;8\nCaju;b;9"),
    "no headings": ("Uva,8\nCaju,9", "Item;Preço\nUva;8\nCaju;9"),
    "no headings under a title": ("Sucos\nUva;R$ 8\nCaju;R$ 9", "Item;Preço\nUva;R$ 8\nCaju;R$ 9"),
    "no headings, three columns": (
        "Uva;Copo;8,50\nCaju;Jarra;9,00",
        "Item;Descrição;Preço\nUva;Copo;8,50\nCaju;Jarra;9,00",
    ),
    "numbers as headings": ("Chalé;1;2\nIpê;100;150",) * 2,
    "years as headings": ("Chalé;2030;2031\nIpê;100;150",) * 2,
    "an error over an empty column": (workbook(Lista=grid("Suco;#N/A;Preço\nUva;;R$ 8")), "Suco;Preço\nUva;R$ 8"),
    "a struck name": (styled(grid("Suco;Preço\nUva;R$ 8\nCaju;R$ 9"), "A3", strike=True), "Suco;Preço\nUva;R$ 8"),
    "a struck price is no section": (
        styled(grid("Suco;Preço\nUVA;R$ 8\nCaju;R$ 9"), "B2", strike=True),
        "Suco;Preço\nUVA;\nCaju;R$ 9",
    ),
}


def test_each_layout_gives_the_table_that_a_reader_sees(base, boss):
    pages = {name: preview(boss, Table, base, content).context for name, (content, _table) in LAYOUTS.items()}
    plans = {name: page["plan"].imports[0].plan for name, page in pages.items()}
    found = {name: plan.problems or as_text(plan.readings[0].pieces[0].row) for name, plan in plans.items()}
    assert found == {name: table for name, (_content, table) in LAYOUTS.items()}


def test_a_guess_about_sections_or_names_can_be_overruled(base, boss):
    page = preview(boss, Table, base, "Suco;Copo;Preço\nUva;P;R$ 8\n;G;R$ 9\nDetox;;\nCouve;P;R$ 12")
    assert "A row with only a name, such as “Detox”, is" in words(page)
    confirm(boss, choose(boss, page, sections="yes", names="no"))
    assert cells_of(Table.objects.get()) == [
        ("Uva", "", "P", "R$ 8"),
        ("", "", "G", "R$ 9"),
        ("Couve", "Detox", "P", "R$ 12"),
    ]


@pytest.mark.parametrize(
    "file",
    [
        "Suco;Preço\nUva;R$ 8\nCaju;R$ 9\n\nLanche;Peso;Valor\nMisto;90 g;R$ 12",
        "Suco;Preço\nUva;R$ 8\nCaju;R$ 9\nLanche;Peso;Valor\nMisto;90 g;R$ 12",
        "Suco;Preço\nUva;R$ 8\nCaju;R$ 9\n\n\nLanche\n\nLanche;Peso;Valor\nMisto;90 g;R$ 12",
        "Suco;Preço;;Lanche;Peso;Valor\nUva;R$ 8;;Misto;90 g;R$ 12\nCaju;R$ 9;;;;",
    ],
)
def test_two_tables_in_a_sheet_are_imported_together(base, boss, file):
    page = preview(boss, Table, base, file)
    assert "This sheet holds Several tables" in words(page)
    confirm(boss, page)
    assert {table.name: as_text(table) for table in Table.objects.all()} == {
        "Suco": "Suco;Preço\nUva;R$ 8\nCaju;R$ 9",
        "Lanche": "Lanche;Peso;Valor\nMisto;90 g;R$ 12",
    }
    again = preview(boss, Table, base, file.replace("12", "13"))
    assert "Changed: 1" in words(again)


@pytest.mark.parametrize("stored", [None, "Sucos"])
def test_a_sheets_second_table_never_overwrites_its_first(base, boss, stored):
    if stored:
        make_table(base, stored, ["Copo", "Preço"], ("Uva", "R$ 7"))
    confirm(boss, preview(boss, Table, base, "Copo;Preço\nUva;R$ 8\n\nJarra;Preço\nUva;R$ 20"))
    assert {table.name: cells_of(table) for table in Table.objects.all()} == {
        stored or "Copo": [("Uva", "R$ 8")],
        "Jarra": [("Uva", "R$ 20")],
    }


def test_what_is_hidden_struck_or_broken_is_said(base, boss):
    def arrange(book):
        book["Lista"].row_dimensions[2].hidden = True
        book["Lista"]["A3"].font = book["Lista"]["B4"].font = Font(strike=True)

    said = words(preview(boss, Table, base, workbook(arrange, Lista=grid("Suco;Preço\nUva;7\nCaju;8\nCoco;9\nUva;10"))))
    assert "Row 2: It is hidden in the file and is left out: Uva · 7" in said
    assert "Row 3: It is struck through and is left out: Caju · 8" in said
    assert "Row 4: “9” is struck through" in said
    said = words(preview(boss, Table, base, workbook(Lista=grid("Suco;#REF!\nUva;7"))))
    assert "Row 1: In column B, a formula gives the error #REF!" in said


def test_prices_that_lost_their_format_and_zeros_are_pointed_out(base, boss):
    make_table(base, "Sucos", ["Suco", "Preço"], ("Uva", "R$ 6,00"), ("Caju", "R$ 7,00"))
    said = words(preview(boss, Table, base, "Suco;Preço\nUva;8,5\nCaju; R$ -   "))
    assert "Row 2: “8,5” is not written like the other prices, such as “R$ 6,00”" in said
    assert "Row 3: “R$ -” is a price of zero" in said


def test_articles_with_no_headings_keep_their_first_row(base, boss):
    confirm(boss, preview(boss, Article, base, "Tem sauna?;Sim.\nTem bar?;Não."))
    assert base.articles.get(question="Tem sauna?").answer == "Sim."


def test_links_are_kept_and_stay_out_of_names(base, boss):
    def arrange(book):
        book["Lista"]["A3"].hyperlink, book["Lista"]["B3"].hyperlink = "https://a.example/1", "https://a.example/2"
        book["Lista"]["B4"].hyperlink = "mailto:oi@a.example"
        book["Lista"].merge_cells("A2:B2")

    file = workbook(arrange, Lista=grid("Pergunta;Resposta\nGerais\nMapa;Veja aqui\nE-mail;oi@a.example"))
    confirm(boss, preview(boss, Article, base, file))
    assert list(base.articles.values_list("question", "answer"))[-2:] == [
        ("Mapa", "Veja aqui: https://a.example/2\nhttps://a.example/1"),
        ("E-mail", "oi@a.example"),
    ]
    confirm(boss, preview(boss, Table, base, file))
    assert cells_of(Table.objects.get())[0] == (
        "Mapa",
        "Gerais",
        "Veja aqui: https://a.example/2",
        "https://a.example/1",
    )


@pytest.mark.parametrize("encoding", ["mac_roman", "cp850"])
def test_accents_that_may_be_garbled_are_asked_about(base, boss, encoding):
    page = preview(boss, Table, base, "Bebida;Precio\nLimón;3\nCafé;2".encode(encoding))
    assert "Which is spelled right?" in words(page)
    assert "Limón, Café" in words(page)
    assert 'name="import"' not in page.text
    confirm(boss, choose(boss, page, encoding=encoding))
    assert cells_of(Table.objects.get()) == [("Limón", "3"), ("Café", "2")]

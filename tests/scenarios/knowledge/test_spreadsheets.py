"""Files as people save them, and files for people to open."""

import csv
import io
from datetime import date, datetime, time, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from plumbing.spreadsheets.dates import infer_date_order, possible_dates
from plumbing.spreadsheets.reader import LARGEST_FILE, read_sheet
from plumbing.spreadsheets.sheet import Cell, SpreadsheetError, normalize_text
from plumbing.spreadsheets.writing import write_csv, write_xlsx
from scenarios.knowledge.importing.layout import find_layout
from tests.scenarios.knowledge.helpers import workbook

CLEAN = 'Serviço,Preço,Código\nMassagem,"160,00",007\n"Café; pão","12,50",012\n'
SEMICOLONS = 'Serviço;Preço;Código\r\nMassagem;160,00;007\r\n"Café; pão";12,50;012\r\n'
SAVED_AS = {
    "clean": CLEAN.encode(),
    "marked": CLEAN.encode("utf-8-sig"),
    "windows": SEMICOLONS.encode("cp1252"),
    "unicode text": SEMICOLONS.replace(";", "\t").replace("Café\t", "Café;").encode("utf-16"),
    "declared": f"sep=;\n{SEMICOLONS}".encode(),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "titled": f"Preços, 2030\nAtualizado em:;01/02/2030\n;;\n{SEMICOLONS}\n;;\n".encode(),
    "margins": b';;;;\n;Servi\xc3\xa7o ;;Pre\xc3\xa7o;C\xc3\xb3digo\n;Massagem;;160,00;="007"\n\n'
    + ';"Café; pão";; 12,50;012'.encode(),
    "excel": workbook(
        Capa=[["Leia-me"]],
        Lista=[
            ["Preços"],
            [],
            [None, "Serviço", "Preço", "Código"],
            [None, "Massagem", (160, "#,##0.00"), (7, "000")],
            [None, "Café; pão", (12.5, "0.00"), "012"],
        ],
    ),
}


def texts(content, language="pt"):
    return [line.texts for line in read_sheet(content, language=language).lines]


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_however_it_was_saved_it_reads_the_same(content):
    layout = find_layout(read_sheet(content, language="pt"))
    assert [column.heading for column in layout.columns] == ["Serviço", "Preço", "Código"]
    assert [line.texts for line in layout.lines] == [["Massagem", "160,00", "007"], ["Café; pão", "12,50", "012"]]


def test_excels_numbers_read_as_excel_shows_them():
    shown = {
        (1234.5, '"R$" #,##0.00'): ("R$ 1.234,50", "R$ 1,234.50"),
        (320, '_-[$R$-416]\\ * #,##0.00_-;\\-[$R$-416]\\ * #,##0.00_-;_-* "-"??_-;_-@_-'): ("R$ 320,00", "R$ 320.00"),
        (-2.665, "#,##0.00 [$€-1];[Red]-#,##0.00 [$€-1]"): ("-2,67 €", "-2.67 €"),
        (0.125, "0.0%"): ("12,5%", "12.5%"),
        (0.1 + 0.2, "General"): ("0,3", "0.3"),
        (1.234, "General"): ("1,234", "1.234"),
        (5511987654321, "General"): ("5511987654321",) * 2,
        (1310100, "00000\\-000"): ("01310-100",) * 2,
        (0, '"R$" 0.00;;"A combinar"'): ("A combinar",) * 2,
        (0, '_-"R$"\\ * #,##0.00_-;\\-"R$"\\ * #,##0.00_-;_-"R$"\\ * "-"??_-;_-@_-'): ("R$ -",) * 2,
        (-5, "0.00;(0.00)"): ("(5,00)", "(5.00)"),
        (-5, "0;[Red]0"): ("-5",) * 2,
        (21912345678, '[<=99999999]0000"-"0000;"("00") "00000"-"0000'): ("(21) 91234-5678",) * 2,
        (32345678, '[<=99999999]0000"-"0000;"("00") "00000"-"0000'): ("3234-5678",) * 2,
        (1, '[=1]0" noite";0" noites"'): ("1 noite",) * 2,
        ("40", '"R$ "@'): ("R$ 40",) * 2,
        (40, "@"): ("40",) * 2,
        (date(2030, 2, 1), "dddd"): ("sexta-feira", "Friday"),
        (50, '0" min"'): ("50 min",) * 2,
        (1.5, "# ?/?"): ("1 1/2",) * 2,
        (time(14, 30), "h:mm"): ("14:30",) * 2,
        (time(14, 30), "h:mm AM/PM"): ("2:30 pm",) * 2,
        (timedelta(hours=36), "[h]:mm"): ("36:00",) * 2,
        (datetime.fromisoformat("2030-02-01"), "mm-dd-yy"): ("01/02/2030", "Feb 1, 2030"),
        (True, "General"): ("Sim", "Yes"),
    }
    content = workbook(Lista=[list(shown)])
    assert list(zip(*texts(content), *texts(content, "en"), strict=True)) == list(shown.values())


def test_merged_hidden_and_broken_cells():
    def arrange(book):
        book["Lista"].merge_cells("A2:A3")
        book["Lista"].column_dimensions["C"].hidden = True
        book["Rascunho"].sheet_state = "hidden"

    rows = [["Tipo", "Item", "Custo"], ["Bebida", "Suco", "#REF!"], [None, "Água", "=1+1"]]
    sheet = read_sheet(workbook(arrange, Rascunho=[["x"]], Lista=rows), language="en")
    assert (sheet.all_names, sheet.hidden_columns) == (("Lista",), {2})
    assert [line.at(0).text for line in sheet.lines] == ["Tipo", "Bebida", "Bebida"]
    assert "#REF!" in sheet.lines[1].at(2).problem
    assert "no result yet" in sheet.lines[2].at(2).problem


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'a;b\n1;2\n3;"open\n5;6\n', "Row 3: a quotation mark"),
        (b"\xd0\xcf\x11\xe0 an old workbook", "save it as Excel"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"%PDF-1.7 a,b", "a document, not a spreadsheet"),
        (b"a" * (LARGEST_FILE + 1), "larger than 2 MB"),
        (b"a," * 101 + b"\n", "100 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(content, cause):
    with pytest.raises(SpreadsheetError, match=cause):
        read_sheet(content, language="en")


def test_dates_are_read_only_when_they_are_certain():
    for text in ["2030-02-01", "2030-02-01 00:00:00", "1 de fevereiro de 2030", "Feb 1st, 2030", "01-fev-30"]:
        assert set(possible_dates(Cell(text)).values()) == {date(2030, 2, 1)}, text
    assert possible_dates(Cell("01/02/2030")) == {"day_first": date(2030, 2, 1), "month_first": date(2030, 1, 2)}
    assert not any(
        possible_dates(Cell(text)) for text in ["31/02/2030", "47515", "01/02", "fevereiro de 2030", "amanhã"]
    )
    assert infer_date_order(map(Cell, ["01/02/2030", "25.12.30"])) == "day_first"
    assert infer_date_order(map(Cell, ["12/25/2030", "25/12/2030"])) is None


AWKWARD = [*"=+-@'\",;|\t\n ãé🥖", "1", "0,5", "SUM(A1)", "#N/A", "sep=", "<b>"]
cells = st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=5).map("".join).map(normalize_text).filter(bool)


@settings(max_examples=25)
@given(st.lists(st.tuples(cells, cells).map(list), min_size=1, max_size=4), st.sampled_from(["en", "pt-br"]))
def test_written_text_is_never_a_formula_and_reads_back(rows, language):
    rows = [["Item", "Note"], *rows]
    as_csv, as_xlsx = write_csv(rows, language=language), write_xlsx(rows, title="Sheet")
    assert texts(as_csv) == texts(as_xlsx) == rows
    assert {cell.data_type for row in load_workbook(io.BytesIO(as_xlsx)).active for cell in row} == {"s"}
    opened = csv.reader(io.StringIO(as_csv.decode("utf-8-sig")), delimiter="," if language == "en" else ";")
    assert not any(cell.startswith(tuple("=+-@")) for row in opened for cell in row)

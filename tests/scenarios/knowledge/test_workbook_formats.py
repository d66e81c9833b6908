"""One price list with everything that a workbook can hide, in each format that programs save."""

import io
import os
import subprocess
import sys
import zipfile
from datetime import date

import pytest
import xlwt
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from plumbing.spreadsheets.reader import read_sheet
from plumbing.spreadsheets.sheet import SpreadsheetError
from tests.scenarios.knowledge.helpers import workbook

MONEY = '"R$" #,##0.00'


def as_xlsx():
    def arrange(book):
        sheet = book["Aluguel"]
        sheet.row_dimensions[2].hidden = sheet.column_dimensions["D"].hidden = True
        sheet.merge_cells("B3:C3")
        sheet["B4"] = CellRichText(TextBlock(InlineFont(strike=True), "R$ 70"), " R$ 85")
        sheet["C4"].font = Font(strike=True)
        book["Velha"].sheet_state = "hidden"

    rows = [
        ["Item", "Baixa", "Alta", "Desde"],
        ["Remo", (9, MONEY)],
        ["Barco", (1250.5, MONEY), None, date(2030, 2, 1)],
        ["Bote", None, (99, MONEY)],
    ]
    return workbook(arrange, Velha=[["a", "b"], ["c", "d"]], Aluguel=rows)


def rewritten(content, change):
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(file := io.BytesIO(), "w", 8) as target:
        for name in source.namelist():
            target.writestr(name, change(source.read(name).decode()))
    return file.getvalue()


def as_strict():
    transitional, strict = "http://schemas.openxmlformats.org", "http://purl.oclc.org/ooxml"
    return rewritten(
        as_xlsx(),
        lambda xml: (
            xml.replace(f"{transitional}/spreadsheetml/2006", f"{strict}/spreadsheetml")
            .replace(f"{transitional}/officeDocument/2006", f"{strict}/officeDocument")
            .replace('t="n"><v>47515<', 't="d"><v>2030-02-01<')
        ),
    )


def with_odd_styles():
    return rewritten(
        as_xlsx(), lambda xml: xml.replace("</fills>", "<fill/></fills>").replace('y val="2"', 'y val="34"')
    )


def as_xls():
    book = xlwt.Workbook()
    book.add_sheet("Velha").visibility = 1
    sheet, money = book.add_sheet("Aluguel"), xlwt.easyxf(num_format_str=MONEY)
    for column, heading in enumerate(["Item", "Baixa", "Alta", "Desde"]):
        sheet.write(0, column, heading)
    for row, name in enumerate(["Remo", "Barco", "Bote"], 1):
        sheet.write(row, 0, name)
    sheet.write(1, 1, 9, money)
    sheet.write_merge(2, 2, 1, 2, 1250.5, money)
    sheet.write(2, 3, date(2030, 2, 1), xlwt.easyxf(num_format_str="dd/mm/yy"))
    sheet.write_rich_text(3, 1, [("R$ 70", xlwt.easyfont("struck_out on")), (" R$ 85", xlwt.easyfont(""))])
    sheet.write(3, 2, 99, xlwt.easyxf("font: struck_out on", MONEY))
    sheet.row(1).hidden = sheet.col(3).hidden = True
    book.save(file := io.BytesIO())
    return file.getvalue()


def ods(tables):
    names = ("office", "table", "text", "style")
    namespaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in names)
    content = f"""<office:document-content {namespaces}><office:automatic-styles>
        <style:style style:name="off"><style:table-properties table:display="false"/></style:style>
        <style:style style:name="T1"><style:text-properties style:text-line-through-type="single"/></style:style>
        <style:style style:name="old"><style:text-properties style:text-line-through-style="solid"/></style:style>
        <style:style style:name="ce1" style:parent-style-name="old"/></office:automatic-styles>
        <office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body></office:document-content>"""
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("content.xml", content)
    return file.getvalue()


def ods_cell(text, attributes='office:value-type="string"'):
    return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"


def as_ods():
    def money(value, more=""):
        return ods_cell(f"R$ {value:,.2f}", f'office:value-type="currency" office:value="{value}" {more}')

    day = ods_cell("02/01/30", 'office:value-type="date" office:date-value="2030-02-01"')
    offer = ods_cell('<text:span text:style-name="T1">R$ 70</text:span><text:s/>R$ 85')
    return ods(f"""<table:table table:name="Velha" table:style-name="off"/><table:table table:name="Aluguel">
        <table:table-column table:number-columns-repeated="3"/><table:table-column table:visibility="collapse"/>
        <table:table-row>{"".join(map(ods_cell, ["Item", "Baixa", "Alta", "Desde"]))}</table:table-row>
        <table:table-row table:visibility="filter">{ods_cell("Remo")}{money(9)}</table:table-row>
        <table:table-row>{ods_cell("Barco")}{money(1250.5, 'table:number-columns-spanned="2"')}
            <table:covered-table-cell/>{day}</table:table-row>
        <table:table-row>{ods_cell("Bote")}{offer}{money(99, 'table:style-name="ce1"')}</table:table-row>
        <table:table-row table:number-rows-repeated="1048000">
            <table:table-cell table:style-name="ce1" table:number-columns-repeated="16384"/></table:table-row>
        </table:table>""")


@pytest.mark.parametrize("make", [as_xlsx, as_strict, with_odd_styles, as_xls, as_ods])
def test_every_format_reads_as_someone_who_opens_it_sees_it(make):
    sheet = read_sheet(make(), language="pt")
    assert [[line.at(column).text for column in range(4)] for line in sheet.lines] == [
        ["Item", "Baixa", "Alta", "Desde"],
        ["Barco", "R$ 1.250,50", "R$ 1.250,50", "01/02/2030"],
        ["Bote", "R$ 85", "", ""],
    ]
    assert sheet.lines[1].at(3).day == date(2030, 2, 1)
    assert [cell.struck for cell in sheet.lines[2].cells] == ["", "R$ 70", "R$ 99,00"]
    assert [line.texts for line in sheet.hidden_lines] == [["Remo", "R$ 9,00"]]
    assert (sheet.all_names, sheet.hidden_columns) == (("Aluguel",), {3})


def test_too_many_cells_are_refused_before_any_is_parsed():
    rows = f"<row>{'<c><v>1</v></c>' * 60}</row>" * 2000
    unparsable = rewritten(workbook(Lista=[["a"]]), lambda xml: xml.replace("<sheetData>", f"<sheetData><<{rows}"))
    cell = ods_cell("1", 'office:value-type="string" table:number-columns-repeated="60"')
    row = f'<table:table-row table:number-rows-repeated="900000">{cell}</table:table-row>'
    for content in (unparsable, ods(f'<table:table table:name="a">{row}</table:table>')):
        with pytest.raises(SpreadsheetError, match="too large"):
            read_sheet(content, language="en")


def test_xml_that_declares_entities_is_refused():
    declared = '<!DOCTYPE worksheet [<!ENTITY a "b">]><worksheet'
    with pytest.raises(SpreadsheetError, match="damaged"):
        read_sheet(rewritten(as_xlsx(), lambda xml: xml.replace("<worksheet", declared)), language="en")


def test_starting_loads_no_spreadsheet_library_and_limits_numpys_threads(tmp_path):
    code = """
import os, sys, django
django.setup()
import config.urls
print(os.environ["OPENBLAS_NUM_THREADS"], *{"numpy", "openpyxl", "xlrd"} & set(sys.modules))
"""
    environment = {
        "PATH": os.environ["PATH"],
        "DJANGO_SETTINGS_MODULE": "config.settings",
        "ROTEIRO_DATA_DIR": tmp_path,
    }
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True) == "1\n"

"""OpenDocument's `.ods`, as LibreOffice and Google Sheets save it. Each cell holds its text as it was shown."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from xml.etree.ElementTree import Element

from plumbing.spreadsheets.archives import Archive, local_name
from plumbing.spreadsheets.cell_formats import respell_number
from plumbing.spreadsheets.sheet import MOST_CELLS, MOST_COLUMNS, Cell, too_large
from plumbing.spreadsheets.workbooks import (
    Area,
    StoredSheet,
    Style,
    error_cell,
    link_in_formula,
    text_cell,
    uncalculated_cell,
    value_cell,
)

_OFFICE, _TABLE, _TEXT, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "table", "text", "style")
)
_WEIGHT = "{urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0}font-weight"
_LINE_THROUGH = (f"{_STYLE}text-line-through-style", f"{_STYLE}text-line-through-type")
_HREF = "{http://www.w3.org/1999/xlink}href"
_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/[AD]|Erro?:\d+")
_NUMERIC_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+")
_SPACES = {"s": " ", "tab": " ", "line-break": "\n"}


class OdsWorkbook:
    def __init__(self, archive: Archive, language: str) -> None:
        self._language = language
        if archive.read("content.xml").count(b"office:value-type=") > MOST_CELLS:  # Far quicker than parsing.
            raise too_large()
        content = archive.root("content.xml")
        self._styles = {
            style.get(f"{_STYLE}name", ""): style
            for root in (
                archive.root("styles.xml").find(f"{_OFFICE}styles"),
                content.find(f"{_OFFICE}automatic-styles"),
            )
            if root is not None
            for style in root.iter(f"{_STYLE}style")
        }
        self._properties: dict[tuple[str, str], str] = {}
        self._tables = {
            table.attrib[f"{_TABLE}name"]: table
            for table in content.iterfind(f"{_OFFICE}body/{_OFFICE}spreadsheet/{_TABLE}table")
            if self._property(table.get(f"{_TABLE}style-name", ""), f"{_TABLE}display") != "false"
        }
        self.names = list(self._tables)

    def read(self, name: str) -> StoredSheet:
        sheet, table = StoredSheet(), self._tables[name]
        column_styles = [""] * MOST_COLUMNS
        for columns, element in _repeated(table.iter(f"{_TABLE}table-column"), "columns"):
            for column in range(MOST_COLUMNS)[columns.start : columns.stop]:
                column_styles[column] = element.get(f"{_TABLE}default-cell-style-name", "")
                sheet.hidden_columns.update([column] if _is_hidden(element) else [])
        for rows, element in _repeated(table.iter(f"{_TABLE}table-row"), "rows"):
            for columns, stored in _repeated(iter(element), "columns"):
                if stored.tag == f"{_TABLE}table-cell" and (len(stored) or len(stored.attrib) > 1):
                    own = stored.get(f"{_TABLE}style-name") or element.get(f"{_TABLE}default-cell-style-name")
                    styles = [own] * MOST_COLUMNS if own else column_styles
                    self._put(stored, rows, columns, styles, sheet)
            if _is_hidden(element) and rows.start in sheet.rows:
                sheet.hidden_rows.update(rows)
        return sheet

    def _put(self, stored: Element, rows: range, columns: range, styles: list[str], sheet: StoredSheet) -> None:
        height, width = (int(stored.get(f"{_TABLE}number-{way}-spanned", 1)) for way in ("rows", "columns"))
        links = (link.get(_HREF, "") for link in stored.iter(f"{_TEXT}a"))
        link = next(links, "") or link_in_formula(stored.get(f"{_TABLE}formula", ""))
        for column in columns:
            cell = self._cell(stored, styles[min(column, MOST_COLUMNS - 1)])
            if not (cell or cell.struck):
                return
            for row in rows:
                sheet.put(row, column, cell)
                if link:
                    sheet.links.append((Area(row, column, row, column), link))
                if height * width > 1:
                    sheet.merged.append(Area(row, column, row + height - 1, column + width - 1))

    def _cell(self, stored: Element, style_name: str) -> Cell:
        style = Style("General", bool(self._is_struck(style_name)), self._property(style_name, _WEIGHT) == "bold")
        paragraphs = stored.findall(f"{_TEXT}p")
        cell = text_cell((run for found in paragraphs for run in (*self._runs(found, None), ("\n", False))), style)
        kind, number = stored.get(f"{_OFFICE}value-type"), stored.get(f"{_OFFICE}value")
        if stored.get(f"{_TABLE}formula"):
            if _ERROR.fullmatch(cell.text):
                return error_cell(cell.text)
            if not kind and not paragraphs:
                return uncalculated_cell()
        if kind == "date" and not cell.struck:
            moment = datetime.fromisoformat(stored.attrib[f"{_OFFICE}date-value"])
            if not cell.text or _NUMERIC_DATE.match(cell.text):
                return value_cell(moment, style._replace(pattern="d/m/y h:mm"), self._language)
            return replace(cell, day=moment.date())
        if kind == "boolean":
            return value_cell(stored.get(f"{_OFFICE}boolean-value") == "true", style, self._language)
        if number and kind != "string":
            if not paragraphs:
                return value_cell(float(number), style, self._language)
            text, struck = (respell_number(shown, float(number), self._language) for shown in (cell.text, cell.struck))
            return replace(cell, text=text, struck=struck)
        return cell if paragraphs else text_cell([(stored.get(f"{_OFFICE}string-value", ""), None)], style)

    def _runs(self, element: Element, is_struck: bool | None) -> Iterator[tuple[str, bool | None]]:
        if (own := self._is_struck(element.get(f"{_TEXT}style-name", ""))) is not None:
            is_struck = own
        yield _SPACES.get(local_name(element.tag), element.text or ""), is_struck
        for child in element:
            yield from self._runs(child, is_struck)
            yield child.tail or "", is_struck

    def _is_struck(self, style_name: str) -> bool | None:
        line = next(filter(None, (self._property(style_name, name) for name in _LINE_THROUGH)), "")
        return line != "none" if line else None

    def _property(self, style_name: str, name: str) -> str:
        """The style's own, or else its parent's."""
        if (style_name, name) not in self._properties:
            self._properties[style_name, name] = ""
            if (style := self._styles.get(style_name)) is not None:
                own = next((part.attrib[name] for part in style if name in part.attrib), "")
                parent = style.get(f"{_STYLE}parent-style-name", "")
                self._properties[style_name, name] = own or self._property(parent, name)
        return self._properties[style_name, name]


def _repeated(elements: Iterator[Element], way: str) -> Iterator[tuple[range, Element]]:
    """One element stands for any number of rows or columns that are alike."""
    start = 0
    for element in elements:
        count = int(element.get(f"{_TABLE}number-{way}-repeated", 1))
        yield range(start, start + count), element
        start += count


def _is_hidden(element: Element) -> bool:
    return element.get(f"{_TABLE}visibility", "visible") != "visible"

"""Excel's `.xlsx`, transitional or strict: elements are matched by their local names.

openpyxl refuses strict files and styles that it does not know, and when it streams it drops merged cells, links and
hidden rows. python-calamine gives no number formats, hidden rows or fonts.
"""

import re
from datetime import datetime
from functools import cached_property
from xml.etree.ElementTree import Element

from xlrd.formatting import std_format_strings

from plumbing.spreadsheets.archives import Archive, local_name, stream_elements
from plumbing.spreadsheets.cell_formats import without_assumed_currency
from plumbing.spreadsheets.sheet import EMPTY, MOST_CELLS, MOST_COLUMNS, Cell, too_large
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

Runs = list[tuple[str, bool | None]]

_TRUE = ("1", "true")
_VALUE_END = re.compile(rb"[^>]</(?:\w+:)?v>|</(?:\w+:)?is>")
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_REFERENCE = re.compile(r"\$?([A-Z]{1,3})\$?(\d+)")


class XlsxWorkbook:
    def __init__(self, archive: Archive, language: str) -> None:
        self._archive, self._language = archive, language
        path = archive.main_part()
        root, relations = archive.root(path), self._archive.relations(path)
        self._parts = dict(relations.values())
        self._from_1904 = any(found.get("date1904") in _TRUE for found in root.iterfind("{*}workbookPr"))
        self._paths = {
            sheet.attrib["name"]: relations[_relation_id(sheet)][1]
            for sheet in root.iterfind("{*}sheets/{*}sheet")
            if sheet.get("state", "visible") == "visible" and relations[_relation_id(sheet)][0] == "worksheet"
        }
        self.names = list(self._paths)
        self._cells: dict[tuple[str, str, str], Cell] = {}  # Most values come many times.

    def read(self, name: str) -> StoredSheet:
        xml, relations = self._archive.read(self._paths[name]), self._archive.relations(self._paths[name])
        if len(_VALUE_END.findall(xml)) > MOST_CELLS:  # Counting takes a fraction of the time that parsing does.
            raise too_large()
        sheet, row = StoredSheet(), -1
        for element in stream_elements(xml):
            tag = local_name(element.tag)
            if tag == "row":
                row = int(element.get("r", row + 2)) - 1
                self._read_row(element, row, sheet)
                element.clear()
            elif tag == "col" and _is_hidden(element, "width"):
                first, last = int(element.attrib["min"]), int(element.attrib["max"])
                sheet.hidden_columns.update(range(MOST_COLUMNS)[first - 1 : last])
            elif tag == "mergeCell":
                sheet.merged += _areas(element)
            elif tag == "hyperlink" and _relation_id(element) in relations:
                fragment = f"#{place}" if (place := element.get("location")) else ""
                sheet.links += [(area, relations[_relation_id(element)][1] + fragment) for area in _areas(element)]
        return sheet

    def _read_row(self, element: Element, row: int, sheet: StoredSheet) -> None:
        if _is_hidden(element, "ht"):
            sheet.hidden_rows.add(row)
        column, namespace = -1, element.tag.removesuffix("row")
        for stored in element:
            column = _column(reference.rstrip("0123456789")) if (reference := stored.get("r")) else column + 1
            if len(stored):
                sheet.put(row, column, self._cell(stored, namespace))
                if link := link_in_formula(stored.findtext(f"{namespace}f", "")):
                    sheet.links.append((Area(row, column, row, column), link))

    def _cell(self, stored: Element, namespace: str) -> Cell:
        kind, style, value = stored.get("t", "n"), stored.get("s", "0"), stored.findtext(f"{namespace}v")
        if (inline := stored.find(f"{namespace}is")) is not None:
            return text_cell(_runs(inline), self._styles.get(style, Style()))
        if not value:
            is_uncalculated = stored.find(f"{namespace}f") is not None and (kind != "str" or value is None)
            return uncalculated_cell() if is_uncalculated else EMPTY
        if (kind, style, value) not in self._cells:
            self._cells[kind, style, value] = self._value(kind, self._styles.get(style, Style()), value)
        return self._cells[kind, style, value]

    def _value(self, kind: str, style: Style, value: str) -> Cell:
        if kind == "e":
            return error_cell(value)
        if kind == "n":
            return value_cell(float(value), style, self._language, from_1904=self._from_1904)
        if kind == "b":
            return value_cell(value in _TRUE, style, self._language)
        if kind == "d":  # A time comes with no day.
            moment = datetime.fromisoformat(value if "-" in value[:5] else f"1899-12-30T{value.lstrip('T')}")
            serial = (moment.replace(tzinfo=None) - datetime.fromisoformat("1899-12-30")).total_seconds() / 86400
            style = style._replace(pattern="d/m/y h:mm") if style.pattern == "General" else style
            return value_cell(serial, style, self._language)
        return text_cell(_runs(self._strings[int(value)]) if kind == "s" else [(_unescape(value), None)], style)

    @cached_property
    def _strings(self) -> list[Element]:
        return self._archive.root(self._parts.get("sharedStrings", "xl/sharedStrings.xml")).findall("{*}si")

    @cached_property
    def _styles(self) -> dict[str, Style]:
        root = self._archive.root(self._parts.get("styles", "xl/styles.xml"))
        patterns = {str(number): without_assumed_currency(pattern) for number, pattern in std_format_strings.items()}
        for found in root.iterfind("{*}numFmts/{*}numFmt"):
            patterns[found.attrib["numFmtId"]] = found.get("formatCode", "")
        fonts = {
            str(number): (_is_on(font, "strike"), _is_on(font, "b"))
            for number, font in enumerate(_children(root, "fonts"))
        }
        return {
            str(number): Style(
                patterns.get(style.get("numFmtId", "")) or "General",
                *fonts.get(style.get("fontId", ""), (False, False)),
            )
            for number, style in enumerate(_children(root, "cellXfs"))
        }


def _children(root: Element, name: str) -> list[Element]:
    """Of one that is wrapped in `AlternateContent`, the fallback."""
    return [
        next((inner for inner in child.iterfind("{*}Fallback/*")), child) for child in root.iterfind(f"{{*}}{name}/*")
    ]


def _runs(text: Element) -> Runs:
    runs: Runs = []
    for part in text:
        if local_name(part.tag) == "t":
            runs.append((_unescape(part.text or ""), None))
        elif local_name(part.tag) == "r":
            font = part.find("{*}rPr")
            runs.append((_unescape(part.findtext("{*}t", "")), None if font is None else _is_on(font, "strike")))
    return runs


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)


def _is_on(font: Element, name: str) -> bool:
    return any(found.get("val", "1") in _TRUE for found in font.iterfind(f"{{*}}{name}"))


def _is_hidden(element: Element, size: str) -> bool:
    return element.get("hidden") in _TRUE or float(element.get(size) or 1) == 0


def _relation_id(element: Element) -> str:
    return next((value for name, value in element.items() if name.endswith("}id")), "")


def _column(letters: str) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def _areas(element: Element) -> list[Area]:
    """Empty for whole rows or columns."""
    corners = [(int(row) - 1, _column(letters)) for letters, row in _REFERENCE.findall(element.get("ref", ""))]
    return [Area(*corners[0], *corners[-1])] if corners else []

"""Excel's `.xls`, from before 2007."""

import io

import xlrd

from plumbing.spreadsheets.cell_formats import without_assumed_currency
from plumbing.spreadsheets.sheet import MOST_CELLS, Cell, too_large
from plumbing.spreadsheets.workbooks import Area, StoredSheet, Style, error_cell, text_cell, value_cell

_NO_VALUE = (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK)


class XlsWorkbook:
    def __init__(self, content: bytes, language: str) -> None:
        self._language = language
        self._book = xlrd.open_workbook(
            file_contents=content,
            formatting_info=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,  # Many exporters trip this check, and Excel opens their files.
            logfile=io.StringIO(),
        )
        self.names = [sheet.name for sheet in self._book.sheets() if not sheet.visibility]
        self._styles = list(map(self._style, self._book.xf_list))

    def read(self, name: str) -> StoredSheet:
        source = self._book.sheet_by_name(name)
        kinds = [source.row_types(row) for row in range(source.nrows)]
        if sum(len(row) - sum(map(row.count, _NO_VALUE)) for row in kinds) > MOST_CELLS:
            raise too_large()
        sheet = StoredSheet(
            merged=[Area(top, left, bottom - 1, right - 1) for top, bottom, left, right in source.merged_cells],
            hidden_rows={row for row, info in source.rowinfo_map.items() if info.hidden},
            hidden_columns={column for column, info in source.colinfo_map.items() if info.hidden or not info.width},
        )
        for link in source.hyperlink_list:
            if link.type == "url":
                target = link.url_or_path + (f"#{link.textmark}" if link.textmark else "")
                sheet.links.append((Area(link.frowx, link.fcolx, link.lrowx, link.lcolx), target))
        for row, row_kinds in enumerate(kinds):
            for column, kind in enumerate(row_kinds):
                if kind not in _NO_VALUE:
                    sheet.put(row, column, self._cell(source, row, column))
        return sheet

    def _cell(self, source: xlrd.sheet.Sheet, row: int, column: int) -> Cell:
        kind, value = source.cell_type(row, column), source.cell_value(row, column)
        style = self._styles[source.cell_xf_index(row, column)]
        if kind == xlrd.XL_CELL_ERROR:
            return error_cell(xlrd.error_text_from_code.get(value, "#N/A"))
        if kind != xlrd.XL_CELL_TEXT:
            value = bool(value) if kind == xlrd.XL_CELL_BOOLEAN else float(value)
            return value_cell(value, style, self._language, from_1904=bool(self._book.datemode))
        changes = source.rich_text_runlist_map.get((row, column), [])
        starts = [0, *(start for start, _font in changes)]
        struck = [None, *(bool(self._book.font_list[font].struck_out) for _start, font in changes)]
        units = value.encode("utf-16-le", "surrogatepass")  # Runs count an emoji as two.
        texts = (
            units[2 * start : 2 * end].decode("utf-16-le", "ignore")
            for start, end in zip(starts, [*starts[1:], len(units)], strict=True)
        )
        return text_cell(zip(texts, struck, strict=True), style)

    def _style(self, stored: xlrd.formatting.XF) -> Style:
        font, found = self._book.font_list[stored.font_index], self._book.format_map.get(stored.format_key)
        pattern = (found and found.format_str) or "General"
        if pattern == xlrd.formatting.std_format_strings.get(stored.format_key):
            pattern = without_assumed_currency(pattern)
        return Style(pattern, bool(font.struck_out), font.weight >= 700)

"""Word's `.docx`, transitional or strict, as Word, Google Docs, LibreOffice and Pages write it.

mammoth is not used: it gives hidden text as if it were shown, ignores what a style inherits (bold, size,
strike-through), loses the numbers of list items, and holds the whole file in a DOM.
"""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element, iterparse

from django.utils.translation import gettext as _

from plumbing.documents.blocks import Document, DocumentError
from plumbing.documents.docx_styles import (
    Numbering,
    Properties,
    Styles,
    attribute,
    is_on,
    number,
    outline_level,
    read_properties,
)
from plumbing.documents.grids import TableCell, read_table
from plumbing.documents.outline import build_blocks, opening_title
from plumbing.documents.passages import Item, Passage, Scope, Span, join_spans, link_spans, raised_text
from plumbing.spreadsheets.archives import Archive, local_name, without_entities
from plumbing.spreadsheets.sheet import SpreadsheetError

_LARGEST_UNPACKED = 64 * 1024 * 1024
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SYMBOLS = {"F0FC": "✓", "F0FE": "☑", "F0FB": "✗", "F0FD": "☒", "F0A8": "☐", "F0B7": "•"}  # Of Wingdings and Symbol.
_NOT_SHOWN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "sdtEndPr", "tblPr", "tcPr", "trPr", "sectPr", "rt"}
_NAVIGATION_FIELD = re.compile(r"\s*(?:TOC|INDEX|PAGE|NUMPAGES|SECTIONPAGES)\b", re.IGNORECASE)
_NAVIGATION_STYLE = re.compile(r"(?:toc|contents|sum[aá]rio) ?(?:\d|heading)|header$|footer$")
_LINK_FIELD = re.compile(r'\s*HYPERLINK\s+"?([^"\s]+)')


def read_docx(content: bytes, *, on_progress: Callable[[int, int], None] | None = None) -> Document:
    """It reports no progress, which is counted in pages: a Word file has none until it is laid out."""
    try:
        archive = Archive(content, largest_unpacked=_LARGEST_UNPACKED)
    except SpreadsheetError:
        problem = _("Once unpacked, the file is larger than %(limit)s MB. Split it into smaller files.")
        raise DocumentError(problem % {"limit": _LARGEST_UNPACKED // 1024**2}) from None
    path = archive.main_part()
    reader, xml = _Reader(archive, path), without_entities(archive.read(path))
    items, depth = list[Item](), 0
    for event, element in iterparse(io.BytesIO(xml), events=("start", "end")):
        depth += 1 if event == "start" else -1
        if event == "end" and depth == 2:  # A child of the body, which need not stay in memory.
            items += reader.read_block(element)
            element.clear()
    blocks = build_blocks(items)
    if not blocks and reader.has_pictures:
        raise DocumentError(_("This document holds only pictures, and text in pictures is not read. Type or paste it."))
    notices = {
        _("Text that is struck through or hidden was left out."): reader.struck_count > 0,
        _("Pictures and charts were left out, with any text in them."): reader.has_pictures,
        _("A file that is embedded in the document was left out. Add it on its own."): reader.has_embedded_files,
    }
    return Document(opening_title(blocks), blocks, [notice for notice, applies in notices.items() if applies])


@dataclass
class _Field:
    """Word writes a field as marks among the runs, and it may span paragraphs."""

    start: int  # Among its paragraph's spans.
    instruction: str = ""


class _Reader:
    def __init__(self, archive: Archive, path: str) -> None:
        self._relations = archive.relations(path)
        parts = dict(self._relations.values())
        self._styles = Styles(archive.root(parts.get("styles", "")))
        self._numbering = Numbering(archive.root(parts.get("numbering", "")))
        self._notes = {
            (f"{kind}Reference", attribute(note, "id")): (note, relations)
            for kind in ("footnote", "endnote")
            for relations in [archive.relations(parts.get(f"{kind}s", "none"))]
            for note in archive.root(parts.get(f"{kind}s", ""))
        }
        self._fields: list[_Field] = []
        self.struck_count = 0
        self.has_pictures = self.has_embedded_files = False

    def read_block(self, element: Element) -> list[Item]:
        tag = local_name(element.tag)
        if tag == "p":
            return self._read_paragraph(element)
        if tag == "tbl":
            return self._read_table(element)
        self.has_embedded_files |= tag == "altChunk"
        return [item for child in _shown_children(element) for item in self.read_block(child)]

    def _read_paragraph(self, paragraph: Element) -> list[Item]:
        own = read_properties(paragraph.find("{*}pPr"))
        style = self._styles.properties(own.get("pStyle", self._styles.normal))
        spans, boxes = list[Span](), list[Item]()
        self._read_inline(paragraph, self._styles.defaults | style, spans, boxes)
        if _NAVIGATION_STYLE.match(style.get("name", "")):
            return []
        mark = read_properties(paragraph.find("{*}pPr/{*}rPr"))
        is_gone = not spans and is_on(mark, "del", "moveFrom", "vanish")
        marker = "" if is_gone else self._numbering.next_marker(style | own)
        level = outline_level(own) or style.get("level")
        return [*join_spans(spans, marker=marker, level=int(level) if level else None), *boxes]

    def _read_inline(self, parent: Element, style: Properties, spans: list[Span], boxes: list[Item]) -> None:
        for child in _shown_children(parent):
            tag, start = local_name(child.tag), len(spans)
            if tag == "r":
                self._read_run(child, style, spans, boxes)
            elif not _NAVIGATION_FIELD.match(instruction := attribute(child, "instr")):
                self._read_inline(child, style, spans, boxes)
                if tag == "hyperlink" and (relation := self._relations.get(attribute(child, "id"))):
                    anchor = attribute(child, "anchor")
                    spans += link_spans(spans[start:], relation[1] + (anchor and f"#{anchor}"))
                elif link := _LINK_FIELD.match(instruction):
                    spans += link_spans(spans[start:], link[1])

    def _read_run(self, run: Element, style: Properties, spans: list[Span], boxes: list[Item]) -> None:
        own = read_properties(run.find("{*}rPr"))
        look = style | (self._styles.properties(own["rStyle"]) if "rStyle" in own else {}) | own
        for child in _shown_children(run):
            tag = local_name(child.tag)
            text = (child.text or "").replace("\n", " ") if tag == "t" else _CHARACTERS.get(tag, "")
            if tag in ("fldChar", "instrText"):
                self._read_field(child, spans)
            elif any(_NAVIGATION_FIELD.match(field.instruction) for field in self._fields):
                continue
            elif is_on(look, "strike", "dstrike", "vanish"):
                self.struck_count += bool(text.strip())
                if text != text.strip():  # The words on either side stay apart.
                    spans.append(Span("\n" if text == "\n" else " "))
            elif text := text or (_SYMBOLS.get(attribute(child, "char").upper(), "") if tag == "sym" else ""):
                if look.get("vertAlign") == "superscript":
                    text = raised_text(text, "".join(span.text for span in spans[-5:]))
                is_underlined = is_on(look, "u") and "rStyle" not in own
                stands_out = is_on(look, "b", "caps", "smallCaps")
                spans.append(Span(text, stands_out, number(look.get("sz", ""), 20) / 2, is_underlined))
            elif tag.endswith("noteReference"):
                spans += self._read_note(tag, attribute(child, "id"))
            else:
                boxes += self._read_drawing(child)

    def _read_field(self, mark: Element, spans: list[Span]) -> None:
        kind = attribute(mark, "fldCharType")
        if kind == "begin":
            self._fields.append(_Field(len(spans)))
        elif self._fields and kind == "end":
            field = self._fields.pop()
            if link := _LINK_FIELD.match(field.instruction):
                spans += link_spans(spans[field.start :], link[1])
        elif self._fields and not kind:
            self._fields[-1].instruction += mark.text or ""

    def _read_note(self, kind: str, key: str) -> list[Span]:
        if (kind, key) not in self._notes:
            return []
        outer, (note, self._relations) = self._relations, self._notes.pop((kind, key))
        text = " ".join(item.text for item in self.read_block(note) if isinstance(item, Passage))
        self._relations = outer
        return [Span(text, is_aside=True)] if text else []

    def _read_drawing(self, element: Element) -> list[Item]:
        tag = local_name(element.tag)
        if tag == "txbxContent":
            return [Scope.START, *self.read_block(element), Scope.END]
        self.has_pictures |= tag in ("blip", "imagedata", "chart", "relIds")
        self.has_embedded_files |= tag == "OLEObject"
        return [item for child in _shown_children(element) for item in self._read_drawing(child)]

    def _read_table(self, table: Element) -> list[Item]:
        rows: list[list[TableCell]] = []
        above: dict[int, TableCell] = {}  # By column.
        for row in _descendants(table, "tr"):
            row_look = read_properties(row.find("{*}trPr"))
            if is_on(row_look, "del", "hidden"):
                continue
            column = number(row_look.get("gridBefore", ""))
            cells = [TableCell([], columns=column)] if column else []
            for element in _descendants(row, "tc"):
                look, struck_before = read_properties(element.find("{*}tcPr")), self.struck_count
                cell = TableCell(self.read_block(element), max(number(look.get("gridSpan", "")), 1))
                cell.is_header = is_on(row_look, "tblHeader")
                cell.is_struck = not cell.items and self.struck_count > struck_before
                if look.get("vMerge", "restart") != "restart" and column in above and not cell.items:
                    above[column].rows += 1
                elif look.get("hMerge", "restart") != "restart" and cells and not cell.items:
                    cells[-1].columns += cell.columns
                else:
                    cells.append(cell)
                    above[column] = cell
                column += cell.columns
            rows.append(cells)
        return read_table(rows)


def _shown_children(element: Element) -> Iterator[Element]:
    tag = local_name(element.tag)
    if tag == "AlternateContent":  # The same thing, written once for each version of Word.
        yield from element[:1]
        return
    if tag == "sdt":
        gallery = attribute(element.find("{*}sdtPr/{*}docPartObj/{*}docPartGallery"))
        if gallery.startswith(("Table of Contents", "Page Numbers")):
            return
        if is_on(read_properties(element.find("{*}sdtPr")), "showingPlcHdr"):
            return
    yield from (child for child in element if local_name(child.tag) not in _NOT_SHOWN)


def _descendants(element: Element, tag: str) -> Iterator[Element]:
    """Rows and cells may be wrapped in content controls."""
    for child in _shown_children(element):
        yield from [child] if local_name(child.tag) == tag else _descendants(child, tag)

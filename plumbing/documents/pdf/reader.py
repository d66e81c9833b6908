"""Reads a PDF into headings, paragraphs and tables. Call it through `parse_isolated`."""

import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count, groupby, islice, pairwise

from django.utils.translation import gettext as _
from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError
from pdfminer.pdfinterp import PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser

from plumbing.documents.blocks import Block, Document, DocumentError, Grid, Heading, Paragraph
from plumbing.documents.pdf.aligned_tables import split_aligned_tables
from plumbing.documents.pdf.cells import Table
from plumbing.documents.pdf.columns import split_regions
from plumbing.documents.pdf.drawing import UNREADABLE, Drawing, Style, Word, read_drawing
from plumbing.documents.pdf.lines import TextLine, group_lines, usual_style
from plumbing.documents.pdf.margins import remove_margins
from plumbing.documents.pdf.prose import read_prose, usual_leading
from plumbing.documents.pdf.ruled_tables import take_ruled_tables

MOST_PAGES = 300

_MOST_QUOTED = 8
_CAPTION = re.compile(r"[A-ZÀ-Ü][^\n$€£%:]{1,60}[\w)]")


def read_pdf(content: bytes, *, on_progress: Callable[[int, int], None] | None = None) -> Document:
    pages = _read_pages(content, on_progress)
    garbled = [number for number, page in enumerate(pages, 1) if _unreadable_share(page) > 0.3]
    for number in garbled:
        pages[number - 1].words = []
    margins = remove_margins(pages, _body_style(pages).size) if any(page.words for page in pages) else []
    if not any(page.words for page in pages):
        raise DocumentError(_explain_no_text(is_garbled=bool(garbled)))
    notices = list(_notices(pages, garbled, margins))
    body, regions = _body_style(pages), count()
    items = [item for number, page in enumerate(pages, 1) for item in _read_page(page, number, body, regions)]
    blocks = _number_levels(_with_captions(list(_to_blocks(_find_tables(items, body), body))))
    highest = [block for block in blocks if isinstance(block, Heading) and block.level == 1]
    return Document(highest[0].text if highest and highest == blocks[:1] else "", blocks, notices)


def _read_pages(content: bytes, on_progress: Callable[[int, int], None] | None) -> list[Drawing]:
    try:
        document = PDFDocument(PDFParser(io.BytesIO(content[max(content.find(b"%PDF-"), 0) :])))
    except PDFEncryptionError as error:
        raise DocumentError(
            _("The PDF has a password. Open it, save or print a copy as a PDF with no password, and send that.")
        ) from error
    found = list(islice(PDFPage.create_pages(document), MOST_PAGES + 1))
    if not found:
        raise ValueError("The PDF has no pages.")
    if len(found) > MOST_PAGES:
        raise DocumentError(
            _("The PDF has more than %(limit)s pages. Split it, or send only the pages that customers ask about.")
            % {"limit": MOST_PAGES}
        )
    resources, pages = PDFResourceManager(), []
    for page in found:
        pages.append(read_drawing(page, resources))
        if on_progress:
            on_progress(len(pages), len(found))
    return pages


def _body_style(pages: list[Drawing]) -> Style:
    """That of running text if there is any, since tables and descriptions are often set smaller."""
    words = [word for page in pages for word in page.words]
    usual = usual_style(words)
    spans = (span for page in pages[:20] for line in group_lines(page.words) for span in line.spans)
    prose = [word for span in spans if len(span.words) > 9 for word in span.words]
    counts = Counter(word.style for word in prose if not word.style.is_bold)
    common = (style for style, found in counts.items() if found >= max(20, 0.1 * len(prose)))
    return max([usual, *common], key=lambda style: style.size)


def _unreadable_share(page: Drawing) -> float:
    text = "".join(word.text for word in page.words if not word.is_leader)
    return text.count(UNREADABLE) / max(len(text), 1)


def _explain_no_text(*, is_garbled: bool) -> str:
    if is_garbled:
        return _(
            "The PDF's fonts do not say which letters they draw, so its text cannot be read. "
            "Send the original file, or paste the text."
        )
    return _("The PDF has no text, only pictures of it, as a scan does. Send the original file, or paste the text.")


def _notices(pages: list[Drawing], garbled: list[int], margins: list[str]) -> Iterator[str]:
    numbered = [(number, page) for number, page in enumerate(pages, 1) if number not in garbled]
    if pictures := [number for number, page in numbered if page.has_picture and not page.words]:
        yield _("Pages that are only pictures were left out: %(pages)s.") % {"pages": _list(pictures)}
    if garbled:
        yield _("Pages with fonts that cannot be read were left out: %(pages)s.") % {"pages": _list(garbled)}
    if marred := [number for number, page in numbered if any(_is_marred(word) for word in page.words)]:
        yield _("Some characters could not be read, and are shown as �. Check these pages: %(pages)s.") % {
            "pages": _list(marred)
        }
    if margins:
        yield _("Left out as a header, footer or watermark: %(texts)s") % {"texts": _quote(margins)}
    lines = (line for page in pages for line in group_lines(word for word in page.words if word.is_struck))
    if struck := [span.struck for line in lines for span in line.spans]:
        yield _("Left out because it is struck through: %(texts)s") % {"texts": _quote(struck)}


def _is_marred(word: Word) -> bool:
    return UNREADABLE in word.text and len(word.text) > 1


def _list(numbers: list[int]) -> str:
    return ", ".join(map(str, numbers))


def _quote(texts: list[str]) -> str:
    return ", ".join(f"“{text[:120]}”" for text in texts[:_MOST_QUOTED]) + ("…" if texts[_MOST_QUOTED:] else "")


def _read_page(page: Drawing, number: int, body: Style, regions: Iterator[int]) -> Iterator[TextLine | Table]:
    tables = {}
    for ruled in take_ruled_tables(page):
        # One word as wide as the table holds its place in the reading order.
        left, right = min(word.left for word in ruled.words), max(word.right for word in ruled.words)
        first = min(ruled.words, key=lambda word: word.baseline)
        page.words.append(Word("table", left, right, first.baseline, body, first.order))
        tables[id(page.words[-1])] = ruled.table
    for lines in split_regions(page.words, page.horizontals + page.fill_edges):
        region, margin = next(regions), max(line.right for line in lines)
        for line in lines:
            found = [tables[id(word)] for word in line.words if id(word) in tables]
            for own in group_lines(word for word in line.words if id(word) not in tables) if found else [line]:
                own.page, own.region, own.margin = number, region, margin
                yield own
            for table in found:
                table.page, table.is_at_top = number, line is lines[0]
                yield table


def _find_tables(items: list[TextLine | Table], body: Style) -> list[TextLine | Table]:
    """Adds the tables that have no rules, and joins each ruled one to the rest of it on the next page."""
    found: list[TextLine | Table] = []
    for _is_table, group in groupby(items, key=lambda item: isinstance(item, Table)):
        run = list(group)
        lines = [item for item in run if isinstance(item, TextLine)]
        for item in split_aligned_tables(lines, body) if lines else run:
            last = found[-1] if found else None
            if not (isinstance(item, Table) and isinstance(last, Table) and last.continue_with(item)):
                found.append(item)
    return found


def _to_blocks(items: list[TextLine | Table], body: Style) -> Iterator[Block]:
    leading = usual_leading([item for item in items if isinstance(item, TextLine)])
    for _is_table, group in groupby(items, key=lambda item: isinstance(item, Table)):
        run = list(group)
        yield from (item.to_grid() for item in run if isinstance(item, Table))
        yield from read_prose([item for item in run if isinstance(item, TextLine)], body, leading)


def _with_captions(blocks: list[Block]) -> list[Block]:
    """A short plain line over a table is its heading, unless it has one already."""
    for index, (block, below) in enumerate(pairwise(blocks)):
        has_heading = index > 0 and isinstance(blocks[index - 1], Heading)
        if (
            isinstance(block, Paragraph)
            and isinstance(below, Grid)
            and not has_heading
            and _CAPTION.fullmatch(block.text)
        ):
            blocks[index] = Heading(block.text, 0, block.page)
    return blocks


def _number_levels(blocks: list[Block]) -> list[Block]:
    levels = sorted({block.level for block in blocks if isinstance(block, Heading)})
    return [replace(b, level=levels.index(b.level) + 1) if isinstance(b, Heading) else b for b in blocks]

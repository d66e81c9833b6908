"""Takes running headers, footers, page numbers and watermarks off the pages."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from plumbing.documents.pdf.drawing import Drawing, Word
from plumbing.documents.pdf.lines import TextLine, group_lines

_MARGIN = 0.14  # Of the page's height.
_MOST_LINES = 4
_PAGE_WORD = r"(?:p[áa]g(?:ina|e)?|p|folha|fl)\.?\s*"
_NUMBER_ALONE = re.compile(rf"[-–—\s]*(?:{_PAGE_WORD})?(\d+)(?:\s*(?:/|de|of)\s*(\d+))?[-–—\s]*", re.IGNORECASE)
_NUMBER_IN_TEXT = re.compile(rf"\b{_PAGE_WORD}(\d+)(?:\s*(?:/|de|of)\s*\d+)?$", re.IGNORECASE)


def remove_margins(pages: Sequence[Drawing], body_size: float) -> list[str]:
    """Returns what they said, apart from the page numbers."""
    removed = [text for page in pages for text in (page.slanted_text, _remove_watermark(page, body_size))]
    edges = [list(_edge_lines(page)) for page in pages]
    counts = Counter(
        key
        for number, sides in enumerate(edges, 1)
        for key in {key for lines in sides for line in lines[:_MOST_LINES] for key in _keys(line, number, pages)}
    )
    set_off = {  # On any page.
        line.text
        for page, sides in zip(pages, edges, strict=True)
        for lines in sides
        for index, line in enumerate(lines[:_MOST_LINES])
        if _is_set_off(line, lines[index + 1 :], page)
    }
    for number, (page, sides) in enumerate(zip(pages, edges, strict=True), 1):
        gone: set[int] = set()
        for lines in sides:
            count = 0
            for index, line in enumerate(lines[:_MOST_LINES]):
                is_title = (
                    number == 1 and line.style.size > 1.2 * body_size and not _has_page_number(line, 1, len(pages))
                )
                if is_title or _is_priced(line) or _edge_distance(line, page) > _MARGIN * page.height:
                    break
                is_numbered = _has_page_number(line, number, len(pages))
                repeats = max(counts[key] for key in _keys(line, number, pages))
                is_small_print = _edge_distance(line, page) < 26 and line.style.size < body_size
                if not (is_numbered or is_small_print or repeats >= max(2, 0.4 * len(pages))):
                    break
                if is_numbered or line.text in set_off:
                    count = index + 1
            for line in lines[:count]:
                gone.update(map(id, line.words))
                spans = (span.text for span in line.spans if not _NUMBER_ALONE.fullmatch(span.text))
                removed += [_NUMBER_IN_TEXT.sub("", text).strip(" -–—|·•") for text in spans]
        page.words = [word for word in page.words if id(word) not in gone]
    return list(dict.fromkeys(filter(None, map(str.strip, removed))))


def _edge_lines(page: Drawing) -> Iterator[list[TextLine]]:
    """From the top inwards, and from the bottom inwards."""
    yield group_lines(word for word in page.words if word.baseline < 0.25 * page.height)
    yield group_lines(word for word in page.words if word.baseline > 0.75 * page.height)[::-1]


def _is_priced(line: TextLine) -> bool:
    last = line.spans[-1]
    return last.is_figure and last.has_price and not last.text.isdigit()


def _edge_distance(line: TextLine, page: Drawing) -> float:
    return min(line.top, page.height - line.bottom)


def _keys(line: TextLine, number: int, pages: Sequence[Drawing]) -> Iterator[tuple[int, str]]:
    """Equal for lines in the same place that differ only in a number that counts the pages."""
    place = round(_edge_distance(line, pages[number - 1]) / 6)
    yield place, line.text
    for span in (line.spans[0], line.spans[-1]):  # Beside it may be the name of the chapter.
        if found := _NUMBER_ALONE.fullmatch(span.text):
            yield place, f"#{int(found[1][:9]) - number}#{round(span.right / 20)}"
    if line.is_bold and line.text[:1].isalpha():  # Such as a numbered heading at the top of each page.
        return
    for found in re.finditer(r"(?<![\d.,])\d{1,4}(?![\d.,])", line.text):
        yield place, f"{line.text[: found.start()]}#{int(found[0]) - number}#{line.text[found.end() :]}"


def _has_page_number(line: TextLine, number: int, total: int) -> bool:
    for span in line.spans:
        if (found := _NUMBER_IN_TEXT.search(span.text)) and int(found[1][:9]) == number:
            return True
        if (found := _NUMBER_ALONE.fullmatch(span.text)) and int(found[1][:9]) == number:
            return len(line.spans) == 1 or found[2] == str(total)
    return False


def _is_set_off(line: TextLine, inner: list[TextLine], page: Drawing) -> bool:
    """A table's headings repeat on each page too, but they stand close to its rows."""
    if not inner:
        return True
    top, bottom = sorted((line.baseline, inner[0].baseline))
    if any(
        rule.start < top and rule.end > bottom and line.left < rule.position < line.right for rule in page.verticals
    ):
        return False
    if inner[0].style.size > 1.2 * line.style.size and len(inner[0].spans) == 1:
        return True
    gap = max(inner[0].top - line.bottom, line.top - inner[0].bottom)
    is_row = len(line.spans) > 1 and any(len(other.spans) > 1 for other in inner[:3])
    is_small = line.style.size < inner[0].style.size and not line.is_bold
    return gap > line.style.size * (2.5 if is_row and not is_small else 0.8)


def _remove_watermark(page: Drawing, body_size: float) -> str:
    """Very large text that lies across other text."""

    def is_across_text(large: Word) -> bool:
        return (
            sum(
                large.left < word.right and word.left < large.right and abs(word.middle - large.middle) < reach
                for reach in [0.35 * large.style.size]
                for word in page.words
                if word.style.size < large.style.size / 2.5
            )
            > 2
        )

    styles = {word.style for word in page.words if word.style.size > 3 * body_size and is_across_text(word)}
    text = " ".join(word.text for word in page.words if word.style in styles)
    page.words = [word for word in page.words if word.style not in styles]
    return text

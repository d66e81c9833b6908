"""Reads HTML elements into lines and tables."""

import re
from urllib.parse import urljoin

from lxml.html import HtmlElement

from plumbing.documents.grids import TableCell, read_table
from plumbing.documents.headings import is_only_price, is_question
from plumbing.documents.html_cleanup import HEADINGS, LABEL, is_toggle, text_of
from plumbing.documents.passages import PRICE, Item, Passage, Scope, Span, join_spans, link_spans, raised_text

_INLINE = {"a", "abbr", "b", "bdi", "big", "cite", "code", "data", "em", "font", "i", "img", "input", "ins", "kbd"}
_INLINE |= {"mark", "nobr", "q", "small", "span", "strong", "sub", "sup", "time", "u", "wbr", "br", "label"}
_SPACE = re.compile(r"[ \t\r\n\f]+")
_BOLD_STYLE = re.compile(r"font-weight: ?(?:(bold|[6-9]00)|normal|[1-4]00)")
_SIZE_STYLE = re.compile(r"font-size: ?(\d{1,3}(?:\.\d+)?)(px|pt)")
_BOLD_CLASS = re.compile(r"(?:title|titulo|heading|bold)(?: |$)")
_CENTS_CLASS = re.compile(r"cents|centavos|fraction|decimal")
_RUN_TOGETHER = re.compile(r"[a-zà-ÿ:][A-ZÀ-Ý\d$€£]|\d[A-ZÀ-Ý$€£]")
_PLAIN = Span("", size=12)


def read_element(element: HtmlElement, url: str = "") -> list[Item]:
    return _Walker(url).read(element, _PLAIN)


class _Walker:
    def __init__(self, url: str, depth: int = 0) -> None:
        self._url, self._depth = url, depth
        self._items: list[Item] = []
        self._spans: list[Span] = []
        self._marker = ""  # For the next line.
        self._is_preformatted = False

    def read(self, element: HtmlElement, look: Span) -> list[Item]:
        self._read_children(element, look)
        self._end_paragraph()
        return self._items

    def _read_apart(self, element: HtmlElement, look: Span) -> list[Item]:
        return _Walker(self._url, self._depth).read(element, look)

    def _read_children(self, parent: HtmlElement, look: Span) -> None:
        self._add_text(parent.text, look)
        parts, touches = [], False
        for child in parent:
            if self._spans and (last := self._spans[-1].text[-1:]).strip():
                text = text_of(child)
                if _RUN_TOGETHER.match(last + text[:1]) and (touches or PRICE.match(text)):
                    self._add_text(" ", look)  # A style sheet sets them apart.
            start = len(self._items)
            self._read_element(child, _look_of(child, look))
            parts.append((start, len(self._items)))
            self._add_text(child.tail, look)
            touches = not child.tail
        self._mark_cards(parts)

    def _read_element(self, element: HtmlElement, look: Span) -> None:
        tag = element.tag
        if _CENTS_CLASS.search(element.get("class", "")) and self._add_cents(text_of(element)):
            return
        if tag == "br":
            self._spans.append(Span("\n"))
        elif tag == "sup":
            self._add_text(raised_text(text_of(element), self._text_so_far()), look)
        elif tag in _INLINE and not element.get(LABEL):
            spans, start = self._spans, len(self._spans)
            self._read_children(element, look)
            if tag == "a" and spans is self._spans and element.get("href", "#")[:1] != "#":
                spans += link_spans(spans[start:], absolute_address(self._url, element.get("href")))
        else:
            self._end_paragraph()
            self._read_block(element, look)
            self._end_paragraph()

    def _read_block(self, element: HtmlElement, look: Span) -> None:
        tag = element.tag
        if label := element.attrib.pop(LABEL, ""):
            self._add_panel(label, [element], look)
        elif tag == "details" and (summary := element.find("summary")) is not None:
            label = self._one_line(summary, look)
            summary.drop_tree()
            self._add_panel(label, [element], look)
        elif tag in HEADINGS or element.get("role") == "heading":
            self._add_heading(element, look, int(tag[1]) if tag in HEADINGS else 3)
        elif tag == "table":
            self._add_table(element, look)
        elif tag in ("ul", "ol"):
            self._add_list(element, look)
        elif tag == "dl":
            self._add_definitions(element, look)
        else:
            outer, self._is_preformatted = self._is_preformatted, self._is_preformatted or tag == "pre"
            self._read_children(
                element, look._replace(is_bold=True) if tag == "button" and is_toggle(element) else look
            )
            self._is_preformatted = outer

    def _add_text(self, text: str | None, look: Span) -> None:
        if text:
            self._spans.append(look._replace(text=text if self._is_preformatted else _SPACE.sub(" ", text)))

    def _text_so_far(self) -> str:
        return "".join(span.text for span in self._spans[-6:]).rstrip()

    def _add_cents(self, text: str) -> bool:
        """Shops set the cents apart, with no comma, and sometimes in a box of their own."""
        last = self._items[-1] if self._items else None
        if not re.fullmatch(r"\d\d", text):
            return False
        if before := self._text_so_far():
            cents = raised_text(text, before)
            if cents[0] in ",.":
                while not self._spans[-1].text.strip():
                    self._spans.pop()
                self._spans[-1] = self._spans[-1]._replace(text=self._spans[-1].text.rstrip() + cents)
            return cents[0] in ",."
        if isinstance(last, Passage) and (cents := raised_text(text, last.text))[0] in ",.":
            last.text += cents
            return True
        return False

    def _end_paragraph(self) -> None:
        lines, self._spans = join_spans(self._spans, marker=self._marker) if self._spans else [], []
        last = self._items[-1] if self._items else None
        if lines and isinstance(last, Passage) and last.text in ("R$", "$", "US$", "€", "£"):
            last.text += f" {lines.pop(0).text}"
        if lines:
            self._items += lines
            self._marker = ""

    def _one_line(self, element: HtmlElement, look: Span) -> str:
        return " ".join(item.words for item in self._read_apart(element, look) if isinstance(item, Passage))

    def _add_heading(self, element: HtmlElement, look: Span, level: int) -> None:
        items = self._read_apart(element, look)
        lines = [item for item in items if isinstance(item, Passage)]
        text = " ".join(line.words for line in lines)
        if not text or len(text) > 250 or len(lines) < len(items):  # Such as one that was never closed.
            self._items += items
        elif is_only_price(text):
            self._items.append(Passage(text))
        else:
            self._items.append(Passage(text, level=level, size=_PLAIN.size))
            self._marker = ""

    def _add_panel(self, label: str, parts: list[HtmlElement], look: Span) -> None:
        self._marker = ""
        items = [item for part in parts for item in self._read_apart(part, look)]
        if items and isinstance(items[0], Passage) and items[0].text == label:
            del items[0]
        label = label.strip("+−–▼▾▸►›⌄ ")
        self._items += [Scope.START, Passage(label, is_label=True), *items, Scope.END] if label else items

    def _add_list(self, element: HtmlElement, look: Span) -> None:
        count, parts = _number(element.get("start"), 1), []
        self._add_text(element.text, look)
        self._depth += 1
        for child in element:
            start = len(self._items)
            if child.tag == "li":
                count = _number(child.get("value"), count)
                self._marker = "  " * (self._depth - 1) + (f"{count}. " if element.tag == "ol" else "- ")
                count += 1
            self._read_element(child, _look_of(child, look))
            self._marker = ""
            self._add_text(child.tail, look)
            parts.append((start, len(self._items)))
        self._depth -= 1
        self._mark_cards(parts)

    def _add_definitions(self, element: HtmlElement, look: Span) -> None:
        groups: list[tuple[str, list[HtmlElement]]] = [("", [])]
        for child in element.xpath("*[not(self::div and dt)]|div[dt]/*"):
            if child.tag == "dt":
                groups.append((self._one_line(child, look), []))
            else:
                groups[-1][1].append(child)
        for term, parts in groups:
            is_short = sum(len(text_of(part)) for part in parts) <= 60 and not is_question(term)
            if term and is_short:
                value = "; ".join(self._one_line(part, look) for part in parts)
                self._items.append(Passage(f"{term}\t{value}".strip()))
            else:
                self._add_panel(term or "".join(part.get(LABEL, "") for part in parts), parts, look)

    def _add_table(self, table: HtmlElement, look: Span) -> None:
        self._marker = ""
        for part in table.xpath("*[not(self::tr or .//tr)]"):  # Its caption, and whatever is misplaced.
            self._read_element(part, look._replace(is_bold=part.tag == "caption"))
        rows = [
            [self._read_cell(cell, _look_of(row, look)) for cell in row.xpath("td|th")]
            for row in table.iter("tr")
            if next(row.iterancestors("table")) is table
        ]
        self._items += read_table(rows, is_layout=table.get("role") in ("presentation", "none"))

    def _read_cell(self, cell: HtmlElement, look: Span) -> TableCell:
        items = _Walker(self._url).read(cell, _look_of(cell, look))
        columns, rows = (max(_number(cell.get(name), 1), 1) for name in ("colspan", "rowspan"))
        return TableCell(items, columns, rows, cell.tag == "th", not items and "data-struck" in cell.attrib)

    def _mark_cards(self, parts: list[tuple[int, int]]) -> None:
        """Siblings that each have one heading and a price. A price or badge above the heading belongs to it."""
        cards = []
        for start, end in parts:
            if 2 <= end - start <= 20:
                lines = [item for item in self._items[start:end] if isinstance(item, Passage)]
                titles = [line for line in lines if line.level is not None]
                if len(titles) == 1 and len(lines) == end - start and any(PRICE.search(line.text) for line in lines):
                    above = lines[: lines.index(titles[0])]
                    if len(above) <= 3 and all(len(line.text) <= 40 for line in above):
                        cards.append((start, end, [titles[0], *(line for line in lines if line is not titles[0])]))
        for start, end, lines in reversed(cards) if len(cards) > 1 else ():
            self._items[start:end] = [Scope.START, *lines, Scope.END]


def absolute_address(base: str, link: str) -> str:
    try:
        return urljoin(base, link.strip())
    except ValueError:
        return ""


def _look_of(element: HtmlElement, look: Span) -> Span:
    if element.tag in ("b", "strong") or _BOLD_CLASS.search(element.get("class", "")):
        look = look._replace(is_bold=True)
    if style := element.get("style"):
        if weight := _BOLD_STYLE.search(style):
            look = look._replace(is_bold=bool(weight[1]))
        if size := _SIZE_STYLE.search(style):
            look = look._replace(size=float(size[1]) * (0.75 if size[2] == "px" else 1))
    return look


def _number(text: str | None, default: int) -> int:
    return int(found[0]) if (found := re.match(r"\d{1,9}", text or "")) else default

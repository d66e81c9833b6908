"""Groups a page's words into lines, and each line into the spans that wide gaps or leaders part."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

from plumbing.documents.pdf.drawing import UNREADABLE, Style, Word
from plumbing.spreadsheets.sheet import normalize_text

BULLET = re.compile(r"[•◦▪▫■□●○‣⁃∙·*✓✔➢➤►→–—-]")
LIST_MARK = re.compile(rf"{BULLET.pattern}|\(?(?:\d{{1,2}}(?:\.\d{{1,2}})*|[a-z]|[ivx]+)[.)]")

_CURRENCY = re.compile(r"[A-Z]{0,2}\$|[€£]")
_PRICE = re.compile(r"[$€£]\s?\d|\d\s?€|\d[.,]\d\d(?!\d)|^\d+$")
_NUMBERED_NAME = re.compile(r"\d+\W+[A-ZÀ-Ü]\w{2}")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(eq=False)
class Span:
    words: list[Word]

    @property
    def left(self) -> float:
        return self.words[0].left

    @property
    def right(self) -> float:
        return self.words[-1].right

    @cached_property
    def style(self) -> Style:
        return usual_style(self.words)

    @cached_property
    def text(self) -> str:
        """Without what is struck through."""
        return _join_words([word for word in self.words if not word.is_struck])

    @property
    def struck(self) -> str:
        return _join_words([word for word in self.words if word.is_struck])

    @cached_property
    def is_figure(self) -> bool:
        """Mostly a number: "R$ 45,00", "from $30", "9h às 18h"."""
        text = self.text or self.struck
        letters = sum(map(str.isalpha, text))
        is_counted = text[:1].isdigit() and letters <= 8 and not _NUMBERED_NAME.match(text)
        return (is_counted or letters <= 2 or (letters <= 14 and self.has_price)) and any(map(str.isdigit, text))

    @property
    def has_price(self) -> bool:
        return bool(_PRICE.search(self.text))


@dataclass(eq=False)
class TextLine:
    spans: list[Span]
    page: int = 0
    region: int = 0  # The column, or the stretch of a page, that it is in.
    margin: float = 0  # Where that region's text ends, on the right.
    is_under_rule: bool = False

    @cached_property
    def words(self) -> list[Word]:
        return [word for span in self.spans for word in span.words]

    @cached_property
    def style(self) -> Style:
        return usual_style(self.words)

    @cached_property
    def baseline(self) -> float:
        return next(word.baseline for word in self.words if word.style == self.style)

    @property
    def top(self) -> float:
        return self.baseline - 0.8 * self.style.size

    @property
    def bottom(self) -> float:
        return self.baseline + 0.2 * self.style.size

    @property
    def left(self) -> float:
        return self.spans[0].left

    @property
    def right(self) -> float:
        return self.spans[-1].right

    @cached_property
    def text(self) -> str:
        return " ".join(span.text for span in self.spans if span.text)

    @property
    def is_bold(self) -> bool:
        return all(word.style.is_bold for word in self.words if any(map(str.isalpha, word.text)))


def usual_style(words: Iterable[Word]) -> Style:
    lengths: Counter[Style] = Counter()
    for word in words:
        lengths[word.style] += len(word.text)
    return max(lengths, key=lengths.__getitem__)


def group_lines(words: Iterable[Word]) -> list[TextLine]:
    """From top to bottom."""
    rows: list[list[Word]] = []
    tallest = None
    for word in sorted(words, key=lambda word: word.middle):
        if tallest is None or word.middle - tallest.middle > 0.42 * max(word.style.size, tallest.style.size):
            rows.append([])
            tallest = word
        rows[-1].append(word)
        tallest = word if word.style.size > tallest.style.size else tallest
    lines = (_split_spans(sorted(row, key=lambda word: word.left)) for row in rows)
    return [TextLine(spans) for spans in lines if spans]


def join_wrapped(before: str, after: str) -> str:
    """Joins two lines of one text. A hyphen stays where the word has it anyway, as in "segunda-feira"."""
    if before.endswith("\xad"):
        return before[:-1] + after
    if not re.search(r"\w[-‐]$", before):
        return f"{before} {after}".strip()
    is_compound = re.match(r"(?:feiras?|se|l[oa]s?|lhes?|in|out|up|mail)\b", after)
    return before[:-1] + after if before[-2].isalpha() and after[:1].islower() and not is_compound else before + after


def join_cell(texts: Sequence[str]) -> str:
    """The lines of one cell. Those that each hold a price, or are a list's items, stay apart."""
    text = last = ""
    for part in filter(None, texts):
        if text and (BULLET.match(part) or (_PRICE.search(last) and _PRICE.search(part) and not part[0].islower())):
            text += "\n" + part
        else:
            text = join_wrapped(text, part)
        last = part
    return text


def _join_words(words: list[Word]) -> str:
    text = words[0].text if words else ""
    for before, word in pairwise(words):
        size = max(word.style.size, before.style.size)
        if word.follows_space or word.left - before.right > 0.13 * size:
            text += " " + word.text
        elif before.baseline - word.baseline > 0.15 * size and text[-1:] not in ",.":
            text += _raised_text(text, word.text)
        else:
            text += word.text
    return normalize_text(text)


def _raised_text(before: str, raised: str) -> str:
    """Raised cents or a footnote's mark must not make 29 into 2990."""
    amount = re.search(r"(R\$|[$£€]) ?\d+(?:[.,]\d{3})*$", before)
    if amount and re.fullmatch(r"\d\d", raised):
        return ("," if amount[1] in ("R$", "€") else ".") + raised
    return raised.translate(_RAISED)


def _split_spans(words: list[Word]) -> list[Span]:
    for is_dot, group in groupby(words, key=lambda word: word.text in (".", "..", "...", "…", "·", "_")):
        if is_dot and len(dots := list(group)) > 2:
            for dot in dots:
                dot.is_leader = True
    if words[0].text == UNREADABLE and len(words) > 1:  # A bullet from a font of symbols.
        words[0].text = "•"
    unparted = _stretched_spaces(words) | ({1} if BULLET.fullmatch(words[0].text) else set())
    spans: list[Span] = []
    for index, word in enumerate(words):
        if word.is_leader:
            continue
        if not index or words[index - 1].is_leader or (index not in unparted and _is_parted(spans[-1], word)):
            spans.append(Span([]))
        spans[-1].words.append(word)
    return spans


def _stretched_spaces(words: list[Word]) -> set[int]:
    """The words that follow a space of justified text, whose spaces are wide but all alike."""
    gaps = {
        index: word.left - before.right
        for index, (before, word) in enumerate(pairwise(words), 1)
        if word.order == before.order + 1 and word.left - before.right < 2.5 * word.style.size
    }
    alike = [index for index in gaps if abs(gaps[index] - gaps.get(index + 1, -99)) < 0.15]
    found = (index + step for index in alike for step in (0, 1))
    return {index for index in found if words[index].follows_space or words[index].text[:1].islower()}


def _is_parted(span: Span, word: Word) -> bool:
    before = span.words[-1]
    gap, size = word.left - before.right, min(word.style.size, before.style.size)
    if gap < 0.42 * size:
        return False
    if len(span.words) == 1 and _CURRENCY.fullmatch(before.text) and word.text[:1].isdigit():
        return False  # Accounting formats put the sign at the cell's left edge.
    if len(span.words) == 1 and LIST_MARK.fullmatch(before.text) and gap < 3 * size and word.text[:1].isalpha():
        return False
    return gap > 0.95 * size or not word.follows_space or word.order != before.order + 1

"""What one page of a PDF draws: words, rules and fills, turned so that most of its text is upright."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple

from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdffont import PDFFont, PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.utils import Matrix, apply_matrix_pt

UNREADABLE = "\ufffd"

_THICKEST_RULE = 3.1
_BOLD = re.compile("bold|black|heavy|demi|cmbx|sfbx|-medi$|-bd", re.IGNORECASE)
_ITALIC = re.compile("ital|oblique|cmti|-it$", re.IGNORECASE)
_LEADER = re.compile(r"[._·]{4,}|…[….]+|[-–—]{4,}|(?<!\w)[._·]{3}$")
_ACCENTS = dict(zip("´`ˆ˜¨¸", "\u0301\u0300\u0302\u0303\u0308\u0327", strict=True))


class Style(NamedTuple):
    size: float
    is_bold: bool
    is_italic: bool
    colour: str


class Rule(NamedTuple):
    position: float  # The y of a horizontal one, or the x of a vertical one.
    start: float
    end: float


@dataclass(slots=True)
class Word:
    """In points from the top left corner."""

    text: str
    left: float
    right: float
    baseline: float
    style: Style
    order: int  # In which it was drawn.
    follows_space: bool = False
    is_leader: bool = False  # The dots between a name and its price.
    is_struck: bool = False

    @property
    def middle(self) -> float:
        return self.baseline - 0.3 * self.style.size


@dataclass
class Drawing:
    height: float
    words: list[Word] = field(default_factory=list)
    horizontals: list[Rule] = field(default_factory=list)
    verticals: list[Rule] = field(default_factory=list)
    fill_edges: list[Rule] = field(default_factory=list)  # The tops and bottoms of shaded areas.
    slanted_text: str = ""
    has_picture: bool = False


class _Glyph(NamedTuple):
    text: str
    x: float
    y: float
    width: float
    turn: int  # Quarter turns anticlockwise.
    style: Style


class _Recorder(PDFTextDevice):
    """pdfminer's own layout objects take twice as long to make, and lose the size of turned text."""

    def __init__(self, resources: PDFResourceManager) -> None:
        super().__init__(resources)
        self.glyphs: list[_Glyph] = []
        self.slanted: list[str] = []
        self.boxes: list[tuple[float, float, float, float]] = []
        self.has_picture = False
        self._outer_matrices: list[Any] = []
        self._face = (False, False, "")

    def begin_figure(self, *arguments: Any) -> None:
        self._outer_matrices.append(self.ctm)

    def end_figure(self, name: str) -> None:
        self.ctm = self._outer_matrices.pop()

    def render_image(self, *arguments: Any) -> None:
        self.has_picture = True

    def paint_path(self, graphicstate: Any, stroke: bool, fill: bool, evenodd: bool, path: Sequence[Any]) -> None:
        assert self.ctm
        outlines: list[list[tuple[float, float]]] = [[]]
        for operator, *numbers in path:
            if operator == "m":
                outlines.append([])
            points = outlines[-1]
            points += [apply_matrix_pt(self.ctm, (numbers[-2], numbers[-1]))] if numbers else points[:1]
            self.has_picture |= operator == "c" and len(path) > 12  # Such as letters that were turned into curves.
            if stroke and operator in "lh" and len(points) > 1:
                (x0, y0), (x1, y1) = points[-2:]
                if min(abs(x1 - x0), abs(y1 - y0)) < 1:
                    self.boxes.append((x0, y0, x1, y1))
        for points in outlines:
            if fill and 2 < len(points) < 11:
                xs, ys = zip(*points, strict=True)
                self.boxes.append((min(xs), min(ys), max(xs), max(ys)))

    def render_string(self, textstate: Any, seq: Any, ncs: Any, graphicstate: Any) -> None:
        name, weight = str(textstate.font.fontname), textstate.font.descriptor.get("FontWeight")
        is_outlined = textstate.render == 2  # How a font with no bold face is made bold.
        is_bold = bool(_BOLD.search(name)) or is_outlined or (isinstance(weight, int) and weight >= 600)
        self._face = (is_bold, bool(_ITALIC.search(name)), str(graphicstate.ncolor))
        super().render_string(textstate, seq, ncs, graphicstate)

    def render_char(
        self, matrix: Matrix, font: PDFFont, fontsize: float, scaling: float, rise: float, cid: int, *rest: Any
    ) -> float:
        try:
            text = font.to_unichr(cid)
        except PDFUnicodeNotDefined:
            text = UNREADABLE
        advance = font.char_width(cid) * fontsize * scaling
        a, b, c, d, x, y = matrix
        scale = math.hypot(a, b)
        if min(abs(a), abs(b)) > 0.1 * scale:
            self.slanted.append(text)
        elif scale and (size := round(abs(fontsize * (a * d - b * c)) / scale, 1)):
            turn = (0 if a > 0 else 2) if abs(a) > abs(b) else (1 if b > 0 else 3)
            style = Style(size, *self._face)
            self.glyphs.append(_Glyph(_plain_text(text), x + c * rise, y + d * rise, advance * scale, turn, style))
        return advance


def read_drawing(page: PDFPage, resources: PDFResourceManager) -> Drawing:
    recorder = _Recorder(resources)
    page.rotate = 0  # The text itself shows which way is up.
    PDFPageInterpreter(resources, recorder).process_page(page)
    width, height = page.mediabox[2] - page.mediabox[0], page.mediabox[3] - page.mediabox[1]
    glyphs = [glyph for glyph in recorder.glyphs if -5 <= glyph.x <= abs(width) and -5 <= glyph.y <= abs(height)]
    turn = max((turns := Counter(glyph.turn for glyph in glyphs)), key=turns.__getitem__, default=0)

    def upright(x: float, y: float, turn: int = turn) -> tuple[float, float]:
        return ((x, height - y), (y, x), (width - x, y), (height - y, width - x))[turn]

    drawing = Drawing(width if turn % 2 else height, has_picture=recorder.has_picture)
    drawing.slanted_text = "".join(recorder.slanted)
    placed = [_Glyph(glyph.text, *upright(glyph.x, glyph.y), glyph.width, glyph.turn, glyph.style) for glyph in glyphs]
    for run, follows_space in _split_runs(_without_overprint(placed), turn):
        drawing.words += _split_words(run, turn, len(drawing.words), follows_space)
    if sum(glyph.text == " " for glyph in glyphs) < 0.03 * len(glyphs):  # Some programs only leave gaps.
        for before, word in pairwise(drawing.words):
            word.follows_space |= 0.14 < (word.left - before.right) / word.style.size < 0.7
    for x0, y0, x1, y1 in recorder.boxes:
        (left, right), (top, bottom) = map(sorted, zip(upright(x0, y0), upright(x1, y1), strict=True))
        if bottom - top <= _THICKEST_RULE and right - left >= bottom - top:
            drawing.horizontals.append(Rule((top + bottom) / 2, left, right))
        elif right - left <= _THICKEST_RULE:
            drawing.verticals.append(Rule((left + right) / 2, top, bottom))
        else:
            drawing.fill_edges += [Rule(top, left, right), Rule(bottom, left, right)]
    _mark_struck(drawing)
    drawing.horizontals, drawing.verticals = _join_rules(drawing.horizontals), _join_rules(drawing.verticals)
    drawing.fill_edges = _join_rules(drawing.fill_edges)
    return drawing


def _plain_text(text: str) -> str:
    if "\ufb00" <= text <= "\ufb06":  # Ligatures.
        return unicodedata.normalize("NFKC", text)
    if "\ue000" <= text <= "\uf8ff" or (text < " " and not text.isspace()):
        return UNREADABLE
    return text


def _without_overprint(glyphs: list[_Glyph]) -> list[_Glyph]:
    """A letter that is printed again almost on top of itself is one bold letter."""
    kept: list[_Glyph] = []
    seen: dict[tuple[str, int], list[int]] = {}
    for glyph in glyphs:
        row, reach = int(glyph.y // 8), 0.12 * glyph.style.size
        for index in (index for near in (row, row - 1, row + 1) for index in seen.get((glyph.text, near), ())):
            first = kept[index]
            if abs(first.x - glyph.x) < reach and abs(first.y - glyph.y) < reach:
                kept[index] = first._replace(style=first.style._replace(is_bold=True))
                break
        else:
            seen.setdefault((glyph.text, row), []).append(len(kept))
            kept.append(glyph)
    return kept


def _split_runs(glyphs: list[_Glyph], turn: int) -> Iterator[tuple[list[_Glyph], bool]]:
    """Letters that were drawn one after another with no space, and whether a space came before them."""
    run: list[_Glyph] = []
    follows_space, space_y = False, 0.0
    for glyph in glyphs:
        if glyph.turn != turn:  # Sideways text, such as a column's heading, stays in one piece.
            last = run[-1] if run else None
            is_near = last and math.hypot(glyph.x - last.x, glyph.y - last.y) < last.width + 0.5 * glyph.style.size
            continues = bool(is_near) and run[-1].turn == glyph.turn
        elif run and run[-1].turn == turn and not glyph.text.isspace():
            last, size = run[-1], glyph.style.size
            is_accent = glyph.text in _ACCENTS or last.text in _ACCENTS
            is_level = abs(glyph.y - last.y) < 0.15 * size and abs(size - last.style.size) < 0.5
            continues = (is_level or is_accent) and -size < glyph.x - last.x - last.width < 0.6 * size
        else:
            continues = False
        if run and not continues:
            yield run, follows_space
            run, follows_space = [], False
        if glyph.text.isspace() and not run:
            follows_space, space_y = True, glyph.y
        else:
            follows_space &= bool(run) or abs(glyph.y - space_y) < 0.5 * glyph.style.size
            run.append(glyph)
    if run:
        yield run, follows_space


def _split_words(run: list[_Glyph], turn: int, order: int, follows_space: bool) -> Iterator[Word]:
    """Parts a run at its gaps and around its leaders."""
    first, last, size = run[0], run[-1], run[0].style.size
    if first.turn != turn:
        x, y = (first.x + last.x) / 2 + size * 0.3 * ((first.turn - turn) % 4 - 2), (first.y + last.y) / 2
        yield Word("".join(glyph.text for glyph in run), x - size / 2, x + size / 2, y + 0.3 * size, first.style, order)
        return
    gaps = [after.x - before.x - before.width for before, after in pairwise(run)]
    may_be_spaced = first.text.isalpha() and (len(gaps) > 2 or (bool(gaps) and follows_space and last.text.isupper()))
    letter_spacing = max(median(gaps), 0) if may_be_spaced else 0
    cuts = {0, len(run), *(index + 1 for index, gap in enumerate(gaps) if gap > letter_spacing + 0.14 * size)}
    for leader in _LEADER.finditer("".join(glyph.text[:1] or " " for glyph in run)):
        cuts.update(leader.span())
    for start, end in pairwise(sorted(cuts)):
        text = "".join(glyph.text for glyph in run[start:end])
        if not text.isascii():
            text = _attach_accents(text)
        left, right = run[start].x, run[end - 1].x + run[end - 1].width
        style, is_leader = run[(start + end) // 2].style, bool(_LEADER.fullmatch(text))
        yield Word(text, left, right, run[start].y, style, order, follows_space and not start, is_leader)
        order += 1


def _attach_accents(text: str) -> str:
    """TeX draws an accent as a character of its own, before its letter."""
    text = re.sub("([´`ˆ˜¨](?=[aeiouAEIOUı])|˜(?=[nN])|¸(?=[cC]))(.)", lambda m: m[2] + _ACCENTS[m[1]], text)
    return re.sub("(?<=[cC])¸", "\u0327", text).replace("ı\u0301", "í")


def _mark_struck(drawing: Drawing) -> None:
    rules = [rule for rule in _join_rules(drawing.horizontals, reach=0.3) if rule.end - rule.start > 3]
    by_height: dict[int, list[Word]] = {}
    for word in drawing.words:
        by_height.setdefault(int(word.middle // 8), []).append(word)
    for rule in rules:
        row = int(rule.position // 8)
        words = [
            word
            for near in (row - 1, row, row + 1)
            for word in by_height.get(near, ())
            if abs(word.middle - rule.position) < 0.17 * word.style.size
            and min(word.right, rule.end) - max(word.left, rule.start) > 0.6 * (word.right - word.left)
        ]
        # A rule that only passes behind some words is much longer than they are.
        if sum(word.right - word.left for word in words) > 0.6 * (rule.end - rule.start):
            for word in words:
                word.is_struck = True


def _join_rules(rules: list[Rule], reach: float = 3.5) -> list[Rule]:
    """Rules are often drawn in pieces: a cell or a dash at a time."""
    rows: list[list[Rule]] = []
    for rule in sorted(rules):
        if not rows or rule.position - rows[-1][0].position > 1.2:
            rows.append([])
        rows[-1].append(rule)
    joined: list[Rule] = []
    for row in rows:
        start = len(joined)
        for rule in sorted(row, key=lambda rule: rule.start):
            if len(joined) > start and rule.start <= joined[-1].end + reach:
                joined[-1] = joined[-1]._replace(end=max(rule.end, joined[-1].end))
            else:
                joined.append(rule)
    return [rule for rule in joined if rule.end - rule.start > 3]

"""Splits a page into regions in reading order, telling columns of text from the columns of a table."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from plumbing.documents.pdf.drawing import Rule, Word
from plumbing.documents.pdf.lines import Span, TextLine, group_lines

_NARROWEST_GUTTER = 8
_MOST_GUTTERS_TRIED = 24


class _Split(NamedTuple):
    gutter: float
    lines: list[TextLine]


def split_regions(words: list[Word], rules: list[Rule]) -> list[list[TextLine]]:
    lines = group_lines(words)
    starts = Counter(int(span.left) for line in lines for span in line.spans)
    gutters = [x - 1 for x, _count in starts.most_common(_MOST_GUTTERS_TRIED) if x > min(starts) + 50]
    splits = [split for gutter in gutters for split in _splits_at(gutter, lines, rules)]
    if not splits:
        for above, line in pairwise(lines):
            line.is_under_rule = any(_is_between(rule, above, line) for rule in rules)
        return [lines] if lines else []
    gutter, band = max(splits, key=lambda split: (len(split.lines), -split.gutter))
    inside = [word for line in band for word in line.words]
    top, bottom = min(word.middle for word in inside), max(word.middle for word in inside)
    parts: list[list[Word]] = [[], [], [], []]
    for word in words:
        parts[0 if word.middle < top else 3 if word.middle > bottom else 1 if word.left < gutter else 2].append(word)
    shift = min(word.left for word in parts[2]) - min(word.left for word in parts[1])
    for word in parts[2]:  # Under the left column, so that a table that runs on from there stays aligned.
        word.left, word.right = word.left - shift, word.right - shift
    moved = [Rule(position, start - shift, end - shift) for position, start, end in rules if end > gutter]
    sides = zip(parts, (rules, [rule for rule in rules if rule.start < gutter], moved, rules), strict=True)
    return [region for part, own in sides for region in split_regions(part, own)]


def _is_between(rule: Rule, above: TextLine, below: TextLine) -> bool:
    """Not counting an underline or a leader."""
    if not above.baseline + 0.5 < rule.position < below.top + 1:
        return False
    is_leader = rule.start > above.spans[0].right - 2 and rule.end < above.spans[-1].left + 2
    is_underline = any(span.left - 2 < rule.start and rule.end < span.right + 2 for span in above.spans)
    return not is_leader and not is_underline and rule.start < below.right and rule.end > below.left


def _splits_at(gutter: float, lines: list[TextLine], rules: list[Rule]) -> Iterator[_Split]:
    def crosses(line: TextLine) -> bool:
        return any(span.left < gutter and span.right > gutter - _NARROWEST_GUTTER + 2 for span in line.spans)

    for is_crossing, group in groupby(lines, key=crosses):
        if is_crossing or len(run := list(group)) < 2:
            continue
        if band := _drawn_in_turn(gutter, run, rules):
            yield _Split(gutter, band)
            continue
        size = median(line.style.size for line in run)
        headings = [index for index, line in enumerate(run) if len(line.spans) == 1 and line.style.size > 1.12 * size]
        for start, end in [(0, len(run)), *pairwise([0, *headings, len(run)] if headings else [])]:
            if band := _two_price_lists(gutter, run[start:end]):
                yield _Split(gutter, band)


def _sides(gutter: float, lines: list[TextLine]) -> tuple[list[list[Span]], list[list[Span]]]:
    left = ([span for span in line.spans if span.left < gutter] for line in lines)
    right = ([span for span in line.spans if span.left >= gutter] for line in lines)
    return list(filter(None, left)), list(filter(None, right))


def _drawn_in_turn(gutter: float, run: list[TextLine], rules: list[Rule]) -> list[TextLine]:
    """Programs draw one column of text and then the next, but a table row by row."""
    drawn = sorted(((index, span) for index, line in enumerate(run) for span in line.spans), key=_drawing_order)
    turns = [list(group) for _side, group in groupby(drawn, key=lambda placed: placed[1].left < gutter)]
    crossing = [rule for rule in rules if rule.start < gutter - 30 and rule.end > gutter + 30]
    for pair in pairwise(turns):
        first, second = ({index for index, _span in turn} for turn in pair)
        spans = [[span for _index, span in turn] for turn in pair]
        is_priced = [any(span.is_figure and span.has_price for span in side) for side in spans]
        may_be_a_row = len(turns) > 3 or is_priced[0] != is_priced[1]
        fewest = 7 if may_be_a_row and not _have_titles(*spans) else 2
        if min(max(first), max(second)) <= max(min(first), min(second)) or min(len(first), len(second)) < fewest:
            continue
        band = run[max(min(first | second), min(second) - 2) : max(first | second) + 1]
        is_ruled = sum(band[0].baseline < rule.position < band[-1].top for rule in crossing) > 1
        if not is_ruled and not _is_values(gutter, band):
            return band
    return []


def _drawing_order(placed: tuple[int, Span]) -> int:
    return placed[1].words[0].order


def _have_titles(first: list[Span], second: list[Span]) -> bool:
    """As two cards or two sections do, which each start with a line that stands out from the rest."""
    title = first[0].style
    return all(
        spans[0].style == title
        and not spans[0].is_figure
        and any(span.style != title for span in spans)
        and (title.is_bold or title.size > spans[1].style.size)
        for spans in (first, second)
    )


def _is_values(gutter: float, band: list[TextLine]) -> bool:
    """Design programs may draw all the names, and then all their prices."""
    left, right = _sides(gutter, band)
    if any(sum(all(span.is_figure for span in spans) for spans in side) > 0.5 * len(side) for side in (left, right)):
        return True
    left_figures, right_figures = (sum(spans[-1].is_figure for spans in side) for side in (left, right))
    level = len(left) + len(right) - len(band)
    return (
        not left_figures
        and right_figures > 0.5 * len(right)
        and level > 0.9 * len(right)
        and len(left) < len(right) + 2
    )


def _two_price_lists(gutter: float, run: list[TextLine]) -> list[TextLine]:
    """Each side has its own names and prices, in the same arrangement."""
    shapes, widths = [], []
    for side in _sides(gutter, run):
        priced = [spans for spans in side if spans[-1].is_figure and spans[-1].has_price]
        names = [spans[0].text for spans in side if not spans[0].is_figure]
        if len(priced) < 2 or len(names) < 0.8 * len(priced) or len(set(names)) < 0.7 * len(names):
            return []
        if sum(len(spans) > 1 and not spans[0].is_figure for spans in priced) < 0.7 * len(priced):
            return []
        shapes.append(Counter(map(len, priced)).most_common(1)[0][0])
        widths.append(max(spans[-1].right for spans in side) - min(spans[0].left for spans in side))
    if shapes[0] != shapes[1] or min(widths) < 0.7 * max(widths):
        return []
    on_right = [index for index, line in enumerate(run) if line.right > gutter]
    on_left = [index for index, line in enumerate(run) if line.spans[-1].is_figure]
    return run[on_right[0] : max(on_right[-1], on_left[-1]) + 1]

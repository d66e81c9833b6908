"""Rejoins lines into headings and paragraphs."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from plumbing.documents.blocks import Heading, Paragraph
from plumbing.documents.pdf.drawing import Style
from plumbing.documents.pdf.lines import BULLET, LIST_MARK, TextLine, join_wrapped

_LONGEST_HEADING = 160
_SENTENCE_END = re.compile(r"[.!?:;][\"”’)]?$")


def usual_leading(lines: Sequence[TextLine]) -> float:
    """The distance between the baselines of a paragraph, as a multiple of the size of its type."""
    found = sorted(
        (below.baseline - above.baseline) / below.style.size
        for above, below in pairwise(lines)
        if above.region == below.region and above.style == below.style and below.text[:1].islower()
    )
    return found[len(found) // 2] if found else 1.35


def read_prose(lines: Sequence[TextLine], body: Style, leading: float) -> Iterator[Heading | Paragraph]:
    """A heading's level is only comparable with others: the larger and bolder its type, the lower."""
    groups: list[list[TextLine]] = []
    for line in (line for line in lines if line.text):
        if not groups or not _is_same_block(groups[-1][-1], line, body, leading):
            groups.append([])
        groups[-1].append(line)
    for group in groups:
        first, text = group[0], _join_lines(group)
        is_sentence = text.endswith((".", ",", ";", "!")) and first.style.size < 1.3 * body.size
        is_figure = len(group) == 1 and first.spans[0].is_figure and first.spans[0].has_price
        is_short = len(text) <= _LONGEST_HEADING and len(group) <= 3 and any(map(str.isalpha, text))
        if _stands_out(first, body) and is_short and not (is_sentence or is_figure or BULLET.match(text)):
            level = -(round(first.style.size) * 4 + 2 * first.is_bold + text.isupper())
            yield Heading(" ".join(text.split()), level, first.page)
        else:
            yield Paragraph(text, first.page)


def _stands_out(line: TextLine, body: Style) -> bool:
    if line.style.size > 1.12 * body.size:
        return True
    is_capitals = line.text.isupper() and sum(map(str.isalpha, line.text)) > max(3, len(line.text) / 2)
    return line.style.size > 0.9 * body.size and (is_capitals or (line.is_bold and not body.is_bold))


def _starts_item(line: TextLine) -> bool:
    return bool(LIST_MARK.fullmatch(line.words[0].text)) and len(line.words) > 1


def _is_full(above: TextLine, below: TextLine) -> bool:
    """Whether the next word would not have fitted on the line."""
    word = below.words[0]
    return above.right + (word.right - word.left) + 1.5 * word.style.size > above.margin


def _is_wrapped(above: TextLine, below: TextLine) -> bool:
    if _starts_item(below):
        return False
    if below.text[0].islower() and not _SENTENCE_END.search(above.text):
        return True
    is_price_list = above.spans[-1].has_price and above.text[-1].isdigit() and below.text[0].isupper()
    return _is_full(above, below) and len(above.words) > 3 and not is_price_list


def _is_same_block(above: TextLine, below: TextLine, body: Style, leading: float) -> bool:
    size = below.style.size
    is_mid_sentence = _is_wrapped(above, below) and not _SENTENCE_END.search(above.text)
    if abs(above.style.size - size) > (0.12 if is_mid_sentence else 0.06) * size:
        return False
    if _stands_out(above, body) != _stands_out(below, body) and not (is_mid_sentence and below.text[0].islower()):
        return False
    if above.region != below.region:
        return is_mid_sentence and not _stands_out(below, body)
    distance = (below.baseline - above.baseline) / size
    if _stands_out(above, body) and _stands_out(below, body):
        return distance < leading + 0.2 and above.style == below.style and not _starts_item(below)
    if _starts_item(below):
        return distance < leading + 1
    is_indented = below.left > above.left + size and not _is_full(above, below) and not _starts_item(above)
    return distance < leading + 0.2 and not is_indented


def _join_lines(lines: list[TextLine]) -> str:
    text = lines[0].text
    for above, below in pairwise(lines):
        text = join_wrapped(text, below.text) if _is_wrapped(above, below) else f"{text}\n{below.text}"
    return text.replace("\xad", "")

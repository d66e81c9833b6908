"""Tables that only alignment shows: price lists, menus, and tables with at most horizontal rules or shading."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median

from django.utils.translation import gettext as _

from plumbing.documents.pdf.cells import Table, make_cell
from plumbing.documents.pdf.drawing import Style
from plumbing.documents.pdf.lines import Span, TextLine
from plumbing.spreadsheets.sheet import EMPTY, Cell

_MOST_LINES_BETWEEN_ROWS = 20

Column = tuple[float, float]


def split_aligned_tables(lines: list[TextLine], body: Style) -> list[TextLine | Table]:
    """The same lines, with tables in place of those that form one. A table may run over pages and columns."""
    items: list[TextLine | Table] = []
    done = index = 0
    while index < len(lines):
        if len(lines[index].spans) < 2:
            index += 1
            continue
        last = _last_row(lines, index, body)
        rows = [line for line in lines[index : last + 1] if len(line.spans) > 1]
        if _is_table(rows):
            start, end = _widen(lines, index, last, done)
            table = _read_table(_without_repeated_headings(lines[start : end + 1]))
            table.is_at_top = not start or lines[start - 1].region != lines[start].region
            items += [*lines[done:start], table]
            done, last = end + 1, end
        index = last + 1
    return items + lines[done:]


def _is_table(rows: list[TextLine]) -> bool:
    """A line or two of prose may have wide spaces too."""
    if len(rows) > 2 or any(map(_has_figure, rows)):
        return True
    widest = max((after.left - before.right) / row.style.size for row in rows for before, after in pairwise(row.spans))
    return len(rows) == 2 and widest > 1.5


def _gap(above: TextLine, below: TextLine) -> float:
    return below.top - above.bottom if above.region == below.region else 0


def _without_repeated_headings(lines: list[TextLine]) -> list[TextLine]:
    full = [line for line in lines if len(line.spans) > 1]
    headings = _heading_lines(lines, full) if _is_headings(full[0], full[1:]) else []
    kept: list[TextLine] = []
    for _region, group in groupby(lines, key=lambda line: line.region):
        own = list(group)
        is_repeat = bool(kept) and [line.text for line in own[: len(headings)]] == [line.text for line in headings]
        kept += own[len(headings) :] if is_repeat else own
    return kept


def _has_figure(line: TextLine) -> bool:
    return any(span.is_figure for span in line.spans)


def _is_headings(line: TextLine, below: Sequence[TextLine]) -> bool:
    rows = [other for other in below if len(other.spans) > 1]
    if len(line.spans) < 2 or not rows or any(span.has_price and not span.text.isdigit() for span in line.spans):
        return False
    stands_out = all(line.spans[-1].style != row.spans[-1].style for row in rows[-2:])
    return stands_out or (not _has_figure(line) and any(map(_has_figure, rows)))


def _last_row(lines: list[TextLine], first: int, body: Style) -> int:
    """The last line with several spans that belongs to the same table as the first."""
    last, rows = first, [lines[first]]
    for index in range(first + 1, len(lines)):
        line, above = lines[index], lines[index - 1]
        size = max(span.style.size for span in rows[-1].spans)
        if _gap(above, line) > 4 * size or index - last > _MOST_LINES_BETWEEN_ROWS:
            break
        if len(line.spans) < 2:
            if line.style.size > 1.12 * max(size, body.size) and not _has_figure(line):
                break
            continue
        between = lines[last + 1 : index]
        has_headings = _is_headings(rows[0], [*rows[1:3], line])
        widest = max(rows[-9:], key=lambda row: len(row.spans))
        if any(_interrupts(*pair, widest, has_headings) for pair in pairwise(lines[last:index])):
            break
        is_overleaf = line.region != rows[-1].region
        if is_overleaf and line.text == rows[0].text:
            last = index
            continue
        is_apart = is_overleaf or bool(between) or _gap(above, line) > 1.2 * size
        is_repeat = line.text == rows[0].text
        stands_out = line.spans[-1].style != rows[-1].spans[-1].style and not _has_figure(line)
        if (
            _has_figure(rows[-1])
            and (is_repeat or (is_apart and stands_out))
            and _is_headings(line, lines[index + 1 :][:3])
        ):
            break
        if is_apart and not _is_aligned(line, rows[-20:]) and (len(rows) > 1 or is_overleaf):
            break
        last = index
        rows.append(line)
    return last


def _is_aligned(line: TextLine, rows: list[TextLine]) -> bool:
    if len(line.spans) == 2 and line.spans[1].is_figure and len(rows[-1].spans) == 2 and _has_figure(rows[-1]):
        return True  # The prices of a list may be ragged.
    known = [span for row in rows for span in row.spans[1:]]
    return all(any(span.left < other.right and other.left < span.right for other in known) for span in line.spans[1:])


def _interrupts(above: TextLine, line: TextLine, row: TextLine, has_headings: bool) -> bool:
    """Whether a line with one span is a paragraph or a heading, and not a description or a section's row."""
    name = row.spans[0]
    is_across = line.left < name.right and line.right > row.spans[-1].left and len(line.words) > 6
    if is_across and _gap(above, line) > 0.7 * name.style.size:
        return True
    if _has_figure(line) or line.left >= row.spans[1].left - 2 or line.style == name.style:
        return False
    return not has_headings and not _is_fainter(line.style, name.style)


def _is_fainter(style: Style, name: Style) -> bool:
    is_no_bolder = not style.is_bold or (name.is_bold and style.size < name.size)
    return style != name and style.size <= name.size and is_no_bolder


def _widen(lines: list[TextLine], first: int, last: int, done: int) -> tuple[int, int]:
    """Adds the lines of the first row that stand above its figures, and those of the last that stand below."""
    inner = lines[first : last + 1]
    rows = [line for line in inner if len(line.spans) > 1]
    size = rows[-1].style.size
    gaps = [_gap(above, below) for above, below in pairwise(inner)]
    full = [index for index, line in enumerate(inner) if len(line.spans) > 1]
    anchors = [index for index in full if _has_figure(inner[index])]
    row_gaps = [max(gaps[above:below]) for above, below in pairwise(anchors if len(anchors) > 1 else full)]
    row_gap = median(row_gaps) if row_gaps else size
    inner_styles = {line.style for line in inner if len(line.spans) < 2}

    def belongs(line: TextLine, gap: float, row: TextLine) -> bool:
        is_inside = line.right < row.spans[-1].left or line.left > row.spans[0].right
        return gap < -0.1 * size or (is_inside and gap < min(row_gap - 1, 0.6 * size))

    while first > done and belongs(above := lines[first - 1], _gap(above, lines[first]), rows[0]):
        is_alike = above.style in {span.style for span in rows[0].spans} and above.region == rows[0].region
        if not is_alike or above.text.endswith(":"):
            break
        first -= 1
    while last + 1 < len(lines) and len((below := lines[last + 1]).spans) < 2 and not below.is_under_rule:
        gap = _gap(lines[last], below)
        is_description = _is_fainter(below.style, rows[-1].spans[0].style) or below.style in inner_styles
        if below.region != lines[last].region and not (below.style in inner_styles and _is_remainder(below, rows)):
            break
        is_close = gap < max(0.6 * size, min(row_gap - 1, size))
        continues = below.text[:1].islower() or below.left > rows[-1].spans[0].right
        if not belongs(below, gap, rows[-1]) and not (
            is_close and (continues or (is_description and not below.is_bold))
        ):
            break
        last += 1
    return first, last


def _is_remainder(line: TextLine, rows: list[TextLine]) -> bool:
    """Whether the first line of a page or column goes on with the last row before it."""
    names = {row.spans[0].style for row in rows[-3:]}
    is_description = len(line.spans) == 1 and all(_is_fainter(line.style, name) for name in names)
    return is_description or line.text[:1].islower()


def _overlapping(span: Span, columns: list[Column]) -> list[int]:
    return [index for index, (left, right) in enumerate(columns) if span.left < right and left < span.right]


def _find_columns(rows: list[TextLine], headings: TextLine | None) -> list[Column]:
    """The fullest rows set the columns, and the others widen them."""
    columns: list[Column] = []
    most = max(len(line.spans) for line in rows)
    for line in sorted(rows, key=lambda line: (-len(line.spans), line is headings)):
        is_full = len(line.spans) == len(columns) == most and bool(_overlapping(line.spans[0], columns))
        for position, span in enumerate(line.spans):
            found = _overlapping(span, columns)
            # Figures after leaders or tabs may be ragged, and a heading may stand to one side of its figures.
            if not found and columns and (is_full or (line is headings and len(line.spans) <= len(columns))):
                found = [position if len(line.spans) == len(columns) else _nearest(span, columns)]
            if not found:
                columns = sorted([*columns, (span.left, span.right)])
            elif len(found) == 1 and (found == [position] or not is_full or len(columns) > 2):
                left, right = columns[found[0]]
                columns[found[0]] = (min(left, span.left), max(right, span.right))
    return columns


def _nearest(span: Span, columns: list[Column]) -> int:
    return min(
        range(len(columns)), key=lambda index: max(columns[index][0] - span.right, span.left - columns[index][1])
    )


def _place_spans(line: TextLine, columns: list[Column]) -> dict[int, Span]:
    if len(line.spans) == len(columns):
        return dict(enumerate(line.spans))
    placed: dict[int, Span] = {}
    for span in line.spans:
        found = _overlapping(span, columns) or [_nearest(span, columns)]
        for column, piece in _split_span(span, found, columns):
            placed[column] = Span(placed[column].words + piece.words) if column in placed else piece
    return placed


def _split_span(span: Span, found: list[int], columns: list[Column]) -> list[tuple[int, Span]]:
    """A cell that fills its column may come as close to the next as words do to each other."""
    for index, word in enumerate(span.words):
        if index and len(found) > 1 and not word.follows_space:
            rest, (left, right) = Span(span.words[index:]), columns[found[1]]
            if abs(word.left - left) < 0.5 or (rest.is_figure and word.left >= left and abs(rest.right - right) < 0.5):
                return [(found[0], Span(span.words[:index])), *_split_span(rest, found[1:], columns)]
    return [(found[0], span)]


def _read_table(lines: list[TextLine]) -> Table:
    full = [line for line in lines if len(line.spans) > 1]
    has_headings = _is_headings(full[0], full[1:])
    top = _heading_lines(lines, full) if has_headings else []
    headings = max(top, key=lambda line: len(line.spans), default=None)
    # Where cells are centred from top to bottom, each may be on a line of its own.
    staggered = {line for pair in pairwise(lines) if _gap(*pair) < -1 for line in pair}
    rows_and_cells = [
        line for line in lines if line is headings or (line not in top and (len(line.spans) > 1 or line in staggered))
    ]
    columns = _find_columns(rows_and_cells, headings)
    page, lines = lines[0].page, lines[len(top) :]
    placed = [_place_spans(line, columns) for line in lines]
    rows, descriptions = [], []
    for start, end in pairwise([0, *_row_starts(lines, placed), len(lines)]):
        cells = _gather_cells(placed[start:end], columns)
        name = next((index for index, cell in enumerate(cells[:2]) if cell and not cell[0].is_figure), 0)
        count = _name_length(cells[name], columns[name][1])
        descriptions.append(make_cell(cells[name][count:]))
        cells[name] = cells[name][:count]
        rows.append([make_cell(cell) for cell in cells])
    if top:
        rows.insert(0, _read_headings(top, columns))
        descriptions.insert(0, Cell(_("Description"), is_bold=True) if any(descriptions) else EMPTY)
    if any(descriptions):
        rows = [[*cells, description] for cells, description in zip(rows, descriptions, strict=True)]
    return Table(rows, page, has_headings)


def _gather_cells(placed: list[dict[int, Span]], columns: list[Column]) -> list[list[Span]]:
    return [[spans[index] for spans in placed if index in spans] for index in range(len(columns))]


def _heading_lines(lines: list[TextLine], full: list[TextLine]) -> list[TextLine]:
    """Headings may wrap, or stand on two levels."""
    style, count = full[0].spans[-1].style, lines.index(full[0]) + 1
    stands_out = style != full[-1].spans[-1].style
    for index, line in enumerate(lines[count : min(count + 3, lines.index(full[-1]))], count):
        is_wrapped = line.text[:1].islower() or line.text.startswith("(")
        if (line.is_under_rule and not stands_out) or any(span.style != style for span in line.spans):
            break
        if is_wrapped or (stands_out and line.right > full[-1].spans[1].left):
            count = index + 1
        elif not stands_out:
            break
    return lines[:count]


def _read_headings(lines: list[TextLine], columns: list[Column]) -> list[Cell]:
    """A heading that is centred over several columns, such as "High season", goes in each of them."""
    groups = [span for span in lines[0].spans if span.left > columns[0][1]]
    width, left_over = divmod(len(columns) - 1, len(groups) or len(columns))
    over = [span for span in groups for _column in range(width)]
    centres = [(left + right) / 2 for left, right in columns[1:]]
    is_grouped = (
        len(lines) > 1
        and width > 1
        and not left_over
        and all(
            abs(span.left + span.right - first - last) < 0.6 * (last - first)
            for span, first, last in zip(groups, centres[::width], centres[width - 1 :: width], strict=True)
        )
    )
    if is_grouped:
        lines = [TextLine([span]) for span in lines[0].spans if span not in groups] + lines[1:]
    cells = [make_cell(cell) for cell in _gather_cells([_place_spans(line, columns) for line in lines], columns)]
    if is_grouped:
        cells[1:] = [replace(c, text=f"{span.text}, {c.text}") for span, c in zip(over, cells[1:], strict=True)]
    return cells


def _name_length(spans: list[Span], right_edge: float) -> int:
    """How many of a cell's lines are the item's name. The rest describe it."""
    for index, (above, span) in enumerate(pairwise(spans), 1):
        had_room = above.right + span.words[0].right - span.left + 2 * span.style.size < right_edge
        if _is_fainter(span.style, spans[0].style) or (had_room and span.text[:1].isupper()):
            return index
    return len(spans)


def _row_starts(lines: list[TextLine], placed: list[dict[int, Span]]) -> list[int]:
    """Each row has one anchor: a line with a cell in the column of figures. Its other lines are wrapped text."""
    figures = Counter(column for spans in placed for column, span in spans.items() if span.is_figure)
    key = max(figures, key=lambda column: (figures[column], column), default=None)
    anchors = [
        index
        for index, spans in enumerate(placed)
        if key in spans and (spans[key].is_figure or (len(spans) > 1 and not _continues(spans)))
    ]
    ruled = [index for index, line in enumerate(lines) if index and line.is_under_rule]
    parted = sum(any(line.is_under_rule for line in lines[a + 1 : b + 1]) for a, b in pairwise(anchors))
    if len(ruled) > 1 and parted >= 0.7 * (len(anchors) - 1) and (anchors or len(ruled) > 2):
        starts = set(ruled)
    else:
        starts = {*ruled, *_spaced_starts(lines, placed, anchors)}
    for index, (before, line) in enumerate(pairwise(lines), 1):
        if before.region != line.region:
            is_remainder = _is_remainder(line, [lines[anchor] for anchor in anchors[-3:]] or lines)
            cut = placed[max((start for start in starts if start < index), default=0) : index]
            rest = range(index, min((start for start in starts if start > index), default=len(lines)))
            lacks_name = all(0 not in spans for spans in cut) and not any(other in anchors for other in rest)
            starts = starts - {index} if is_remainder or lacks_name else starts | {index}
    for above, below in pairwise(anchors):
        between = range(above + 1, below + 1)
        # A figure alone, right under another, is in the same cell.
        if starts.isdisjoint(between) and (len(placed[below]) > 1 or len(between) > 1):
            starts.add(max((round(_gap(lines[i - 1], lines[i])), not _continues(placed[i]), i) for i in between)[-1])
    return sorted(starts)


def _continues(spans: dict[int, Span]) -> bool:
    return 0 not in spans or spans[0].text[:1].islower() or spans[0].text.startswith("(")


def _spaced_starts(lines: list[TextLine], placed: list[dict[int, Span]], anchors: list[int]) -> list[int]:
    """Rows stand further apart than the lines of a cell. If all are evenly spaced, the words have to tell."""
    gaps = [0, *(_gap(above, below) for above, below in pairwise(lines))]
    size, indexes = lines[-1].style.size, range(1, len(lines))
    between = [max(gaps[a + 1 : b + 1]) for a, b in pairwise(anchors) if lines[a].region == lines[b].region]
    known = [gaps[index] for index in indexes if lines[index].region == lines[index - 1].region]
    line_gap = min(known, default=0)
    row_gap = min(between) if between else median([gap for gap in known if gap > line_gap + 1.5] or [0])
    if row_gap > max(line_gap, 0) + 1.5 or line_gap > 0.7 * size:
        return [index for index in indexes if gaps[index] > row_gap - 1]
    names = {placed[index][0].style for index in anchors[-3:] if 0 in placed[index]}
    described = sum(below - above > 1 for above, below in pairwise(anchors)) > 0.6 * len(anchors) - 1 > 0

    def starts_row(index: int) -> bool:
        if _continues(placed[index]) or gaps[index] < -0.15 * size:
            return False
        if len(placed[index]) > 1 or gaps[index] > row_gap + 0.5 * size:
            return True
        is_faint = any(_is_fainter(lines[index].style, name) for name in names - {lines[index].style})
        is_wrapped_name = index + 1 in anchors and _continues(placed[index + 1])
        return is_wrapped_name or not (is_faint or (described and lines[index].style in names))

    return list(filter(starts_row, indexes))

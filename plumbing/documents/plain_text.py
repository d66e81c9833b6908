"""Text as people type or paste it, and the telling of CSV from prose."""

import csv
import io
import re
from collections import Counter
from itertools import islice, pairwise

from plumbing.documents.passages import Item, Passage, Span, join_spans

# WhatsApp's *bold*, ~struck~ and _italic_.
_MARKED = re.compile(
    r"(?<![\w*~/])(?:\*(?=[^\s*])([^*\n]{1,300})(?<=\S)\*|~(?=[^\s~])([^~\n]{1,300})(?<=[^\s(])~)(?![\w*~])"
)
_ITALIC = re.compile(r"(?<![^\s*])_(?=[^\s_])([^_\n]{1,300})(?<=\S)_(?![\w/@])")
_RULE = re.compile(r"\s*([-=_*~#─━═—])(?: ?\1){2,}+\s*")
_FRAMED = re.compile(r"\s*([-=*#_]{2,}) +(\S.{0,100}?) +\1\s*")
_COLUMN_GAP = re.compile(r"(?<=[^\s.!?]) {3,}+(?=\S)")
_NUMBER = re.compile(r"(?:R?\$|€|£)? ?\d[\d.,]*")
# What WhatsApp puts before each of several messages that are copied or exported together.
_STAMP = re.compile(
    r"^\u200e?\[(?=[^]\n]{0,20}\d/\d)(?=[^]\n]{0,20}\d:\d\d)[\d/:, \u202fAPM]{10,26}\] ([^:\n]{1,40}): ", re.MULTILINE
)
_TITLE_LINES = 5


def read_lines(text: str) -> list[Item]:
    passages: list[Passage] = []
    starts_paragraph = True
    for line in _unwrapped(_without_stamps(text).splitlines()):
        if rule := _RULE.fullmatch(line):
            # It underlines a title that stands alone, and otherwise only divides.
            if not starts_paragraph and (title := passages[-1]).starts_paragraph and _fits_rule(title):
                title.level = 1 if rule[1] in "=═" else 2
            starts_paragraph = True
        elif framed := _FRAMED.fullmatch(line):
            passages += join_spans([Span(framed[2], is_bold=True)])
        elif found := join_spans(_spans(_COLUMN_GAP.sub("\t", line))):
            found[0].starts_paragraph, starts_paragraph = starts_paragraph, False
            passages += found
        elif not line.strip():
            starts_paragraph = True
    return list(passages)


def is_delimited(text: str) -> bool:
    """Whether the text is CSV. In prose a comma has a space after it or digits around it, and lines have any number."""
    sample = text[:50_000]
    return bool(re.match(r'"?sep=.', sample)) or any(_is_delimited_by(sample, separator) for separator in "\t;,|")


def _is_delimited_by(sample: str, separator: str) -> bool:
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator)
    rows = [row for row in islice(reader, 200) if any(map(str.strip, row))]
    if separator != "\t":  # Titles among tabbed lines are read better as headings.
        rows = rows[next((index for index, row in enumerate(rows[:_TITLE_LINES]) if len(row) > 1), 0) :]
    if len(rows) < 2:
        return False
    width, count = Counter(map(len, rows)).most_common(1)[0]
    if width < 2 or count < len(rows) * (1 if separator == "\t" else 0.7):
        return False
    first, *others = full = [row for row in rows if len(row) == width]
    if separator == "\t":
        return count > 1 and sum(len(row[0].strip(" .)")) > 1 for row in full) > count / 2
    if sum(_has_tight_separator(row, separator) for row in full) > count / 2:
        return True
    has_headings = all(cell.strip() and len(cell) < 30 and not re.search(r"[\d.!?]", cell) for cell in first)
    columns = zip(*others, strict=True)
    return has_headings and any(all(_NUMBER.fullmatch(cell.strip()) for cell in column) for column in columns)


def _has_tight_separator(row: list[str], separator: str) -> bool:
    return any(
        right[:1].strip() and not (separator == "," and left[-1:].isdigit() and re.match(r"\d{1,2}(?![\d./:])", right))
        for left, right in pairwise(row)
    )


def _without_stamps(text: str) -> str:
    """When a message was sent is no fact about the business. Who sent it matters only if several did."""
    senders = _STAMP.findall(text)
    return _STAMP.sub(r"\n\1: " if len(set(senders)) > 1 else "\n", text) if len(senders) > len(set(senders)) else text


def _fits_rule(title: Passage) -> bool:
    is_sentence = title.text.endswith((".", "!")) or any(map(str.isdigit, title.text[-6:]))
    return len(title.text) <= 80 and (title.text.isupper() or not is_sentence)


def _unwrapped(lines: list[str]) -> list[str]:
    """Join the lines of a sentence that was broken at the margin, as in e-mail and text copied from a PDF."""
    joined: list[list[str]] = []
    for line in lines:
        before = joined[-1][-1].rstrip() if joined else ""
        is_open = (
            55 <= len(before) <= 130 and "\t" not in before + line and (before[-1].isalpha() or before[-1] in ",$")
        )
        if is_open and (re.match(r"[a-zà-ÿ](?!\))", line) or (before[-1] == "$" and line[:1].isdigit())):
            joined[-1].append(line)
        else:
            joined.append([line])
    return [" ".join(parts) for parts in joined]


def _spans(line: str) -> list[Span]:
    line, spans, position = _ITALIC.sub(r"\1", line), [], 0
    for found in _MARKED.finditer(line):
        spans += [Span(line[position : found.start()]), Span(_MARKED.sub("", found[1] or ""), is_bold=True)]
        position = found.end()
    return [*spans, Span(line[position:])]

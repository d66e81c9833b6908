"""Markdown as the text of a messaging app.

The source is edited line by line instead of being rebuilt from the tree, so numbering, indentation, blank lines and
all that is not markup stay as they were written.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from markdown_it.token import Token

from conversations.channels.markdown import fence_caption, parser
from guardrails.values.long_codes import PIX_CODE

_LINE_END = re.compile(r"(\r\n|\r|\n)")
_STAR_BULLET = re.compile(r"\*(?=\s)")
_PADDING = re.compile(rf"({PIX_CODE.pattern})|[ \t]{{2,}}")  # The spaces of a Pix code are no padding.
_SCHEME = re.compile(r"^(?:mailto:|tel:)", re.IGNORECASE)

Edits = dict[int, str | None]  # By line number; None removes the line.


@dataclass(frozen=True)
class Style:
    marks: Mapping[str, str]  # By HTML tag.
    code: str = ""
    fence: str = ""


WHATSAPP = Style({"strong": "*", "em": "_", "s": "~"}, code="`", fence="```")
# Without its marks a struck-out price would read as the current one.
PLAIN = Style({"strong": "", "em": "", "s": "~"})


def to_text(markdown: str, style: Style) -> str:
    pieces = _LINE_END.split(markdown)
    lines, endings = pieces[::2], [*pieces[1::2], ""]
    edits = _edits(parser().parse(markdown), lines, style)
    kept = [
        (text, endings[number]) for number, line in enumerate(lines) if (text := edits.get(number, line)) is not None
    ]
    return "".join(text + ending for text, ending in kept[:-1]) + (kept[-1][0] if kept else "")


def _edits(tokens: Sequence[Token], lines: Sequence[str], style: Style) -> Edits:
    edits: Edits = {}
    for index, token in enumerate(tokens):
        if not token.map:
            continue
        first, end = token.map
        if token.type == "paragraph_open":
            edits |= _paragraph(tokens[index + 1], lines, first, style)
        elif token.type == "heading_open" and tokens[index + 1].content:
            indent = _bullets(lines[first].partition("#")[0])
            edits[first] = indent + _bold(tokens[index + 1].children or [], style)
        elif token.type == "table_open":
            edits |= {number: _table_row(lines[number], style) for number in range(first + 2, end)}
            edits |= {first: _table_row(lines[first], style, heading=True), first + 1: None}
        elif token.type == "fence":
            edits |= _code_block(token, lines, first, end, style)
        elif token.type == "hr" and token.markup.startswith("*") and token.level == 0:
            edits[first] = "———"
    return edits


def _paragraph(inline: Token, lines: Sequence[str], first: int, style: Style) -> Edits:
    sources = inline.content.split("\n")
    rendered = _inline(inline.children or [], style).split("\n")
    if len(rendered) != len(sources):  # A code span swallowed a line break.
        rendered = [_inline(_parse_inline(source), style) for source in sources]
    edits: Edits = {}
    for number, (source, text) in enumerate(zip(sources, rendered, strict=True), first):
        if source.strip():
            before, found, after = lines[number].rpartition(source.strip())
            if found:
                edits[number] = _bullets(before) + text.strip() + after
    return edits


def _bullets(prefix: str) -> str:
    return _STAR_BULLET.sub("•", prefix)


def _table_row(line: str, style: Style, *, heading: bool = False) -> str:
    # Not from the parsed cells: the parser drops those that a row has beyond its header's.
    row = _PADDING.sub(lambda found: found[1] or " ", line.strip().removeprefix("|").removesuffix("|"))
    cells = [cell.strip() for cell in row.split(" | " if " | " in row else "|")]
    return " | ".join((_bold if heading else _inline)(_parse_inline(cell), style) for cell in cells)


def _code_block(token: Token, lines: Sequence[str], first: int, end: int, style: Style) -> Edits:
    is_closed = end - first > 1 and lines[end - 1].strip("> \t").startswith(token.markup)
    if not is_closed or lines[end - 1].strip("> \t`"):
        return {}
    before = _bullets(lines[first].partition("`")[0])
    opening = before + style.fence + fence_caption(token.info, token.content)
    return {first: opening if opening.strip() else None, end - 1: style.fence or None}


def _parse_inline(source: str) -> list[Token]:
    return parser().parseInline(source)[0].children or []


def _bold(tokens: Sequence[Token], style: Style) -> str:
    text = _inline([token for token in tokens if token.tag != "strong"], style)
    return f"{style.marks['strong']}{text}{style.marks['strong']}" if text else ""


def _inline(tokens: Sequence[Token], style: Style) -> str:
    parts: list[str] = []
    opened: list[str] = []
    label_start, url = 0, ""
    for token in tokens:
        if token.tag in style.marks:
            mark = style.marks[token.tag] if token.nesting > 0 else opened.pop()
            if token.nesting > 0:
                mark = "" if mark in opened else mark  # A mark repeated inside itself would cancel out.
                opened.append(mark)
            parts.append(mark)
        elif token.type == "link_open":
            label_start, url = len(parts), str(token.attrs["href"])
        elif token.type == "link_close":
            parts[label_start:] = [_link("".join(parts[label_start:]), url)]
        elif token.type == "code_inline":
            parts.append(token.content if "`" in token.content else style.code + token.content + style.code)
        elif marks := "".join(opened):  # They do not carry over to the next line.
            parts.append(f"{marks[::-1]}\n{marks}".join(_trimmed_lines(token.content)))
        else:
            parts.append(token.content)
    return "".join(parts)


def _trimmed_lines(text: str) -> list[str]:
    """Without the spaces at each line break, beside which a mark would not count."""
    lines = text.split("\n")
    lines[:-1] = [line.rstrip() for line in lines[:-1]]
    lines[1:] = [line.lstrip() for line in lines[1:]]
    return lines


def _link(label: str, url: str) -> str:
    address = _SCHEME.sub("", url)
    if not label.strip() or label in (url, address, url.partition("://")[2]):
        return address
    return f"{label} ({address})"

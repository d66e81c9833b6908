"""A Markdown parser for chat, which leaves alone whatever might be a password, an address or a sum.

CommonMark reads `2*3*4` as emphasis, decodes `&copy;` and swallows backslashes. Here markup counts only at the
edges of words, and nothing is ever decoded: the guards judged the source, so the customer must see its values.
"""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, fence, table
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline, backtick, emphasis, strikethrough

MAX_NESTING = 20
_MAX_COLUMNS = 20

# Repeats are bounded so that a long run of punctuation costs linear time.
_REACH = 12
_GAP = r"\s|—–…\u2190-\u2bff\u2e80-\ud7ff\ufe0f\uff00-\uffef\U0001f000-\U0001faff"
_BEFORE_WORD = re.compile(rf"""(?:^|[{_GAP}]|\*\*[/-])[*_~(\["'“‘«¿¡]{{0,{_REACH - 4}}}\Z""")
_AFTER_WORD = re.compile(rf"""[*_~)\]"'”’».,;:!?%]{{0,{_REACH}}}(?:\Z|[{_GAP}])|['’]s\b""")
_BEFORE_BOLD = re.compile(r"(?<=\$)|(?<=[^\W\d]:)")
_AFTER_BOLD = re.compile(r"[/(-]|(?<=:\*\*)")
_RUN = re.compile(r"\*+|_+|~+|`+")
_WRAPPED_SECRET = re.compile(r"(\*|__?)(?=[^\s*_]{0,64}\d)(?=[^\s*_]{0,64}[A-Za-z])[^\s*_]{6,64}\1(?![*\w])")
_STARRED_SECRET = re.compile(r"\*\w{1,64}(?:\*\w{1,64}){1,8}\*(?![*\w])")
_TARGET = r"(?:https?://|mailto:|tel:|www\.)"
_LINK = re.compile(
    rf"""!?\[(?P<label>(?:[^\[\]\n]|\[[^\[\]\n]{{0,50}}\]){{0,300}}+)\]
    \([ ]?<?(?P<url>{_TARGET}(?:[^\s()<>]|\([^\s()<>]{{0,200}}\))++)>?(?:[ ]"[^"\n]{{0,200}}")?[ ]?\)(?!\w)""",
    re.VERBOSE | re.IGNORECASE,
)
_AUTOLINK = re.compile(rf"<({_TARGET}[^\s<>]+|[\w.+-]{{1,64}}@[\w-]+\.[\w.-]+)>", re.IGNORECASE)
_LANGUAGE_NAME = re.compile(r"[a-z+#-]{0,12}")


@cache
def parser(*without: str) -> MarkdownIt:
    """The shared parser, less the named block rules."""
    markdown = MarkdownIt("zero", {"maxNesting": MAX_NESTING})
    markdown.enable(["table", "fence", "blockquote", "hr", "list", "heading"])
    markdown.enable(["escape", "backticks", "emphasis", "strikethrough", "link", "autolink"])
    markdown.block.ruler.at("fence", _fence, {"alt": ["paragraph", "blockquote", "list"]})
    markdown.block.ruler.at("table", _table, {"alt": ["paragraph"]})
    markdown.core.ruler.after("block", "trailing_hashes", _keep_trailing_hashes)
    for name, rule in {"escape": _escape, "backticks": _code, "emphasis": _marks, "link": _link}.items():
        markdown.inline.ruler.at(name, rule)
    markdown.inline.ruler.at("autolink", _autolink)
    markdown.inline.ruler.disable("strikethrough")  # `_marks` reads the tildes; pairing them stays with the library.
    markdown.disable(list(without))
    markdown.parse("*a*")  # Rule chains are compiled on first use, which two threads must not do at once.
    return markdown


def fence_caption(info: str, code: str) -> str:
    """What follows the opening backticks, unless it only names a programming language."""
    return "" if code.strip() and _LANGUAGE_NAME.fullmatch(info.strip()) else info.strip()


def _starts_word(source: str, position: int) -> bool:
    return bool(_BEFORE_WORD.search(source, max(0, position - _REACH), position))


def _ends_word(state: StateInline, position: int) -> bool:
    return bool(_AFTER_WORD.match(state.src, position, state.posMax))


def _literal(state: StateInline, end: int) -> bool:
    state.pending += state.src[state.pos : end]
    state.pos = end
    return True


def _marks(state: StateInline, silent: bool) -> bool:
    source, start = state.src, state.pos
    run = _RUN.match(source, start, state.posMax)
    if not run:
        return False
    if secret := _WRAPPED_SECRET.match(source, start, state.posMax) or _STARRED_SECRET.match(
        source, start, state.posMax
    ):
        return _literal(state, secret.end())
    marker, length = source[start], len(run[0])
    flanks = state.scanDelims(start, True)
    opens = flanks.can_open and _starts_word(source, start)
    closes = flanks.can_close and _ends_word(state, run.end())
    if run[0] == "**" and flanks.can_open and _BEFORE_BOLD.match(source, start):
        opens = True  # $**90**, Total:**90**
    if run[0] == "**" and start and not source[start - 1].isspace() and _AFTER_BOLD.match(source, run.end()):
        closes = True  # **$90**/night, **Total:**90
    if not (opens or closes) or length > 3 or (marker == "~" and length != 2):
        return _literal(state, run.end())
    known = len(state.delimiters)
    (strikethrough if marker == "~" else emphasis).tokenize(state, silent)
    for delimiter in state.delimiters[known:]:
        delimiter.open, delimiter.close = opens, closes
    return True


def _code(state: StateInline, silent: bool) -> bool:
    run = _RUN.match(state.src, state.pos, state.posMax)
    if not run or state.src[state.pos] != "`":
        return False
    closing = state.src.find(run[0], run.end(), state.posMax)
    end = closing + len(run[0])
    if closing < 0 or not _starts_word(state.src, state.pos) or state.src[end : end + 1].isalnum():
        return _literal(state, run.end())
    return backtick(state, silent)


def _escape(state: StateInline, silent: bool) -> bool:
    r"""Drop the backslash of `\*this\*` and of a leading `\#`, but never one inside a word."""
    source, start = state.src, state.pos
    if source[start] != "\\" or start + 1 >= state.posMax or source[start + 1] not in "*_~`#>[]":
        return False
    escaped = state.env.setdefault("escaped", set())
    if _starts_word(source, start):
        escaped.add(source[start + 1].replace("[", "]"))
    elif not (source[start + 1] in escaped and _ends_word(state, start + 2)):
        return _literal(state, start + 2)
    state.pos += 1
    return _literal(state, start + 2)


def _link(state: StateInline, silent: bool) -> bool:
    """The library's own rule decodes and re-encodes the address; this one keeps it as written."""
    found = _LINK.match(state.src, state.pos, state.posMax)
    if not found or state.linkLevel or not _starts_word(state.src, state.pos):
        return False
    state.push("link_open", "a", 1).attrs = {"href": found["url"]}
    limit = state.posMax
    state.pos, state.posMax = found.span("label")
    state.linkLevel += 1
    state.md.inline.tokenize(state)
    state.linkLevel -= 1
    state.push("link_close", "a", -1)
    state.pos, state.posMax = found.end(), limit
    return True


def _autolink(state: StateInline, silent: bool) -> bool:
    found = _AUTOLINK.match(state.src, state.pos, state.posMax)
    if not found or not _starts_word(state.src, state.pos) or not _ends_word(state, found.end()):
        return False
    state.pending += found[1]
    state.pos = found.end()
    return True


def _fence(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    # In chat a row of tildes is decoration, not the start of code.
    return state.src.startswith("`", state.bMarks[start] + state.tShift[start]) and fence(state, start, end, silent)


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A table stops at the first line without a bar, where the library would take the sentence below for a row."""

    def bars(line: int) -> int:
        return state.src.count("|", state.bMarks[line], state.eMarks[line])

    if bars(start) > _MAX_COLUMNS + 1 or not table(state, start, end, True):
        return False
    if silent:
        return True
    other_blocks = state.md.block.ruler.getRules("blockquote")
    last = start + 2
    while last < end and bars(last) and not any(starts(state, last, end, True) for starts in other_blocks):
        last += 1
    return table(state, start, last, False)


def _keep_trailing_hashes(state: StateCore) -> None:
    """`## Press #` keeps its last character; only `## Title ##` is a closed heading."""
    lines = state.src.split("\n")
    for opening, inline in zip(state.tokens, state.tokens[1:], strict=False):
        if opening.type == "heading_open" and opening.map:
            title = lines[opening.map[0]].partition(opening.markup)[2].strip()
            inline.content = title.removesuffix(f" {opening.markup}") if len(opening.markup) > 1 else title

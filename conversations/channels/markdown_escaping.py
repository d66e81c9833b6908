"""Plain text as the Markdown that reads as that text.

Only what could be markup is escaped, so an ordinary sentence, a price or an address stays as it is.
"""

import re

_INLINE_MARKUP = re.compile(
    r"""\\(?=[!-/:-@\[-`{-~]|\s*$)
    | [`~]
    | (?<![^\n ][ ])\* | \*(?![ ])   # A star between spaces is a multiplication.
    | (?<![^\W_])_ | _(?![^\W_])     # An underscore inside a word is never emphasis.
    | \[(?=[^\]]{0,1000}\]:) | (?<=\])\(
    | <(?=\S)
    | &(?=\#?\w{1,32};)""",
    re.VERBOSE | re.MULTILINE,
)
# It ends where the backslash goes: before the sign of a quotation, a heading, a list, a rule or a table.
_BLOCK_MARKUP = re.compile(
    r"^ {0,3}(?:\d{1,9}(?=[.)](?:\s|$))|(?=>|\#{1,6}(?:\s|$)|[-+](?:\s|$)|[-=|:][-=|: \t]*$))", re.MULTILINE
)
_CODE_INDENT = re.compile(r"^(?: {4}| {0,3}\t)[ \t]*(?=\S)", re.MULTILINE)


def escape_markdown(text: str) -> str:
    """At most twice as long as `text`."""
    text = _CODE_INDENT.sub(lambda indent: "\u00a0" * len(indent[0]), re.sub(r"\r\n?", "\n", text))
    return _BLOCK_MARKUP.sub(r"\g<0>\\", _INLINE_MARKUP.sub(r"\\\g<0>", text))

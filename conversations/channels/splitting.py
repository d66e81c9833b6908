"""Cut a long text into messages at the most natural place that fits."""

import re
import unicodedata
from itertools import pairwise

from guardrails.values.long_codes import PIX_CODE

# Not after "2." or "Dr.", which belong to what follows.
_SENTENCE_END = re.compile(r"""(?<!\b\d)(?<!\b\d\d)(?<!\b[A-Z][a-z])(?<!\b[DS]ra)[.!?…]["'”’)*_]{0,3}(?=\s)|[。！？]""")
_BREAKS = [
    re.compile(r"\n[ \t\r]*\n"),
    re.compile(r"\n"),
    _SENTENCE_END,
    re.compile(r"(?<![$€£])[^\S\u00a0\u202f]"),
    re.compile(r"\s|(?=https?://)"),
]
_VISIBLE = re.compile(r"\S")
_JOINER = "\u200d"


def split_text(text: str, limit: int) -> list[str]:
    """Parts of at most `limit` characters. Only the white space at a cut is dropped, and no part is blank."""
    if limit < 1:
        raise ValueError("The limit must be at least 1.")
    if len(text) <= limit:
        return [text] if text.strip() else []
    text = text.rstrip()
    joined = _with_codes_joined(text)
    parts = []
    position = 0
    while visible := _VISIBLE.search(text, position):
        start = visible.start()
        window = joined[start : start + limit + 1]  # One more, to see whether a word ends exactly at the limit.
        position = start + (len(window) if len(window) <= limit else _cut(window, limit))
        parts.append(text[start:position].rstrip())
    return parts


def split_sentences(text: str) -> list[str]:
    cuts = [0, *(found.end() for found in _SENTENCE_END.finditer(_with_codes_joined(text))), len(text)]
    return [sentence for start, end in pairwise(cuts) if (sentence := text[start:end].strip())]


def _with_codes_joined(text: str) -> str:
    """A copy in which a Pix code is one word, since its spaces and full stops are no places to cut."""
    return PIX_CODE.sub(lambda code: "x" * len(code[0]), text)


def _cut(window: str, limit: int) -> int:
    for pattern in _BREAKS:
        ends = [found.start() + len(found[0].rstrip()) for found in pattern.finditer(window)]
        if fitting := [end for end in ends if 0 < end <= limit]:
            return fitting[-1]
    return _last_character_boundary(window) or limit


def _last_character_boundary(window: str) -> int:
    """The last position that parts no letter from its accent, and no emoji or flag from its other half."""
    boundary = flag_letters = 0
    for position, character in enumerate(window):
        flag_letters = flag_letters + 1 if "\U0001f1e6" <= character <= "\U0001f1ff" else 0
        continues = (
            unicodedata.category(character).startswith("M")
            or _JOINER in (character, window[position - 1])
            or "\U0001f3fb" <= character <= "\U0001f3ff"  # Skin tones.
            or "\U000e0020" <= character <= "\U000e007f"  # The tags of regional flags.
            or (flag_letters > 0 and flag_letters % 2 == 0)
        )
        if not continues:
            boundary = position
    return boundary

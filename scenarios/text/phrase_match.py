"""Whether a reply says a phrase: whole words and numbers, whatever the case, accents, spacing and punctuation."""

import re
import unicodedata

from plumbing.text import fold

# Scripts from Thai onwards mostly put no space between words, so there each character is a piece.
_TOKEN = re.compile(r"\d+(?:[.,:]\d+)*|[^\W\d_\u0e00-\U0010ffff]+|\S")
_NO_CENTS = re.compile(r"[.,]00$")


def phrase_tokens(text: str) -> list[str]:
    return [_NO_CENTS.sub("", piece) for piece in _TOKEN.findall(fold(text)) if not _is_decoration(piece)]


def contains_phrase(text: str, phrase: str) -> bool:
    wanted = " ".join(phrase_tokens(phrase))
    return bool(wanted) and f" {wanted} " in f" {' '.join(phrase_tokens(text))} "


def _is_decoration(piece: str) -> bool:
    return piece in "~`" or (piece != "%" and unicodedata.category(piece[0]).startswith("P"))

"""Cut text into folded words and symbols, in any script."""

import re
import unicodedata

from plumbing.text import fold

HYPHENS = frozenset("-‐")
APOSTROPHES = frozenset("'’`")

# `\w` leaves out the vowel signs and tone marks that Indic scripts and Thai spell with.
_MARKS = "".join(chr(code) for code in range(0x300, 0x3100) if unicodedata.category(chr(code)).startswith("M"))
# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no space between words, nor Korean before its particles.
# Each of their characters counts as a word, so that a keyword is a phrase of them.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uac00-\ud7a3\U00020000-\U000323af"
)
_LETTER = rf"[^\W_{_UNSPACED}]"
_TOKEN = re.compile(rf"[{_UNSPACED}][{_MARKS}]*|{_LETTER}+(?:[{_MARKS}]+{_LETTER}*)*|[\U0001f1e6-\U0001f1ff]{{2}}|\S")
_UNSPACED_START = re.compile(f"[{_UNSPACED}]")
# Folding would turn these into letters of the word before them, or into a stray accent.
_BEFORE_FOLDING = str.maketrans({"™": " ", "℠": " ", "´": "'"})


def tokens(text: str) -> list[str]:
    """Words, and every other visible character on its own. A hyphen between spaces is a dash."""
    return _TOKEN.findall(fold(text.translate(_BEFORE_FOLDING)).replace(" - ", " – "))


def words(text: str) -> list[str]:
    return [token for token in tokens(text) if is_word(token)]


def is_word(token: str) -> bool:
    return token[0].isalnum()


def is_unspaced(token: str) -> bool:
    return bool(_UNSPACED_START.match(token))

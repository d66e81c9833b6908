"""Text that is safe to store, and text reduced for comparison."""

import hashlib
import json
import re
import unicodedata
from typing import Any

WIRE_NAME_LENGTH = 64
INVISIBLE = "\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufe0e\ufe0f\ufeff"  # For a character class.

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# Only on Latin and Greek letters is a mark an accent. Elsewhere it makes another letter (か and が, и and й).
_ACCENTED = re.compile("([a-z\u00df-\u024f\u0370-\u03ff])[\u0300-\u036f]+")
_INVISIBLE = re.compile(f"[{INVISIBLE}]")
# Normalising sorts each run of marks, in quadratic time. No script stacks this many.
_LONG_RUN = re.compile(r"([^\w\s\x00-\x7f]{30})")
_OTHER_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}  # JSON leaves these as they are.
_WIRE_SAFE = re.compile(rf"[A-Za-z0-9_-]{{1,{WIRE_NAME_LENGTH}}}")


def storable(text: str) -> str:
    """Replace NULs and lone surrogates, which PostgreSQL and UTF-8 refuse, with U+FFFD."""
    return _UNSTORABLE.sub("\ufffd", text)


def storable_json(value: Any) -> Any:
    """Apply `storable` to every string inside a JSON value."""
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, dict):
        return {storable_json(key): storable_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [storable_json(item) for item in value]
    return value


def json_line(value: Any) -> str:
    """JSON for a prompt, with no line break of any kind in it."""
    line = json.dumps(value, ensure_ascii=False)
    return line.translate(_OTHER_LINE_BREAKS) if any(chr(code) in line for code in _OTHER_LINE_BREAKS) else line


def fold(text: str) -> str:
    """Drop case, accents and invisible characters. The result may differ in length from `text`."""
    if text.isascii():
        return text.lower()
    return "".join(map(_fold_piece, _LONG_RUN.split(_INVISIBLE.sub("", text))))


def _fold_piece(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return unicodedata.normalize("NFC", _ACCENTED.sub(r"\1", decomposed))


def wire_name(name: str) -> str:
    """A stable ASCII name of at most 64 characters, as model providers and URLs need."""
    if _WIRE_SAFE.fullmatch(name):
        return name
    readable = re.sub("[^a-z0-9_]+", "-", fold(name)).strip("-")
    digest = hashlib.sha256(storable(name).encode()).hexdigest()[:8]
    return f"{readable[: WIRE_NAME_LENGTH - len(digest) - 1]}-{digest}".lstrip("-")


def locale_of(language: str) -> str:
    """The name of a language's catalogue. Django does not find Brazil's under plain `pt`."""
    return "pt-br" if language == "pt" else language

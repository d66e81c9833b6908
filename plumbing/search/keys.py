"""Reduces text to the short keys by which it is found. A search matches when a row has all of the search's keys.

Keys are hashes, because PostgreSQL's inverted index never drops a key, even after its last row is deleted. Changing
anything here changes the keys, so it needs a migration that calls `refresh_search_keys`.
"""

import re
from base64 import b32encode
from collections.abc import Iterator
from functools import lru_cache
from hashlib import blake2s

from plumbing.text import fold, storable

SHORTEST_START = 4  # Shorter words match only whole.
_LONGEST_START = 10  # Letters after these are ignored.
_NUMBER_WINDOW = 8  # A long number is found by any run of this many digits in it.
_MOST_SEARCH_KEYS = 16

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Chinese: each character counts as a word.
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_NUMBER = re.compile(r"(?<![^\W_])[0-9](?:[ ().-]{0,2}[0-9])+(?![^\W_])")
_ONLY_A_NUMBER = re.compile(r"[0-9 ().+-]+")


def keys_of_text(text: str, *, shortest_number: int = _NUMBER_WINDOW) -> set[str]:
    """`shortest_number` is the fewest digits by which the middle or the end of a number can be found."""
    text = fold(storable(text))
    keys = {key for word in set(_WORD.findall(text)) for key in _keys_of_word(word)}
    for number in map(_digits, _NUMBER.findall(text)):
        for length in range(shortest_number, _NUMBER_WINDOW + 1):
            keys.update(map(_key, _windows(number, length)))
    return keys


def keys_of_search(search: str) -> list[str]:
    search = fold(storable(search))
    if _ONLY_A_NUMBER.fullmatch(search) and len(number := _digits(search)) >= _NUMBER_WINDOW:
        parts = list(_windows(number, _NUMBER_WINDOW))  # However it is punctuated.
    else:
        parts = [_significant(word) for word in _WORD.findall(search)]
    return list(dict.fromkeys(map(_key, parts)))[:_MOST_SEARCH_KEYS]


def _keys_of_word(word: str) -> set[str]:
    starts = (word[:length] for length in range(SHORTEST_START, min(len(word), _LONGEST_START + 1)))
    return {_key(_significant(word)), *map(_key, starts)}


def _significant(word: str) -> str:
    """Every character of a code counts."""
    return word[:_LONGEST_START] if word.isalpha() else word


def _digits(text: str) -> str:
    return re.sub("[^0-9]", "", text)


def _windows(number: str, length: int) -> Iterator[str]:
    return (number[start : start + length] for start in range(len(number) - length + 1))


@lru_cache(maxsize=20_000)
def _key(part: str) -> str:
    return b32encode(blake2s(part.encode(), digest_size=5).digest())[:6].decode()

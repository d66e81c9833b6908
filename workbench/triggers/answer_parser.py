"""Finds the two lists in whatever a model wrote: JSON, nearly JSON, or headings with bullets."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from plumbing.text import storable
from scenarios.routing.keywords import clean_keywords
from scenarios.text.words import is_unspaced, words

LONGEST_KEYWORD = 50
LONGEST_EXAMPLE = 200
_MOST_WORDS_IN_A_KEYWORD = 5
_MOST_CHARACTERS_READ = 100_000
_MOST_OBJECTS_TRIED = 50
_MOST_ITEMS = 200
_DEEPEST = 6

# A model that is told to write in Portuguese or Spanish may translate the keys too.
_NAMES = r"(?:(?P<keywords>key[ _-]?words?|pala[vb]ras?[ _-]c[hl]aves?)|(?P<examples>(?:exa|exe|eje)mpl[eo]s?))"
_KEY = re.compile(_NAMES, re.IGNORECASE)
_HEADING = re.compile(
    rf"""(?:^[#* ]{{0,8}}|["'{{,] ?){_NAMES}(?:[ _]\w{{1,20}}){{0,2}}["'* ]{{0,4}}(?:[:=]\**|$)""",
    re.IGNORECASE | re.MULTILINE,
)
_QUOTED_OR_END = re.compile(r""""((?:[^"\\\n]|\\.){0,999})"(\s*:)?|(?<!\w)'([^\n]{0,999}?)'(?=\s*[,\]])|(\])""")
_BULLET = re.compile(r"^\s*(?:[-*•–]|\d{1,3}[.)])\s+")
_BETWEEN_EXAMPLES = re.compile(r"""\n|(?<=[?!])[,;] *|(?<=["”])[,;] *(?=["“])""")
_NOT_FROM_A_CUSTOMER = re.compile(r"[{}\ufffd\x00-\x1f]")
_TEXT_KEYS = ("text", "keyword", "example", "message", "phrase", "word", "value", "content")


@dataclass
class TriggerLists:
    keywords: list[str] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)


def parse_trigger_lists(text: str, *, is_cut_short: bool = False) -> TriggerLists | None:
    """None if the text holds no such lists. Items that are broken off, or too long to be meant, are left out."""
    text = text[:_MOST_CHARACTERS_READ]
    lists = [*_json_lists(text)] or [*_loose_lists(text, is_cut_short or len(text) == _MOST_CHARACTERS_READ)]
    found: dict[str, list[str]] = {"keywords": [], "examples": []}
    for name, value in lists:
        found[name] += map(storable, _texts(value))
    ideas = TriggerLists(_keywords(found["keywords"][:_MOST_ITEMS]), _examples(found["examples"][:_MOST_ITEMS]))
    has_nothing_to_add = lists and all(value == [] for _, value in lists)
    return ideas if ideas.keywords or ideas.examples or has_nothing_to_add else None


def _json_lists(text: str) -> Iterator[tuple[str, Any]]:
    position = 0
    for _ in range(_MOST_OBJECTS_TRIED):
        if (start := text.find("{", position)) < 0:
            return
        try:
            value, position = json.JSONDecoder(strict=False).raw_decode(text, start)
        except (ValueError, RecursionError):
            if _HEADING.match(text[start + 1 :].lstrip()):
                return  # The answer itself is broken, and an object inside it is only one item.
            position = start + 1
        else:
            yield from _named_lists(value)


def _named_lists(value: Any, depth: int = 0) -> Iterator[tuple[str, Any]]:
    if depth > _DEEPEST or not isinstance(value, dict | list):
        return
    for key, item in value.items() if isinstance(value, dict) else (("", item) for item in value):
        if name := _KEY.search(key):
            yield str(name.lastgroup), item
        else:
            yield from _named_lists(item, depth + 1)


def _loose_lists(text: str, is_cut_short: bool) -> Iterator[tuple[str, Any]]:
    headings = [*_HEADING.finditer(text)][:_MOST_ITEMS]
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        section = text[heading.end() : following.start() if following else None].lstrip()
        if section.startswith(("[", '"')):
            items = [*_quoted(section)]
        else:
            items = _listed(section.rpartition("\n")[0] if is_cut_short and not following else section)
        if items:
            yield str(heading.lastgroup), items


def _quoted(section: str) -> Iterator[str]:
    for match in _QUOTED_OR_END.finditer(section):
        in_double_quotes, is_key, in_single_quotes, is_end = match.groups()
        if is_end:
            return
        if in_single_quotes:
            yield in_single_quotes
        elif in_double_quotes and not is_key:
            with suppress(ValueError):
                yield json.loads(f'"{in_double_quotes}"', strict=False)


def _listed(section: str) -> list[str]:
    """The bullets, or else the first paragraph: what follows is the model taking its leave."""
    bullets = [line for line in section.splitlines() if _BULLET.match(line)]
    return bullets or section.partition("\n\n")[0].splitlines()


def _texts(value: Any, depth: int = 0) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list) and depth < _DEEPEST:
        if isinstance(value, dict):
            value = [value[key] for key in _TEXT_KEYS if key in value][:1] or [*value.values()]
        for item in value:
            yield from _texts(item, depth + 1)


def _keywords(items: list[str]) -> list[str]:
    keywords = clean_keywords(item.replace("_", " ").replace("**", "") for item in items)
    bare = (keyword.rstrip(".?!: ").lstrip("¿¡ ") for keyword in keywords)
    return [keyword for keyword in clean_keywords(bare) if is_valid_keyword(keyword)][:_MOST_ITEMS]


def is_valid_keyword(text: str) -> bool:
    spaced_words = [word for word in words(text) if not is_unspaced(word)]
    return _is_valid(text, LONGEST_KEYWORD) and len(spaced_words) <= _MOST_WORDS_IN_A_KEYWORD


def _examples(items: list[str]) -> list[str]:
    lines = (line for item in items for line in _BETWEEN_EXAMPLES.split(item))
    tidied = (" ".join(_BULLET.sub("", line).split()).strip('"“”*`, ') for line in lines)
    return [example for example in dict.fromkeys(tidied) if _is_valid(example, LONGEST_EXAMPLE)][:_MOST_ITEMS]


def _is_valid(text: str, longest: int) -> bool:
    return 1 < len(text) <= longest and bool(words(text)) and not _NOT_FROM_A_CUSTOMER.search(text)

"""Parses the lists of keywords and examples in a model's answer: JSON, nearly JSON, or headings with bullets."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from plumbing.json_input import BadJSON, read_loose_json
from plumbing.text import storable
from scenarios.routing.keywords import clean_keywords
from scenarios.text.words import is_unspaced, words

LONGEST_KEYWORD = 50
LONGEST_EXAMPLE = 200
_MOST_WORDS_IN_A_KEYWORD = 5
_MOST_CHARACTERS_READ = 15_000
_MOST_ITEMS = 200
_DEEPEST = 6
_CUT = "\ufffd"  # Marks where the text ends, so that an item which is broken off there is not valid.

# A model that is told to write in Portuguese or Spanish may translate the keys too.
_NAMES = r"(?:(?P<keywords>key[ _-]?words?|pala[vb]ras?[ _-]c[hl]aves?)|(?P<examples>(?:exa|exe|eje)mpl[eo]s?))"
_KEY = re.compile(_NAMES, re.IGNORECASE)
_HEADING = re.compile(
    rf"""(?:^[#* ]{{0,8}}|["'{{,] ?){_NAMES}(?:[ _]\w{{1,20}}){{0,2}}["'* ]{{0,4}}(?:[:=]\**|$)""",
    re.IGNORECASE | re.MULTILINE,
)
_BULLET = re.compile(r"^\s*(?:[-*•–]|\d{1,3}[.)])\s+")
_BETWEEN_EXAMPLES = re.compile(r"""\n|(?<=[?!])[,;] *|(?<=["”])[,;] *(?=["“])""")
_NOT_FROM_A_CUSTOMER = re.compile(r"[{}\ufffd\x00-\x1f]")
_TEXT_KEYS = ("text", "keyword", "example", "message", "phrase", "word", "value", "content")


@dataclass
class TriggerLists:
    keywords: list[str] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)


def parse_trigger_lists(text: str, *, is_cut_short: bool = False) -> TriggerLists | None:
    """The lists, or None if the text has none. Items that are broken off or too long are left out."""
    is_cut_short |= len(text) > _MOST_CHARACTERS_READ
    text = text[:_MOST_CHARACTERS_READ]
    lists = [*_named_lists(_repaired(text))] or [*_headed_lists(text + _CUT if is_cut_short else text)]
    found: dict[str, list[str]] = {"keywords": [], "examples": []}
    for name, value in lists:
        found[name] += map(storable, _texts(value))
    ideas = TriggerLists(_keywords(found["keywords"][:_MOST_ITEMS]), _examples(found["examples"][:_MOST_ITEMS]))
    has_nothing_to_add = lists and "]" in text and all(value == [] for _, value in lists)  # Repair closes any list.
    return ideas if ideas.keywords or ideas.examples or has_nothing_to_add else None


def _repaired(text: str) -> Any:
    try:
        return read_loose_json(text + _CUT)
    except BadJSON:
        return None


def _named_lists(value: Any, depth: int = 0) -> Iterator[tuple[str, Any]]:
    if depth > _DEEPEST or not isinstance(value, dict | list):
        return
    for key, item in value.items() if isinstance(value, dict) else (("", item) for item in value):
        if name := _KEY.search(key):
            yield str(name.lastgroup), item
        else:
            yield from _named_lists(item, depth + 1)


def _headed_lists(text: str) -> Iterator[tuple[str, Any]]:
    headings = [*_HEADING.finditer(text)][:_MOST_ITEMS]
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        section = text[heading.end() : following.start() if following else None].lstrip()
        if items := _repaired(section) if section.startswith("[") else _listed(section):
            yield str(heading.lastgroup), items


def _listed(section: str) -> list[str]:
    """The bullets, or else the first paragraph: what follows is the model's sign-off."""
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

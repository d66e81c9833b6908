"""Detects a reply, in any of the languages, that leaves the question to a person without calling one."""

import re
import tomllib
from functools import cache
from pathlib import Path

from plumbing.text import fold


def admits_not_knowing(reply: str) -> bool:
    return _has_phrase(reply, "unknown")


def offers_a_person(reply: str) -> bool:
    return _has_phrase(reply, "offers")


def _has_phrase(reply: str, kind: str) -> bool:
    return bool(_pattern(kind).search(fold(reply).replace("\u2019", "'")))


@cache
def _pattern(kind: str) -> re.Pattern[str]:
    languages = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    phrases = "|".join(fold(phrase) for table in languages.values() for phrase in table[kind])
    return re.compile(rf"\b(?:{phrases})\b")

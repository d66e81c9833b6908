"""Detect a reply that leaves the question to a person without calling one."""

from guardrails.languages import get_language
from guardrails.text import Text


def admits_not_knowing(reply: str, language: str) -> bool:
    return _has_phrase(reply, language, "handoff.unknown")


def offers_a_person(reply: str, language: str) -> bool:
    return _has_phrase(reply, language, "handoff.offers")


def _has_phrase(reply: str, language: str, key: str) -> bool:
    text = Text(reply, get_language(language))
    return any(table.anywhere(key).search(text.folded) for table in {text.language, text.expected_language})

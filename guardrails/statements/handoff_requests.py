"""Detect a customer's request for a person instead of the bot."""

import re
from functools import lru_cache

from guardrails.languages import Language, all_languages, get_language
from guardrails.text import Text
from guardrails.text.prefilter import find_phrases

SHORTEST_CORRECTED = 4  # Shorter words are one letter away from too many others.
LONGEST_CORRECTED = 20
TOO_SHORT_TO_TELL = 6  # Words. "Human, please" does not show its language.

_WORD = re.compile(r"([^\W_]+)(?:/ ?)?")  # With the slash of "c/" and "w/".
_STRETCHED = re.compile(r"([a-z])\1{2,}")
_SPACES = re.compile(" {2,}")


def asks_for_person(text: str, language: str) -> bool:
    return text_beside_request(text, language) is not None


def text_beside_request(text: str, language: str) -> str | None:
    """What the text says apart from its request for a person, folded. None if it has no such request."""
    message = Text(text, get_language(language))
    is_short = len(text.split()) <= TOO_SHORT_TO_TELL
    tables = all_languages().values() if is_short else {message.language, message.expected_language}
    found = (_without_request(_normalize_spelling(message, table), table) for table in tables)
    return min((rest for rest in found if rest is not None), key=len, default=None)


def _without_request(message: Text, language: Language) -> str | None:
    for request in find_phrases(language, "handoff_request.phrases", message.folded):
        start, end = request.span()
        clause_start = min(message.clause_at(start)[0], start)
        is_withdrawn = language.leading("handoff_request.not_after").search(message.folded, clause_start, start)
        if not is_withdrawn and not language.trailing("handoff_request.not_before").match(message.folded, end):
            return f"{message.folded[:start]} {message.folded[end:]}"
    return None


def _normalize_spelling(message: Text, language: Language) -> Text:
    """The message with its abbreviations written out and its slips put right."""
    words = _WORD.sub(lambda found: _spelling(found[1], language) + " " * (found[0] != found[1]), message.folded)
    return Text(_SPACES.sub(" ", words), language)


def _spelling(word: str, language: Language) -> str:
    word = _STRETCHED.sub(r"\1", word)
    if meaning := language.meanings("handoff_request.shorthand").get(word):
        return str(meaning)
    return _corrected(word, language) if SHORTEST_CORRECTED <= len(word) <= LONGEST_CORRECTED else word


@lru_cache(maxsize=8192)
def _corrected(word: str, language: Language) -> str:
    known = language.words("handoff_request.misspelt")
    if word in known or word in language.words("handoff_request.well_spelt"):
        return word
    return min((right for right in known if _is_one_slip_from(word, right)), default=word)


def _is_one_slip_from(word: str, right: str) -> bool:
    """Whether one letter is wrong, missing, extra, or swapped with the next."""
    if abs(len(word) - len(right)) > 1:
        return False
    while word and right and word[0] == right[0]:
        word, right = word[1:], right[1:]
    is_swap = word[:2] == right[1::-1] and word[2:] == right[2:]
    return is_swap or word[1:] in (right, right[1:]) or word == right[1:]

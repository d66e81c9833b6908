"""Recognise a message that is only a greeting or only thanks, and so needs no answer from the knowledge base."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

from scenarios.text.languages import load_language
from scenarios.text.phrases import PhraseTable
from scenarios.text.words import is_word, tokens

_STRETCHED = re.compile(r"(.)\1+")
_LAUGH = re.compile(r"^(ha|ja|rs)\1+[hjr]?$")


def small_talk(text: str, language: str) -> Literal["greeting", "thanks"] | None:
    """Thanks also covers acknowledgements, goodbyes and emoji alone. "Yes" and "no" are answers, not small talk."""
    parts = tokens(text)
    said = [_unstretched(word) for word in load_language(language).spell_out([*filter(is_word, parts)])]
    if not said:
        has_emoji = any(unicodedata.category(part[0]) == "So" and part not in "\ufffd\ufffc❓❔" for part in parts)
        return "thanks" if has_emoji and "?" not in parts else None
    kinds = set()
    position = 0
    while position < len(said):
        length, kind = _phrases(language).at(said, position)
        if not length:
            return None
        kinds.add(kind)
        position += length
    # "Thanks, good evening" takes leave, but "hi, ok?" opens a conversation.
    if "thanks" in kinds and "?" not in parts:
        return "thanks"
    return "greeting" if "greeting" in kinds else None


@lru_cache(maxsize=32)
def _phrases(code: str) -> PhraseTable[str]:
    language = load_language(code)
    kinds = {"courtesy": language.courtesies, "thanks": language.thanks, "greeting": language.greetings}
    return PhraseTable({tuple(map(_unstretched, phrase)): kind for kind, listed in kinds.items() for phrase in listed})


def _unstretched(word: str) -> str:
    return _LAUGH.sub(r"\1\1", _STRETCHED.sub(r"\1", word))

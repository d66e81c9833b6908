"""How a person would send a reply: in which bubbles, after how long, and with which reaction."""

import re
from datetime import timedelta

from conversations.channels.splitting import split_sentences
from scenarios.text.small_talk import small_talk

_SHORT_ENOUGH = 200  # Characters.
_MOST_BUBBLES = 3
_CHARACTERS_A_SECOND = 30  # Quicker than any typist, since the customer is waiting.
_SHORTEST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 1, 8
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_PLAIN_SENTENCES = re.compile(r"[^*_~`\[\n]+")
_REACTIONS = {"greeting": "👋", "thanks": "🙏"}
_SEEN = "👀"


def split_into_bubbles(text: str) -> list[str]:
    """Cut between paragraphs, or else between plain sentences, so that no formatting is left open."""
    if len(text) <= _SHORT_ENOUGH:
        return [text]
    if _PLAIN_SENTENCES.fullmatch(text):
        return _merged(split_sentences(text), " ")
    paragraphs: list[str] = []
    for paragraph in filter(str.strip, _PARAGRAPH_BREAK.split(text)):
        if paragraphs and (paragraphs[-1].rstrip(" *_").endswith(":") or paragraphs[-1].count("```") % 2):
            paragraphs[-1] += "\n\n" + paragraph
        else:
            paragraphs.append(paragraph)
    return _merged(paragraphs, "\n\n")


def typing_time(text: str) -> timedelta:
    seconds = len(text) / _CHARACTERS_A_SECOND
    return timedelta(seconds=min(max(seconds, _SHORTEST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS))


def choose_reaction(text: str, language: str) -> str:
    """Only to what any reaction suits: a thumb under a complaint would offend."""
    if not any(character.isalpha() for character in text):
        return ""  # An emoji alone may be an angry one.
    if kind := small_talk(text, language):
        return _REACTIONS[kind]
    return _SEEN if "?" in re.sub(r"https?://\S+", "", text) else ""


def _merged(parts: list[str], joint: str) -> list[str]:
    while len(parts) > _MOST_BUBBLES:
        first = min(range(len(parts) - 1), key=lambda index: len(parts[index]) + len(parts[index + 1]))
        parts[first : first + 2] = [joint.join(parts[first : first + 2])]
    return parts

"""Splits a text into sentences, and edits some of them without touching the rest."""

import re
from collections.abc import Mapping

LIST_MARK = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)])\s+")
SENTENCE_BREAK = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z][a-z]\.)(?<!\b[A-Z][a-z]a\.)\s+(?=[^\sa-z\d])"
)  # Not after "Dr." or "Dra."


def split_sentences(text: str) -> list[str]:
    return [sentence for line in text.splitlines() for sentence in _split_line(line)[1]]


def edit_sentences(text: str, replacements: Mapping[int, str], added: str = "") -> str:
    """`replacements` is by position in `split_sentences`, and an empty one deletes. `added` becomes the last line."""
    lines, position = [], 0
    for line in text.splitlines():
        mark, sentences = _split_line(line)
        edited = [replacements.get(position + offset, sentence) for offset, sentence in enumerate(sentences)]
        position += len(sentences)
        if edited == sentences:
            lines.append(line)
        elif any(edited):
            lines.append(mark + " ".join(filter(None, edited)))
    return "\n".join([*lines, added]).strip() if replacements or added else text


def _split_line(line: str) -> tuple[str, list[str]]:
    mark = found[0] if (found := LIST_MARK.match(line)) else ""
    return mark, [sentence for sentence in SENTENCE_BREAK.split(line.removeprefix(mark).strip()) if sentence]

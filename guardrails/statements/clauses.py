"""Cut a text into sentences and clauses, each with the phrases that a lexicon finds in it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from guardrails.languages import Language, all_languages
from guardrails.statements.lexicon import Layers, Lexicon, Mark, plain
from guardrails.text import Span, Text
from guardrails.values.value import spaced_key

LONGEST_SENTENCE = 120  # In words. Text without punctuation is cut here, so that it costs no more than any other.

# A code, a word or a number, a pause, or the end of a sentence. In a chat an emoji ends one too.
_TOKEN = re.compile(
    r"\d+(?:[.,:/]\d+)*|[^\W\d_]+(?:'[^\W\d_]+|[#@\d]\w+)?|[,;:()—|¿?!\n…]|\.(?!\w)| - |[\u2600-\U0001faff]"
)
_TITLE = re.compile(r"\b(dra?|sra?|mrs?|ms|av)\.")
_PAUSES = frozenset({",", ";", ":", "(", ")", "—", "|", " - "})
_JOINERS = frozenset({"and", "but", "except", "because"})


@dataclass(slots=True)
class Clause:
    words: list[str]  # In lower case, with their accents.
    marks: list[Mark]
    tags: frozenset[str]
    span: Span
    opener: str  # The pause before it, or nothing.
    is_question: bool = False

    def starts_with(self, *tags: str) -> bool:
        """Joining words are passed over: "and if" starts with "if"."""
        position = 0
        for mark in self.marks:
            if mark.first == position and not mark.tags.isdisjoint(tags):
                return True
            if mark.first != position or mark.tags.isdisjoint(_JOINERS):
                break
            position = mark.stop
        return False

    def unmarked(self, stop: int | None = None) -> list[str]:
        covered = {index for mark in self.marks for index in range(mark.first, mark.stop)}
        return [word for index, word in enumerate(self.words[:stop]) if index not in covered]


def words_in(text: Text) -> Iterator[str]:
    """For `Text.read`: the quick look that decides whether a text is worth cutting up."""
    return iter(_TOKEN.findall(_lowered(text.raw)))


@lru_cache(maxsize=4096)
def words_of_name(name: str) -> tuple[str, ...]:
    """The words of a key or a tool's name, in any casing."""
    return tuple(re.findall(r"[^\W\d_]+", spaced_key(name[:200]).lower()))


def _lowered(raw: str) -> str:
    return raw.replace("İ", "i").replace("’", "'").lower()


def language_for(text: Text, lexicon_for: Callable[[Language], Lexicon | Layers]) -> Language:
    """A text too short to tell its language ("No pets allowed") is read in the one that knows most of its words."""
    words = text.read(words_in)[:60]
    if not text.language.words("words.telling").isdisjoint(map(plain, words)):
        return text.language
    known = {
        language: sum(mark.stop - mark.first for mark in lexicon_for(language).marks(words))
        for language in all_languages().values()
    }
    best = max(known, key=known.__getitem__)
    # Kindred languages share many words, so a narrow lead means nothing.
    return best if known[best] >= max(1, 2 * known[text.language]) else text.language


def sentences_of(text: Text, lexicon: Lexicon | Layers) -> Iterator[list[Clause]]:
    tokens: list[re.Match[str]] = []
    for token in _TOKEN.finditer(_TITLE.sub(r"\1 ", _lowered(text.raw))):
        word = token[0]
        is_inside = word[0].isalnum() or word in _PAUSES
        if is_inside:
            tokens.append(token)
        if tokens and (not is_inside or len(tokens) >= LONGEST_SENTENCE):
            if clauses := _clauses(tokens, lexicon):
                if word == "?":
                    _mark_question(clauses)
                yield clauses
            tokens = []
    if clauses := _clauses(tokens, lexicon):
        yield clauses


def _clauses(tokens: list[re.Match[str]], lexicon: Lexicon | Layers) -> list[Clause]:
    words = [token[0] for token in tokens]
    marks = lexicon.marks(words)
    cuts = {mark.first for mark in marks if not mark.tags.isdisjoint(_JOINERS)}
    cuts.update(index for index, word in enumerate(words) if word in _PAUSES)
    clauses, start, opener = [], 0, ""
    for stop in (*sorted(cuts), len(words)):
        if start < stop:
            own = [Mark(tags, first - start, end - start) for tags, first, end in marks if start <= first < stop]
            tags = frozenset().union(*(mark.tags for mark in own))
            clauses.append(
                Clause(words[start:stop], own, tags, (tokens[start].start(), tokens[stop - 1].end()), opener)
            )
            opener = ""
        is_pause = stop < len(words) and words[stop] in _PAUSES
        start, opener = (stop + 1, words[stop]) if is_pause else (stop, opener)
    return clauses


def _mark_question(clauses: list[Clause]) -> None:
    """In "We take pets, shall I book?" only the end asks. In "You booked it, right?" all of it does."""
    first = next((index for index, clause in enumerate(clauses) if clause.starts_with("asks")), None)
    if first is None:
        first = max((index for index, clause in enumerate(clauses) if clause.opener), default=0)
        if first and len(clauses[first].words) < 3 and "assures" in clauses[first].tags:
            return  # "It's booked, okay?" tells, and does not ask.
        if len(clauses[first].words) < 3 or clauses[first].opener == ":":
            first = 0
    for clause in clauses[first:]:
        clause.is_question = True

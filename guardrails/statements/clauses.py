"""Cut a text into sentences and clauses, each with the phrases that a lexicon finds in it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from guardrails.languages import Language, all_languages
from guardrails.statements.lexicon import LayeredLexicon, Lexicon, PhraseMatch, plain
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
    matches: list[PhraseMatch]
    tags: frozenset[str]
    span: Span
    opener: str  # The pause before it, or nothing.
    is_question: bool = False

    def starts_with(self, *tags: str) -> bool:
        """Whether it opens with one of the tags. Joining words are skipped: "and if" starts with "if"."""
        position = 0
        for match in self.matches:
            if match.first == position and not match.tags.isdisjoint(tags):
                return True
            if match.first != position or match.tags.isdisjoint(_JOINERS):
                break
            position = match.stop
        return False

    def unmatched(self, stop: int | None = None) -> list[str]:
        covered = {index for match in self.matches for index in range(match.first, match.stop)}
        return [word for index, word in enumerate(self.words[:stop]) if index not in covered]


def words_in(text: Text) -> Iterator[str]:
    """A text's words and marks, for the prefilters that decide whether it is worth splitting into clauses."""
    return iter(_TOKEN.findall(_lowered(text.raw)))


@lru_cache(maxsize=4096)
def words_of_name(name: str) -> tuple[str, ...]:
    """The words of a key or a tool's name, in any casing."""
    return tuple(re.findall(r"[^\W\d_]+", spaced_key(name[:200]).lower()))


def _lowered(raw: str) -> str:
    return raw.replace("İ", "i").replace("’", "'").lower()


def language_for(text: Text, lexicon_for: Callable[[Language], Lexicon | LayeredLexicon]) -> Language:
    """A text's language. For a short one ("No pets allowed") it is that whose lexicon has most of its words."""
    words = text.extract(words_in)[:60]
    if not text.language.words("words.distinctive").isdisjoint(map(plain, words)):
        return text.language
    known = {
        language: sum(match.stop - match.first for match in lexicon_for(language).matches(words))
        for language in all_languages().values()
    }
    best = max(known, key=known.__getitem__)
    # Kindred languages share many words, so a narrow lead means nothing.
    return best if known[best] >= max(1, 2 * known[text.language]) else text.language


def sentences_of(text: Text, lexicon: Lexicon | LayeredLexicon) -> Iterator[list[Clause]]:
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


def _clauses(tokens: list[re.Match[str]], lexicon: Lexicon | LayeredLexicon) -> list[Clause]:
    words = [token[0] for token in tokens]
    matches = lexicon.matches(words)
    cuts = {match.first for match in matches if not match.tags.isdisjoint(_JOINERS)}
    cuts.update(index for index, word in enumerate(words) if word in _PAUSES)
    clauses, start, opener = [], 0, ""
    for stop in (*sorted(cuts), len(words)):
        if start < stop:
            own = [PhraseMatch(tags, at - start, end - start) for tags, at, end in matches if start <= at < stop]
            tags = frozenset().union(*(match.tags for match in own))
            span = tokens[start].start(), tokens[stop - 1].end()
            clauses.append(Clause(words[start:stop], own, tags, span, opener))
            opener = ""
        is_pause = stop < len(words) and words[stop] in _PAUSES
        start, opener = (stop + 1, words[stop]) if is_pause else (stop, opener)
    return clauses


def _mark_question(clauses: list[Clause]) -> None:
    """Mark the clauses that ask: the end of "We take pets, shall I book?", and all of "You booked it, right?"."""
    first = next((index for index, clause in enumerate(clauses) if clause.starts_with("asks")), None)
    if first is None:
        first = max((index for index, clause in enumerate(clauses) if clause.opener), default=0)
        if first and len(clauses[first].words) < 3 and "assures" in clauses[first].tags:
            return  # "It's booked, okay?" tells, and does not ask.
        if len(clauses[first].words) < 3 or clauses[first].opener == ":":
            first = 0
    for clause in clauses[first:]:
        clause.is_question = True

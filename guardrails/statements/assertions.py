"""The clauses that a reply asserts, as opposed to those that ask, deny, doubt or suppose."""

from collections.abc import Iterator
from functools import lru_cache

from guardrails.languages import Language, all_languages
from guardrails.statements.clauses import Clause, sentences_of, words_in, words_of_name
from guardrails.statements.lexicon import Lexicon, lexicon_of
from guardrails.text import Text

RESERVATIONS = frozenset({"not", "no", "doubt", "but", "except", "regret"})

_OPENING_CLAUSES = 2
_LONGEST_YES = 4  # In words.


def assertion_lexicon(language: Language) -> Lexicon:
    return lexicon_of(language, "grammar.words", "assertions.cues")


def find_tags(text: Text) -> Iterator[str]:
    """The assertion tags anywhere in a text: a prefilter that decides whether it is worth splitting into clauses."""
    return iter(assertion_lexicon(text.language).tags_in(text.extract(words_in)))


@lru_cache(maxsize=4096)
def tags_of_name(name: str) -> frozenset[str]:
    """The tags of a key or a status in every language, as it is too short to show its own."""
    lexicons = map(assertion_lexicon, all_languages().values())
    return frozenset(tag for lexicon in lexicons for tag in lexicon.tags_in(words_of_name(name)))


def find_sentences(text: Text) -> Iterator[list[Clause]]:
    return sentences_of(text, assertion_lexicon(text.language))


def find_assertions(text: Text) -> Iterator[Clause]:
    for sentence in text.extract(find_sentences):
        is_unreal = is_denied = False
        for clause in sentence:
            if clause.starts_with("but"):
                is_unreal = is_denied = False
            is_unreal = is_unreal or not clause.tags.isdisjoint({"doubt", "if", "reported"})
            # A denial reaches over "and" and "or", and ends at a pause.
            is_denied = "not" in clause.tags or (is_denied and not clause.opener)
            if not (is_unreal or is_denied or clause.is_question):
                yield clause


def assertion_at(text: Text, position: int) -> Clause | None:
    return next((one for one in text.extract(find_assertions) if one.span[0] <= position < one.span[1]), None)


def opening_yes(reply: Text, tag: str = "yes") -> Clause | None:
    """The few words with which a reply says yes, or whatever else `tag` stands for, before anything else."""
    if tag not in reply.extract(find_tags):
        return None
    opening = [clause for sentence in reply.extract(find_sentences)[:_OPENING_CLAUSES] for clause in sentence]
    for clause in opening[:_OPENING_CLAUSES]:
        if clause.is_question or not clause.tags.isdisjoint(RESERVATIONS):
            break
        if tag in clause.tags and len(clause.words) <= _LONGEST_YES and len(clause.unmatched()) <= 2:
            return clause
    return None


def has_reservations(reply: Text) -> bool:
    """Whether any of it denies, doubts or objects, so that its yes may be to something else."""
    return not RESERVATIONS.isdisjoint(reply.extract(find_tags))

"""Gather what the evidence says on the subjects of a reply's rules, reading no passage that is about something else."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from guardrails.evidence.passage import Passage
from guardrails.language import Language, all_languages, words_of_all_languages
from guardrails.review import Review
from guardrails.statements.calls import Field, fields_of, trusted_calls, truth_of
from guardrails.statements.clauses import words_of_name
from guardrails.statements.lexicon import lexicon_of, plain
from guardrails.statements.rule_reading import Statement, read_statements, root_of
from guardrails.statements.topics import REQUESTS, family_of
from guardrails.text import WORD, Text
from guardrails.verdict import Origin


@dataclass(frozen=True, slots=True)
class Testimony:
    statement: Statement
    origin: Origin
    origin_id: str
    excerpt: str

    def saying(self, stances: dict[str, bool]) -> "Testimony":
        return replace(self, statement=replace(self.statement, stances=stances))


def gather(review: Review, rules: list[Statement]) -> list[Testimony]:
    wanted = {family_of(topic) for rule in rules for topic in rule.topics}
    if wanted & REQUESTS:
        wanted |= {"refund", "cancellation", "exchange"}
    wanted.update(root for rule in rules if not rule.topics for root in rule.details)
    # Words of an unknown subject cannot be compared across languages, so any outright rule may be the one.
    foreign_to = next((rule.language for rule in rules if not rule.topics), None)
    return [*_from_flags(review, wanted), *_from_passages(review, wanted, foreign_to)]


@lru_cache(maxsize=20_000)
def _subjects_of(word: str) -> frozenset[str]:
    """The word's root, and every topic that it may open in any language."""
    lexicons = (lexicon_of(language, "house_rules.topics") for language in all_languages().values())
    phrases = [phrase for lexicon in lexicons for phrase in lexicon.starting_with(word)]
    return frozenset({root_of(word), *(family_of(tag) for tag, _ in phrases)})


def _touches(words: list[str] | tuple[str, ...], wanted: set[str]) -> bool:
    return not all(map(wanted.isdisjoint, map(_subjects_of, words)))


def _from_passages(review: Review, wanted: set[str], foreign_to: Language | None) -> Iterator[Testimony]:
    title: Passage | None = None
    for passage in review.evidence.passages:
        key = passage.label.key if passage.label else ""
        is_relevant = _touches(WORD.findall(passage.content.lower()), wanted)
        if _is_title(key):
            title = passage if is_relevant else None
            if is_relevant:
                yield from (one for one in _testimonies(passage, None) if _stands_alone(one.statement))
            continue
        if title and (title.row is not passage.row or title.origin_id != passage.origin_id):
            title = None
        heading = _subject_of(title.text) if title else None
        if key and _touches(words_of_name(key), wanted):
            if truth_of(passage.content) is not None:
                continue
            heading = _key_statement(key, review.language)
        if is_relevant or heading or (foreign_to and passage.text.language is not foreign_to):
            yield from _testimonies(passage, heading)


@lru_cache(maxsize=4096)
def _is_title(key: str) -> bool:
    return not words_of_all_languages("house_rules.title_keys").isdisjoint(map(plain, words_of_name(key)))


def _stands_alone(statement: Statement) -> bool:
    """A title such as "Pets" only names what the next field is about."""
    return bool(statement.stances) or bool(statement.details)


def _subject_of(text: Text) -> Statement | None:
    return max(text.read(read_statements), key=lambda statement: len(statement.topics), default=None)


@lru_cache(maxsize=4096)
def _key_statement(key: str, language: Language) -> Statement | None:
    return _subject_of(Text(" ".join(words_of_name(key)), language))


def _testimonies(passage: Passage, heading: Statement | None) -> Iterator[Testimony]:
    text = passage.text
    for statement in text.read(read_statements):
        if statement.is_question:
            heading = statement
            continue
        if "doubt" in statement.tags or ("about" in statement.tags and not statement.stances):
            continue
        if heading and not statement.topics:
            statement = statement.about(heading)
        if not statement.stances and statement.topics and "only" in statement.tags and "not" not in statement.tags:
            statement = replace(statement, stances={"allowed": True})
        is_brief = statement.topics or len(statement.details) <= 2
        if not statement.stances and statement.tags & {"not", "no", "yes"} and is_brief:
            is_answer = heading and heading.stances and statement.borrows_topic and not statement.details
            stances = heading.stances if heading and is_answer else {"allowed": True}
            is_denied = bool(statement.tags & {"not", "no"})
            statement = replace(statement, stances={matter: says != is_denied for matter, says in stances.items()})
            heading = None if is_denied else heading  # What follows a "No." is the alternative.
        yield Testimony(statement, passage.origin, passage.origin_id, text.excerpt(statement.span[0]))


def _from_flags(review: Review, wanted: set[str]) -> Iterator[Testimony]:
    for origin, call in trusted_calls(review):
        for field in dict.fromkeys(field for field in fields_of(call.result) if _is_flag(field)):
            for name in (field.key, f"{field.outer_key} {field.key}"):
                if _touches(words_of_name(name), wanted) and (read := _key_statement(name, review.language)):
                    yield Testimony(_flagged(read, field), origin, call.id, f"{name}: {field.value}")
                    break


def _is_flag(field: Field) -> bool:
    return truth_of(field.value) is not None or (type(field.value) in (int, float) and field.value == 0)


def _flagged(statement: Statement, field: Field) -> Statement:
    is_set = bool(truth_of(field.value))
    if truth_of(field.value) is None and "free" not in statement.stances:
        return replace(statement, stances={}, topics=frozenset(), details=frozenset())  # "children": 0 is a count.
    stances = statement.stances or {"allowed": "not" not in statement.tags}
    return replace(statement, stances={matter: says == is_set for matter, says in stances.items()})

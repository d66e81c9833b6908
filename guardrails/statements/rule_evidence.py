"""Gather what the evidence says on the subjects of a reply's rules, parsing no passage that is about something else."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from guardrails.context import GuardContext
from guardrails.evidence.passage import Passage
from guardrails.languages import Language, all_languages, words_of_all_languages
from guardrails.statements.clauses import words_of_name
from guardrails.statements.lexicon import lexicon_of, plain
from guardrails.statements.rule_parser import Statement, parse_statements, root_of
from guardrails.statements.rule_topics import REQUESTS, family_of
from guardrails.statements.tool_fields import Field, fields_of, parse_flag, trusted_calls
from guardrails.text import WORD, Text, fold_in_place
from guardrails.text.prefilter import find_phrases
from guardrails.verdict import Origin

_ZERO = re.compile(r"(?<![\d.,:])0(?:[.,]00?)?(?![\d.,:]?\d)")
_LETTERS = re.compile(r"[^\W\d_]{2,}")


@dataclass(frozen=True, slots=True)
class RuleEvidence:
    statement: Statement
    origin: Origin
    origin_id: str
    excerpt: str

    def with_stances(self, stances: dict[str, bool]) -> "RuleEvidence":
        return replace(self, statement=replace(self.statement, stances=stances))


def gather_rule_evidence(context: GuardContext, rules: list[Statement]) -> list[RuleEvidence]:
    wanted = {family_of(topic) for rule in rules for topic in rule.topics}
    if wanted & REQUESTS:
        wanted |= {"refund", "cancellation", "exchange"}
    wanted.update(root for rule in rules if not rule.topics for root in rule.details)
    # Words of an unknown subject cannot be compared across languages, so any outright rule may be the one.
    foreign_to = next((rule.language for rule in rules if not rule.topics), None)
    subjects = _filter_for(frozenset(wanted))
    return [*_from_flags(context, subjects), *_from_passages(context, subjects, foreign_to)]


@lru_cache(maxsize=20_000)
def _subjects_of(word: str) -> frozenset[str]:
    """The word's root, and every topic that it may open in any language."""
    lexicons = (lexicon_of(language, "rules.topics") for language in all_languages().values())
    return frozenset({root_of(word), *(family_of(tag) for lexicon in lexicons for tag in lexicon.tags_opened_by(word))})


class _SubjectFilter:
    """Tests whether words touch the wanted subjects. It caches, as the same few subjects come up all day."""

    def __init__(self, wanted: frozenset[str]) -> None:
        self._wanted = wanted
        self._accepts = lru_cache(maxsize=4096)(self._has_subject)
        self.name_in = lru_cache(maxsize=512)(self._name_in)

    def _has_subject(self, chunk: str) -> bool:
        return any(not self._wanted.isdisjoint(_subjects_of(word)) for word in _LETTERS.findall(chunk.lower()))

    def accepts(self, content: str) -> bool:
        return any(map(self._accepts, content.split()))

    def _name_in(self, key: str, outer_key: str) -> str:
        """The key, alone or with the key above it, if it names a wanted subject."""
        names = (key, f"{outer_key} {key}") if key else ()
        return next((name for name in names if any(map(self._accepts, words_of_name(name)))), "")


_filter_for = lru_cache(maxsize=32)(_SubjectFilter)


def _from_passages(
    context: GuardContext, subjects: _SubjectFilter, foreign_to: Language | None
) -> Iterator[RuleEvidence]:
    title: Passage | None = None
    for passage in context.evidence.passages:
        key = passage.label.key if passage.label else ""
        is_relevant = subjects.accepts(passage.content)
        if _is_title(key):
            title = passage if is_relevant else None
            if is_relevant:
                yield from (one for one in _statements_in(passage, None) if _stands_alone(one.statement))
            continue
        if title and (title.row is not passage.row or title.origin_id != passage.origin_id):
            title = None
        heading = _subject_of(title.text) if title else None
        if name := subjects.name_in(key, _outer_key(passage)):
            if parse_flag(passage.content) is not None:
                continue
            heading = _key_statement(name, context.language)
            if heading and heading.stances and passage.content[:1].isdigit() and passage.content != "0":
                # "free_until_hours": 24 says it all in its key.
                stated = replace(heading, is_limited=True)
                yield RuleEvidence(stated, passage.origin, passage.origin_id, f"{name}: {passage.content}")
        if is_relevant or heading or (foreign_to and passage.text.language is not foreign_to):
            yield from _statements_in(passage, heading)


def _outer_key(passage: Passage) -> str:
    """The key above a field. The outermost is the tool's name, which says nothing of one field."""
    return passage.label.outer_keys[0] if passage.label and len(passage.label.outer_keys) > 1 else ""


@lru_cache(maxsize=4096)
def _is_title(key: str) -> bool:
    return not words_of_all_languages("rules.title_keys").isdisjoint(map(plain, words_of_name(key)))


def _stands_alone(statement: Statement) -> bool:
    """Whether a title states something. One such as "Pets" only names what the next field is about."""
    return bool(statement.stances) or bool(statement.details)


def _subject_of(text: Text) -> Statement | None:
    return max(text.extract(parse_statements), key=lambda statement: len(statement.topics), default=None)


@lru_cache(maxsize=4096)
def _key_statement(key: str, language: Language) -> Statement | None:
    return _subject_of(Text(" ".join(words_of_name(key)), language))


def _statements_in(passage: Passage, heading: Statement | None) -> Iterator[RuleEvidence]:
    text = passage.text
    for statement in text.extract(parse_statements):
        if statement.is_question:
            heading = statement
            continue
        if "doubt" in statement.tags or (statement.tags & {"about", "if"} and _is_only_raised(statement)):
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
            statement = replace(statement, stances={aspect: says != is_denied for aspect, says in stances.items()})
            heading = None if is_denied else heading  # What follows a "No." is the alternative.
        yield RuleEvidence(statement, passage.origin, passage.origin_id, text.excerpt(statement.span[0]))


def _is_only_raised(statement: Statement) -> bool:
    """Whether it only mentions its topic: "answer questions about pets", or "if they ask for a refund"."""
    return not statement.stances and (statement.is_unsure or "about" in statement.tags)


def _from_flags(context: GuardContext, subjects: _SubjectFilter) -> Iterator[RuleEvidence]:
    for origin, call in trusted_calls(context):
        named = (field for field in fields_of(call.result) if subjects.name_in(field.key, field.outer_key))
        for field in dict.fromkeys(filter(_is_flag, named)):
            name = subjects.name_in(field.key, field.outer_key)
            if read := _key_statement(name, context.language):
                yield RuleEvidence(_flagged(read, field), origin, call.id, f"{name}: {field.value}")


def _is_flag(field: Field) -> bool:
    return parse_flag(field.value) is not None or (type(field.value) in (int, float) and field.value == 0)


def _flagged(statement: Statement, field: Field) -> Statement:
    is_set = bool(parse_flag(field.value))
    if parse_flag(field.value) is None and "free" not in statement.stances:
        return replace(statement, stances={}, topics=frozenset(), details=frozenset())  # "children": 0 is a count.
    stances = statement.stances or {"allowed": "not" not in statement.tags}
    return replace(statement, stances={aspect: says == is_set for aspect, says in stances.items()})


def is_free_offer(statement: Statement) -> bool:
    return "gratis" in statement.tags and not statement.topics and statement.stances.get("free", False)


def find_free_offer_evidence(rule: Statement, context: GuardContext) -> RuleEvidence | None:
    """The free thing that shares most words with the claim. Any will do, since a thing can be named in any words."""

    def shared(one: RuleEvidence) -> int:
        return len(rule.details.intersection(map(root_of, WORD.findall(one.excerpt.lower()))))

    return max(_free_things(rule, context), key=shared, default=None)


def _free_things(rule: Statement, context: GuardContext) -> Iterator[RuleEvidence]:
    for passage in context.evidence.passages:
        folded = passage.text.folded
        for position in (*_signs_in(folded), *(found.start() for found in _ZERO.finditer(folded))):
            key = f"{passage.label.key}: " if passage.label and _ZERO.fullmatch(folded) else ""
            yield RuleEvidence(rule, passage.origin, passage.origin_id, key + passage.text.excerpt(position))
    for origin, call in trusted_calls(context):
        for field in fields_of(call.result):
            name = fold_in_place(" ".join(words_of_name(field.key)))
            if parse_flag(field.value) is not False and any(True for _position in _signs_in(name)):
                yield RuleEvidence(rule, origin, call.id, f"{name}: {field.value}"[:200])


def _signs_in(folded: str) -> Iterator[int]:
    for language in all_languages().values():
        yield from (found.start() for found in find_phrases(language, "rules.free_signs", folded))

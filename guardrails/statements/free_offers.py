"""Find the evidence for a claim that something is free of charge.

Outside the known topics a thing can be named in any words, so the claim is held only if nothing in the evidence is
free.
"""

import re
from collections.abc import Iterator

from guardrails.context import GuardContext
from guardrails.languages import all_languages
from guardrails.statements.clauses import words_of_name
from guardrails.statements.rule_evidence import RuleEvidence
from guardrails.statements.rule_parser import Statement, root_of
from guardrails.statements.tool_fields import fields_of, parse_flag, trusted_calls
from guardrails.text import WORD, fold_in_place
from guardrails.text.prefilter import find_phrases

_ZERO = re.compile(r"(?<![\d.,:])0(?:[.,]00?)?(?![\d.,:]?\d)")


def is_free_offer(statement: Statement) -> bool:
    return "gratis" in statement.tags and not statement.topics and statement.stances.get("free", False)


def find_free_offer_evidence(rule: Statement, context: GuardContext) -> RuleEvidence | None:
    """Of the things that are free, the one that shares most words with the claim."""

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

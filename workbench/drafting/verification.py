"""Takes out of a model's instructions whatever staff did not say. The guards would take it as evidence."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from guardrails.case import Case
from guardrails.guards import GUARDS, actions, grounding, stated_rules
from guardrails.rules import Mode, Rules
from guardrails.runner import run_guards
from scenarios.variables import variable_mistakes, variables_in
from workbench.drafting.sentences import LIST_MARK, SENTENCE_BREAK
from workbench.drafting.wording import asserted_roots, stated_roots

_FACT_GUARDS = (grounding.GUARD.name, stated_rules.GUARD.name, actions.GUARD.name)
_RULES = Rules(modes={name: Mode.OFF for name in GUARDS if name not in _FACT_GUARDS})
_SHARED_LETTERS = 4  # So that "rental" may stand for "rent".
_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True)
class VerifiedText:
    text: str
    removed: list[str]  # Sentences.


def verify_instructions(text: str, *, source: str, language: str, absent_tools: Collection[str] = ()) -> VerifiedText:
    """`source` is all that staff wrote: their request and, for a change, the instructions as they were.

    A sentence also goes if the editor would refuse it, for naming an absent tool or an unknown variable.
    """
    lines: list[str] = []
    removed: list[str] = []
    for line in text.splitlines():
        mark = found[0] if (found := LIST_MARK.match(line)) else ""
        kept: list[str] = []
        for sentence in SENTENCE_BREAK.split(line.removeprefix(mark).strip()):
            is_refused = variable_mistakes(sentence, variables_in(source)) or any(
                name in absent_tools for name in re.findall(r"[\w-]+", sentence.lower())
            )
            (removed if is_refused or adds_a_fact(sentence, source, language) else kept).append(sentence)
        if kept:
            lines.append(("- " if mark else "") + " ".join(kept))  # Numbers would have gaps, and count as values.
    return VerifiedText(re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip(), removed)


def adds_a_fact(sentence: str, source: str, language: str) -> bool:
    if not sentence or sentence in source.splitlines():
        return False
    if adds_a_value(sentence, source, language):
        return True
    stated = {(root[:_SHARED_LETTERS], is_denied) for root, is_denied in stated_roots(source, language)}
    return any(
        (root[:_SHARED_LETTERS], is_denied) not in stated for root, is_denied in asserted_roots(sentence, language)
    )


def adds_a_value(text: str, source: str, language: str) -> bool:
    """Whether the guards find a value, name, rule or action that `source` lacks. A sum does not excuse one."""
    verdict = run_guards(Case(language, text, instructions=source), _RULES)
    is_derived = any(found.origin != "instructions" for found in verdict.sources)
    return bool(verdict.findings) or is_derived or adds_a_number(text, source)


def adds_a_number(text: str, source: str) -> bool:
    return not numbers_in(text) <= numbers_in(source)


def numbers_in(text: str) -> set[str]:
    return {digits.lstrip("0") for digits in _DIGITS.findall(text)} - {""}

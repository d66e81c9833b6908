"""Turns a model's suggestion into a change, with only what passes the checks."""

from dataclasses import dataclass, field
from typing import Any

from django.utils.text import Truncator

from workbench.improvements.changes import Change
from workbench.improvements.proposals.articles import verify_article
from workbench.improvements.proposals.instructions import verify_edits
from workbench.improvements.proposals.material import Material
from workbench.improvements.proposals.notes import Note, NoteKind
from workbench.improvements.proposals.prompt import Suggestion
from workbench.improvements.proposals.wordings import common_customer_wordings, verify_keywords, verify_wordings
from workbench.triggers.llm_request import MOST_EXAMPLES
from workbench.triggers.vocabulary import new_examples

_LONGEST_REASON = 300


@dataclass(frozen=True)
class Verified:
    change: Change = field(default_factory=Change)
    reason: str = ""
    notes: list[Note] = field(default_factory=list)


def verify_suggestion(suggestion: Suggestion, material: Material) -> Verified:
    notes: list[Note] = []
    change = _scenario_change(suggestion, material, notes)
    is_edit_refused = bool(suggestion.edits and not change and notes)
    if not change and material.cause and not material.is_about_routing:
        change = verify_article(suggestion, material, notes)
    # The reason for a refused edit, or for an article with no answer, would describe something that is not there.
    reason = (
        "" if is_edit_refused or Note(NoteKind.NO_ANSWER) in notes else material.personal.removed_from(suggestion.why)
    )
    return Verified(change or Change(), Truncator(reason).chars(_LONGEST_REASON), list(dict.fromkeys(notes)))


def _scenario_change(suggestion: Suggestion, material: Material, notes: list[Note]) -> Change:
    if (scenario := material.scenario) is None:
        return Change()
    fields: dict[str, Any] = {}
    if not material.is_about_routing:
        fields["instructions"] = verify_edits(suggestion.edits, material, notes)
    if material.is_about_routing or material.cause is None:
        examples = verify_wordings(suggestion.examples, material, material.wish, notes)[:MOST_EXAMPLES]
        examples += common_customer_wordings(
            material, "\n".join([scenario.instructions, *material.staff_sentences, *examples])
        )
        fields["examples"] = [*scenario.examples, *new_examples(examples, scenario.examples, material.language)]
        fields["keywords"] = [*scenario.keywords, *verify_keywords(suggestion.keywords, material, notes)]
    fields = {name: value for name, value in fields.items() if value != getattr(scenario, name)}
    return Change(
        scenario_id=scenario.pk, fields=fields, fields_before={name: getattr(scenario, name) for name in fields}
    )

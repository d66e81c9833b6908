"""Puts ticked suggestions into a draft."""

from collections.abc import Sequence
from datetime import datetime

from django.contrib.auth.models import User

from plumbing.database import write_transaction
from plumbing.text import storable
from scenarios.editing import locked, save_draft
from scenarios.models import Scenario
from scenarios.routing.keywords import clean_keywords
from workbench.suggestions.vocabulary import new_examples, new_keywords


def add_triggers(
    scenario: Scenario, keywords: Sequence[str], examples: Sequence[str], *, language: str, by: User, now: datetime
) -> int:
    """Add to the draft as it is now, whoever has edited it meanwhile. Returns how many it did not have."""
    keywords = clean_keywords(map(storable, keywords))
    examples = [line for example in examples if (line := " ".join(storable(example).split()))]
    with write_transaction():
        draft = locked(scenario.pk)
        keywords = new_keywords(keywords, draft.keywords, language)
        examples = new_examples(examples, draft.examples, language)
        draft.keywords += keywords
        draft.examples += examples
        save_draft(draft, now=now, by=by)
    return len(keywords) + len(examples)

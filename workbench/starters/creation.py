"""Gives an inbox scenarios of its own, made from the starters."""

import re
from datetime import datetime

from django.contrib.auth.models import User

from conversations.models import Inbox
from guardrails.languages import get_language
from guardrails.statements.rule_parser import parse_statements
from guardrails.text import Text
from guardrails.values.kinds import find_claims
from plumbing.database import write_transaction
from scenarios.editing import save_draft
from scenarios.models import Scenario
from scenarios.publishing import publish
from workbench.starters.catalogue import business_line, starters_for

_LONGEST_NAME = 120


def create_starter_scenarios(
    kind: str, *, inbox: Inbox, language: str, business_name: str, author: User | None, now: datetime
) -> list[Scenario]:
    """Publishes them and attaches them to `inbox`, which is saved here if it is new. The first becomes its default.

    The business's name goes in a variable of the inbox, so that nothing in it is read as a tool or another variable.
    """
    name = re.sub(r"\{+", "{", " ".join(business_name.split()))[:_LONGEST_NAME]
    variable, opening = business_line(language)
    introduction = "" if _reads_as_a_fact(name, language) else f"{opening}\n\n"
    with write_transaction():
        scenarios = [Scenario(**starter.content()) for starter in starters_for(kind, language)]
        has_namesakes = Scenario.objects.filter(name__in=[scenario.name for scenario in scenarios]).exists()
        for scenario in scenarios:
            scenario.name += f" ({name})" if has_namesakes else ""
            scenario.instructions = introduction + scenario.instructions
            scenario.full_clean()
            save_draft(scenario, now=now, by=author)
            publish(scenario, now=now, by=author)
        inbox.default_scenario, inbox.variables = scenarios[0], inbox.variables | {variable: name}
        inbox.save(update_fields=["default_scenario", "variables"] if inbox.pk else None)
        inbox.scenarios.add(*scenarios[1:])
    return scenarios


def _reads_as_a_fact(name: str, language: str) -> bool:
    """In instructions, a name such as "Everything $5" would be evidence for a price."""
    text = Text(name, get_language(language))
    return bool(text.extract(find_claims)) or any(said.stances for said in text.extract(parse_statements))

"""The guards, in the order that their findings are listed."""

from guardrails.guards import (
    actions,
    attribution,
    grounding,
    handoff,
    leak,
    loop,
    machine_text,
    meaning,
    staff_phrases,
    stated_rules,
)
from guardrails.guards.base import Guard

GUARDS: dict[str, Guard] = {
    guard.name: guard
    for guard in (
        machine_text.GUARD,
        grounding.GUARD,
        stated_rules.GUARD,
        actions.GUARD,
        attribution.GUARD,
        staff_phrases.GUARD,
        leak.GUARD,
        handoff.GUARD,
        loop.GUARD,
        meaning.GUARD,
    )
}

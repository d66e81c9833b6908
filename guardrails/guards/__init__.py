"""The guards, in the order that their findings are listed."""

from guardrails.guard import Guard
from guardrails.guards import grounding, handoff, loop, staff_phrases

GUARDS: dict[str, Guard] = {
    guard.name: guard
    for guard in (
        grounding.GUARD,
        staff_phrases.GUARD,
        handoff.GUARD,
        loop.GUARD,
    )
}

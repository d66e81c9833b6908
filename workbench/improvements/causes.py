"""Groups what went wrong in an inbox by cause."""

from datetime import datetime, timedelta

from conversations.models import Inbox
from workbench.improvements.cases import Case, Cause, CauseKind
from workbench.teaching.gaps import find_gaps

__all__ = ["Case", "Cause", "CauseKind", "find_cause", "find_causes"]


def find_causes(inbox: Inbox, *, since: datetime, now: datetime) -> list[Cause]:
    """The causes that are neither ignored nor dealt with, largest first."""
    causes = []
    for gap in find_gaps(inbox, since=since, now=now).gaps:
        cases = {one.conversation_id: Case(one.conversation_id, one.turn_id, one.at, one.said) for one in gap.lookups}
        key = f"answer-{min(lookup.turn_id for lookup in gap.lookups)}"
        if not gap.is_ignored:
            causes.append(Cause(key, CauseKind.MISSING_ANSWER, gap.question, inbox, tuple(cases.values())))
    return causes


def find_cause(inbox: Inbox, key: str, *, now: datetime) -> Cause | None:
    return next(
        (cause for cause in find_causes(inbox, since=now - timedelta(days=90), now=now) if cause.key == key), None
    )

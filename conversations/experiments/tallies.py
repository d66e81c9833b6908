"""Counts stored outcomes for the statistics."""

from django.db.models import Count, Q, QuerySet

from conversations.experiments.statistics import Period, Tally
from conversations.models import Arm, Assignment


def periods_of(assignments: QuerySet[Assignment], outcome: str) -> list[Period]:
    """`outcome` names a true-or-false field. Contacts for whom it is not known are left out."""
    rows = (
        assignments.filter(**{f"{outcome}__isnull": False})
        .values_list("share_b", "arm")
        .annotate(contacts=Count("pk"), hits=Count("pk", filter=Q(**{outcome: True})))
        .order_by()
    )
    tallies = {(share, arm): Tally(contacts, hits) for share, arm, contacts, hits in rows}
    return [
        Period(share, tallies.get((share, Arm.A), Tally()), tallies.get((share, Arm.B), Tally()))
        for share in sorted({share for share, _arm in tallies})
    ]

"""An experiment's status badge and pending safety stop, for the list, the menu and its own page."""

from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from django.utils.translation import gettext as _

from conversations.models import Experiment, ExperimentChange
from plumbing.access import filter_accessible
from plumbing.admin.display import badge

_TONES: dict[str, Any] = {
    Experiment.Status.RUNNING: "good",
    Experiment.Status.PAUSED: "warning",
    Experiment.Status.ALL_B: "warning",
}


def with_safety_stops(experiments: QuerySet[Experiment]) -> QuerySet[Any]:
    """Adds `harm`, which is set from a safety stop until staff decide something."""
    moves = ExperimentChange.objects.filter(experiment=OuterRef("pk")).exclude(
        action=ExperimentChange.Action.SHARES_CHANGED
    )
    return experiments.annotate(harm=Subquery(moves.order_by("-pk").values("harm")[:1]))


def stopped_count(user: Any) -> int:
    still_open = filter_accessible(Experiment.objects.filter(ended_at=None), user, ["inbox"])
    return with_safety_stops(still_open).filter(harm__in=ExperimentChange.Harm.values).count()


def status_badge(experiment: Any) -> str:
    if experiment.harm:
        return badge(_("Stopped for safety"), "bad")
    return badge(experiment.get_status_display(), _TONES.get(experiment.status, "plain"))

"""Creating an experiment and starting it in one step."""

from datetime import datetime

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from conversations.experiments.control import create_experiment, start
from conversations.models import Experiment
from plumbing.database import write_transaction
from scenarios.editing import locked
from scenarios.models import ScenarioVersion
from scenarios.publishing import digest_of, freeze_candidate
from workbench.rehearsals.publishing import DraftChanged, ReasonNeeded, rehearse_draft
from workbench.rehearsals.reports import report_on


def start_rehearsed(
    experiment: Experiment,
    version_b: ScenarioVersion | None,
    *,
    digest: str,
    reason: str,
    now: datetime,
    by: User,
) -> None:
    """Without `version_b`, B is a draft. Customers will meet it, so it is let through as a publication is."""
    excuse = ""
    if version_b is None:
        report = report_on(rehearse_draft(experiment.scenario_b, now=now, by=by), now=now)
        if not report.has_passed:
            if not reason:
                raise ReasonNeeded(report)
            excuse = _("Started without passing the rehearsals: %(reason)s") % {"reason": reason}
    with write_transaction():
        held = {pk: locked(pk) for pk in sorted({experiment.scenario_a_id, experiment.scenario_b_id})}
        draft = held[experiment.scenario_b_id]
        if digest_of(version_b or draft) != digest:
            raise DraftChanged
        if excuse and draft.has_unpublished_changes:
            version_b = freeze_candidate(draft, now=now, by=by, note=excuse)
        create_experiment(experiment, version_b=version_b, now=now, by=by)
        start(experiment, now=now, by=by)

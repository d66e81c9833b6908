"""Publishes a draft for the page and the API, once it has passed its rehearsals or a reason is given."""

from datetime import datetime

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from plumbing.database import write_transaction
from scenarios.editing import lock_scenario
from scenarios.models import Scenario, ScenarioVersion
from scenarios.publishing import content_digest, publish
from workbench.models.rehearsal import RehearsalPlay
from workbench.rehearsals.drafts import DraftChanged, ReasonNeeded, current_run, start_draft_run
from workbench.rehearsals.reports import build_run_report

LONGEST_NOTE = 500


def publish_draft(
    scenario: Scenario,
    *,
    digest: str,
    now: datetime,
    by: User | None = None,
    note: str = "",
    reason: str = "",
    via: str = "",
    despite_experiments: bool = False,
) -> ScenarioVersion:
    """Publish the draft whose `digest_of` is `digest`. Unless its rehearsals have passed, that takes a `reason`."""
    with write_transaction():
        saved = lock_scenario(scenario.pk)
        if content_digest(saved) != digest:
            raise DraftChanged
        if saved.live_version and not saved.has_unpublished_changes:
            return saved.live_version
        run = current_run(saved, now) or start_draft_run(saved, now, by)
        report = build_run_report(run, now=now)
        if report.has_passed or reason.strip():
            run.reason = "" if report.has_passed else reason.strip()
            run.published_as = publish(
                scenario,
                now=now,
                by=by,
                via=via,
                note=_full_note(note, run.reason),
                despite_experiments=despite_experiments,
            )
            run.save(update_fields=["reason", "published_as"])
            # From here on they would meet the new version, and have nothing to compare it with.
            run.plays.filter(is_baseline=True, status=RehearsalPlay.Status.WAITING).delete()
            return run.published_as
    raise ReasonNeeded(report)  # Outside the transaction, so that a run which has just started goes on.


def _full_note(note: str, reason: str) -> str:
    excuse = reason and _("Published without passing the rehearsals: %(reason)s") % {"reason": reason}
    full = " · ".join(filter(None, [note.strip(), excuse]))
    if len(full) > LONGEST_NOTE:
        text = _("The note and the reason are too long together. Remove %(excess)d characters.")
        raise ValidationError({"note": text % {"excess": len(full) - LONGEST_NOTE}})
    return full

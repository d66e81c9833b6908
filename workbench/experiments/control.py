"""Every change to an experiment. Each is logged, and takes effect on the next turn. A refusal is a ValidationError."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import OuterRef, Q, Subquery
from django.utils import translation
from django.utils.translation import gettext as _

from conversations.alarms import clear_alarm, raise_alarm
from conversations.models import Alarm, Arm, Experiment, ExperimentChange, Inbox
from plumbing.database import write_transaction
from scenarios.editing import lock_scenario
from scenarios.models import ScenarioVersion
from scenarios.publishing import freeze_candidate, publish_content
from workbench.experiments.outcomes import outlasts_retention

Status, Action = Experiment.Status, ExperimentChange.Action


def create_experiment(
    experiment: Experiment,
    *,
    now: datetime,
    version_a: ScenarioVersion | None = None,
    version_b: ScenarioVersion | None = None,
    by: User | None = None,
    via: str = "",
) -> None:
    """Store a validated experiment, paused, and freeze its arms.

    Without `version_a`, A is its scenario's live version. Without `version_b`, B is the draft of A's own scenario, or
    another scenario's live version, or that one's draft if it was never published.
    """
    with write_transaction():
        held = {pk: lock_scenario(pk) for pk in sorted({experiment.scenario_a_id, experiment.scenario_b_id})}
        control, other = held[experiment.scenario_a_id], held[experiment.scenario_b_id]
        if not (control.live_version and control.enabled and experiment.inbox in control.inboxes_using()):
            text = _("“%(scenario)s” must be published, switched on and used in “%(inbox)s” before it can be tested.")
            raise ValidationError(text % {"scenario": control, "inbox": experiment.inbox})
        shares_a_scenario = Q(scenario_a__in=held) | Q(scenario_b__in=held)
        if rival := experiment.inbox.experiments.filter(shares_a_scenario, ended_at=None).first():
            text = _("The experiment “%(name)s” is already testing this scenario in this inbox. End it first.")
            raise ValidationError(text % {"name": rival}, code="under_test")
        if outlasts_retention(experiment.outcome_window, experiment.inbox):
            text = _("“%(inbox)s” deletes messages before that many hours have passed. Wait for fewer hours.")
            raise ValidationError(text % {"inbox": experiment.inbox})
        version_a = version_a or control.live_version
        if version_b is None and other != control:
            version_b = other.live_version
        if other == control and (version_b or other).content() == version_a.content():
            raise ValidationError(_("A and B would be the same. Change the draft, or choose something else as B."))
        instructions = f"{version_a.instructions}\n{(version_b or other).instructions}"
        if problems := other.variable_problems(instructions, [experiment.inbox]):
            raise ValidationError(problems)
        note = _("Frozen for the experiment “%(name)s”") % {"name": experiment}
        experiment.version_b = version_b or freeze_candidate(other, now=now, by=by, note=note)
        experiment.version_a, experiment.status, experiment.created_at = version_a, Status.PAUSED, now
        experiment.save()
        _log(experiment, Action.CREATED, now=now, by=by, via=via)


def start(experiment: Experiment, *, now: datetime, by: User | None = None, via: str = "") -> None:
    """Start or resume the split. Whoever had an arm has it again."""
    _set_status(experiment, Status.RUNNING, Action.STARTED, now=now, by=by, via=via)


def pause(experiment: Experiment, *, now: datetime, by: User | None = None, via: str = "") -> None:
    _set_status(experiment, Status.PAUSED, Action.PAUSED, now=now, by=by, via=via)


def switch_to_b(experiment: Experiment, *, now: datetime, by: User | None = None, via: str = "") -> None:
    _set_status(experiment, Status.ALL_B, Action.SWITCHED_TO_B, now=now, by=by, via=via)


def back_to_a(experiment: Experiment, *, now: datetime, by: User | None = None, via: str = "") -> None:
    """End it, and give everyone A. If something else was published meanwhile, A is published again in its place."""
    with write_transaction():
        control = lock_scenario(experiment.scenario_a_id)
        _set_status(experiment, Status.ENDED, Action.BACK_TO_A, now=now, by=by, via=via)
        if not experiment.is_a_published:
            content = (control.live_version or experiment.version_a).content() | experiment.version_a.tested_content()
            note = _("Back to A, from the experiment “%(name)s”") % {"name": experiment}
            # Another inbox's experiment keeps its own arms, and must not stand in the way of ending this one.
            publish_content(control, content, now=now, by=by, via=via, note=note, despite_experiments=True)


def end(experiment: Experiment, *, now: datetime, by: User | None = None, via: str = "") -> None:
    """End it, and publish nothing. Everyone gets the published version, which may be neither arm."""
    _set_status(experiment, Status.ENDED, Action.ENDED, now=now, by=by, via=via)


def change_shares(
    experiment: Experiment, weight_a: int, weight_b: int, *, now: datetime, by: User | None = None, via: str = ""
) -> None:
    """Change the split. It affects only contacts who have no arm yet."""
    with _lock_open_experiment(experiment):
        old_share = experiment.share_b
        experiment.weight_a, experiment.weight_b = weight_a, weight_b
        experiment.full_clean(exclude=["started_at", "ended_at"], validate_constraints=False)
        experiment.save(update_fields=["weight_a", "weight_b"])
        if experiment.share_b != old_share:
            _log(experiment, Action.SHARES_CHANGED, now=now, by=by, via=via)


def promote(
    experiment: Experiment, *, now: datetime, by: User | None = None, via: str = "", despite_experiments: bool = False
) -> ScenarioVersion:
    """End it, and publish B as the next version of A's scenario, in every inbox. Restoring the last one undoes that."""
    with write_transaction():
        control = lock_scenario(experiment.scenario_a_id)
        _set_status(experiment, Status.PROMOTED, Action.PROMOTED, now=now, by=by, via=via)
        content = promoted_content(experiment)
        note = _("Promoted from the experiment “%(name)s”") % {"name": experiment}
        return publish_content(
            control, content, now=now, by=by, via=via, note=note, despite_experiments=despite_experiments
        )


def promoted_content(experiment: Experiment) -> dict[str, Any]:
    """The content that promotion publishes: B's tested fields, and whatever else was published since A was frozen."""
    a, b = experiment.version_a, experiment.version_b
    content = (experiment.scenario_a.live_version or a).content()
    if experiment.scenario_b_id == experiment.scenario_a_id:  # Another scenario's name and triggers stay its own.
        content = {field: _merge(getattr(a, field), getattr(b, field), value) for field, value in content.items()}
    return content | b.tested_content()


def _merge(in_a: Any, in_b: Any, published: Any) -> Any:
    """B's change to A, applied to what is published. Where both changed a single value, the published one is newer."""
    if published == in_a:
        return in_b
    if not isinstance(published, list):
        return published
    kept = [item for item in published if item in in_b or item not in in_a]
    return kept + [item for item in in_b if item not in in_a and item not in kept]


def stop_for_safety(experiment: Experiment, worse: Arm, harm: str, *, now: datetime) -> None:
    with write_transaction():
        running = Experiment.objects.select_for_update(no_key=True).filter(pk=experiment.pk, status=Status.RUNNING)
        if running.exists():  # Or staff have just decided for themselves.
            _set_status(
                experiment, Status.PAUSED if worse == Arm.B else Status.ALL_B, Action.SAFETY_STOP, now=now, harm=harm
            )


def _set_status(
    experiment: Experiment,
    status: Experiment.Status,
    action: str,
    *,
    now: datetime,
    by: User | None = None,
    via: str = "",
    harm: str = "",
) -> None:
    with _lock_open_experiment(experiment):
        # Staff who ask for what a safety stop did are agreeing with it, which is worth a line.
        if experiment.status == status and experiment.changes.latest("pk").action != Action.SAFETY_STOP:
            return
        experiment.status = status
        if status == Status.RUNNING:
            experiment.started_at = experiment.started_at or now
        if status in (Status.ENDED, Status.PROMOTED):
            experiment.ended_at = now
        experiment.save(update_fields=["status", "started_at", "ended_at"])
        _log(experiment, action, now=now, by=by, via=via, harm=harm)


@contextmanager
def _lock_open_experiment(experiment: Experiment) -> Iterator[None]:
    with write_transaction():
        experiment.refresh_from_db(from_queryset=Experiment.objects.select_for_update(no_key=True))
        if experiment.ended_at:
            raise ValidationError(_("The experiment “%(name)s” has ended.") % {"name": experiment}, code="ended")
        yield


def _log(experiment: Experiment, action: str, *, now: datetime, by: User | None, via: str, harm: str = "") -> None:
    state = {"status": experiment.status, "share_b": experiment.share_b}
    experiment.changes.create(action=action, harm=harm, by=by, via=via, at=now, **state)
    _update_alarm(experiment.inbox, now=now, is_new_stop=action == Action.SAFETY_STOP)


def _update_alarm(inbox: Inbox, *, now: datetime, is_new_stop: bool) -> None:
    """Raise or clear the inbox's one alarm, which stays up while any of its safety stops awaits a decision."""
    latest = ExperimentChange.objects.filter(experiment=OuterRef("experiment")).order_by("-pk").values("pk")[:1]
    unanswered = ExperimentChange.objects.filter(
        experiment__inbox=inbox, action=ExperimentChange.Action.SAFETY_STOP, pk=Subquery(latest)
    )
    with translation.override(inbox.locale):
        lines = [
            f"{stop.experiment}: {stop.get_status_display()}. {stop.get_harm_display()}."
            for stop in unanswered.select_related("experiment")
        ]
    if is_new_stop:
        raise_alarm(Alarm.Kind.EXPERIMENT, inbox.slug, "\n".join(lines), now=now)
    elif not lines:
        clear_alarm(Alarm.Kind.EXPERIMENT, inbox.slug, now=now, is_dismissal=True)

"""The job that records an experiment's outcomes, and the safety stop, which withdraws a clearly harmful arm."""

from datetime import datetime

from django.utils import timezone

from conversations.experiments import FIRST_MINUTES, WATCH_EXPERIMENT_JOB, schedule_watch
from conversations.models import Arm, Experiment, ExperimentChange
from plumbing.clock import confirmed_time
from plumbing.database import write_transaction
from plumbing.jobs.queue import JOB_KINDS, JobKind, Lease, schedule
from workbench.experiments.control import stop_for_safety
from workbench.experiments.outcomes import count_by_period, record_outcomes
from workbench.experiments.statistics import clearly_higher

_HARMS = {ExperimentChange.Harm.HANDOFFS: "handed_off_early", ExperimentChange.Harm.HELD: "held_early"}


def register_jobs() -> None:
    JOB_KINDS.register(WATCH_EXPERIMENT_JOB, JobKind("timers", watch_experiment))


def watch_experiment(lease: Lease) -> None:
    now = timezone.now()
    if experiment := Experiment.objects.filter(pk=lease.subject_id).first():
        record_outcomes(experiment, now=(confirmed := confirmed_time(now, after=FIRST_MINUTES)))
        with write_transaction():
            if confirmed < now:  # An outcome is settled for good, so not by a clock that may be ahead.
                schedule(WATCH_EXPERIMENT_JOB, experiment.pk, at=now + FIRST_MINUTES)
            else:
                schedule_watch(experiment, now=now)
        if experiment.has_safety_stop and experiment.status == Experiment.Status.RUNNING:
            _check_safety(experiment, now)


def _check_safety(experiment: Experiment, now: datetime) -> None:
    contacts = experiment.assignments.all()
    # Staff who start it again have seen the old evidence.
    if last_stop := experiment.changes.filter(action=ExperimentChange.Action.SAFETY_STOP).last():
        contacts = contacts.filter(assigned_at__gt=last_stop.at)
    worse: dict[str | None, str] = {
        clearly_higher(count_by_period(contacts, field)): harm for harm, field in _HARMS.items()
    }
    # If each is worse in one way, A is what staff had before.
    if arm := next((arm for arm in (Arm.B, Arm.A) if arm in worse), None):
        stop_for_safety(experiment, arm, worse[arm], now=now)

"""The background work of rehearsals."""

from django.utils import timezone

from conversations.alarms import report_bug
from conversations.models import TriageReason
from plumbing.jobs.queue import JOB_KINDS, JobKind, Lease
from workbench.rehearsals.playing import advance_run
from workbench.rehearsals.runs import ADVANCE_JOB, stop_run


def register_jobs() -> None:
    JOB_KINDS.register(ADVANCE_JOB, JobKind("timers", _advance, _give_up))


def _advance(lease: Lease) -> None:
    advance_run(lease.subject_id, now=timezone.now())


def _give_up(lease: Lease, error: Exception) -> None:
    now = timezone.now()
    report_bug(lease.kind, error, now=now)
    stop_run(lease.subject_id, TriageReason.INTERNAL_ERROR, now=now)

"""The job queue, in the database. A job is scheduled with the change that calls for it, and run under a lease."""

import logging
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Model, Q, QuerySet
from django.utils import timezone

from plumbing.database import autocommit_writes, is_outage, unflushed_writes
from plumbing.jobs.wakeups import POLL, start_or_wake, wake
from plumbing.log_context import log_scope
from plumbing.models import Job
from plumbing.prepared import prepared, prepared_write
from plumbing.registry import Registry

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)
_LONGEST_POSTPONEMENT_SECONDS = 60
_PAGE = 24


@dataclass(frozen=True)
class Lease:
    kind: str
    subject_id: int
    token: uuid.UUID

    def is_held(self) -> bool:
        return bool(_held_until(*self.key))

    @property
    def key(self) -> tuple[str, int, uuid.UUID]:
        return self.kind, self.subject_id, self.token


@dataclass(frozen=True)
class JobKind:
    lane: str
    run: Callable[[Lease], None]  # Must be harmless when it runs early or twice.
    # Makes sure that nobody is left waiting when `run` raises. Without one, the job is postponed and run again.
    on_bug: Callable[[Lease, Exception], None] | None = None
    # For a subject that may be erased at any moment. A job that then fails has nothing left to do.
    subject: type[Model] | None = None

    def has_lost(self, subject_id: int) -> bool:
        return self.subject is not None and not self.subject._base_manager.filter(pk=subject_id).exists()


JOB_KINDS = Registry[JobKind]()


def schedule(kind: str, subject_id: int, *, at: datetime, owner_id: int | None = None) -> None:
    """Set when the job next runs. If it is running now, it runs again afterwards.

    A job that waits for a far end names its owner, such as the inbox. Each owner's jobs of a kind are one group.
    """
    _set_due(kind, subject_id, group := _group(kind, owner_id), at)
    if kind in JOB_KINDS and at <= timezone.now() + POLL:  # Anything later is found in time by a poll.
        job = Job(kind=kind, subject_id=subject_id, group=group, due_at=at)
        transaction.on_commit(lambda: start_or_wake(job, JOB_KINDS[kind].lane), robust=True)


def bring_forward(kind: str, *, owner_id: int, now: datetime) -> None:
    """Run now those of an owner's jobs that are waiting for later."""
    waiting = Job.objects.filter(group=_group(kind, owner_id), leased_until=None, due_at__gt=now)
    for job_id in list(waiting.values_list("pk", flat=True)):  # One at a time, as in `extend`.
        with autocommit_writes():
            waiting.filter(pk=job_id).update(due_at=now)
    wake(JOB_KINDS[kind].lane)


def is_running(kind: str, subject_id: int, *, token: uuid.UUID | None, now: datetime) -> bool:
    """Whether a live process still holds the lease with this token."""
    return Job.objects.filter(kind=kind, subject_id=subject_id, lease_token=token, leased_until__gt=now).exists()


def claimable(by: datetime) -> QuerySet[Job]:
    return Job.objects.filter(Q(leased_until=None, due_at__lte=by) | Q(leased_until__lte=by))


def claim(job: Job, *, now: datetime) -> Lease | None:
    """Take the job, unless someone else was quicker."""
    token = uuid.uuid4()
    won = _take(job.kind, job.subject_id, now, token, now + LEASE)
    return Lease(job.kind, job.subject_id, token) if won else None


def extend(leases: list[Lease], *, until: datetime) -> None:
    # One row at a time: holding several at once could deadlock with the code that schedules them.
    for lease in leases:
        with autocommit_writes():
            _extend(*lease.key, until)


def execute(lease: Lease) -> None:
    with log_scope(job=lease.kind):
        try:
            _run(lease)
        except Exception:
            logger.exception("Job %s %s failed and is postponed", lease.kind, lease.subject_id)
            _postpone(lease, now=timezone.now())
        else:
            _finish(lease)


def run_due_jobs(*, only: Q | None = None) -> None:
    """Run everything that is due, in this thread, until nothing is."""
    while job := claimable(now := timezone.now()).filter(only or Q()).order_by("due_at", "pk").first():
        if lease := claim(job, now=now):
            execute(lease)


def _group(kind: str, owner_id: int | None) -> str:
    return kind if owner_id is None else f"{kind}:{owner_id}"


def _run(lease: Lease) -> None:
    kind = JOB_KINDS[lease.kind]
    try:
        kind.run(lease)
    except Exception as error:
        if not is_outage(error) and kind.has_lost(lease.subject_id):
            return
        # A run that has been replaced must not give up on what its successor is doing.
        if kind.on_bug is None or is_outage(error) or not lease.is_held():
            raise
        logger.exception("Job %s %s hit a bug", lease.kind, lease.subject_id)
        kind.on_bug(lease, error)


def _finish(lease: Lease) -> None:
    with unflushed_writes():
        is_settled = _delete_unless_due(*lease.key) or _free_if_due_after(*lease.key, timezone.now() + POLL)
        is_due_soon = not is_settled and _free(*lease.key)
    if is_due_soon:  # Anything later is found in time by a poll.
        wake(JOB_KINDS[lease.kind].lane)


def _postpone(lease: Lease, *, now: datetime) -> None:
    crashes = _leased(*lease.key).values_list("crashes", flat=True).first() or 0
    pause = timedelta(seconds=min(2**crashes, _LONGEST_POSTPONEMENT_SECONDS))
    with autocommit_writes():
        _leased(*lease.key).update(due_at=now + pause, lease_token=None, leased_until=None, crashes=crashes + 1)


def _leased(kind: str, subject_id: int, token: uuid.UUID) -> QuerySet[Job]:
    return Job.objects.filter(kind=kind, subject_id=subject_id, lease_token=token)


@prepared
def _held_until(kind: str, subject_id: int, token: uuid.UUID) -> QuerySet[Job, tuple[datetime | None]]:
    return _leased(kind, subject_id, token).values_list("leased_until")


@prepared_write
def _set_due(kind: str, subject_id: int, group: str, at: datetime) -> None:
    job = Job(kind=kind, subject_id=subject_id, group=group, due_at=at)
    Job.objects.bulk_create(
        [job], update_conflicts=True, unique_fields=["kind", "subject_id"], update_fields=["group", "due_at"]
    )


@prepared_write
def _take(kind: str, subject_id: int, now: datetime, token: uuid.UUID, until: datetime) -> None:
    claimable(now).filter(kind=kind, subject_id=subject_id).update(due_at=None, lease_token=token, leased_until=until)


@prepared_write
def _extend(kind: str, subject_id: int, token: uuid.UUID, until: datetime) -> None:
    _leased(kind, subject_id, token).update(leased_until=until)


@prepared_write
def _delete_unless_due(kind: str, subject_id: int, token: uuid.UUID) -> None:
    _leased(kind, subject_id, token).filter(due_at=None).delete()


@prepared_write
def _free_if_due_after(kind: str, subject_id: int, token: uuid.UUID, moment: datetime) -> None:
    _leased(kind, subject_id, token).filter(due_at__gt=moment).update(lease_token=None, leased_until=None, crashes=0)


@prepared_write
def _free(kind: str, subject_id: int, token: uuid.UUID) -> None:
    _leased(kind, subject_id, token).update(lease_token=None, leased_until=None, crashes=0)


def find_due_jobs(by: datetime) -> tuple[list[Job], list[Job]]:
    """Unleased jobs: all that are due by then or, where they have piled up, the oldest of every group.

    So the cost does not grow with the pile. The second list has the last read of each group which may have more.
    """
    if len(jobs := _oldest_due(by)) < _PAGE:
        return jobs, []
    jobs, cut_short, group = [], [], ""
    while page := _oldest_of_groups_after(group):
        jobs += page
        if len(page) < _PAGE:
            break
        cut_short.append(page[-1])
        group = page[-1].group
    return [job for job in jobs if claimable_at(job) <= by], cut_short


@prepared
def find_lapsed_jobs(by: datetime) -> QuerySet[Job]:
    """There are no more of these than some process had threads."""
    return Job.objects.filter(leased_until__lte=by)


def claimable_at(job: Job) -> datetime:
    moment = job.leased_until or job.due_at
    assert moment is not None
    return moment


@prepared
def _oldest_due(by: datetime) -> QuerySet[Job]:
    return Job.objects.filter(leased_until=None, due_at__lte=by).order_by("due_at")[:_PAGE]


@prepared
def _oldest_of_groups_after(group: str) -> QuerySet[Job]:
    return Job.objects.filter(leased_until=None, group__gt=group).order_by("group", "due_at")[:_PAGE]

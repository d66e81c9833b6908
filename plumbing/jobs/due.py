"""Finds the jobs that may start, at a cost that does not grow with how many are waiting."""

from datetime import datetime

from django.db.models import QuerySet

from plumbing.models import Job
from plumbing.prepared import prepared

_PAGE = 24


def find_due_jobs(by: datetime) -> tuple[list[Job], list[Job]]:
    """Unleased jobs: all that are due by then or, where they have piled up, the oldest of every group.

    The second list has the last that was read of each group which may have more.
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

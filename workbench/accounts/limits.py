"""Limits on attempts. They are counted in the database, so they hold across processes and restarts."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from plumbing.database import autocommit_writes
from workbench.models.account import CountedAttempt

HOUR, DAY = timedelta(hours=1), timedelta(days=1)


class TooManyAttempts(Exception):
    def __init__(self, wait: timedelta) -> None:
        super().__init__()
        self.wait = wait


@dataclass(frozen=True)
class Limit:
    subject: str
    most: int
    period: timedelta

    @property
    def key(self) -> str:
        return f"{self.subject}/{self.period.total_seconds():.0f}"


def count_attempt(limits: Sequence[Limit], *, now: datetime) -> list[int]:
    """Count one attempt under every limit and return its rows' ids, or raise `TooManyAttempts` and count nothing.

    Call it before the attempt and outside a transaction, so that attempts made at the same moment see each other.
    """
    if wait := time_to_wait(limits, now=now):
        raise TooManyAttempts(wait)
    with autocommit_writes():
        CountedAttempt.objects.filter(expires_at__lte=now).delete()
        rows = CountedAttempt.objects.bulk_create(
            CountedAttempt(key=limit.key, expires_at=now + limit.period) for limit in limits
        )
        ids = [row.pk for row in rows]
        if wait := time_to_wait(limits, now=now, ignoring=ids):
            discount_attempt(ids)
            raise TooManyAttempts(wait)
    return ids


def discount_attempt(ids: Sequence[int]) -> None:
    with autocommit_writes():
        CountedAttempt.objects.filter(pk__in=ids).delete()


def time_to_wait(limits: Sequence[Limit], *, now: datetime, ignoring: Sequence[int] = ()) -> timedelta:
    """Until every limit has room for one more attempt. Zero if they have now."""
    live = CountedAttempt.objects.filter(expires_at__gt=now).exclude(pk__in=ignoring).order_by("-expires_at")
    ends = [
        end
        for limit in limits
        for end in live.filter(key=limit.key).values_list("expires_at", flat=True)[limit.most - 1 : limit.most]
    ]
    return max(ends, default=now) - now


def clear_counts(*subject_prefixes: str) -> None:
    with autocommit_writes():
        for prefix in subject_prefixes:
            CountedAttempt.objects.filter(key__startswith=prefix).delete()

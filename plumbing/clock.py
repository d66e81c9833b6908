"""Guards against a clock that jumps.

A jump forward cannot be told from time spent switched off, so what cannot be undone waits until the clock has kept to
it. After a jump back, deadlines move with the clock. Records of what happened are never rewritten.
"""

import logging
from datetime import datetime, timedelta
from typing import Any

from django.db.models import F, QuerySet

from plumbing.database import write_transaction
from plumbing.models import ClockReading, Job

logger = logging.getLogger(__name__)

SMALLEST_JUMP = timedelta(seconds=90)
LONGEST_DOUBT = timedelta(days=1)

# The columns that say when something falls due, each with the rows that are still waiting.
DEADLINES: list[tuple[QuerySet[Any], str]] = [(Job.objects.all(), "due_at"), (Job.objects.all(), "leased_until")]


def is_in_the_future(moment: datetime, *, now: datetime) -> bool:
    """Something that has happened can be so only if the clock has gone back since. No wait should count from it."""
    return moment - now > SMALLEST_JUMP


def record_time(now: datetime, *, previous: datetime | None) -> None:
    """Call this every few seconds, with this process's previous reading if it has one."""
    with write_transaction():
        reading, _is_new = ClockReading.objects.select_for_update().get_or_create(pk=1, defaults={"read_at": now})
        # By its own readings, or a machine whose clock is always behind another's would move the deadlines each time.
        if is_in_the_future(previous := previous or reading.read_at, now=now):
            _move_deadlines_back(previous - now, now)
        reading.jumps = _jumps_after(reading.jumps, now - reading.read_at)
        reading.read_at = now
        reading.save()


def confirmed_time(now: datetime, *, after: timedelta = LONGEST_DOUBT) -> datetime:
    """`now`, less the forward jumps since which Roteiro has not yet run for `after`."""
    if (reading := ClockReading.objects.first()) is None:
        return now
    doubted = sum(skipped for skipped, run_since in reading.jumps if run_since < after.total_seconds())
    return min(now, reading.read_at + SMALLEST_JUMP) - timedelta(seconds=doubted)


def _jumps_after(jumps: list[list[float]], step: timedelta) -> list[list[float]]:
    seconds = step.total_seconds()
    if step > SMALLEST_JUMP:
        return [*jumps, [seconds, 0]]
    if step >= -SMALLEST_JUMP:
        return [[skipped, run + seconds] for skipped, run in jumps if run + seconds < LONGEST_DOUBT.total_seconds()]
    while jumps and seconds < 0:  # Going back undoes the latest jumps.
        *jumps, (skipped, run) = jumps
        if (seconds := seconds + skipped) > 0:
            jumps.append([seconds, run])
    return jumps


def _move_deadlines_back(jump: timedelta, now: datetime) -> None:
    logger.warning("The clock went back", extra={"fields": {"seconds": round(jump.total_seconds())}})
    for rows, column in DEADLINES:
        # One that is nearer to the new time than to the old has been set, or moved, since the jump.
        rows.filter(**{f"{column}__gt": now + jump / 2}).update(**{column: F(column) - jump})

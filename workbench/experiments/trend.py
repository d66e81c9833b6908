"""The difference between the arms and its interval, day by day, as shapes for an SVG of 100 by 100."""

import math
from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from django.db.models import Count, Q
from django.db.models.functions import TruncDate

from conversations.models import Arm, Experiment
from workbench.experiments.statistics import Comparison, Period, Tally, compare


@dataclass(frozen=True)
class Day:
    """Everyone who is counted and had come by the end of it."""

    date: date
    comparison: Comparison

    @property
    def points(self) -> list[str]:
        return [signed_points(gap) for gap in (self.comparison.low, self.comparison.difference, self.comparison.high)]


@dataclass(frozen=True)
class Trend:
    days: list[Day]
    reach: int  # The percentage points from the middle to the top.
    band: str
    line: str


def signed_points(difference: float) -> str:
    points = round(100 * difference)
    return f"{points:+d}".replace("-", "\N{MINUS SIGN}") if points else "0"


def compute_trend(experiment: Experiment) -> Trend | None:
    if not (days := [day for day in _days(experiment) if day.comparison.is_enough]):
        return None
    last = days[-1].comparison
    # The first days' band may run off the chart, which would otherwise leave today's too thin to read.
    reach = min(10 * math.ceil(15 * max(abs(last.low), abs(last.high))), 100)
    span = (days[-1].date - days[0].date).days
    placed = [(100 * (day.date - days[0].date).days / span, day.comparison) for day in days] if span else []
    placed = placed or [(0, last), (100, last)]

    def path(value: str, order: int = 1) -> str:
        return " ".join(f"{x:.1f},{50 - 5000 * getattr(at, value) / reach:.1f}" for x, at in placed[::order])

    return Trend(days, reach, band=f"{path('high')} {path('low', -1)}", line=path("difference"))


def _days(experiment: Experiment) -> list[Day]:
    rows = (
        experiment.assignments.exclude(succeeded=None)
        .annotate(day=TruncDate("assigned_at", tzinfo=experiment.inbox.zone))
        .values_list("day", "share_b", "arm")
        .annotate(contacts=Count("pk"), hits=Count("pk", filter=Q(succeeded=True)))
        .order_by("day")
    )
    so_far: dict[float, dict[str, Tally]] = defaultdict(lambda: defaultdict(Tally))
    by_day = {}
    for day, share, arm, contacts, hits in rows:
        before = so_far[share][arm]
        so_far[share][arm] = Tally(before.contacts + contacts, before.hits + hits)
        by_day[day] = compare(Period(share_b, arms[Arm.A], arms[Arm.B]) for share_b, arms in so_far.items())
    return [Day(day, comparison) for day, comparison in by_day.items() if comparison]

"""The days and inboxes that a figure covers. A day begins at midnight in each inbox's own time zone."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import Case, Expression, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import ExtractHour, TruncDate
from django.utils.formats import date_format
from django.utils.translation import gettext

from conversations.models import Conversation, Inbox


@dataclass(frozen=True)
class FigureScope:
    inboxes: Sequence[Inbox]  # At least one.
    first_day: date
    last_day: date

    @classmethod
    def last_days(cls, count: int, inboxes: Sequence[Inbox], *, now: datetime) -> "FigureScope":
        today = max(now.astimezone(inbox.zone).date() for inbox in inboxes)
        return cls(inboxes, today - timedelta(days=count - 1), today)

    @property
    def days(self) -> list[date]:
        return [self.first_day + timedelta(days=n) for n in range((self.last_day - self.first_day).days + 1)]

    @property
    def is_one_day(self) -> bool:
        return self.first_day == self.last_day

    @property
    def dates_in_words(self) -> str:
        first, last = (date_format(day, "SHORT_DATE_FORMAT") for day in (self.first_day, self.last_day))
        return first if self.is_one_day else gettext("%(first)s to %(last)s") % {"first": first, "last": last}

    @property
    def start(self) -> datetime:
        return min(self.bounds(zone)[0] for zone in self.zones)

    @property
    def zones(self) -> dict[ZoneInfo, list[int]]:
        zones: dict[ZoneInfo, list[int]] = {}
        for inbox in self.inboxes:
            zones.setdefault(inbox.zone, []).append(inbox.pk)
        return zones

    def narrow(self, rows: QuerySet[Any], at: str, conversation: str = "conversation") -> QuerySet[Any]:
        """The rows whose time `at` is in the scope. `conversation` is the path to theirs, which is never a trial."""
        # Not a join, from which a database may decide to start with every conversation that the inbox ever had.
        inbox = Subquery(Conversation.objects.filter(pk=OuterRef(conversation)).values("inbox"))
        in_a_zone = Q()
        for zone, inbox_ids in self.zones.items():
            start, end = self.bounds(zone)
            in_a_zone |= Q(**{f"{at}__gte": start, f"{at}__lt": end}, in_inbox__in=inbox_ids)
        # Both ends once more, in a form that an index can serve.
        between = {f"{at}__gte": self.start, f"{at}__lt": max(self.bounds(zone)[1] for zone in self.zones)}
        return rows.alias(in_inbox=inbox).filter(in_a_zone, **between).order_by()

    def slot(self, at: str) -> Expression:
        """A narrowed row's place on a chart: its local date, or its hour if the scope is one day."""
        local = ExtractHour if self.is_one_day else TruncDate
        first, *others = self.zones
        elsewhere = [When(in_inbox__in=self.zones[zone], then=local(at, tzinfo=zone)) for zone in others]
        return Case(*elsewhere, default=local(at, tzinfo=first))

    def bounds(self, zone: ZoneInfo) -> tuple[datetime, datetime]:
        day_after = self.last_day + timedelta(days=1)
        return datetime.combine(self.first_day, time.min, zone), datetime.combine(day_after, time.min, zone)

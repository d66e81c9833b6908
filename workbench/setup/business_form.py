"""The first step's form. Hours are tapped as groups of days, and a day in two groups has a break between them."""

import zoneinfo
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from typing import Any

from django import forms
from django.conf import settings
from django.utils import translation
from django.utils.dates import WEEKDAYS_ABBR
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.hours.notation import DAY_MINUTES, DAYS
from conversations.models import Inbox
from workbench.starters import BUSINESS_KINDS

_USUAL_WEEK = dict.fromkeys(DAYS[:5], "09:00-18:00")
_SPARE_PERIODS = ("09:00-13:00", "14:00-18:00")
_HALF_HOURS = [f"{minutes // 60:02}:{minutes % 60:02}" for minutes in range(0, DAY_MINUTES + 1, 30)]


@cache
def _time_zones() -> list[str]:
    return sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})


def _days_by_period(week: Mapping[str, str]) -> list[tuple[str, list[str]]]:
    days = defaultdict(list)
    for day in DAYS:
        for period in filter(None, week.get(day, "").split(", ")):
            days[period].append(day)
    return list(days.items())


class BusinessForm(forms.Form):
    name = forms.CharField(label=_("The business's name"), max_length=150)
    kind = forms.ChoiceField(
        label=_("What kind of business is it?"), choices=BUSINESS_KINDS.items, widget=forms.RadioSelect
    )
    language = forms.ChoiceField(label=_("Customers write in"), choices=Inbox.Language.choices)
    time_zone = forms.ChoiceField(
        label=_("Time zone"), choices=lambda: [(zone, zone.replace("_", " ")) for zone in _time_zones()]
    )
    is_always_open = forms.BooleanField(label=_("Someone answers at any hour"), required=False)

    def __init__(self, data: Any, *, inbox: Inbox | None) -> None:
        super().__init__(data, label_suffix="")
        week = inbox.business_hours if inbox else _USUAL_WEEK
        self.initial = {"language": (translation.get_language() or "en")[:2], "time_zone": settings.TIME_ZONE}
        if inbox:  # These two chose the scenarios, which staff may have edited since.
            del self.fields["kind"], self.fields["language"]
            self.initial = {"name": inbox.name, "time_zone": inbox.zone.key, "is_always_open": not week}
        groups = [*_days_by_period(week or _USUAL_WEEK), *((period, []) for period in _SPARE_PERIODS)]
        self._group_count = len(groups)
        for number, (period, days) in enumerate(groups):
            self._add_group(number, period, days)

    def _add_group(self, number: int, period: str, days: list[str]) -> None:
        self.fields[f"days_{number}"] = forms.MultipleChoiceField(
            choices=zip(DAYS, WEEKDAYS_ABBR.values(), strict=True),
            initial=days,
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )
        labels = {"opens": gettext("Opens at"), "closes": gettext("Closes at")}
        for (name, label), time in zip(labels.items(), period.split("-"), strict=True):
            times = sorted({*(_HALF_HOURS[:-1] if name == "opens" else _HALF_HOURS), time})
            self.fields[f"{name}_{number}"] = forms.ChoiceField(
                label=label, choices=[(one, one) for one in times], initial=time, required=False
            )

    @property
    def hour_groups(self) -> list[dict[str, forms.BoundField]]:
        names = ("days", "opens", "closes")
        return [{name: self[f"{name}_{number}"] for name in names} for number in range(self._group_count)]

    def clean_name(self) -> str:
        return " ".join(self.cleaned_data["name"].split())

    def clean(self) -> dict[str, Any]:
        cleaned, periods = self.cleaned_data, defaultdict(list)
        for number in range(0 if cleaned["is_always_open"] else self._group_count):
            for day in cleaned.get(f"days_{number}", ()):
                periods[day].append("-".join(cleaned.get(f"{name}_{number}", "") for name in ("opens", "closes")))
        if not periods and not cleaned["is_always_open"]:
            raise forms.ValidationError(gettext("Tap the days on which you open."))
        week = {day: ", ".join(texts) for day, texts in periods.items()}
        field: Any = Inbox._meta.get_field("business_hours")
        return cleaned | {"business_hours": field.clean(week, None)}

    @property
    def details(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in ("name", "time_zone", "business_hours")}

"""The model fields that hold business hours. Cleaning rewrites whatever was typed in one notation."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext as _

from conversations.hours.forms import ClosedDatesFormField, WeekFormField
from conversations.hours.notation import DAYS, format_periods, parse_closure, parse_periods
from plumbing.fields import NamedTextsField, TextListField

_MOST_CLOSURES = 200


class WeekField(NamedTextsField):
    """Such as {"monday": "09:00-12:00, 13:00-18:00"}. A day that is left out is closed."""

    def clean(self, value: Any, model_instance: models.Model | None) -> dict[str, str]:
        typed, week, errors = super().clean(value, model_instance), {}, []
        for unknown in sorted(typed.keys() - set(DAYS)):
            message = _("“%(name)s” is not a day. The days are: %(days)s.")
            errors.append(message % {"name": unknown[:40], "days": ", ".join(DAYS)})
        for number, day in enumerate(DAYS):
            try:
                week[day] = format_periods(parse_periods(typed.get(day, "")))
            except ValidationError as error:
                errors.append(f"{WEEKDAYS[number]}: {error.messages[0]}")
        if typed and not errors and not any(week.values()):
            errors.append(_("Every day is closed. Give one day some hours, or leave them all empty to be always open."))
        if errors:
            raise ValidationError(errors)
        return {day: periods for day, periods in week.items() if periods}

    def formfield(self, *args: Any, **kwargs: Any) -> Any:
        return super().formfield(**{**kwargs, "form_class": WeekFormField, "widget": None})


class ClosedDatesField(TextListField):
    """Such as ["12-25", "2030-03-04..2030-03-05"]."""

    def clean(self, value: Any, model_instance: models.Model | None) -> list[str]:
        typed = super().clean(value, model_instance)
        if len(typed) > _MOST_CLOSURES:
            raise ValidationError(_("Keep at most %(most)s. Remove those that are past.") % {"most": _MOST_CLOSURES})
        return sorted({str(parse_closure(text)) for text in typed})

    def formfield(self, *args: Any, **kwargs: Any) -> Any:
        return super().formfield(**{**kwargs, "form_class": ClosedDatesFormField, "widget": None})

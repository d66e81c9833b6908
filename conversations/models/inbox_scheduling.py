"""An inbox's settings for scheduled messages."""

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.hours.notation import parse_periods


def validate_sending_hours(text: str) -> None:
    if not parse_periods(text):
        raise ValidationError(gettext("Give some hours, such as 08:00-21:00."))


class SchedulingSettings(models.Model):
    sending_hours = models.CharField(
        _("hours for reminders"),
        max_length=100,
        default="08:00-21:00",
        validators=[validate_sending_hours],
        help_text=_("Reminders and follow-ups leave only within these hours, on any day of the week."),
    )
    reminder_template = models.CharField(
        _("template for reminders"),
        max_length=512,
        blank=True,
        help_text=_(
            "The name of an approved template with one blank, which takes the reminder's text once the 24-hour window "
            "has closed. Leave it empty to pass those reminders to staff."
        ),
    )

    class Meta:
        abstract = True

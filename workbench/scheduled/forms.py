"""The forms that fill in a template and schedule a message."""

import uuid
from contextlib import suppress
from datetime import datetime
from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.channels.base import MessageTemplate
from conversations.channels.parts import TemplatePart
from conversations.models import Conversation
from conversations.scheduled.reminders import check_time
from conversations.scheduled.templates import BLANK, LONGEST_TEMPLATE, fill_template, wrap_in_reminder_template
from plumbing.http import OutboundError


class TemplateForm(forms.Form):
    """A field for each blank of `template`. Once valid, `part` is the template filled in."""

    part: TemplatePart | None = None

    def __init__(self, *args: Any, template: MessageTemplate | None, **kwargs: Any) -> None:
        kwargs["label_suffix"] = ""
        super().__init__(*args, **kwargs)
        self.template = template
        for name in template.parameters if template else ():
            widget = forms.TextInput({"data-blank": name, "autocomplete": "off", "dir": "auto"})
            field = forms.CharField(label=_blank_label(name), max_length=LONGEST_TEMPLATE, widget=widget)
            self.fields[f"blank_{name}"] = field

    def clean(self) -> dict[str, Any]:
        if self.template and not self.errors:
            values = {name: self.cleaned_data[f"blank_{name}"] for name in self.template.parameters}
            self.part = fill_template(self.template, values)
        return self.cleaned_data

    @property
    def preview(self) -> list[dict[str, str]]:
        """The template's text in pieces, of which every other one is a blank."""
        pieces = BLANK.split(self.template.text) if self.template else []
        return [
            {"blank": piece, "label": _blank_label(piece), "text": self.data.get(f"blank_{piece}", "")}
            if index % 2
            else {"text": piece}
            for index, piece in enumerate(pieces)
        ]


class ScheduleForm(TemplateForm):
    """With a template, its blanks take the place of the text. Once valid, `at` is when to send."""

    at: datetime
    lacks_template = False  # The window will have closed, and nothing can carry the text.

    day = forms.DateField(label=_("Day"), widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    time = forms.TimeField(label=_("Time"), widget=forms.TimeInput({"type": "time"}, "%H:%M"))
    text = forms.CharField(
        label=_("Message"),
        max_length=settings.MAX_MESSAGE_CHARACTERS,
        widget=forms.Textarea({"rows": 4, "dir": "auto"}),
    )
    token = forms.UUIDField(widget=forms.HiddenInput, initial=uuid.uuid4)  # So that a double tap schedules one.

    def __init__(self, *args: Any, conversation: Conversation, has_templates: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.conversation, self.has_templates, inbox = conversation, has_templates, conversation.inbox
        hours = {"hours": inbox.sending_hours, "zone": inbox.zone.key.rpartition("/")[2].replace("_", " ")}
        self.fields["time"].help_text = gettext("Within %(hours)s, %(zone)s time.") % hours
        if self.template:
            del self.fields["text"]

    def clean(self) -> dict[str, Any]:
        typed, inbox = super().clean(), self.conversation.inbox
        if "day" in typed and "time" in typed:
            self.at = datetime.combine(typed["day"], typed["time"], inbox.zone)
            check_time(inbox, self.at, now=timezone.now())
            is_closed = inbox.channel_type.is_window_closed(self.conversation, self.at)
            self.lacks_template = is_closed and not (self.template or self._fits_reminder_template())
            # Where there are none to choose from, it is scheduled all the same, with a warning.
            if self.lacks_template and self.has_templates:
                raise ValidationError(gettext("By then the 24-hour window will have closed. Choose a template."))
        return typed

    def _fits_reminder_template(self) -> bool:
        inbox, text = self.conversation.inbox, self.cleaned_data.get("text", "-")
        with suppress(OutboundError):
            return bool(self.has_templates and inbox.reminder_template and wrap_in_reminder_template(inbox, text))
        return False


def _blank_label(name: str) -> str:
    return gettext("Blank %(number)s") % {"number": name} if name.isdecimal() else capfirst(name.replace("_", " "))

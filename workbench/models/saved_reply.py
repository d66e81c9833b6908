from django.core.validators import MaxLengthValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from conversations.models import Inbox
from plumbing.base_models import Named

LONGEST_TEXT = 4000


class SavedReply(Named):
    """A text that staff insert into their own replies. No agent or guard reads it."""

    text = models.TextField(
        _("text"),
        max_length=LONGEST_TEXT,
        validators=[MaxLengthValidator(LONGEST_TEXT)],
        help_text=_("Write [name] where the customer's first name goes."),
    )
    inbox = models.ForeignKey(
        Inbox, models.CASCADE, verbose_name=_("inbox"), null=True, blank=True, related_name="saved_replies"
    )

    class Meta:
        ordering = ["name", "pk"]
        verbose_name = _("saved reply")
        verbose_name_plural = _("saved replies")

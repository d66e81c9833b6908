from django.conf import settings
from django.db import models

from conversations.models import Inbox


class IgnoredGap(models.Model):
    """A cause, or one wording of an unanswered question, that staff have chosen to ignore."""

    inbox = models.ForeignKey(Inbox, models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=64)  # Keyed, and never the words: they must go when their conversation does.
    ignored_at = models.DateTimeField()
    ignored_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["inbox", "digest"], name="ignored_gap_unique")]

    def __str__(self) -> str:
        return self.digest

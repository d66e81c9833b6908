from django.conf import settings
from django.db import models

from conversations.models import Inbox, Message


class SuggestedAnswer(models.Model):
    """An attendant's answer that waits for a publisher. It is deleted when approved or declined."""

    inbox = models.ForeignKey(Inbox, models.CASCADE, related_name="+")
    # Erasure and retention delete it with either message.
    message = models.OneToOneField(Message, models.CASCADE, related_name="+")
    asked_in = models.ForeignKey(Message, models.CASCADE, null=True, related_name="+")
    question = models.TextField()
    answer = models.TextField()
    suggested_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    suggested_at = models.DateTimeField()

    class Meta:
        default_permissions = ()
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Suggested answer {self.pk}"

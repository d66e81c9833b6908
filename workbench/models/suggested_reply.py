from typing import Any

from django.db import models

from conversations.models import Conversation


class SuggestedReply(models.Model):
    """A conversation's latest "Suggest a reply", which colleagues share. Its trial is deleted as it finishes."""

    conversation = models.OneToOneField(Conversation, models.CASCADE, primary_key=True, related_name="+")
    trial = models.ForeignKey(Conversation, models.SET_NULL, null=True, related_name="+")
    asked_ids: Any = models.JSONField(default=list)  # The customer's messages that it answers.
    last_message_id = models.BigIntegerField()  # The conversation's newest when it was asked for.
    result: Any = models.JSONField(null=True)  # A `suggestion_result.SuggestionResult`, once it has finished.
    started_at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Suggested reply {self.pk}"

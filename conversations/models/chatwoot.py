"""What Chatwoot's webhooks have shown. None of it is a customer's words."""

from django.db import models

from conversations.models.conversation import Conversation


class ChatwootConversation(models.Model):
    """Chatwoot's side of a conversation. Changed only under the conversation's lock."""

    class Status(models.TextChoices):
        PENDING = "pending"  # With the bot.
        OPEN = "open"
        SNOOZED = "snoozed"
        RESOLVED = "resolved"

    conversation = models.OneToOneField(Conversation, models.CASCADE, primary_key=True, related_name="chatwoot")
    medium = models.CharField(max_length=64, blank=True)  # The kind of Chatwoot's inbox, such as "Whatsapp".
    status = models.CharField(max_length=16, choices=Status, blank=True)
    as_of = models.FloatField(default=0)  # By Chatwoot's clock, so it is never compared with ours.
    asked = models.JSONField(default=list)  # The statuses that we have set and no webhook has shown yet, in order.
    asked_at = models.DateTimeField(null=True)
    labels = models.JSONField(default=list)
    window_closes_at = models.DateTimeField(null=True)  # From then on, the channel refuses ordinary messages.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.status

    @property
    def expected_status(self) -> str:
        return str(self.asked[-1]) if self.asked else self.status

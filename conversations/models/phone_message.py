from django.db import models

from conversations.models.inbox import Inbox
from conversations.models.message import Message


class PhoneMessage(models.Model):
    """Indexes by its text a message that the business's phone sent, to tell an automatic one from a person's."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="+")
    inbox = models.ForeignKey(Inbox, models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=32)
    was_instant = models.BooleanField(default=False)  # It followed a customer's message within seconds.

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["inbox", "digest", "-message"], name="phone_message_by_text")]

    def __str__(self) -> str:
        return self.digest

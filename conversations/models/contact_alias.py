from django.db import models

from conversations.models.conversation import EXTERNAL_ID_LENGTH, Contact
from conversations.models.inbox import Inbox


class ContactAlias(models.Model):
    """One of the ids that a channel has used for a contact, the one that they are stored under included."""

    contact = models.ForeignKey(Contact, models.CASCADE, related_name="aliases")
    inbox = models.ForeignKey(Inbox, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=EXTERNAL_ID_LENGTH)  # Its `comparable_id`.
    external_id = models.CharField(max_length=EXTERNAL_ID_LENGTH)  # As last received.
    used_since = models.DateTimeField()  # When it last became the contact's latest id.

    class Meta:
        default_permissions = ()
        ordering = ["-used_since", "pk"]
        constraints = [models.UniqueConstraint(fields=["inbox", "key"], name="alias_unique_in_inbox")]

    def __str__(self) -> str:
        return self.external_id

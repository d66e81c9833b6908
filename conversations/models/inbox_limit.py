from django.conf import settings
from django.db import models

from conversations.models.inbox import Inbox
from plumbing.models import ApiKey


class InboxLimit(models.Model):
    """The only inboxes that a person may reach. It is a row of its own so that deleting their last one opens none."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="inbox_limit")
    inboxes = models.ManyToManyField(Inbox, related_name="+")

    class Meta:
        default_permissions = ()
        permissions = [("administer", "Can see and set addresses, secrets and who has access")]

    def __str__(self) -> str:
        return str(self.user)


class ApiKeyLimit(models.Model):
    """The only inboxes that a key may reach. It is a row of its own so that deleting its last one opens none."""

    api_key = models.OneToOneField(ApiKey, models.CASCADE, primary_key=True, related_name="inbox_limit")
    inboxes = models.ManyToManyField(Inbox, related_name="+")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.api_key)

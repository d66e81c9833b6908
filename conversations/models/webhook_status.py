from django.db import models

from conversations.models.inbox import Inbox


class WebhookStatus(models.Model):
    """When an inbox's webhooks were last accepted and refused. The service that sends them shows that to nobody."""

    inbox = models.OneToOneField(Inbox, models.CASCADE, primary_key=True, related_name="+")
    accepted_at = models.DateTimeField(null=True)
    refused_at = models.DateTimeField(null=True)
    refusal = models.CharField(max_length=32, blank=True)  # One of the connector's own codes.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.refusal

    @property
    def last_was_refused(self) -> bool:
        return self.refused_at is not None and (self.accepted_at is None or self.refused_at > self.accepted_at)


class StoredWebhook(models.Model):
    """A body that was acknowledged and has yet to be applied. It is deleted then, usually within seconds."""

    inbox = models.ForeignKey(Inbox, models.CASCADE, related_name="+")
    body = models.TextField()
    received_at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.pk)

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from conversations.models import Conversation
from plumbing.fields import EncryptedField


class VapidKey(models.Model):
    """The one key that signs every push. Browsers tie their subscriptions to it, so it is never replaced."""

    private_key = EncryptedField()

    class Meta:
        default_permissions = ()
        verbose_name = _("key for notifications")

    def __str__(self) -> str:
        return "VAPID key"


class PushDevice(models.Model):
    """A browser in which a member of staff has switched notifications on."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="push_devices")
    name = models.CharField(max_length=100)
    language = models.CharField(max_length=10)
    created_at = models.DateTimeField()
    password_digest = models.CharField(max_length=64)  # A new password ends a device as it ends a session.

    endpoint = EncryptedField()
    endpoint_digest = models.CharField(max_length=64, unique=True)  # Also in the browser's cookie.
    public_key = EncryptedField()
    auth_secret = EncryptedField()

    next_push_at = models.DateTimeField(null=True)  # No push goes sooner.
    sounded_at = models.DateTimeField(null=True)
    failures = models.PositiveIntegerField(default=0)  # In a row.

    class Meta:
        ordering = ["pk"]
        default_permissions = ()
        verbose_name = _("device with notifications")

    def __str__(self) -> str:
        return self.name


class PushedWait(models.Model):
    """The last push that a device got about a conversation. It holds no text."""

    device = models.ForeignKey(PushDevice, models.CASCADE, related_name="pushed_waits", db_index=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="+")
    began_at = models.DateTimeField()  # Tells one wait of the conversation from the next.
    pushed_at = models.DateTimeField()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["device", "conversation"], name="pushed_wait_unique")]

    def __str__(self) -> str:
        return f"Push about conversation {self.conversation_id}"


class NotificationPreference(models.Model):
    """What a member of staff has chosen for all their devices, and for alerts to their e-mail address."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+")
    hides_names = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Notification preference {self.pk}"

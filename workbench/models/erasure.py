from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from conversations.models import Inbox
from plumbing.models import ApiKey


class Erasure(models.Model):
    """The proof that something was erased. It holds nothing that says who the person was."""

    class Subject(models.TextChoices):
        CONTACT = "contact", _("A contact")
        CONVERSATION = "conversation", _("A conversation")

    subject = models.CharField(max_length=16, choices=Subject)
    subject_id = models.BigIntegerField()  # Our own row's number, with which to erase it again in a restored backup.
    subject_created_at = models.DateTimeField(null=True)  # Tells it from another of that number. 0.1.0 kept none.
    inbox = models.ForeignKey(Inbox, models.SET_NULL, null=True, related_name="+")
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    api_key = models.ForeignKey(ApiKey, models.SET_NULL, null=True, related_name="+")
    conversations = models.PositiveIntegerField()
    messages = models.PositiveIntegerField()
    rehearsals = models.PositiveIntegerField()
    at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Erasure {self.pk}"

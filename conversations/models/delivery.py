import uuid

from django.db import models
from django.db.models import Q
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from conversations.channels.parts import Part, part_from_json
from conversations.models.conversation import EXTERNAL_ID_LENGTH, Conversation, TriageReason
from conversations.models.message import Message


class Delivery(models.Model):
    """One row of a conversation's outbox: a message, a part of a long one, or a signal for the channel."""

    class Kind(models.TextChoices):
        MESSAGE = "message", _("Message")
        HANDOFF = "handoff", _("Hand-off signal")
        TAKEOVER = "takeover", _("Signal that a person took it")
        RELEASE = "release", _("Signal that the bot has it again")
        RESOLVE = "resolve", _("Signal that it is resolved")
        NOTE = "note", _("Private note")
        LABEL = "label", _("Label added")
        UNLABEL = "unlabel", _("Label removed")
        TYPING = "typing", _("Typing indicator")
        REACTION = "reaction", _("Emoji reaction")

    class Status(models.TextChoices):
        QUEUED = "queued", _("Sending")
        SENT = "sent", _("Sent")
        FAILED = "failed", _("Not delivered")
        CANCELLED = "cancelled", _("Not sent")

    uid = models.UUIDField(default=uuid.uuid4, editable=False)  # The same on every try, so receivers can drop repeats.
    conversation = models.ForeignKey(
        Conversation, models.CASCADE, verbose_name=_("conversation"), related_name="deliveries"
    )
    kind = models.CharField(_("kind"), max_length=16, choices=Kind, default=Kind.MESSAGE)
    message = models.ForeignKey(
        Message, models.CASCADE, verbose_name=_("message"), null=True, related_name="deliveries"
    )
    refers_to = models.CharField(max_length=EXTERNAL_ID_LENGTH, blank=True)  # The message that it answers or reacts to.
    text = models.TextField(_("text as sent"), blank=True)
    part_data = models.JSONField(null=True, editable=False)  # See `part`.
    part_index = models.PositiveSmallIntegerField(null=True, editable=False)  # In `Message.parts`, carried or not.
    reason = models.CharField(_("reason"), max_length=32, choices=TriageReason, blank=True)
    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.QUEUED)
    is_from_staff = models.BooleanField(default=False)  # Staff wrote it or asked for it, so it goes out in any state.
    external_id = models.CharField(_("id in the channel"), max_length=EXTERNAL_ID_LENGTH, blank=True)
    was_echoed = models.BooleanField(default=False)  # The channel reported it back, which it does only once.
    may_have_arrived = models.BooleanField(default=False)  # The last try is under way, or ended with no clear answer.
    was_received = models.BooleanField(default=False, db_default=False)  # The customer's device has it.
    # The channel's ids of the copies that it took and then failed to deliver. Null, and not empty, for none.
    failed_ids = models.JSONField(null=True)
    tries = models.PositiveSmallIntegerField(_("tries"), default=0)
    error = models.TextField(_("last error"), blank=True)
    queued_at = models.DateTimeField(_("queued"))
    next_try_at = models.DateTimeField(_("next try"))
    tried_at = models.DateTimeField(_("last try"), null=True)

    class Meta:
        ordering = ["pk"]
        verbose_name = _("delivery")
        verbose_name_plural = _("deliveries")
        indexes = [
            models.Index(fields=["conversation", "id"], condition=Q(status="queued"), name="delivery_queued"),
            models.Index(fields=["uid"], name="delivery_by_uid"),
            models.Index(fields=["external_id"], condition=~Q(external_id=""), name="delivery_by_external_id"),
        ]

    def __str__(self) -> str:
        return Truncator(self.text).chars(60) or self.get_kind_display()

    def has_failed_as(self, external_id: str) -> bool:
        """Whether the channel has reported this copy as failed. A report with no id is about whichever it was."""
        failed = self.failed_ids or []
        return external_id in failed or ("" in failed and self.status == self.Status.FAILED)

    @property
    def part(self) -> Part | None:
        """What the channel is given in place of `text`, if it carries that."""
        return part_from_json(self.part_data) if self.part_data else None

import uuid

from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from conversations.channels.parts import TemplatePart, part_from_json
from conversations.models.conversation import Conversation
from conversations.models.inbox import Inbox
from conversations.models.message import Message
from conversations.models.turn import Turn
from plumbing.fields import sparse_index


class ScheduledMessageQuerySet(models.QuerySet["ScheduledMessage"]):
    def pending(self) -> "ScheduledMessageQuerySet":
        """A follow-up stands only until something else happens in its conversation, so no message has to cancel it."""
        is_still_quiet = Q(
            conversation__state=Conversation.State.BOT,
            conversation__state_since__lte=F("created_at"),
            conversation__last_message_at__lte=F("created_at"),
        )
        is_a_reminder = ~Q(origin=ScheduledMessage.Origin.FOLLOW_UP)
        return self.filter(is_a_reminder | is_still_quiet, status=ScheduledMessage.Status.SCHEDULED)

    def open(self) -> "ScheduledMessageQuerySet":
        """What is still to come, and what could not go and has not been dealt with."""
        return self.pending() | self.filter(status=ScheduledMessage.Status.NOT_SENT)


class ScheduledMessage(models.Model):
    """A message to send later. Changed only under its conversation's lock, by `conversations.scheduled`."""

    class Origin(models.TextChoices):
        FOLLOW_UP = "follow_up", _("Follow-up, if the customer stays quiet")
        AGENT = "agent", _("Scheduled by the bot")
        STAFF = "staff", _("Scheduled by staff")
        PROGRAM = "program", _("Scheduled by another system")

    class Status(models.TextChoices):
        SCHEDULED = "scheduled", pgettext_lazy("a message", "Scheduled")
        SENT = "sent", _("Sent")  # Put in the outbox. Its `message` says how it fared from there.
        NOT_SENT = "not_sent", _("Not sent")
        CANCELLED = "cancelled", pgettext_lazy("a message", "Cancelled")

    class Reason(models.TextChoices):
        WITH_STAFF = "with_staff", _("The conversation is with the team, and Roteiro does not interrupt")
        OPTED_OUT = "opted_out", _("The customer asked not to get reminders")
        PAUSED = "paused", _("The bot is paused")
        NEEDS_APPROVAL = "needs_approval", _("The inbox is on drafts only, so someone has to approve it")
        WINDOW_CLOSED = "window_closed", _("The 24-hour window has closed, and no template was chosen")
        BAD_TEMPLATE = "bad_template", _("The inbox's template for reminders is not approved, or cannot take this text")
        NO_TEMPLATES = "no_templates", _("The channel did not give its list of templates")
        HELD = "held", _("The bot wrote it, and it no longer passes the checks")
        TOO_LATE = "too_late", _("It was too late to send it")
        UNANNOUNCED = "unannounced", _("The bot's reply about it never reached the customer")
        RESTORED = "restored", _("Roteiro was restored from a backup, so it may have been sent already")
        INTERNAL_ERROR = "internal_error", _("Roteiro had an internal error")

    uid = models.UUIDField(default=uuid.uuid4, editable=False)
    inbox = models.ForeignKey(Inbox, models.CASCADE, related_name="scheduled_messages", db_index=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="scheduled_messages")
    external_id = models.CharField(max_length=200)  # The program's own id, or else `uid`.
    origin = models.CharField(max_length=16, choices=Origin)
    text = models.TextField(blank=True)  # If it is empty, the template goes even while the window is open.
    template_data = models.JSONField(null=True)
    send_at = models.DateTimeField()
    expires_at = models.DateTimeField()

    status = models.CharField(max_length=16, choices=Status, default=Status.SCHEDULED)
    reason = models.CharField(max_length=16, choices=Reason, blank=True)  # Why it is waiting, or was not sent.
    awaits_reply = models.BooleanField(default=False)  # Until the reply of the turn that made it has left.
    turn = models.ForeignKey(Turn, models.SET_NULL, null=True, related_name="+", db_index=False)
    message = models.ForeignKey(Message, models.SET_NULL, null=True, related_name="scheduled_as", db_index=False)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", db_index=False
    )
    created_at = models.DateTimeField()
    finished_at = models.DateTimeField(null=True)

    objects = ScheduledMessageQuerySet.as_manager()

    class Meta:
        default_permissions = ()  # Those of its conversation apply.
        ordering = ["send_at", "pk"]
        constraints = [models.UniqueConstraint(fields=["inbox", "external_id"], name="scheduled_unique_in_inbox")]
        indexes = [
            models.Index(fields=["status", "send_at"], name="scheduled_in_order"),
            sparse_index("turn", name="scheduled_by_turn"),
            sparse_index("message", name="scheduled_by_message"),
            sparse_index("created_by", name="scheduled_by_user"),
        ]

    def __str__(self) -> str:
        return Truncator(self.shown_text).chars(60)

    @property
    def template(self) -> TemplatePart | None:
        part = part_from_json(self.template_data) if self.template_data else None
        return part if isinstance(part, TemplatePart) else None

    @property
    def shown_text(self) -> str:
        return self.text or (self.template.text if self.template else "")

    @property
    def is_open(self) -> bool:
        """Whether staff can still send it or cancel it."""
        return self.status in (self.Status.SCHEDULED, self.Status.NOT_SENT)

    @property
    def staff_can_send(self) -> bool:
        """Whether it is held up by something that their word would settle."""
        if self.reason in (self.Reason.WINDOW_CLOSED, self.Reason.BAD_TEMPLATE):
            return not self.inbox.channel_type.is_window_closed(self.conversation, timezone.now())
        return self.reason not in ("", self.Reason.OPTED_OUT)

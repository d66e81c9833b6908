import uuid
from collections.abc import Iterable
from datetime import datetime
from itertools import groupby
from operator import attrgetter

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from conversations.attachments.kinds import join_transcripts
from conversations.channels.parts import Part, join_plain_text, part_from_json
from conversations.models.conversation import EXTERNAL_ID_LENGTH, Contact, Conversation
from conversations.models.turn import Turn
from plumbing.fields import sparse_index
from plumbing.models import StoredFile
from plumbing.search.fields import Searchable, SearchableQuerySet, SearchIndex, SearchKeysField


class Message(Searchable):
    """Something said, or about to be. A held reply never becomes one: it stays on its attempt."""

    class Role(models.TextChoices):
        CUSTOMER = "customer", _("Customer")
        AGENT = "agent", _("Bot")
        STAFF = "staff", _("Staff")
        SYSTEM = "system", _("Automatic notice")
        EVENT = "event", _("Business event")
        NOTE = "note", _("Private note")

    class Status(models.TextChoices):
        WAITING = "waiting", _("Waiting for an answer")
        RECEIVED = "received", _("Received")
        QUEUED = "queued", _("Sending")
        SENT = "sent", _("Sent")
        FAILED = "failed", _("Not delivered")
        CANCELLED = "cancelled", _("Not sent")
        REPLACED = "replaced", _("Replaced by an edit")
        DELETED = "deleted", _("Message deleted")

    BATCHED = (Role.CUSTOMER, Role.EVENT)  # The roles that a turn answers.
    WITHDRAWN = (Status.REPLACED, Status.DELETED)  # Staff can still read these. No agent or guard does.

    uid = models.UUIDField(default=uuid.uuid4, editable=False)
    conversation = models.ForeignKey(
        Conversation, models.CASCADE, verbose_name=_("conversation"), related_name="messages", db_index=False
    )
    external_id = models.CharField(_("id in the channel"), max_length=EXTERNAL_ID_LENGTH, blank=True)
    role = models.CharField(_("from"), max_length=16, choices=Role)
    status = models.CharField(_("status"), max_length=16, choices=Status)
    sender = models.ForeignKey(Contact, models.SET_NULL, verbose_name=_("sender"), null=True, related_name="messages")
    user = models.ForeignKey(  # Staff who wrote it in the admin.
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        verbose_name=_("written by"),
        null=True,
        related_name="+",
        db_index=False,
    )
    text = models.TextField(_("text"), blank=True)  # With captions, and last a customer's voice notes' transcripts.
    attachments = models.JSONField(_("attachments"), default=list, blank=True)
    # What the business sent after the text: see `parts`. The files among them are in `attachments` too.
    part_data = models.JSONField(null=True, editable=False)
    chosen_option = models.TextField(
        blank=True, db_default="", default="", editable=False
    )  # If the text is its number.
    # Set while its voice notes are being transcribed: a turn waits for them until then.
    transcript_due_at = models.DateTimeField(null=True, editable=False)
    # Set while its files are being fetched: a turn waits for them until then. It is `created_at` if none is needed.
    files_due_at = models.DateTimeField(null=True, editable=False)
    data = models.JSONField(_("event data"), null=True, blank=True)
    reply_to = models.ForeignKey(
        "self", models.SET_NULL, verbose_name=_("in reply to"), null=True, related_name="+", db_index=False
    )
    quoted_text = models.TextField(_("quoted text"), blank=True)  # For a quote of a message that is not stored here.
    mentions_bot = models.BooleanField(default=False)
    is_edit = models.BooleanField(default=False, db_default=False, editable=False)  # It replaced an earlier message.
    edited_at = models.DateTimeField(null=True, editable=False)  # By the channel's clock, if the channel said.
    sent_at = models.DateTimeField(null=True, editable=False)  # Likewise, and never later than `created_at`.
    # The turn whose batch holds this message, or the turn that wrote it.
    turn = models.ForeignKey(Turn, models.SET_NULL, verbose_name=_("turn"), null=True, related_name="messages")
    created_at = models.DateTimeField(_("time"))
    search_keys = SearchKeysField(sources=["text"])

    objects = SearchableQuerySet["Message"].as_manager()

    class Meta:
        base_manager_name = "objects"  # So that no update leaves the old text's keys behind.
        ordering = ["pk"]
        verbose_name = _("message")
        verbose_name_plural = _("messages")
        constraints = [
            models.UniqueConstraint(
                fields=["conversation", "external_id"], condition=~Q(external_id=""), name="message_stored_once"
            )
        ]
        indexes = [
            models.Index(fields=["conversation", "id"], name="message_in_order"),
            models.Index(fields=["conversation"], condition=Q(status="waiting"), name="message_waiting"),
            sparse_index("user", name="message_by_user"),
            sparse_index("reply_to", name="message_replies"),
            SearchIndex(fields=["search_keys"], name="message_search"),
        ]

    def __str__(self) -> str:
        return Truncator(self.text).chars(60) or self.get_role_display()

    @property
    def public_id(self) -> str:
        return self.external_id or str(self.uid)

    @property
    def written_at(self) -> datetime:
        return self.sent_at or self.created_at

    @property
    def is_withdrawn(self) -> bool:
        return self.status in self.WITHDRAWN

    @property
    def is_literal(self) -> bool:
        """Only the bot's replies and the notices are Markdown."""
        return self.role not in (self.Role.AGENT, self.Role.SYSTEM) or self.status == self.Status.RECEIVED

    @property
    def parts(self) -> list[Part]:
        return [part_from_json(stored) for stored in self.part_data or ()]

    @property
    def plain_text(self) -> str:
        """The text and the parts, as a channel that carries only text would show them."""
        return join_plain_text(self.text, self.parts)

    @property
    def meant_text(self) -> str:
        return self.chosen_option or self.text

    @property
    def typed_text(self) -> str:
        spoken = join_transcripts(self.attachments) if self.role == self.Role.CUSTOMER else ""
        return self.text.removesuffix(spoken).removesuffix("\n") if spoken else self.text

    @property
    def quote(self) -> str:
        if self.reply_to:
            return "" if self.reply_to.is_withdrawn else self.reply_to.text
        return self.quoted_text


def in_written_order(messages: Iterable[Message]) -> list[Message]:
    """Sorts each run of messages that have the channel's time. Its clock is never compared with ours."""
    runs = groupby(messages, lambda message: message.sent_at is not None)
    return [one for is_timed, run in runs for one in (sorted(run, key=attrgetter("sent_at")) if is_timed else run)]


class MessageFile(models.Model):
    """Keeps a stored file for as long as the message that it came or went with."""

    message = models.ForeignKey(Message, models.CASCADE, related_name="files", db_index=False)
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="message_files")

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["message", "file"], name="message_file_once")]

    def __str__(self) -> str:
        return f"{self.message_id} {self.file_id}"

from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.models import Inbox
from plumbing.base_models import Named
from plumbing.fields import EncryptedField, EncryptedUrlField, TextListField, validate_http_url
from plumbing.signatures import validate_secret


class Topic(models.TextChoices):
    """In the order of a digest: the most serious first."""

    STALLED = "stalled", _("Roteiro has stopped working, or is falling behind")
    FAULT = "fault", _("Something is failing: a model provider, an agent, a channel or Roteiro itself")
    UNTAKEN = "untaken", _("Nobody has taken a conversation after twice the overdue time")
    OVERDUE = "overdue", _("A customer's wait is overdue")
    TRIAGE = "triage", _("A customer starts waiting for a person")


def every_topic() -> list[str]:
    return sorted(Topic.values)


def validate_topics(topics: Any) -> None:
    for topic in topics:
        if topic not in Topic.values:
            message = gettext("“%(topic)s” is not one of: %(topics)s.")
            raise ValidationError(message, params={"topic": topic[:40], "topics": ", ".join(every_topic())})


class AlertRecipient(Named):
    """A mailbox or a webhook that is told when something needs a person."""

    class Kind(models.TextChoices):
        EMAIL = "email", _("E-mail")
        WEBHOOK = "webhook", _("Chat tool or program (webhook)")

    class Language(models.TextChoices):
        PORTUGUESE = "pt", _("Portuguese")
        ENGLISH = "en", _("English")

    REQUIRED_FIELDS = {"email": ("email",), "webhook": ("url", "secret")}

    kind = models.CharField(_("send by"), max_length=16, choices=Kind)
    email = models.EmailField(_("e-mail address"), blank=True)
    url = EncryptedUrlField(
        _("webhook address"),
        max_length=2000,
        blank=True,
        validators=[validate_http_url],
        is_credential=True,
        help_text=_("In a chat tool, create an “incoming webhook” and paste its address here."),
    )
    secret = EncryptedField(_("signing secret"), blank=True, validators=[validate_secret])
    language = models.CharField(_("language"), max_length=10, choices=Language, default=Language.ENGLISH)
    enabled = models.BooleanField(_("send alerts"), default=True)

    topics = TextListField(_("tell them when"), default=every_topic, blank=True, validators=[validate_topics])
    weekly_summary = models.BooleanField(
        _("weekly summary"),
        default=True,
        help_text=_("An e-mail each Monday morning: conversations, goals, cost and what to improve."),
    )
    inboxes = models.ManyToManyField(Inbox, verbose_name=_("inboxes"), blank=True, related_name="alert_recipients")
    # Stored, so that deleting a recipient's last inbox does not open the others to it.
    has_every_inbox = models.BooleanField(default=True, editable=False)
    quiet_minutes = models.PositiveIntegerField(
        _("minutes between alerts"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(24 * 60)],
        help_text=_(
            "Whatever happens during this time is grouped into the next alert. "
            "Leave it empty for 1 minute when a customer starts waiting, and 10 for the rest."
        ),
    )
    only_in_business_hours = models.BooleanField(
        _("only in business hours"),
        default=False,
        help_text=_("News of waiting customers is kept until their inbox opens. Failures are sent at any hour."),
    )

    sent_at = models.DateTimeField(_("last alert"), null=True, editable=False)
    # Weekly summaries that fell due before this have been dealt with.
    summarised_until = models.DateTimeField(default=timezone.now, editable=False)
    failures = models.PositiveIntegerField(default=0, editable=False)  # In a row.
    retry_at = models.DateTimeField(null=True, editable=False)
    problem = models.CharField(max_length=32, blank=True, editable=False)  # Why the last try failed, if it did.
    problem_detail = models.TextField(blank=True, editable=False)

    class Meta(Named.Meta):
        verbose_name = _("alert recipient")
        verbose_name_plural = _("alert recipients")

    def clean(self) -> None:
        super().clean()
        missing = [field for field in self.REQUIRED_FIELDS.get(self.kind, ()) if not getattr(self, field)]
        errors = dict.fromkeys(missing, gettext("This way of sending needs it."))
        if self.topics == [] and not (self.weekly_summary and self.kind == self.Kind.EMAIL):
            errors["topics"] = gettext("Choose at least one.")
        if errors:
            raise ValidationError(errors)

    @property
    def wants_weekly_summary(self) -> bool:
        return self.enabled and self.weekly_summary and self.kind == self.Kind.EMAIL

    @property
    def locale(self) -> str:
        return "pt-br" if self.language == self.Language.PORTUGUESE else self.language


class Alert(models.Model):
    """One thing that a recipient has been told, or is about to be. It holds no text, and goes when that is over."""

    recipient = models.ForeignKey(AlertRecipient, models.CASCADE, related_name="alerts", db_index=False)
    topic = models.CharField(max_length=16, choices=Topic)
    key = models.CharField(max_length=100)
    noticed_at = models.DateTimeField()
    is_told = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["recipient", "topic", "key"], name="alert_told_once")]

    def __str__(self) -> str:
        return f"{self.topic} {self.key}"

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from scenarios.tools.catalogue import tool_title


class Alarm(models.Model):
    """Something that an administrator has to fix. It stands until that thing works again or is dismissed."""

    class Kind(models.TextChoices):
        PROVIDER = "provider", _("A model provider is failing")
        CHECKER = "checker", _("The model that checks replies is failing")
        TRUNCATION = "truncation", _("A model is reading only a part of what it is sent")
        EMBEDDING = "embedding", _("Search by meaning is not working")
        TRANSCRIPTION = "transcription", _("Voice notes are not being transcribed")
        FILES = "files", _("Customers' files are not being kept")
        AGENT = "agent", _("An agent is failing")
        TOOL = "tool", _("A tool keeps failing")
        CHANNEL = "channel", _("Messages are not reaching a channel")
        DISCONNECTED = "disconnected", _("An inbox's phone is disconnected, so no message arrives or leaves")
        SOURCE = "source", _("Knowledge could not be updated from its address")
        BUDGET = "budget", _("The bot has reached its daily limit, so customers go to a person")
        BUG = "bug", _("Roteiro had an internal error")
        ALERTS = "alerts", _("Alerts are not reaching someone")
        EXPERIMENT = "experiment", _("An experiment was stopped for safety")
        UNNAMED_TURN = "unnamed_turn", _("Replies from Hermes do not say which customer they are for")
        STRAY_REPLY = "stray_reply", _("A reply from Hermes matched no conversation")

    ABOUT_A_PROVIDER = (Kind.PROVIDER, Kind.CHECKER, Kind.TRUNCATION, Kind.EMBEDDING)
    # Any other kind is about one inbox, and has its slug as the subject.
    NOT_ABOUT_AN_INBOX = (*ABOUT_A_PROVIDER, Kind.AGENT, Kind.TOOL, Kind.BUG, Kind.ALERTS, Kind.SOURCE)

    kind = models.CharField(_("problem"), max_length=16, choices=Kind)
    subject = models.CharField(_("where"), max_length=64)  # A slug, or the part of Roteiro that failed.
    detail = models.TextField(_("details"), blank=True)
    raised_at = models.DateTimeField(_("since"))
    seen_at = models.DateTimeField(_("last seen"))
    cleared_at = models.DateTimeField(_("cleared"), null=True)
    was_dismissed = models.BooleanField(default=False)  # Cleared without having been seen to work again.

    class Meta:
        ordering = ["-pk"]
        verbose_name = _("alarm")
        verbose_name_plural = _("alarms")
        constraints = [
            models.UniqueConstraint(fields=["kind", "subject"], condition=Q(cleared_at=None), name="alarm_raised_once")
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} ({self.subject_title})"

    @property
    def subject_title(self) -> str:
        """The subject's name, if the row came through `with_subject_names` and the subject still exists."""
        if self.kind == self.Kind.TOOL:
            return tool_title(self.subject)
        return getattr(self, "subject_name", None) or self.subject

"""Requests for suggested triggers and for a written draft, with their answers."""

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from conversations.models import Inbox
from scenarios.models import Scenario


class Problem(models.TextChoices):
    """Why no model's suggestions are shown, in words that anyone may read."""

    NO_PROVIDER = "no_provider", _("No AI model is set up.")
    KEY_REFUSED = "key_refused", _("The AI service refused our key or our account. Tell whoever looks after Roteiro.")
    REFUSED = "refused", _("The AI service refused the request. Tell whoever looks after Roteiro.")
    BUSY = "busy", _("The AI service is busy or out of order. Try again in a few minutes.")
    UNREACHABLE = "unreachable", _("The AI service could not be reached. Try again in a few minutes.")
    TIMEOUT = "timeout", _("The AI model took too long to answer. Try again in a few minutes.")
    UNUSABLE = "unusable", _("The AI model gave an answer that could not be used. Try again.")
    OVER_BUDGET = "over_budget", _("This inbox has used up today's tokens. Try again tomorrow, or raise its limit.")
    BUG = "bug", _("Something went wrong in Roteiro while it prepared the suggestions. Try again.")


class SuggestionRequest(models.Model):
    """One person's latest, since what they are shown depends on their inboxes. It holds no customer's words."""

    class Stage(models.TextChoices):
        QUEUED = "queued", _("Getting started…")
        ASKING = "asking", _("Reading the scenario…")
        MEASURING = "measuring", _("Trying each suggestion on recent messages…")
        DONE = "done", _("Done")

    scenario = models.ForeignKey(Scenario, models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    inbox = models.ForeignKey(Inbox, models.CASCADE, null=True, related_name="+")  # Gives the language and provider.
    digest = models.CharField(max_length=64)  # Of the draft that it is about.
    stage = models.CharField(max_length=16, choices=Stage, default=Stage.QUEUED)
    result = models.JSONField(default=dict)
    updated_at = models.DateTimeField()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["scenario", "user"], name="one_suggestion_request_each")]

    def __str__(self) -> str:
        return self.get_stage_display()


class DraftRequest(models.Model):
    """One person's latest "Write it for me". It holds their own sentence, and no customer's words."""

    class Stage(models.TextChoices):
        QUEUED = "queued", _("Getting started…")
        WRITING = "writing", _("Writing the draft…")
        DONE = "done", _("Done")

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    inbox = models.ForeignKey(Inbox, models.CASCADE, null=True, related_name="+")  # Gives the provider.
    language = models.CharField(max_length=10)
    sentence = models.TextField()
    tools = models.JSONField(default=list)  # The names of those that the draft may have.
    stage = models.CharField(max_length=16, choices=Stage, default=Stage.QUEUED)
    result = models.JSONField(default=dict)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.get_stage_display()

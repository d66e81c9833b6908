"""Saved conversations with expectations, and their runs."""

from collections.abc import Collection
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.models import Contact, Conversation, Inbox
from plumbing.base_models import Named
from plumbing.fields import TextListField
from scenarios.models import Scenario, ScenarioVersion
from scenarios.models.scenario import validate_tools
from scenarios.text.phrase_match import contains_phrase, phrase_tokens

MOST_MESSAGES = 20


def validate_messages(messages: list[str]) -> None:
    if len(messages) > MOST_MESSAGES:
        text = gettext("There are %(count)d messages; the limit is %(limit)d.")
        raise ValidationError(text, code="too_many", params={"count": len(messages), "limit": MOST_MESSAGES})
    if any(len(message) > settings.MAX_MESSAGE_CHARACTERS for message in messages):
        text = gettext("A message may have at most %(limit)d characters.")
        raise ValidationError(text, code="max_length", params={"limit": settings.MAX_MESSAGE_CHARACTERS})


def validate_phrases(phrases: list[str]) -> None:
    for phrase in phrases:
        if not phrase_tokens(phrase):
            text = gettext("“%(phrase)s” has no word or number to look for.")
            raise ValidationError(text, code="no_words", params={"phrase": phrase})


class Rehearsal(Named):
    class HandsOff(models.TextChoices):
        EITHER = "either", _("It does not matter")
        NEVER = "never", _("No, the bot answers by itself")
        ALWAYS = "always", _("Yes, it calls a person")

    inbox = models.ForeignKey(Inbox, models.CASCADE, verbose_name=_("inbox"), related_name="rehearsals")
    messages = TextListField(
        _("the customer writes"),
        blank=False,
        validators=[validate_messages],
        help_text=_("One message to a line, in order. The bot answers each before the next is sent."),
    )
    customer_name = models.CharField(
        _("customer's name"), max_length=200, blank=True, help_text=_("For instructions that use the name.")
    )
    scenario = models.ForeignKey(
        Scenario,
        models.SET_NULL,
        verbose_name=_("goes to this scenario"),
        null=True,
        blank=True,
        related_name="rehearsals",
        help_text=_("The scenario that answers last."),
    )
    tools = TextListField(_("uses these tools"), validators=[validate_tools])
    says = TextListField(
        _("says this"),
        validators=[validate_phrases],
        help_text=_(
            "One to a line. Keep to a word or a value, such as a price, since the bot's wording varies. "
            "Capitals and accents do not matter."
        ),
    )
    never_says = TextListField(_("never says this"), validators=[validate_phrases], help_text=_("One to a line."))
    hands_off = models.CharField(_("calls a person"), max_length=16, choices=HandsOff, default=HandsOff.EITHER)
    enabled = models.BooleanField(
        _("enabled"), default=True, help_text=_("Switch it off to publish without running this rehearsal.")
    )

    is_private = models.BooleanField(
        _("holds a real customer's words"),
        default=False,
        help_text=_("Keeps it out of exported files. Untick it once you have removed names and other personal data."),
    )
    # Where the words came from, so that erasure and retention can find them.
    said_at = models.DateTimeField(null=True, editable=False)
    source_contact = models.ForeignKey(Contact, models.CASCADE, null=True, editable=False, related_name="rehearsals")
    source_conversation = models.ForeignKey(
        Conversation, models.SET_NULL, null=True, editable=False, related_name="rehearsals"
    )
    updated_at = models.DateTimeField(_("last edited"), auto_now=True)

    class Meta(Named.Meta):
        verbose_name = _("rehearsal")
        verbose_name_plural = _("rehearsals")

    def clean_fields(self, exclude: Collection[str] | None = None) -> None:
        super().clean_fields(exclude)
        if not self.messages and "messages" not in (exclude or ()):  # A list field lets an empty list through.
            raise ValidationError({"messages": gettext("Write at least one message.")})

    def clean(self) -> None:
        super().clean()
        for name in ("messages", "says", "never_says"):  # The form would read a line break as the start of another.
            setattr(self, name, [" ".join(text.split()) for text in getattr(self, name)])
        for phrase in self.never_says:
            if any(contains_phrase(wanted, phrase) for wanted in self.says):
                text = gettext("The bot cannot both say and never say “%(phrase)s”.") % {"phrase": phrase}
                raise ValidationError({"never_says": text})


class RehearsalTrial(models.Model):
    """A trial that holds a rehearsal's words. It may outlast the run that played it."""

    conversation = models.OneToOneField(Conversation, models.CASCADE, primary_key=True, related_name="+")
    rehearsal = models.ForeignKey(Rehearsal, models.CASCADE, related_name="trials")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Trial {self.pk}"


class RehearsalRun(models.Model):
    """Some rehearsals, played together."""

    # These two are set on a run that stands between a draft and its publication.
    scenario = models.ForeignKey(Scenario, models.CASCADE, null=True, related_name="rehearsal_runs")
    conditions = models.CharField(max_length=64, blank=True)  # A digest of what the results depend on.
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    started_at = models.DateTimeField(db_index=True)
    finished_at = models.DateTimeField(null=True)
    published_as = models.OneToOneField(ScenarioVersion, models.SET_NULL, null=True, related_name="rehearsal_run")
    reason = models.TextField(blank=True)  # Why it was published without having passed.
    is_for_proposal = models.BooleanField(default=False, db_default=False)  # It has a `Replay`, until that is replaced.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Rehearsal run {self.pk}"


class Play(models.Model):
    """One trial of a run."""

    class Status(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        PLAYING = "playing", _("Running")
        PASSED = "passed", _("Passed")
        FAILED = "failed", _("Did not pass")
        NOT_RUN = "not_run", _("Could not run")

    OPEN = (Status.WAITING, Status.PLAYING)

    draft = models.ForeignKey(ScenarioVersion, models.CASCADE, null=True, related_name="+")  # With none, what is live.
    is_baseline = models.BooleanField(default=False)  # Played only to be shown beside a draft's replies.
    trial = models.ForeignKey(Conversation, models.SET_NULL, null=True, related_name="+")
    status = models.CharField(max_length=16, choices=Status, default=Status.WAITING)
    obstacle = models.CharField(max_length=32, blank=True)  # Why it could not run.
    error = models.TextField(blank=True)  # The agent's or provider's own words, for administrators.
    tokens = models.PositiveIntegerField(default=0, db_default=0)

    class Meta:
        abstract = True


class RehearsalPlay(Play):
    """One rehearsal played once. It keeps its own record of what was said, since trials are soon forgotten."""

    run = models.ForeignKey(RehearsalRun, models.CASCADE, related_name="plays")
    rehearsal = models.ForeignKey(Rehearsal, models.CASCADE, related_name="plays")
    exchanges: Any = models.JSONField(default=list)  # Of `exchanges.Exchange`.
    checks: Any = models.JSONField(default=list)  # Of `expectations.Expectation`.

    class Meta:
        ordering = ["pk"]
        default_permissions = ()
        indexes = [models.Index(fields=["run"], condition=models.Q(status="playing"), name="rehearsal_playing")]

    def __str__(self) -> str:
        return f"Rehearsal play {self.pk}"

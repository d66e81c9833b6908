import uuid

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.channels.parts import Part, join_wording, part_from_json
from conversations.models.agent import Agent
from conversations.models.conversation import Conversation, TriageReason
from conversations.models.experiment import Arm, Experiment
from conversations.models.prompt import PromptField, ShownKnowledgeField
from conversations.models.real import protect_real
from guardrails.reasons import explain
from guardrails.verdict import Effect
from plumbing.fields import sparse_index
from scenarios.models import Provider, ScenarioVersion
from scenarios.routing.choices import RouteReason
from scenarios.tools.catalogue import tool_title


class Turn(models.Model):
    """One batch of messages and the work of answering it."""

    class Status(models.TextChoices):
        OPEN = "open", _("Being answered")
        ANSWERED = "answered", _("Answered")
        SILENT = "silent", _("Needed no answer")
        ESCALATED = "escalated", _("Passed to a person")
        STALE = "stale", _("Merged with a newer message")
        CANCELLED = "cancelled", _("Stopped by staff")

    uid = models.UUIDField(default=uuid.uuid4, editable=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, verbose_name=_("conversation"), related_name="turns")
    episode = models.PositiveIntegerField()
    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.OPEN)
    triage_reason = models.CharField(_("reason"), max_length=32, choices=TriageReason, blank=True)
    text = models.TextField(_("what the customer wrote"), blank=True)
    speaker = models.ForeignKey(  # Whom it answers, in a group.
        "conversations.Speaker", models.SET_NULL, null=True, related_name="turns", db_index=False
    )
    follows_stale_turn = models.BooleanField(default=False)
    # Empty when the turn went to a person before any agent ran.
    version = models.ForeignKey(
        ScenarioVersion, protect_real, verbose_name=_("scenario version"), null=True, related_name="turns"
    )
    route_reason = models.CharField(_("why this scenario"), max_length=16, choices=RouteReason, blank=True)
    matched = models.JSONField(_("keywords found, or the nearest example"), default=list, blank=True)
    experiment = models.ForeignKey(
        Experiment, models.SET_NULL, verbose_name=_("experiment"), null=True, related_name="turns", db_index=False
    )
    arm = models.CharField(max_length=1, choices=Arm, blank=True)
    agent = models.ForeignKey(
        Agent, models.SET_NULL, verbose_name=_("agent"), null=True, related_name="+", db_index=False
    )
    started_at = models.DateTimeField(_("started"), db_index=True)
    finished_at = models.DateTimeField(_("finished"), null=True)

    class Meta:
        ordering = ["pk"]
        verbose_name = _("turn")
        verbose_name_plural = _("turns")
        constraints = [
            models.UniqueConstraint(fields=["conversation"], condition=Q(status="open"), name="one_open_turn")
        ]
        indexes = [
            models.Index(fields=["conversation", "started_at"], name="turn_in_order"),
            models.Index(fields=["speaker", "id"], condition=Q(speaker__isnull=False), name="turn_by_speaker"),
        ]

    def __str__(self) -> str:
        return gettext("Turn %(number)s") % {"number": self.pk}

    def changes(self) -> "models.QuerySet[ToolCall]":
        """The calls that may have changed something in the world. A failed one may have, too."""
        calls = ToolCall.objects.filter(attempt__turn=self, changes_something=True)
        return calls.exclude(status=ToolCall.Status.REFUSED)


class Attempt(models.Model):
    """One run of the agent inside a turn."""

    class Status(models.TextChoices):
        QUEUED = "queued", _("About to start")
        RUNNING = "running", _("Running")
        DISPATCHED = "dispatched", _("Waiting for the agent")
        ACCEPTED = "accepted", _("Accepted")
        HELD = "held", _("Held")
        DRAFTED = "drafted", _("Written for staff to approve")
        FLAGGED = "flagged", _("Sent despite a finding")
        HANDED_OFF = "handed_off", _("Passed to a person")
        FAILED = "failed", _("Failed")
        STALE = "stale", _("No longer needed")

    OPEN = (Status.QUEUED, Status.RUNNING, Status.DISPATCHED)

    uid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    turn = models.ForeignKey(Turn, models.CASCADE, verbose_name=_("turn"), related_name="attempts", db_index=False)
    number = models.PositiveSmallIntegerField(_("number"))
    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.QUEUED)
    correction = models.TextField(_("correction given to the agent"), blank=True)

    deadline = models.DateTimeField(_("deadline"))
    lease_token = models.UUIDField(null=True, editable=False)  # Of the run whose result counts.
    resumes = models.PositiveSmallIntegerField(_("times resumed"), default=0)
    dispatch_failures = models.PositiveSmallIntegerField(default=0)
    run_id = models.CharField(max_length=100, blank=True, editable=False)  # See `AgentRuntime.run_id`.

    prompt = PromptField(_("prompt as sent"), null=True, blank=True)
    knowledge = ShownKnowledgeField(default=dict, blank=True, editable=False)
    provider = models.ForeignKey(
        Provider, models.SET_NULL, verbose_name=_("model provider"), null=True, related_name="+", db_index=False
    )
    model = models.CharField(_("model"), max_length=200, blank=True)
    input_tokens = models.PositiveIntegerField(_("tokens in"), default=0)
    output_tokens = models.PositiveIntegerField(_("tokens out"), default=0)
    cached_tokens = models.PositiveIntegerField(_("tokens in, from the provider's cache"), default=0)
    reasoning_tokens = models.PositiveIntegerField(_("tokens out, spent on reasoning"), default=0)
    check_model = models.CharField(_("model that checked the reply"), max_length=200, blank=True)
    check_tokens = models.PositiveIntegerField(_("tokens in and out that the check took"), default=0)
    model_calls = models.TextField(blank=True, default="", editable=False)  # See `model_calls.py`.

    reply_type = models.CharField(_("kind of answer"), max_length=16, blank=True)  # Empty until the agent answers.
    reply_text = models.TextField(_("reply"), blank=True)  # What the guards judged: it ends with its parts' words.
    part_data = models.JSONField(null=True, editable=False)
    sources = models.JSONField(_("sources"), default=list, blank=True)
    # Each guard's mode when it judged the reply, since a policy may change. Empty if nothing was judged.
    # For a meaning check that was on and did not run, why not.
    guard_modes = models.JSONField(default=dict, blank=True, editable=False)
    error = models.TextField(_("error"), blank=True)
    # Set when staff send a held or drafted reply, edited or not.
    sent_at = models.DateTimeField(_("sent by staff"), null=True)

    created_at = models.DateTimeField(_("created"))
    started_at = models.DateTimeField(_("started"), null=True)  # Of the latest run.
    finished_at = models.DateTimeField(_("finished"), null=True)

    class Meta:
        ordering = ["pk"]
        verbose_name = _("attempt")
        verbose_name_plural = _("attempts")
        constraints = [models.UniqueConstraint(fields=["turn", "number"], name="attempt_number_unique")]

    def __str__(self) -> str:
        return gettext("Attempt %(number)s") % {"number": self.number}

    @property
    def is_open(self) -> bool:
        return self.status in self.OPEN

    @property
    def parts(self) -> list[Part]:
        return [part_from_json(stored) for stored in self.part_data or ()]

    @property
    def text_before_parts(self) -> str:
        return self.reply_text.removesuffix(join_wording("", self.parts)).rstrip()

    @property
    def objections(self) -> list["Finding"]:
        """The findings that hold a reply, unless the policy sends it anyway."""
        return [finding for finding in self.findings.all() if finding.is_objection]

    @property
    def remarks(self) -> list["Finding"]:
        """The findings that were only recorded."""
        return [finding for finding in self.findings.all() if finding.effect == Effect.NOTE]

    @property
    def wrong_block(self) -> "Finding | None":
        """A finding by which staff have said that the reply should not have been held."""
        return next((finding for finding in self.objections if finding.marked_wrong_at), None)


class Finding(models.Model):
    """A stored `guardrails.verdict.Finding`, about `attempt.reply_text[start:end]`."""

    attempt = models.ForeignKey(Attempt, models.CASCADE, verbose_name=_("attempt"), related_name="findings")
    guard = models.CharField(_("guard"), max_length=32)
    code = models.CharField(max_length=64)
    effect = models.CharField(_("effect"), max_length=16)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    details = models.JSONField(default=dict)
    # Staff's word that the reply was good and should not have been held for this.
    marked_wrong_at = models.DateTimeField(null=True)
    marked_wrong_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", db_index=False
    )

    class Meta:
        ordering = ["pk"]
        verbose_name = _("finding")
        verbose_name_plural = _("findings")
        indexes = [sparse_index("marked_wrong_by", name="finding_marked_by_user")]

    def __str__(self) -> str:
        return explain(self.code, self.details)

    @property
    def is_about_a_status_line(self) -> bool:
        """Such a line came before the attempt's reply, and is kept in the details."""
        return self.effect == Effect.DROP and self.start == self.end == 0 and "line" in self.details

    @property
    def is_objection(self) -> bool:
        return self.effect not in (Effect.NOTE, Effect.HAND_OFF) and not self.is_about_a_status_line


class ToolCall(models.Model):
    """The audit row of one call: stored as `started` before the tool runs, and finished once."""

    class Status(models.TextChoices):
        STARTED = "started", _("Started")
        OK = "ok", _("Succeeded")
        REFUSED = "refused", _("Refused")
        FAILED = "failed", _("Failed")

    attempt = models.ForeignKey(Attempt, models.CASCADE, verbose_name=_("attempt"), related_name="tool_calls")
    conversation = models.ForeignKey(
        Conversation, models.CASCADE, verbose_name=_("conversation"), related_name="tool_calls"
    )
    tool = models.CharField(_("tool"), max_length=200)
    arguments = models.JSONField(_("arguments"), null=True, blank=True)
    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.STARTED)
    result = models.JSONField(_("result"), null=True, blank=True)
    error_code = models.CharField(max_length=32, blank=True)
    error = models.TextField(_("error"), blank=True)
    # The tool's flags as they were, since its definition may change.
    changes_something = models.BooleanField(_("changes something"), default=False)
    echoes_input = models.BooleanField(default=False)
    repeat_of = models.ForeignKey(  # The call whose stored result answered this one.
        "self", models.SET_NULL, verbose_name=_("repeat of"), null=True, related_name="+", db_index=False
    )
    # See `ToolOutput`.
    article_ids = models.JSONField(default=list, blank=True)
    table_ids = models.JSONField(default=list, blank=True)
    holds_until = models.DateField(null=True, blank=True)
    started_at = models.DateTimeField(_("started"), db_index=True)
    duration_ms = models.PositiveIntegerField(_("milliseconds"), null=True)

    class Meta:
        ordering = ["pk"]
        verbose_name = _("tool call")
        verbose_name_plural = _("tool calls")
        indexes = [sparse_index("repeat_of", name="tool_call_repeats")]

    def __str__(self) -> str:
        return tool_title(self.tool)

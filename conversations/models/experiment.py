import uuid
from datetime import timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.models.conversation import Contact
from conversations.models.inbox import Inbox
from conversations.models.label import Label
from plumbing.base_models import Named
from scenarios.models import Scenario, ScenarioVersion

MAX_WEIGHT = 1_000_000


class Arm(models.TextChoices):
    A = "a", "A"
    B = "b", "B"


class Experiment(Named):
    """Splits what routes to one scenario in one inbox. Changed only through `workbench.experiments.control`."""

    class Status(models.TextChoices):
        RUNNING = "running", _("Running")
        PAUSED = "paused", _("Paused: everyone gets A")
        ALL_B = "all_b", _("Everyone gets B")
        ENDED = "ended", _("Ended")
        PROMOTED = "promoted", _("Ended, and B was published")

    class Goal(models.TextChoices):
        NO_PERSON = "no_person", _("Handled without a person")
        LABEL = "label", _("Received a label")

    inbox = models.ForeignKey(Inbox, models.CASCADE, verbose_name=_("inbox"), related_name="experiments")
    scenario_a = models.ForeignKey(Scenario, models.PROTECT, verbose_name="A", related_name="experiments_as_a")
    scenario_b = models.ForeignKey(Scenario, models.PROTECT, verbose_name="B", related_name="experiments_as_b")
    version_a = models.ForeignKey(ScenarioVersion, models.PROTECT, related_name="+", editable=False)
    version_b = models.ForeignKey(ScenarioVersion, models.PROTECT, related_name="+", editable=False)
    weight_a = models.PositiveIntegerField(_("weight of A"), default=50, validators=[MaxValueValidator(MAX_WEIGHT)])
    weight_b = models.PositiveIntegerField(_("weight of B"), default=50, validators=[MaxValueValidator(MAX_WEIGHT)])

    goal = models.CharField(_("goal"), max_length=16, choices=Goal, default=Goal.NO_PERSON)
    goal_label = models.CharField(
        _("label"), max_length=100, blank=True, help_text=_("Such as “booked”, set by staff or by your systems.")
    )
    counts_agent_labels = models.BooleanField(
        _("count the label when the bot itself adds it"),
        default=False,
        help_text=_("Off by default, since a version could then win just by labelling more."),
    )
    outcome_hours = models.PositiveIntegerField(
        _("hours to wait for each customer's outcome"),
        default=24,
        validators=[MinValueValidator(1), MaxValueValidator(30 * 24)],
        help_text=_("A customer is counted this long after their first message in the experiment."),
    )
    smallest_difference = models.PositiveSmallIntegerField(
        _("smallest difference that matters, in percentage points"),
        default=5,
        validators=[MinValueValidator(1), MaxValueValidator(50)],
        help_text=_("Once the difference is surely smaller than this, the answer is “no real difference”."),
    )
    has_safety_stop = models.BooleanField(
        _("safety stop"),
        default=True,
        help_text=_("Stops using a version that clearly calls a person more often, or has more replies held."),
    )

    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.PAUSED, editable=False)
    salt = models.UUIDField(default=uuid.uuid4, editable=False)  # So that two experiments split people differently.
    is_simulated = models.BooleanField(default=False, editable=False)  # The demo's, whose customers are invented.
    created_at = models.DateTimeField(_("created"), editable=False)
    started_at = models.DateTimeField(_("started"), null=True, editable=False)
    ended_at = models.DateTimeField(_("ended"), null=True, editable=False)

    class Meta:
        ordering = ["-pk"]
        verbose_name = _("experiment")
        verbose_name_plural = _("experiments")
        constraints = [
            models.UniqueConstraint(
                fields=["inbox", "scenario_a"], condition=Q(ended_at=None), name="one_experiment_at_a_time"
            )
        ]

    def clean(self) -> None:
        super().clean()
        if self.goal == self.Goal.LABEL and not Label.slugify(self.goal_label or ""):
            raise ValidationError({"goal_label": gettext("This goal needs a label.")})
        if self.goal != self.Goal.LABEL and self.goal_label:
            raise ValidationError({"goal_label": gettext("A label counts only when the goal is “label”.")})
        if self.weight_a == self.weight_b == 0:
            raise ValidationError(gettext("At least one of the weights must be above zero."))

    @property
    def is_running(self) -> bool:
        return self.status == self.Status.RUNNING

    @property
    def versions_in_use(self) -> list[ScenarioVersion]:
        """What its inbox's customers get while it is open."""
        if self.status == self.Status.RUNNING:
            return [self.version_a, self.version_b]
        return [self.version_b if self.status == self.Status.ALL_B else self.version_a]

    @property
    def is_a_published(self) -> bool:
        """False once staff have published other instructions or tools, and kept the experiment."""
        published = self.scenario_a.live_version
        return published is not None and published.tested_content() == self.version_a.tested_content()

    @property
    def share_b(self) -> float:
        return self.weight_b / (self.weight_a + self.weight_b)

    @property
    def outcome_window(self) -> timedelta:
        return timedelta(hours=self.outcome_hours)


class ExperimentChange(models.Model):
    """One line of an experiment's log, with the state that it left."""

    class Action(models.TextChoices):
        CREATED = "created", _("Created")
        STARTED = "started", _("Started")
        PAUSED = "paused", _("Paused")
        SHARES_CHANGED = "shares_changed", _("Shares changed")
        SWITCHED_TO_B = "switched_to_b", _("Everyone switched to B")
        SAFETY_STOP = "safety_stop", _("Safety stop")
        BACK_TO_A = "back_to_a", _("Back to A")
        ENDED = "ended", _("Ended, keeping the published version")
        PROMOTED = "promoted", _("B was published")

    class Harm(models.TextChoices):
        HANDOFFS = "handoffs", _("It called a person clearly more often")
        HELD = "held", _("Clearly more of its replies were held")

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="changes")
    action = models.CharField(max_length=16, choices=Action)
    harm = models.CharField(max_length=16, choices=Harm, blank=True)  # Why a safety stop took an arm out of use.
    status = models.CharField(max_length=16, choices=Experiment.Status)
    share_b = models.FloatField()
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    via = models.CharField(max_length=16, blank=True)  # As in a scenario's history.
    at = models.DateTimeField()

    class Meta:
        ordering = ["pk"]
        default_permissions = ()

    def __str__(self) -> str:
        return self.get_action_display()


class Assignment(models.Model):
    """One contact's arm, and what came of it. The outcome is stored, so it outlives retention and erasure."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="assignments", db_index=False)
    contact = models.ForeignKey(Contact, models.SET_NULL, null=True, related_name="assignments")
    arm = models.CharField(max_length=1, choices=Arm)
    share_b = models.FloatField()  # The chance of B that they had. Only people with the same chance are compared.
    assigned_at = models.DateTimeField()
    has_goal_label = models.BooleanField(default=False)

    # Their first minutes, which the safety stop reads. Null if the split was interrupted during those.
    is_checked = models.BooleanField(default=False)
    handed_off_early = models.BooleanField(null=True)
    held_early = models.BooleanField(null=True)

    # Their whole outcome window. Null if the split was interrupted during it.
    is_settled = models.BooleanField(default=False)
    succeeded = models.BooleanField(null=True)
    handed_off = models.BooleanField(null=True)
    held = models.BooleanField(null=True)
    reply_seconds = models.FloatField(null=True)  # Their mean, from the start of a turn to its answer.
    tokens = models.PositiveIntegerField(null=True)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["experiment", "contact"], name="assigned_once")]
        indexes = [
            models.Index(
                fields=["experiment", "assigned_at"], condition=Q(is_checked=False), name="assignment_unchecked"
            ),
            models.Index(
                fields=["experiment", "assigned_at"], condition=Q(is_settled=False), name="assignment_unsettled"
            ),
        ]

    def __str__(self) -> str:
        return f"Assignment {self.pk}"

"""A proposed change to an article or a scenario. It changes nothing until someone accepts it."""

from dataclasses import asdict

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from conversations.models import Inbox, Turn
from scenarios.models import Scenario
from workbench.improvements.changes import ArticleChange, Change


class Proposal(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued", _("Getting started…")
        WRITING = "writing", _("Writing the proposal…")
        READY = "ready", pgettext_lazy("proposal", "Ready to try")
        EMPTY = "empty", _("Nothing to propose")  # `problem` or `notes` says why.
        ACCEPTED = "accepted", pgettext_lazy("proposal", "Accepted")
        DISCARDED = "discarded", pgettext_lazy("proposal", "Discarded")

    inbox = models.ForeignKey(Inbox, models.CASCADE, related_name="+")
    cause_key = models.CharField(max_length=200, blank=True)
    wish = models.TextField(blank=True)  # What staff asked for, in their own words.
    asked_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    turns = models.ManyToManyField(Turn, related_name="proposals")  # Removing any of them removes the proposal.

    # Read and write these five through `change`.
    scenario = models.ForeignKey(Scenario, models.CASCADE, null=True, related_name="+")
    fields = models.JSONField(default=dict)
    fields_before = models.JSONField(default=dict)
    article = models.JSONField(default=dict)
    article_before = models.JSONField(default=dict)

    reason = models.TextField(blank=True)  # The model's one sentence.
    notes = models.JSONField(default=list)  # What the checks left out or want staff to look at.
    problem = models.CharField(max_length=32, blank=True)
    detail = models.TextField(blank=True)  # The provider's own words, for administrators.
    model = models.CharField(max_length=200, blank=True)  # Empty if staff wrote it.
    prompt_tokens = models.PositiveIntegerField(default=0)
    completion_tokens = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(db_index=True)
    updated_at = models.DateTimeField()  # When the change last changed. An earlier replay is of another change.

    class Meta:
        default_permissions = ()  # Those of the articles and scenarios apply.

    def __str__(self) -> str:
        return self.get_state_display()

    def get_absolute_url(self) -> str:
        return reverse("workbench:proposal", args=[self.pk])

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens

    @property
    def is_under_way(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.WRITING)

    @property
    def turn_ids(self) -> list[int]:
        return list(self.turns.order_by("pk").values_list("pk", flat=True))

    @property
    def change(self) -> Change:
        after, before = (ArticleChange.from_json(one) if one else None for one in (self.article, self.article_before))
        return Change(after, self.scenario_id if self.fields else None, self.fields, before, self.fields_before)

    @change.setter
    def change(self, change: Change) -> None:
        self.article, self.article_before = (
            asdict(one) if one else {} for one in (change.article, change.article_before)
        )
        self.fields, self.fields_before = dict(change.fields), dict(change.fields_before)
        self.scenario_id = change.scenario_id or self.scenario_id

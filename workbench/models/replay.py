"""The trial of a proposal: real turns and rehearsals, played against the proposed change."""

from typing import Any

from django.db import models

from conversations.models import Turn
from workbench.models.proposal import Proposal
from workbench.models.rehearsal import Play, RehearsalRun


class Replay(models.Model):
    """A proposal's latest run."""

    proposal = models.OneToOneField(Proposal, models.CASCADE, related_name="+")
    run = models.OneToOneField(RehearsalRun, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64)  # Of the change, and of what it changes.
    article: Any = models.JSONField(null=True)  # As `Trial.article`.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Replay {self.pk}"


class TurnPlay(Play):
    """One real turn played again. Its trial is deleted as it finishes, so only the bot's new reply is kept."""

    run = models.ForeignKey(RehearsalRun, models.CASCADE, related_name="turn_plays")
    turn = models.ForeignKey(Turn, models.CASCADE, related_name="plays")
    went_well = models.BooleanField(default=False)  # Or it is one of those behind the proposal.
    outcome: Any = models.JSONField(default=dict)  # A `turn_replay.Outcome`.

    class Meta:
        ordering = ["pk"]
        default_permissions = ()
        indexes = [models.Index(fields=["run"], condition=models.Q(status="playing"), name="turn_playing")]

    def __str__(self) -> str:
        return f"Turn play {self.pk}"

from django.conf import settings
from django.db import models

from conversations.models.conversation import Conversation
from scenarios.models import ScenarioVersion


class Trial(models.Model):
    """The settings of a conversation that staff play. It runs on the real engine, but is not delivered or counted."""

    conversation = models.OneToOneField(Conversation, models.CASCADE, primary_key=True, related_name="trial")
    # Stands in for its scenario's live version. With none, the trial meets what customers meet.
    draft = models.ForeignKey(ScenarioVersion, models.SET_NULL, null=True, related_name="+")
    skips_routing = models.BooleanField(default=False)  # The draft answers whatever is said.
    may_change_things = models.BooleanField(default=False)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Trial {self.pk}"

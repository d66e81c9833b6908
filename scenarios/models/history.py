from typing import Any

from django.conf import settings
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from plumbing.access import display_name
from scenarios.models.scenario import Scenario, ScenarioVersion


class ScenarioChange(models.Model):
    """One line of a scenario's history."""

    class Kind(models.TextChoices):
        CREATED = "created", _("Created")
        CLONED = "cloned", _("Created as a copy")
        EDITED = "edited", _("Draft edited")
        PUBLISHED = "published", _("Published")
        RESTORED = "restored", _("Earlier version restored")
        SET_ASIDE = "set_aside", _("Unpublished draft set aside")
        BROUGHT_BACK = "brought_back", _("Earlier draft brought back")
        ENABLED = "enabled", _("Switched on")
        DISABLED = "disabled", _("Switched off")
        MOVED = "moved", _("Inboxes changed")

    class Via(models.TextChoices):
        API = "api", _("A program, through the API")
        FILE = "file", _("A configuration file")

    scenario = models.ForeignKey(Scenario, models.CASCADE, related_name="changes")
    kind = models.CharField(max_length=16, choices=Kind)
    made_at = models.DateTimeField()
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    via = models.CharField(max_length=16, choices=Via, blank=True)
    note = models.TextField(blank=True)
    version = models.ForeignKey(ScenarioVersion, models.CASCADE, null=True, related_name="+")
    content = models.JSONField(default=dict)  # All of it, as this change left it. Empty if the change was to no text.
    earlier = models.JSONField(default=dict)  # What the fields that changed held before.

    class Meta:
        ordering = ["-pk"]
        default_permissions = ()  # It is read with its scenario.

    def __str__(self) -> str:
        return self.get_kind_display()

    @property
    def author(self) -> str:
        if self.by:
            return display_name(self.by)
        return self.get_via_display() or gettext("Author unknown")

    @property
    def holds_a_draft(self) -> bool:
        return bool(self.content) and self.version_id is None

    @property
    def field_labels(self) -> list[Any]:
        return [field.verbose_name for field in Scenario._meta.fields if field.attname in self.earlier]

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from scenarios.models.knowledge import KnowledgeBase


class KnowledgeChange(models.Model):
    """One edit, deletion or import, with all that it takes to undo it."""

    class Action(models.TextChoices):
        ADDED = "added", _("Added “%(subject)s”")
        EDITED = "edited", _("Edited “%(subject)s”")
        DELETED = "deleted", _("Deleted “%(subject)s”")
        IMPORTED = "imported", _("Imported “%(subject)s”")
        UNDID = "undid", _("Undid a change to “%(subject)s”")

    # It outlives its base, whose deletion can be undone too.
    knowledge_base = models.ForeignKey(
        KnowledgeBase, models.DO_NOTHING, db_constraint=False, null=True, related_name="+"
    )
    action = models.CharField(max_length=16, choices=Action)
    subject = models.CharField(max_length=500)  # A question, or the name of a table, base or file.
    edits = models.JSONField()  # Each is a `scenarios.knowledge.edits.Edit`.
    undoes = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    is_undone = models.BooleanField(default=False)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    made_at = models.DateTimeField()

    class Meta:
        ordering = ["-pk"]
        default_permissions = ()  # Those of the articles and tables apply.

    def __str__(self) -> str:
        return self.get_action_display() % {"subject": self.subject}

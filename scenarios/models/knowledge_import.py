import uuid

from django.conf import settings
from django.db import models

from plumbing.models import StoredFile
from scenarios.models.knowledge import KnowledgeBase, KnowledgeSource


class KnowledgeImport(models.Model):
    """A file or an address that is being read, or whose preview awaits confirmation."""

    class Status(models.TextChoices):
        READING = "reading"
        READ = "read"
        FAILED = "failed"

    batch = models.UUIDField(default=uuid.uuid4, db_index=True)  # Those sent together are previewed together.
    knowledge_base = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="+")
    # It has the name and the address, and comes into use unless the import replaces an older source.
    source = models.ForeignKey(KnowledgeSource, models.CASCADE, related_name="imports")
    keep_in_step = models.BooleanField(default=False)
    file = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="+")
    language = models.CharField(max_length=16)  # The author's, for messages.
    status = models.CharField(max_length=16, choices=Status, default=Status.READING)
    tries = models.PositiveSmallIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)  # Of pages. 0 until it is known.
    error = models.TextField(blank=True)
    pages = models.JSONField(default=list)  # Each is a `Page`, without the secret parts of its address.
    choices = models.JSONField(default=dict)  # What staff have answered in the preview.
    # Of one that came by the API, and has no preview. See `scenarios.knowledge.importing.unattended`.
    options = models.JSONField(null=True)
    result = models.JSONField(null=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    started_at = models.DateTimeField()

    class Meta:
        ordering = ["pk"]
        default_permissions = ()  # Those of the articles and tables apply.

    def __str__(self) -> str:
        return self.source.name

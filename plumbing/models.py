import uuid
from typing import Any

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from plumbing.fields import EncryptedField
from plumbing.scopes import every_scope, validate_scopes


class Job(models.Model):
    """Work to do about one row. A job runs in one place at a time, and is deleted when nothing more is due."""

    kind = models.CharField(max_length=32)
    subject_id = models.BigIntegerField()
    group = models.CharField(max_length=64)  # Groups share a lane's threads fairly. See `schedule`.
    due_at = models.DateTimeField(null=True)  # Emptied by a claim, so a value on a leased job means "run again".
    lease_token = models.UUIDField(null=True)
    leased_until = models.DateTimeField(null=True)
    crashes = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "subject_id"], name="job_one_per_subject")]
        indexes = [
            models.Index(fields=["due_at"], name="job_due"),
            models.Index(fields=["group", "due_at"], name="job_due_in_group", condition=Q(leased_until=None)),
            models.Index(fields=["leased_until"], name="job_leased", condition=Q(leased_until__isnull=False)),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.subject_id}"


class Worker(models.Model):
    """A process that runs jobs, and when it last showed signs of life."""

    name = models.CharField(max_length=300)
    lanes = models.JSONField(default=list)
    started_at = models.DateTimeField()
    seen_at = models.DateTimeField()
    recovered_at = models.DateTimeField(null=True)  # From being frozen, or cut off from the database.

    def __str__(self) -> str:
        return self.name


class ClockReading(models.Model):
    """The only row says what the clock last showed to a running process. See `plumbing.clock`."""

    read_at = models.DateTimeField()
    jumps = models.JSONField(default=list)  # Forward ones, oldest first: [seconds skipped, seconds run since].

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.read_at.isoformat()


class OrphanedRow(models.Model):
    """Reserves an unused scenario, knowledge base or the like for its last inbox. Others' staff do not see it."""

    model = models.CharField(max_length=100)  # Its label, in lower case.
    row_id = models.BigIntegerField()
    inbox_id = models.BigIntegerField(null=True)  # The last to use it. None if that was deleted, or there was none.

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["model", "row_id"], name="orphaned_row")]

    def __str__(self) -> str:
        return f"{self.model} {self.row_id}"


class KeyRotation(models.Model):
    """One change of the secret key."""

    began_at = models.DateTimeField()
    lasting_key = EncryptedField()  # The same in every row. See `plumbing.key_rotation`.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.began_at.isoformat()


class ApiKey(models.Model):
    """Only a digest is stored: the key itself is shown once."""

    name = models.CharField(_("name"), max_length=100)
    prefix = models.CharField(_("starts with"), max_length=16, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    scopes = models.JSONField(_("what it may do"), default=every_scope, validators=[validate_scopes])
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    revoked_at = models.DateTimeField(_("revoked"), null=True, blank=True, editable=False)

    class Meta:
        verbose_name = _("API key")
        verbose_name_plural = _("API keys")

    def __str__(self) -> str:
        return self.name


class StoredFile(models.Model):
    """A file whose bytes are in the default storage. It is deleted once no row has a foreign key to it."""

    uid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    name = models.CharField(max_length=200)  # Its ending agrees with `media_type`.
    media_type = models.CharField(max_length=100)  # Detected from the bytes.
    size = models.PositiveBigIntegerField()
    storage_id = models.UUIDField()  # See `plumbing.file_storage`.
    source = models.CharField(
        max_length=32, blank=True, default=""
    )  # Whose quota it counts against. Empty for our own.
    created_at = models.DateTimeField()

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["source", "created_at"], name="stored_file_by_source")]

    def __str__(self) -> str:
        return self.name

    @property
    def kind(self) -> str:
        """One of "image", "audio", "video" and "document"."""
        family = self.media_type.partition("/")[0]
        return family if family in ("image", "audio", "video") else "document"

    def as_attachment(self, caption: str = "") -> dict[str, Any]:
        """The file as it appears in `Message.attachments`."""
        described = {"name": self.name, "media_type": self.media_type, "size": self.size}
        return {"type": self.kind, "file": str(self.uid), **described, **({"caption": caption} if caption else {})}

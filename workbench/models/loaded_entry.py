from django.db import models


class LoadedEntry(models.Model):
    """What `roteiro load` last wrote to one entry, so that the next load can tell what staff have edited since."""

    section = models.CharField(max_length=64)  # The demo keeps records of its own, under a prefix.
    slug = models.CharField(max_length=64)
    # A keyed digest for each key that is not at its default. Never a value, since some values are secrets.
    fingerprint = models.JSONField(default=dict)
    # The URLs that came from `${VAR}`, as the file spelled them.
    templates = models.JSONField(default=dict)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["section", "slug"], name="loaded_entry_unique")]

    def __str__(self) -> str:
        return f"{self.section} {self.slug}"

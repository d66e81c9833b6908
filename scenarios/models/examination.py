import hashlib
import json

from django.db import models

from scenarios.models.provider import Provider

_MISTAKES_ALLOWED = 1


class Examination(models.Model):
    """How a provider's model did at checking replies in one language."""

    provider = models.ForeignKey(Provider, models.CASCADE, related_name="examinations", db_index=False)
    language = models.CharField(max_length=10)
    digest = models.CharField(max_length=64)  # Of the model that was examined. Another needs a new one.
    marks = models.JSONField(default=list)  # For each question, whether it was right; null if it has yet to answer.
    error = models.TextField(blank=True)  # Why the latest sitting could not be finished.

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["provider", "language"], name="examination_unique")]

    def __str__(self) -> str:
        return f"{self.provider_id} {self.language}"

    @property
    def total(self) -> int:
        return len(self.marks)

    @property
    def right(self) -> int | None:
        """None until it has answered every question."""
        return None if None in self.marks else sum(self.marks)

    @property
    def has_passed(self) -> bool:
        return self.right is not None and self.right >= self.total - _MISTAKES_ALLOWED


def model_digest(provider: Provider) -> str:
    settings = [provider.base_url, provider.model, provider.temperature, provider.extra_parameters]
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()

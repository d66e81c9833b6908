from django.db import models

from scenarios.models.provider import Provider


class Embedding(models.Model):
    """The vector of an article, a row or an example. It can always be made again."""

    provider = models.ForeignKey(Provider, models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=32)  # Of the address, the model and the text.
    vector = models.TextField()  # Half-precision floats, in Base64, since backups hold only text.

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["provider", "digest"], name="embedding_unique")]

    def __str__(self) -> str:
        return self.digest

"""What staff keep in a knowledge base for the bot to send by its title: files and places."""

from pathlib import PurePath
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext_lazy as _

from plumbing.models import StoredFile
from scenarios.knowledge.coordinates import parse_coordinates
from scenarios.knowledge.table_rows import normalize_name
from scenarios.models.knowledge import KnowledgeBase, KnowledgeChange

LONGEST_TITLE = 100


class Sendable(models.Model):
    knowledge_base: Any
    knowledge_base_id: int

    title = models.CharField(_("title"), max_length=LONGEST_TITLE, help_text=_("Customers may see it."))
    description = models.TextField(
        _("description"),
        max_length=500,
        blank=True,
        help_text=_("What it is, and when to send it. The bot reads this, and may repeat it to customers."),
    )

    class Meta:
        abstract = True
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.title

    def clean(self) -> None:
        self.title, self.description = " ".join(self.title.split()), self.description.replace("\r\n", "\n")
        if self.has_namesake():
            raise ValidationError({"title": _("This title is already in use in this knowledge base.")})

    def has_namesake(self) -> bool:
        rows: Any = type(self)._default_manager
        others = rows.filter(knowledge_base=self.knowledge_base_id or 0).exclude(pk=self.pk or 0)
        return normalize_name(self.title) in map(normalize_name, others.values_list("title", flat=True))


class KnowledgeFile(Sendable):
    knowledge_base = models.ForeignKey(
        KnowledgeBase, models.CASCADE, verbose_name=_("knowledge base"), related_name="files"
    )
    file = models.ForeignKey(StoredFile, models.PROTECT, verbose_name=_("file"), related_name="+")

    class Meta(Sendable.Meta):
        verbose_name = _("file")
        verbose_name_plural = _("files")

    @property
    def shown_name(self) -> str:
        """What customers see, in place of a name such as "IMG_2041.jpg"."""
        return self.title.replace("/", "-") + PurePath(self.file.name).suffix


def validate_position(position: str) -> None:
    if parse_coordinates(position) is None:
        raise ValidationError(
            _(
                "There are no coordinates in this. In Google Maps, press and hold on the place, then copy the two "
                "numbers that appear, such as -22.7392, -45.5917. A short link does not hold them."
            )
        )


class Place(Sendable):
    knowledge_base = models.ForeignKey(
        KnowledgeBase, models.CASCADE, verbose_name=_("knowledge base"), related_name="places"
    )
    address = models.CharField(_("street address"), max_length=300, blank=True)
    position = models.CharField(
        _("position on the map"),
        max_length=2000,
        validators=[validate_position],
        help_text=_("In Google Maps, press and hold on the place, then copy the two numbers that appear."),
    )

    class Meta(Sendable.Meta):
        verbose_name = _("place")
        verbose_name_plural = _("places")

    @property
    def coordinates(self) -> tuple[float, float]:
        coordinates = parse_coordinates(self.position)
        assert coordinates is not None, "The position was validated"
        return coordinates


class KnowledgeChangeFile(models.Model):
    """Keeps a stored file for as long as a change that names it can be undone."""

    change = models.ForeignKey(KnowledgeChange, models.CASCADE, related_name="+")
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.change_id} {self.file_id}"

"""Abstract models for everything that staff name and that programs find by slug."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from plumbing.text import WIRE_NAME_LENGTH, fold, wire_name


class Slugged(models.Model):
    """Subclasses declare `name`, from which a missing slug is made."""

    slug = models.SlugField(
        _("short name"),
        max_length=WIRE_NAME_LENGTH,
        unique=True,
        blank=True,
        help_text=_("Used in addresses and by programs. Leave it empty to have it made from the name."),
    )

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return getattr(self, "name", "") or self.slug

    def clean(self) -> None:
        super().clean()
        if not self.slug and str(self):
            self.slug = self._free_slug(wire_name("-".join(fold(str(self)).split())))

    def _free_slug(self, wanted: str) -> str:
        slug, number = wanted, 1
        while type(self)._default_manager.filter(slug=slug).exclude(pk=self.pk).exists():
            number += 1
            slug = f"{wanted[: WIRE_NAME_LENGTH - len(str(number)) - 1]}-{number}"
        return slug


class Named(Slugged):
    name = models.CharField(_("name"), max_length=200)

    class Meta:
        abstract = True
        ordering = ["name"]

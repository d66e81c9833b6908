from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext_lazy as _

from scenarios.knowledge.periods import ALWAYS, Period

ENDS_BEFORE_IT_STARTS = _("The last day comes before the first.")


class Dated(models.Model):
    valid_from = models.DateField(_("valid from"), null=True, blank=True)
    valid_until = models.DateField(_("valid until"), null=True, blank=True)

    class Meta:
        abstract = True

    @property
    def period(self) -> Period:
        return Period(self.valid_from, self.valid_until) if self.valid_from or self.valid_until else ALWAYS

    def clean(self) -> None:
        if self.period.is_backwards:
            raise ValidationError({"valid_until": ENDS_BEFORE_IT_STARTS})

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from plumbing.base_models import Named
from plumbing.fields import EncryptedUrlField, TextListField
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


class KnowledgeBase(Named):
    class Meta(Named.Meta):
        verbose_name = _("knowledge base")
        verbose_name_plural = _("knowledge bases")


class SourceQuerySet(models.QuerySet["KnowledgeSource"]):
    def in_use(self) -> "SourceQuerySet":
        return self.filter(is_in_use=True, knowledge_base__in=KnowledgeBase.objects.all())

    def failing(self) -> "SourceQuerySet":
        return self.in_use().filter(keep_in_step=True).exclude(error="")


class KnowledgeSource(models.Model):
    """A file, a pasted text or an address from which articles and tables were taken.

    The row is there before its first import is confirmed, and after its removal for as long as that can be undone. So
    a stored change refers to it and holds no copy of its address, which may be a secret.
    """

    knowledge_base = models.ForeignKey(
        KnowledgeBase, models.DO_NOTHING, db_constraint=False, related_name="sources", editable=False
    )
    name = models.CharField(_("name"), max_length=255)  # Never with the secret parts of an address.
    url = EncryptedUrlField(_("address"), max_length=2000, blank=True, default="")
    keep_in_step = models.BooleanField(_("keep in step daily"), default=False)
    is_in_use = models.BooleanField(default=False, editable=False)
    # By each piece's key, the digests of what was last taken. See `scenarios.knowledge.importing.pieces`.
    pieces = models.JSONField(default=dict, editable=False)
    choices = models.JSONField(default=dict, editable=False)  # Where staff corrected how its tables are read.
    checked_at = models.DateTimeField(null=True, editable=False)  # When it was last read, well or not.
    # Of what was last accepted from it. An Undo leaves this, so the daily update does not redo the same change.
    content_digest = models.CharField(max_length=64, blank=True, default="", editable=False)
    error = models.TextField(blank=True, default="", editable=False)  # Why that reading changed nothing.

    objects = SourceQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        default_permissions = ()  # Those of the articles and tables apply.
        verbose_name = _("source")
        verbose_name_plural = _("sources")

    def __str__(self) -> str:
        return self.name


class Sourced(models.Model):
    """What an imported article or table remembers of where it came from."""

    source = models.ForeignKey(KnowledgeSource, models.SET_NULL, null=True, blank=True, editable=False)
    source_key = models.CharField(max_length=32, blank=True, default="", db_default="", editable=False)
    # A page's number, or a web page's address without its secret parts.
    source_place = models.CharField(max_length=500, blank=True, default="", db_default="", editable=False)

    class Meta:
        abstract = True

    @property
    def origin(self) -> str:
        """For staff: "prices.pdf, page 2". Empty for what they typed themselves."""
        return describe_place(self.source.name, self.source_place) if self.source else ""


def describe_place(source_name: str, place: str) -> str:
    if place.isdecimal():
        return gettext("%(source)s, page %(page)s") % {"source": source_name, "page": place}
    return place or source_name


class Article(Dated, Sourced):
    knowledge_base = models.ForeignKey(
        KnowledgeBase, models.CASCADE, verbose_name=_("knowledge base"), related_name="articles"
    )
    question = models.CharField(_("question"), max_length=500, help_text=_("As a customer would ask it."))
    answer = models.TextField(
        _("answer"), max_length=20_000, help_text=_("The bot may send this to customers word for word.")
    )
    phrasings = TextListField(_("other ways to ask"), help_text=_("One to a line. They help the bot find this answer."))
    # Search indexes and the freshness of evidence depend on this, so edit articles with `save`, never `update`.
    updated_at = models.DateTimeField(_("last edited"), auto_now=True)

    class Meta:
        ordering = ["pk"]
        verbose_name = _("article")
        verbose_name_plural = _("articles")

    def __str__(self) -> str:
        return self.question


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
    sources = models.ManyToManyField(KnowledgeSource, related_name="changes")  # Kept while it can be undone.
    undoes = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    is_undone = models.BooleanField(default=False)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    made_at = models.DateTimeField()

    class Meta:
        ordering = ["-pk"]
        default_permissions = ()  # Those of the articles and tables apply.

    def __str__(self) -> str:
        return self.get_action_display() % {"subject": self.subject}

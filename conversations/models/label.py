import hashlib

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from taggit.models import ItemBase, TagBase

from plumbing.text import fold

# Programs know Roteiro's own labels by these names. Like any label, each reads in the language of its inbox.
OWN_LABEL_TITLES = {
    "triagem_humana": "Precisa de atendente",
    "human_triage": "Needs a person",
    "revisar_resposta": "Revisar resposta",
    "review_reply": "Review the reply",
}


def label_title(name: str) -> str:
    """A label as staff read it. Agents and other systems join words with underscores."""
    return OWN_LABEL_TITLES.get(name) or name.replace("_", " ").strip() or name


class Label(TagBase):
    """Labels only describe a conversation. Its state alone decides what the bot does."""

    class Colour(models.TextChoices):
        """A fixed palette, so that every label can be read in light and in dark. `labels.css` has the shades."""

        GREY = "grey", _("Grey")
        RED = "red", _("Red")
        ORANGE = "orange", _("Orange")
        YELLOW = "yellow", _("Yellow")
        GREEN = "green", _("Green")
        TEAL = "teal", _("Turquoise")
        BLUE = "blue", _("Blue")
        PURPLE = "purple", _("Purple")
        PINK = "pink", _("Pink")

    colour = models.CharField(_("colour"), max_length=16, choices=Colour, default=Colour.GREY)
    description = models.CharField(
        _("description"), max_length=200, blank=True, help_text=_("Tell your colleagues when to use it.")
    )
    is_goal = models.BooleanField(
        _("it is a goal"),
        default=False,
        help_text=_("Such as “booked” or “sold”. The home page and the weekly e-mail count who gets it."),
    )

    class Meta:
        ordering = ["slug"]
        verbose_name = _("label")
        verbose_name_plural = _("labels")

    def __str__(self) -> str:
        return label_title(self.name)

    def clean(self) -> None:
        self.slug = self.slugify(self.name)
        if self.name and not self.slug:  # Only invisible characters.
            raise ValidationError({"name": gettext("A label needs from 1 to %(limit)d characters.") % {"limit": 100}})
        if twin := Label.objects.filter(slug=self.slug).exclude(pk=self.pk).first():
            raise ValidationError({"name": gettext("This is the same label as “%(name)s”.") % {"name": twin.name}})

    @staticmethod
    def slugify(tag: str, i: int | None = None) -> str:
        """The slug is unique, so names that differ only by case or accents are one label."""
        key = " ".join(fold(tag).split())
        return key if len(key) <= 100 else hashlib.sha256(key.encode()).hexdigest()


class ConversationLabel(ItemBase):
    """A direct foreign key: taggit's generic relation is several times slower to filter by."""

    class Source(models.TextChoices):
        STAFF = "staff", _("Staff")
        AGENT = "agent", _("The bot")
        TOOL = "tool", _("A tool")
        GUARD = "guard", _("A check")
        API = "api", _("The API")
        SYSTEM = "system", _("Roteiro")

    content_object = models.ForeignKey(
        "conversations.Conversation", models.CASCADE, related_name="labellings", db_index=False
    )
    tag = models.ForeignKey(Label, models.CASCADE, verbose_name=_("label"), related_name="labellings", db_index=False)
    source = models.CharField(_("set by"), max_length=16, choices=Source, default=Source.STAFF)
    created_at = models.DateTimeField(_("added"), auto_now_add=True, db_index=True)

    class Meta:
        verbose_name = _("label on a conversation")
        verbose_name_plural = _("labels on conversations")
        constraints = [models.UniqueConstraint(fields=["content_object", "tag"], name="label_once_per_conversation")]
        indexes = [models.Index(fields=["tag", "content_object"], name="label_conversations")]

from django.db import models
from django.utils.translation import gettext_lazy as _

from plumbing.base_models import Named
from plumbing.fields import TextListField
from scenarios.models.dated import Dated


class KnowledgeBase(Named):
    class Meta(Named.Meta):
        verbose_name = _("knowledge base")
        verbose_name_plural = _("knowledge bases")


class Article(Dated):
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

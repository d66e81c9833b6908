"""Test connection's word on whether a model may check replies."""

from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.checking.checkers import examination_of
from conversations.checking.examining import examine, schedule_examinations
from conversations.models import Inbox
from plumbing.checks import Check, Level
from plumbing.web_threads import replaced_web_thread
from scenarios.models import Provider


def check_examination(provider: Provider, language: str) -> list[Check]:
    """A model that has not passed sits it again now. Failing is only a warning, since the bot still answers."""
    sat = examination_of(provider, language)
    if sat is None or not sat.has_passed:
        with replaced_web_thread(f"examination:{provider.pk}"):
            sat = examine(provider, language)
    facts = {"model": provider.model, "language": Inbox.Language(language).label, "total": sat.total}
    if sat.right is None:
        schedule_examinations(now=timezone.now())
        text = _("%(model)s could not finish the examination for checking replies (%(language)s).")
        return [Check(Level.WARNING, text % facts, sat.error)]
    if sat.has_passed:
        text = _("%(model)s passed the examination for checking replies (%(language)s): %(right)d of %(total)d.")
        return [Check(Level.OK, text % (facts | {"right": sat.right}))]
    text = _(
        "%(model)s failed the examination for checking replies (%(language)s): %(right)d of %(total)d. The bot still "
        "answers, but only values are checked. Choose a more capable model to check, on the agent's page."
    )
    return [Check(Level.WARNING, text % (facts | {"right": sat.right}))]

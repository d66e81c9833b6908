"""The article that tells customers an inbox's business hours. It follows the hours until staff rewrite its answer."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import groupby
from typing import Any

from django.utils import translation
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext as _

from conversations.hours.notation import DAY_MINUTES, DAYS, OpeningPeriod, parse_periods
from conversations.models import Inbox
from scenarios.knowledge.editing import delete_knowledge, save_article
from scenarios.knowledge.search import Entry, SearchIndex
from scenarios.models import Article, KnowledgeBase


def hours_question(inbox: Inbox) -> str:
    with translation.override(inbox.locale):
        return _("What are your opening hours?")


def add_hours_article(inbox: Inbox, base: KnowledgeBase, *, author: Any, now: datetime) -> None:
    """An inbox with no hours gets none: that says only that someone always answers."""
    if not inbox.business_hours:
        return
    with translation.override(inbox.locale):
        article = Article(
            knowledge_base=base,
            question=hours_question(inbox),
            answer=describe_week(inbox.business_hours),
            phrasings=[_("What time do you open?"), _("What time do you close?"), _("Which days are you open?")],
        )
    save_article(article, author=author, now=now)


def update_hours_article(inbox: Inbox, earlier: Mapping[str, str], *, author: Any, now: datetime) -> None:
    """Rewrite the article that states the `earlier` hours, or delete it if the inbox now has none."""
    with translation.override(inbox.locale):
        old, new = describe_week(earlier), describe_week(inbox.business_hours)
    for article in Article.objects.filter(knowledge_base__inboxes=inbox, answer=old):
        if inbox.business_hours:
            article.answer = new
            save_article(article, author=author, now=now)
        else:
            delete_knowledge(article, author=author, now=now)


def withdraw_hours_article(inbox: Inbox, base: KnowledgeBase, *, author: Any, now: datetime) -> Article | None:
    """Delete it if an imported article answers its question, since the older would hide that one. Returns that one."""
    own = find_hours_article(inbox, base)
    if own and (successor := find_successor(own, list(base.articles.exclude(source=None)), inbox.language)):
        delete_knowledge(own, author=author, now=now)
        return successor
    return None


def find_hours_article(inbox: Inbox, base: KnowledgeBase) -> Article | None:
    with translation.override(inbox.locale):
        return base.articles.filter(source=None, answer=describe_week(inbox.business_hours)).first()


def find_successor(own: Article, articles: Sequence[Article], language: str) -> Article | None:
    """The one of `articles`, saved or not, that answers the question of `own`."""
    entries = [Entry(number, row.question, row.answer, row.phrasings) for number, row in enumerate(articles)]
    found = SearchIndex(entries, language).search(own.question, 1)
    return articles[found[0].id] if found else None


def describe_week(week: Mapping[str, str]) -> str:
    """A line for each run of days with the same hours, such as "Monday to Friday: from 09:00 to 18:00."."""
    lines = []
    for hours, run in groupby(range(len(DAYS)), lambda number: week.get(DAYS[number], "")):
        first, *rest = (str(WEEKDAYS[number]) for number in run)
        wording = _("%(first)s and %(last)s") if len(rest) == 1 else _("%(first)s to %(last)s")
        days = wording % {"first": first, "last": _within_sentence(rest[-1])} if rest else first
        periods = ", ".join(map(_describe_period, parse_periods(hours))) or _("Closed").lower()
        lines.append(f"{days[:1].upper()}{days[1:]}: {periods}.")
    return "\n".join(lines)


def _within_sentence(day: str) -> str:
    return day if translation.get_language() == Inbox.Language.ENGLISH else day.lower()


def _describe_period(period: OpeningPeriod) -> str:
    if period == OpeningPeriod(0, DAY_MINUTES):
        return _("Open all day").lower()
    opens, closes = str(period).split("-")
    return _("from %(opens)s to %(closes)s") % {"opens": opens, "closes": closes}

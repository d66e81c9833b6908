"""Puts an answer, or new wordings of its question, into an inbox's knowledge."""

from collections.abc import Sequence
from datetime import datetime

from django.contrib.auth.models import User
from django.db.models import QuerySet
from rapidfuzz import fuzz

from conversations.models import Inbox
from conversations.tools.builtin import look_up
from plumbing.database import write_transaction
from plumbing.text import fold
from scenarios.knowledge.changes import lock_bases
from scenarios.knowledge.editing import save_article
from scenarios.knowledge.search import Entry, SearchIndex
from scenarios.knowledge.search.gist import gist_of
from scenarios.knowledge.table_rows import normalize_name
from scenarios.models import Article, KnowledgeBase, KnowledgeChange

TO_MAKE_A_BASE = ("scenarios.add_knowledgebase", "conversations.change_inbox")

_MOST_SIMILAR = 3
_SAME_ANSWER = 85  # Out of 100.


def articles_of(inbox: Inbox) -> QuerySet[Article]:
    return Article.objects.filter(knowledge_base__in=inbox.knowledge.all())


def similar_articles(inbox: Inbox, question: str, answer: str, *, now: datetime) -> list[Article]:
    """The articles that the question already finds, or whose question or answer is much the same."""
    found = look_up(inbox, question, now=now).article_ids
    gist, said = gist_of(question, inbox.language), fold(answer)
    articles = {article.pk: article for article in articles_of(inbox)}
    alike = [
        pk
        for pk, article in articles.items()
        if (said and fuzz.ratio(said, fold(article.answer), score_cutoff=_SAME_ANSWER))
        or gist.is_like(gist_of(article.question, inbox.language))
    ]
    return [articles[pk] for pk in dict.fromkeys([*found, *alike]) if pk in articles][:_MOST_SIMILAR]


def add_answer(
    inbox: Inbox,
    *,
    question: str,
    answer: str,
    wordings: Sequence[str],
    base: KnowledgeBase | None,
    by: User,
    now: datetime,
) -> tuple[Article, KnowledgeChange | None]:
    """Create an article. With no `base`, the inbox gets a new knowledge base."""
    article = Article(question=question, answer=answer)
    article.phrasings = _needed_wordings(inbox, article, wordings)
    with write_transaction():
        article.knowledge_base = base or create_base(inbox)
        return article, save_article(article, author=by, now=now)


def extend_article(
    inbox: Inbox, article: Article, *, wordings: Sequence[str], answer: str | None = None, by: User, now: datetime
) -> tuple[Article, KnowledgeChange | None]:
    """Changes the article as it is now, whoever has edited it meanwhile. With no `answer`, it keeps its own."""
    article.answer = answer or article.answer
    needed = _needed_wordings(inbox, article, wordings)
    with write_transaction():
        lock_bases([article.knowledge_base_id])
        article.refresh_from_db()
        article.answer = answer or article.answer
        article.phrasings = list(dict.fromkeys([*article.phrasings, *needed]))
        return article, save_article(article, author=by, now=now)


def _needed_wordings(inbox: Inbox, article: Article, wordings: Sequence[str]) -> list[str]:
    """The wordings that would not find the article first. No more of a customer's words are kept than needed."""
    known = {normalize_name(text) for text in (article.question, *article.phrasings)}
    if not (fresh := {normalize_name(text): text for text in wordings if normalize_name(text) not in known}):
        return []
    others = list(articles_of(inbox).exclude(pk=article.pk))
    own_id = article.pk or max((other.pk for other in others), default=0) + 1  # The older wins a tie.
    entries = [Entry(row.pk or own_id, row.question, row.answer, row.phrasings) for row in (*others, article)]
    index = SearchIndex(entries, inbox.language)
    return [text for text in fresh.values() if index.search(text, 1) != entries[-1:]]


def create_base(inbox: Inbox) -> KnowledgeBase:
    base = KnowledgeBase(name=inbox.name)
    base.full_clean()
    base.save()
    inbox.knowledge.add(base)
    return base

"""A proposal's change, fitted to the article or scenario as it is now: what a trial meets, and what is saved."""

import hashlib
import json
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from conversations.models import Inbox
from scenarios.knowledge.indexes import UNSAVED_ID
from scenarios.knowledge.search import Entry
from scenarios.models import Article, KnowledgeBase, Scenario
from scenarios.publishing import content_digest
from workbench.improvements.changes import Change, OutOfDate, fit_article, fit_fields
from workbench.models.proposal import Proposal


@dataclass(frozen=True)
class Target:
    """One of `article` and `scenario` is set. Neither has been saved."""

    inbox: Inbox
    change: Change
    digest: str  # It differs once the proposal, or what it changes, has been edited.
    article: Article | None = None
    scenario: Scenario | None = None
    includes_draft: bool = False  # The change fits only the scenario's unpublished draft, so that is tried with it.

    @property
    def base_id(self) -> int | None:
        return self.article.knowledge_base_id if self.article else None

    @property
    def inboxes(self) -> list[Inbox]:
        """Those whose customers would meet the change."""
        if self.scenario:
            return self.scenario.inboxes_using()
        return list(Inbox.objects.filter(knowledge=self.base_id)) if self.base_id else [self.inbox]

    @property
    def trial_article(self) -> dict[str, Any] | None:
        if (article := self.article) is None:
            return None
        pk = article.pk or UNSAVED_ID
        return Entry(pk, article.question, article.answer, article.phrasings, article.period).as_json()


def find_target(proposal: Proposal) -> Target:
    """Raises `OutOfDate`."""
    change = proposal.change
    return _article_target(proposal.inbox, change) if change.article else _scenario_target(proposal.inbox, change)


def _article_target(inbox: Inbox, change: Change) -> Target:
    assert change.article is not None
    stored = Article.objects.filter(pk=change.article.article_id or 0).first()
    fitted = fit_article(change, stored)
    if fitted.base_id and not KnowledgeBase.objects.filter(pk=fitted.base_id, inboxes=inbox).exists():
        raise OutOfDate(_("This inbox no longer uses that knowledge base. Ask for a new proposal."))
    undated = Article.objects.filter(knowledge_base__inboxes=inbox, valid_from=None, valid_until=None)
    if stored is None and undated.filter(question__iexact=fitted.question).exists():
        raise OutOfDate(_("The knowledge already has an article with this question. Edit that one instead."))
    # Another proposal may have given the inbox its first base meanwhile.
    article = stored or Article(knowledge_base_id=fitted.base_id or min(inbox.knowledge_ids(), default=None))
    article.question, article.answer, article.phrasings = fitted.question, fitted.answer, list(fitted.phrasings)
    digest = _digest(article.question, article.answer, article.phrasings, stored and stored.updated_at)
    return Target(inbox, change, digest, article=article)


def _scenario_target(inbox: Inbox, change: Change) -> Target:
    """The change is made to what is live, so that a colleague's draft is neither credited nor blamed."""
    saved = Scenario.objects.get(pk=change.scenario_id or 0)
    content = None
    if live := saved.live_version:
        with suppress(OutOfDate):
            content = live.content() | fit_fields(change, live)
    includes_draft = content is None or (saved.has_unpublished_changes and content == (live and live.content()))
    if content is None or includes_draft:
        content = saved.content() | fit_fields(change, saved)
    tried = copy(saved)
    for name, value in content.items():
        setattr(tried, name, value)
    digest = _digest(content_digest(tried), saved.live_version_id)
    return Target(inbox, change, digest, scenario=tried, includes_draft=includes_draft)


def _digest(*facts: Any) -> str:
    return hashlib.sha256(json.dumps(facts, default=str).encode()).hexdigest()

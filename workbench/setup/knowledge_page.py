"""Step 3: the form, progress and preview of "Add knowledge", for the business's own knowledge base."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters

from conversations.hours.article import find_hours_article, find_successor, withdraw_hours_article
from conversations.models import Inbox
from plumbing.request_limits import limit_request_size
from scenarios.admin.knowledge.imports import import_step
from scenarios.knowledge.contradictions import Contradiction
from scenarios.models import Article, KnowledgeBase
from workbench.setup.businesses import knowledge_base_of, own_bases
from workbench.setup.pages import get_inbox_or_404, render_step, step_url


@limit_request_size(settings.MAX_UPLOAD_REQUEST_BYTES)
@sensitive_post_parameters("url")
def add_knowledge(request: Any, pk: int) -> HttpResponse:
    inbox = get_inbox_or_404(request, pk)
    base = own_bases(inbox).first()
    if base is None:  # Staff have removed it or shared it, or the inbox was not made here.
        if request.method != "POST":
            return render_step(request, "knowledge", inbox, has_no_base=True)
        knowledge_base_of(inbox, by=request.user)
        return redirect(request.path)
    step = import_step(request, base, done_url=step_url("try", inbox))
    if isinstance(step, HttpResponse):
        if "import" in request.POST:
            _prefer_imported_hours(request, inbox, base)
        return step
    if step.get("contradictions"):
        step["contradictions"] = _without_replaced_hours(step["contradictions"], inbox, base)
    return render_step(request, "knowledge", inbox, added=list(base.sources.in_use()), **step)


def _without_replaced_hours(found: list[Contradiction], inbox: Inbox, base: KnowledgeBase) -> list[Contradiction]:
    """The import settles that one. Told to leave one out, the owner could only leave out the right hours."""
    own = find_hours_article(inbox, base)
    rivals = [each.new.row for each in found if each.other.row == own and isinstance(each.new.row, Article)]
    if own and find_successor(own, rivals, inbox.language):
        return [each for each in found if each.other.row != own]
    return found


def _prefer_imported_hours(request: Any, inbox: Inbox, base: KnowledgeBase) -> None:
    if article := withdraw_hours_article(inbox, base, author=request.user, now=timezone.now()):
        text = _(
            "The bot will state the opening hours that are in %(source)s. Check that those of step 1 are the same."
        )
        messages.info(request, text % {"source": article.origin})

"""The list of gaps, and what can be done about one. A gap's address holds the id of any of its lookups."""

from collections.abc import Callable
from datetime import datetime, timedelta
from urllib.parse import urlencode

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from conversations.models import Inbox, ToolCall
from plumbing.access import filter_accessible
from plumbing.text import fold
from scenarios.admin.knowledge.access import changeable_bases
from scenarios.knowledge.search.gist import gist_of
from scenarios.models import Article
from workbench.access import accessible_inboxes
from workbench.teaching.answer_page import answer_page, report_saved_article
from workbench.teaching.answers import articles_of, extend_article
from workbench.teaching.forms import WordingsForm
from workbench.teaching.gaps import Gap, find_gaps, ignore_gap, inbox_of_latest_miss, stop_ignoring
from workbench.teaching.lessons import lesson_from_gap
from workbench.teaching.lookups import read_lookups
from workbench.teaching.view_helpers import int_parameter, posted_data, render_page, require_permissions

PERIODS, USUAL_PERIOD = (7, 30, 90), 30  # In days.

_PER_PAGE = 20
_ARTICLES_SHOWN = 10


def gap_list(request: HttpRequest) -> HttpResponse:
    require_permissions(request, "scenarios.view_article")
    inboxes, title = {inbox.pk: inbox for inbox in accessible_inboxes(request.user)}, _("Unanswered questions")
    if not inboxes:
        return render_page(request, "gaps", title=title)
    inbox = inboxes.get(int_parameter(request, "inbox"))
    inbox = inbox or inboxes[inbox_of_latest_miss(list(inboxes), since=_since(request)) or next(iter(inboxes))]
    survey = find_gaps(inbox, since=_since(request), now=timezone.now())
    shows_ignored = "ignored" in request.GET
    shown = [gap for gap in survey.gaps if gap.is_ignored == shows_ignored]
    return render_page(
        request,
        "gaps",
        title=title,
        inboxes=list(inboxes.values()),
        inbox=inbox,
        periods=PERIODS,
        days=_days(request),
        gaps=Paginator(shown, _PER_PAGE).get_page(request.GET.get("page")),
        cut_at=survey.cut_at,
        shows_ignored=shows_ignored,
        ignored_count=sum(gap.is_ignored for gap in survey.gaps),
        back=_list_url(request, inbox),
    )


def gap_answer(request: HttpRequest, pk: int) -> HttpResponse:
    require_permissions(request, "scenarios.add_article")
    gap, back = _get_gap(request, pk)
    return (
        answer_page(request, lesson_from_gap(gap), title=_("Write the answer"), back=back)
        if gap
        else _redirect_for_closed_gap(request, back)
    )


def gap_article(request: HttpRequest, pk: int) -> HttpResponse:
    user = require_permissions(request, "scenarios.change_article")
    gap, back = _get_gap(request, pk)
    if gap is None:
        return _redirect_for_closed_gap(request, back)
    lesson = lesson_from_gap(gap)
    articles = articles_of(gap.inbox).filter(knowledge_base__in=changeable_bases(request.user))
    is_choosing = "article" in request.POST  # Searching posts too, so that the ticks are kept.
    form = WordingsForm(posted_data(request) if is_choosing else None, lesson=lesson, articles=articles)
    if form.is_valid():
        chosen, wordings = form.cleaned_data["article"], form.cleaned_data["wordings"]
        article, change = extend_article(gap.inbox, chosen, wordings=wordings, by=user, now=timezone.now())
        report_saved_article(request, gap.inbox, article, change, [lesson.wordings[wording] for wording in wordings])
        return HttpResponseRedirect(back)
    if request.method == "POST":
        form.initial["wordings"] = request.POST.getlist("wordings")
    search = request.POST.get("q", "")
    found = sorted(_matching(list(articles), search), key=_distance_from(gap))
    context = {"articles": found[:_ARTICLES_SHOWN], "has_more": len(found) > _ARTICLES_SHOWN, "search": search}
    return render_page(request, "article", title=_("Add to an existing article"), form=form, back=back, **context)


@require_POST
def gap_ignore(request: HttpRequest, pk: int) -> HttpResponse:
    user = require_permissions(request, "scenarios.add_article")
    gap, back = _get_gap(request, pk)
    if gap is None:
        return _redirect_for_closed_gap(request, back)
    if "undo" in request.POST:
        stop_ignoring(gap)
        messages.success(request, _("The question is back on the list."))
    else:
        ignore_gap(gap, by=user, now=timezone.now())
        messages.success(request, _("Ignored. You can bring it back from the ignored questions."))
    return HttpResponseRedirect(back)


def _get_gap(request: HttpRequest, pk: int) -> tuple[Gap | None, str]:
    """The gap, and the address of its list."""
    real = ToolCall.objects.filter(conversation__is_trial=False).select_related("conversation__inbox")
    call = get_object_or_404(filter_accessible(real, request.user, ["conversation__inbox"]), pk=pk)
    inbox = call.conversation.inbox
    gaps = find_gaps(inbox, since=_since(request), now=timezone.now()).gaps
    gap = next((gap for gap in gaps if any(lookup.pk == pk for lookup in gap.lookups)), None)
    if gap is None and "answer" in request.POST:  # It closed while they wrote. What they typed is not thrown away.
        alone = [lookup for lookup in read_lookups([call.attempt.turn_id], inbox.language) if lookup.pk == pk]
        gap = Gap(inbox, alone) if alone else None
    return gap, _list_url(request, inbox)


def _redirect_for_closed_gap(request: HttpRequest, back: str) -> HttpResponse:
    messages.info(request, _("That question is no longer on the list. Someone may have just answered it."))
    return HttpResponseRedirect(back)


def _matching(articles: list[Article], search: str) -> list[Article]:
    wanted = fold(search).split()
    texts = ((article, fold(" ".join([article.question, article.answer, *article.phrasings]))) for article in articles)
    return [article for article, text in texts if all(word in text for word in wanted)]


def _distance_from(gap: Gap) -> Callable[[Article], int]:
    def distance(article: Article) -> int:
        gists = (gist_of(text, gap.inbox.language) for text in (article.question, article.answer))
        return -sum(len(gap.lead.gist.shared_with(gist)) for gist in gists)

    return distance


def _days(request: HttpRequest) -> int:
    return days if (days := int_parameter(request, "days")) in PERIODS else USUAL_PERIOD


def _since(request: HttpRequest) -> datetime:
    return timezone.now() - timedelta(days=_days(request))


def _list_url(request: HttpRequest, inbox: Inbox) -> str:
    return f"{reverse('workbench:gaps')}?{urlencode({'inbox': inbox.pk, 'days': _days(request)})}"

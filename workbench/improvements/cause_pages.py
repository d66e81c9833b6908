"""The page “What to improve”, one cause's page, and the teaching pages that start from a cause."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any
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
from workbench.improvements.cases import Case, Cause, CauseKind
from workbench.improvements.cause_actions import Action, actions_for, advice_for, cause_url
from workbench.improvements.causes import (
    PERIODS,
    USUAL_PERIOD,
    add_titles,
    find_cause,
    ignore_cause,
    stop_ignoring,
    survey_inbox,
)
from workbench.improvements.incidents import inbox_of_latest_handoff
from workbench.improvements.proposals.material import FIXABLE_KINDS
from workbench.improvements.proposals.pages import may_propose
from workbench.improvements.reader import reader_for
from workbench.improvements.suggested_answers import answers_to_review
from workbench.model_requests import providers_for
from workbench.models.proposal import Proposal
from workbench.teaching.answer_page import answer_page, report_saved_article
from workbench.teaching.answers import articles_of, extend_article
from workbench.teaching.forms import WordingsForm
from workbench.teaching.lessons import Lesson, lesson_from_wordings
from workbench.teaching.view_helpers import int_parameter, posted_data, render_page, require_permissions

_PER_PAGE = 10
_CASES_PER_PAGE = 20
_SUGGESTIONS_SHOWN = 10
_ARTICLES_SHOWN = 10
_MOST_WORDINGS = 8
_FOLDER = "improvements"


def cause_list(request: HttpRequest) -> HttpResponse:
    user, now, days = require_permissions(request, "scenarios.view_article"), timezone.now(), _days(request)
    inboxes, title = {inbox.pk: inbox for inbox in accessible_inboxes(user)}, _("What to improve")
    if not inboxes:
        return render_page(request, "causes", _FOLDER, title=title)
    since = now - timedelta(days=days)
    inbox = inboxes.get(int_parameter(request, "inbox"))
    inbox = inbox or inboxes[inbox_of_latest_handoff(list(inboxes), since=since) or next(iter(inboxes))]
    survey, shows_ignored = survey_inbox(inbox, since=since, now=now), "ignored" in request.GET
    shown = [group for group in survey.groups if group.cause.is_ignored == shows_ignored]
    page = Paginator(shown, _PER_PAGE).get_page(request.GET.get("page"))
    causes = add_titles(list(page))
    proposes = may_propose(request) and bool(providers_for(inbox))
    return render_page(
        request,
        "causes",
        _FOLDER,
        title=title,
        inboxes=list(inboxes.values()),
        inbox=inbox,
        periods=PERIODS,
        days=days,
        page=page,
        causes=causes,
        cards=[_list_card(request, cause, proposes=proposes) for cause in causes],
        suggestions=answers_to_review(user).select_related("inbox", "suggested_by", "message")[:_SUGGESTIONS_SHOWN],
        proposals=_waiting_proposals(request, inbox),
        cut_at=survey.cut_at,
        shows_ignored=shows_ignored,
        ignored_count=sum(group.cause.is_ignored for group in survey.groups),
        back=_list_url(request, inbox),
    )


def cause_page(request: HttpRequest, pk: int, key: str) -> HttpResponse:
    require_permissions(request, "scenarios.view_article")
    inbox, cause, back = _get_cause(request, pk, key)
    if cause is None:
        return _redirect_for_closed_cause(request, back)
    page = Paginator(cause.cases, _CASES_PER_PAGE).get_page(request.GET.get("page"))
    context = {"cause": cause, "card": _card(request, cause), "page": page, "inbox": inbox, "back": back}
    return render_page(request, "cause", _FOLDER, title=_("What to improve"), **context)


def cause_answer(request: HttpRequest, pk: int, key: str) -> HttpResponse:
    require_permissions(request, "scenarios.add_article")
    inbox, cause, back = _get_cause(request, pk, key)
    if cause:
        lesson = _lesson_from_cause(cause)
    elif "answer" in request.POST:  # It closed while they wrote. What they typed is not thrown away.
        lesson = lesson_from_wordings(inbox, "", "", request.POST.getlist("wordings"), [])
    else:
        return _redirect_for_closed_cause(request, back)
    return answer_page(request, lesson, title=_("Write the answer"), back=back)


def cause_article(request: HttpRequest, pk: int, key: str) -> HttpResponse:
    user = require_permissions(request, "scenarios.change_article")
    inbox, cause, back = _get_cause(request, pk, key)
    if cause is None:
        return _redirect_for_closed_cause(request, back)
    lesson = _lesson_from_cause(cause)
    articles = articles_of(inbox).filter(knowledge_base__in=changeable_bases(request.user))
    is_choosing = "article" in request.POST  # Searching posts too, so that the ticks are kept.
    form = WordingsForm(posted_data(request) if is_choosing else None, lesson=lesson, articles=articles)
    if form.is_valid():
        chosen, wordings = form.cleaned_data["article"], form.cleaned_data["wordings"]
        article, change = extend_article(inbox, chosen, wordings=wordings, by=user, now=timezone.now())
        report_saved_article(request, inbox, article, change, [lesson.wordings[wording] for wording in wordings])
        return HttpResponseRedirect(back)
    if request.method == "POST":
        form.initial["wordings"] = request.POST.getlist("wordings")
    search = request.POST.get("q", "")
    found = sorted(_matching(list(articles), search), key=_distance_from(lesson))
    context = {"articles": found[:_ARTICLES_SHOWN], "has_more": len(found) > _ARTICLES_SHOWN, "search": search}
    return render_page(request, "article", title=_("Add to an existing article"), form=form, back=back, **context)


@require_POST
def cause_ignore(request: HttpRequest, pk: int, key: str) -> HttpResponse:
    user = require_permissions(request, "scenarios.add_article")
    _inbox, cause, back = _get_cause(request, pk, key)
    if cause is None:
        return _redirect_for_closed_cause(request, back)
    if "undo" in request.POST:
        stop_ignoring(cause)
        messages.success(request, _("It is back on the list."))
    else:
        ignore_cause(cause, by=user, now=timezone.now())
        messages.success(request, _("Ignored. You can bring it back from the end of this list."))
    return HttpResponseRedirect(back)


def redirect_gap(request: HttpRequest, pk: int) -> HttpResponse:
    """In 0.1.0, the address of an unanswered question held the id of one of its lookups."""
    require_permissions(request, "scenarios.view_article")
    real = ToolCall.objects.filter(conversation__is_trial=False).select_related("conversation__inbox")
    call = get_object_or_404(filter_accessible(real, request.user, ["conversation__inbox"]), pk=pk)
    inbox, now, days = call.conversation.inbox, timezone.now(), _days(request)
    for group in survey_inbox(inbox, since=now - timedelta(days=days), now=now).groups:
        if any(case.conversation_id == call.conversation_id for case in group.cause.cases):
            return HttpResponseRedirect(cause_url(group.cause, days=days))
    return _redirect_for_closed_cause(request, _list_url(request, inbox))


def _waiting_proposals(request: HttpRequest, inbox: Inbox) -> list[Proposal]:
    if not request.user.has_perm("scenarios.publish_scenario"):
        return []
    ready = Proposal.objects.filter(inbox=inbox, state=Proposal.State.READY).select_related("scenario")
    return list(ready.order_by("-pk")[:_SUGGESTIONS_SHOWN])


def _card(request: HttpRequest, cause: Cause) -> dict[str, Any]:
    days = _days(request)
    return {
        "cause": cause,
        "sample": next((case for case in cause.cases if case.staff_said), cause.cases[0]),
        "advice": advice_for(cause),
        "actions": actions_for(request, cause, days=days),
        "url": cause_url(cause, days=days),
        "ignore_url": cause_url(cause, "cause-ignore", days=days),
    }


def _list_card(request: HttpRequest, cause: Cause, *, proposes: bool) -> dict[str, Any]:
    """With a model, the first button leads to the cause's page, which says what a proposal costs."""
    card = _card(request, cause)
    lacks_answer = cause.kind == CauseKind.MISSING_ANSWER and not card["sample"].staff_said
    if proposes and cause.kind in FIXABLE_KINDS and not lacks_answer:
        card["actions"] = [Action(_("Propose a fix"), f"{card['url']}#proposal-panel")]
    return card


def _lesson_from_cause(cause: Cause) -> Lesson:
    """With the answer of staff's that has most in common with their others."""
    reader = reader_for(cause.inbox, now=timezone.now())
    firsts: dict[object, Case] = {}
    angle = reader.gist(cause.cases[0].query).angle
    for case in cause.cases:
        if case.staff_said or reader.gist(case.query).angle == angle:  # That there is a pool does not give its price.
            firsts.setdefault(reader.gist(case.query or case.asked), case)
    asking = list(firsts.values())[:_MOST_WORDINGS]
    wordings = [
        text
        for case in asking
        for text in {reader.gist(one): one for one in (case.query, case.question or case.asked) if one}.values()
    ]
    answered = [case for case in cause.cases if case.staff_said][:_MOST_WORDINGS]
    answers = [reader.terms(case.staff_said) for case in answered]
    typical = max(
        answered,
        key=lambda case: sum(len(reader.terms(case.staff_said) & terms) for terms in answers),
        default=asking[0],
    )
    conversation_ids = {case.conversation_id for case in (*asking, typical)}
    question = typical.question or typical.asked
    return lesson_from_wordings(cause.inbox, question, typical.staff_said, wordings, conversation_ids)


def _get_cause(request: HttpRequest, pk: int, key: str) -> tuple[Inbox, Cause | None, str]:
    """The inbox, the cause, and the address of its list."""
    inbox = get_object_or_404(accessible_inboxes(request.user), pk=pk)
    return inbox, find_cause(inbox, key, now=timezone.now(), days=_days(request)), _list_url(request, inbox)


def _redirect_for_closed_cause(request: HttpRequest, back: str) -> HttpResponse:
    messages.info(request, _("That is no longer on the list. Someone may have just dealt with it."))
    return HttpResponseRedirect(back)


def _matching(articles: list[Article], search: str) -> list[Article]:
    wanted = fold(search).split()
    texts = ((article, fold(" ".join([article.question, article.answer, *article.phrasings]))) for article in articles)
    return [article for article, text in texts if all(word in text for word in wanted)]


def _distance_from(lesson: Lesson) -> Callable[[Article], int]:
    language = lesson.inbox.language
    wanted = gist_of(f"{lesson.question}\n{lesson.answer}", language)

    def distance(article: Article) -> int:
        return -sum(len(wanted.shared_with(gist_of(text, language))) for text in (article.question, article.answer))

    return distance


def _days(request: HttpRequest) -> int:
    return days if (days := int_parameter(request, "days")) in PERIODS else USUAL_PERIOD


def _list_url(request: HttpRequest, inbox: Inbox) -> str:
    return f"{reverse('workbench:improvements')}?{urlencode({'inbox': inbox.pk, 'days': _days(request)})}"

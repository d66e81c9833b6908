"""An attendant suggests an answer from the chat, and a publisher approves or declines it."""

from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.models import Message
from plumbing.access import filter_accessible
from plumbing.admin.display import page_url
from plumbing.database import write_transaction
from workbench.access import accessible_inboxes
from workbench.models.suggested_answer import SuggestedAnswer
from workbench.teaching.answer_page import answer_page
from workbench.teaching.forms import QuestionAndAnswerForm
from workbench.teaching.lessons import lesson_from_message, lesson_from_wordings
from workbench.teaching.view_helpers import (
    get_message_or_404,
    int_parameter,
    posted_data,
    render_page,
    require_permissions,
)


def answers_to_review(user: Any) -> QuerySet[SuggestedAnswer]:
    if not user.has_perm("scenarios.add_article"):
        return SuggestedAnswer.objects.none()
    return filter_accessible(SuggestedAnswer.objects.all(), user, ["inbox"])


def suggest_answer(request: HttpRequest, pk: int) -> HttpResponse:
    user = require_permissions(request, "conversations.change_conversation")
    message = get_message_or_404(request, pk, Message.Role.STAFF, Message.Role.CUSTOMER)
    lesson, back = (
        lesson_from_message(message, choice=int_parameter(request, "question")),
        page_url(message.conversation),
    )
    form = QuestionAndAnswerForm(posted_data(request), lesson=lesson)
    if not form.is_valid():
        is_waiting = SuggestedAnswer.objects.filter(message=message).exists()
        title = _("Suggest this answer for the bot")
        return render_page(request, "suggest", title=title, form=form, lesson=lesson, back=back, is_waiting=is_waiting)
    fields = {
        "inbox": lesson.inbox,
        "asked_in_id": lesson.asked_in_id,
        "question": form.cleaned_data["question"],
        "answer": form.cleaned_data["answer"].replace("\r\n", "\n"),
        "suggested_by": user,
        "suggested_at": timezone.now(),
    }
    with write_transaction():
        SuggestedAnswer.objects.update_or_create(message=message, defaults=fields)
    messages.success(request, _("Thank you. The bot will use this answer once someone approves it."))
    return HttpResponseRedirect(back)


def review_answer(request: HttpRequest, pk: int) -> HttpResponse:
    """`pk` is the inbox's, and the suggestion's is in `?suggestion=`."""
    user = require_permissions(request, "scenarios.add_article")
    inbox = get_object_or_404(accessible_inboxes(user), pk=pk)
    back = f"{reverse('workbench:improvements')}?inbox={inbox.pk}"
    waiting = SuggestedAnswer.objects.filter(inbox=inbox, pk=int_parameter(request, "suggestion"))
    if (suggested := waiting.select_related("message").first()) is None:
        messages.info(request, _("That suggestion is no longer waiting. Someone may have just dealt with it."))
        return HttpResponseRedirect(back)
    if "decline" in request.POST:
        messages.success(request, _("The suggestion was declined."))
        response: HttpResponse = HttpResponseRedirect(back)
    else:
        conversations = [suggested.message.conversation_id]
        lesson = lesson_from_wordings(inbox, suggested.question, suggested.answer, [suggested.question], conversations)
        response = answer_page(request, lesson, title=_("Approve the suggested answer"), back=back)
    if isinstance(response, HttpResponseRedirect):
        with write_transaction():
            waiting.delete()
    return response

"""Step 4: a chat with what is live, in which a good answer is kept as a rehearsal and a bad one is corrected."""

from contextlib import suppress
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.admin.models import ADDITION
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils import timezone

from conversations.alarms import work_problem
from conversations.engine.trials import is_answering
from conversations.models import Inbox, Message
from plumbing.database import write_transaction
from scenarios.knowledge.questions import LONGEST_QUESTION
from scenarios.knowledge.table_rows import normalize_name
from workbench.playground.transcript import waiting_lines
from workbench.rehearsals.capture import NothingToRehearse, save_rehearsal
from workbench.setup.answers import ask, latest_trials, read_answers, trials_of
from workbench.setup.businesses import knowledge_base_of, lock_setup, log_row
from workbench.setup.pages import get_inbox_or_404, render_step, step_url
from workbench.setup.questions import suggest_questions
from workbench.teaching.answers import add_answer, extend_article


class ChatForm(forms.Form):
    """Each button of the chat sends one of these. `keep` and `correct` are the id of the question's message."""

    text = forms.CharField(max_length=settings.MAX_MESSAGE_CHARACTERS, required=False)
    suggestion = forms.CharField(max_length=settings.MAX_MESSAGE_CHARACTERS, required=False)
    keep = forms.IntegerField(required=False)
    correct = forms.IntegerField(required=False)
    answer = forms.CharField(max_length=20_000, required=False)


def try_it(request: Any, pk: int) -> HttpResponse:
    inbox, form = get_inbox_or_404(request, pk), ChatForm(request.POST)
    is_fragment = "HX-Request" in request.headers
    if request.method == "POST" and form.is_valid():
        _act(inbox, form.cleaned_data, request.user)
        if not is_fragment:
            return redirect(step_url("try", inbox))
    trials = latest_trials(inbox, request.user)
    # Asked first: an answer that lands while the rest is read then costs one more fetch, and is never missed.
    is_busy = any(is_answering(trial.pk) for trial in trials)
    answers = read_answers(inbox, trials)
    context: dict[str, Any] = {
        "form": form,
        "answers": answers,
        "unanswered": [line for trial in trials for line in waiting_lines(trial)] if is_busy else [],
        "is_answering": is_busy,
        "work_problem": is_busy and work_problem(now=timezone.now()),
        "suggestions": [] if is_busy else suggest_questions(inbox, asked={answer.question for answer in answers}),
    }
    if is_fragment:
        return TemplateResponse(request, "admin/setup/chat.html", context | {"inbox": inbox})
    return render_step(request, "try", inbox, **context)


def _act(inbox: Inbox, posted: dict[str, Any], user: Any) -> None:
    asked = Message.objects.filter(conversation__in=trials_of(inbox, user), role=Message.Role.CUSTOMER)
    if posted["keep"]:
        _keep(inbox, get_object_or_404(asked, pk=posted["keep"]), user)
    elif posted["correct"] and posted["answer"]:
        _correct(inbox, get_object_or_404(asked, pk=posted["correct"]).text, posted["answer"], user)
    elif text := posted["suggestion"] or posted["text"]:
        ask(inbox, text, stands_alone=bool(posted["suggestion"]), by=user, now=timezone.now())


def _keep(inbox: Inbox, question: Message, user: Any) -> None:
    with write_transaction(), suppress(NothingToRehearse):
        lock_setup(user)
        before = list(inbox.rehearsals.all())
        if (rehearsal := save_rehearsal(question.conversation, up_to=question)) not in before:
            log_row(rehearsal, ADDITION, by=user)


def _correct(inbox: Inbox, asked: str, answer: str, user: Any) -> None:
    """Make the answer an article, or replace that of the article with this very question. Then ask again."""
    question, now = " ".join(asked.split())[:LONGEST_QUESTION], timezone.now()
    with write_transaction():
        base = knowledge_base_of(inbox, by=user)
        same = (one for one in base.articles.all() if normalize_name(one.question) == normalize_name(question))
        if article := next(same, None):
            extend_article(inbox, article, wordings=[], answer=answer, by=user, now=now)
        else:
            add_answer(inbox, question=question, answer=answer, wordings=[], base=base, by=user, now=now)
    ask(inbox, asked, stands_alone=True, by=user, now=now)

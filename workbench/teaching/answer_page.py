"""The page “Add this answer to the knowledge”."""

from collections.abc import Sequence

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext as _

from conversations.models import Inbox, Message
from plumbing.admin.display import link, page_url
from scenarios.admin.knowledge.undoable import with_undo_button
from scenarios.models import Article, KnowledgeChange
from workbench.teaching.answers import TO_MAKE_A_BASE, add_answer, extend_article
from workbench.teaching.forms import AnswerForm
from workbench.teaching.lessons import Lesson, lesson_from_message
from workbench.teaching.obstacles import article_obstacles
from workbench.teaching.view_helpers import (
    get_message_or_404,
    int_parameter,
    posted_data,
    render_page,
    require_permissions,
)
from workbench.triggers.warnings import shortened

_OBSTACLES_SHOWN = 3


def teach_answer(request: HttpRequest, pk: int) -> HttpResponse:
    require_permissions(request, "scenarios.add_article")
    message = get_message_or_404(request, pk, Message.Role.STAFF, Message.Role.CUSTOMER)
    lesson = lesson_from_message(message, choice=int_parameter(request, "question"))
    return answer_page(
        request, lesson, title=_("Add this answer to the knowledge"), back=page_url(message.conversation)
    )


def answer_page(request: HttpRequest, lesson: Lesson, *, title: str, back: str) -> HttpResponse:
    """Redirects only when it has saved."""
    user, inbox, now = require_permissions(request, "scenarios.add_article"), lesson.inbox, timezone.now()
    form = AnswerForm(posted_data(request), lesson=lesson, user=user, now=now)
    has_nowhere = not form.bases and not user.has_perms(TO_MAKE_A_BASE)
    if has_nowhere or not form.is_valid():
        return render_page(request, "answer", title=title, form=form, lesson=lesson, back=back, has_nowhere=has_nowhere)
    question, answer, wordings = (form.cleaned_data[name] for name in ("question", "answer", "wordings"))
    if chosen := form.cleaned_data["article"]:
        article, change = extend_article(inbox, chosen, wordings=[question, *wordings], answer=answer, by=user, now=now)
    else:
        article, change = add_answer(
            inbox, question=question, answer=answer, wordings=wordings, base=form.chosen_base, by=user, now=now
        )
    report_saved_article(request, inbox, article, change, [*(lesson.wordings[each] for each in wordings), question])
    return HttpResponseRedirect(back)


def report_saved_article(
    request: HttpRequest, inbox: Inbox, article: Article, change: KnowledgeChange | None, questions: Sequence[str]
) -> None:
    obstacles = list(article_obstacles(inbox, article, list(dict.fromkeys(questions)), now=timezone.now()))
    if obstacles:
        saved = _("Saved, but it needs another look.")
    else:
        saved = _("Saved. The bot now finds this answer for “%(question)s”.") % {"question": shortened(questions[0])}
    messages.success(request, with_undo_button(request, saved, change))
    for obstacle in obstacles[:_OBSTACLES_SHOWN]:
        messages.warning(request, format_html("{} {}", obstacle, link(page_url(article), _("Open the article"))))

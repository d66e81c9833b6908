"""The page “This belonged to another scenario”, which adds an example to a draft."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext as _

from conversations.models import Inbox, Message
from plumbing.access import allowed_inbox_ids
from plumbing.admin.display import link, page_url
from scenarios.knowledge.questions import LONGEST_QUESTION
from scenarios.models import Scenario
from scenarios.routing.choices import RouteReason
from workbench.personal_details import PersonalDetails
from workbench.teaching.forms import ExampleForm
from workbench.teaching.obstacles import example_obstacle
from workbench.teaching.view_helpers import get_message_or_404, posted_data, render_page, require_permissions
from workbench.triggers.suggestions import add_triggers


def teach_example(request: HttpRequest, pk: int) -> HttpResponse:
    user = require_permissions(request, "scenarios.change_scenario")
    message = get_message_or_404(request, pk, Message.Role.CUSTOMER)
    inbox, turn, back = message.conversation.inbox, message.turn, page_url(message.conversation)
    routed = turn.text if turn else message.text  # The router reads the whole batch.
    went_to = turn.version.scenario if turn and turn.version else None
    scenarios = _changeable_scenarios(inbox, request.user).exclude(pk=went_to.pk if went_to else None)
    text = " ".join((routed if "turn" in request.GET else message.text).split())[:LONGEST_QUESTION]
    form = ExampleForm(posted_data(request), text=text, scenarios=scenarios, personal=PersonalDetails(inbox, [pk]))
    form.initial["scenario"] = request.GET.get("scenario")
    if not form.is_valid():
        title = _("This belonged to another scenario")
        return render_page(request, "example", title=title, form=form, scenarios=scenarios, turn=turn, back=back)

    draft, example = form.cleaned_data["scenario"], form.cleaned_data["example"]
    is_new = add_triggers(draft, [], [example], language=inbox.language, by=user, now=timezone.now())
    draft.refresh_from_db()
    messages.success(request, _success_message(request, draft, is_new=bool(is_new)))
    sticky = went_to.slug if went_to and turn and turn.route_reason == RouteReason.STICKY else None
    if obstacle := example_obstacle(inbox, draft, routed or example, sticky=sticky):
        messages.warning(request, obstacle)
    elif draft.has_unpublished_changes:
        messages.info(request, _("Once it is published, this message will go to “%(name)s”.") % {"name": draft.name})
    return HttpResponseRedirect(back)


def _changeable_scenarios(inbox: Inbox, user: Any) -> Any:
    if (allowed := allowed_inbox_ids(user)) is None:
        return inbox.all_scenarios()
    others = Inbox.objects.exclude(pk__in=allowed)
    return inbox.all_scenarios().exclude(inboxes__in=others).exclude(default_in__in=others)


def _success_message(request: HttpRequest, draft: Scenario, *, is_new: bool) -> str:
    done = _("Example added to the draft of “%(name)s”.") if is_new else _("“%(name)s” already has this example.")
    done %= {"name": draft.name}
    if not draft.has_unpublished_changes:
        return done
    if request.user.has_perm("scenarios.publish_scenario"):
        step = link(reverse("workbench:publish", args=[draft.pk]), _("Review and publish"))
    else:
        step = link(page_url(draft), _("Open the draft"))
    return format_html("{} {} {}", done, _("Nothing changes for customers until it is published."), step)

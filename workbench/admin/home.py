"""The home page: what needs attention, and what to do next."""

from dataclasses import dataclass
from typing import Any

from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.admin.inboxes import chat_path
from conversations.admin.queue import WAITING, conversations_of, overdue, queue_url
from conversations.models import Agent, Conversation, Inbox
from plumbing.access import allowed_inbox_ids
from plumbing.admin.display import list_url
from plumbing.admin.reach import reachable
from scenarios.models import Article, Scenario
from workbench.admin.menu import may_see, waiting_count

_LONGEST_WAITS_SHOWN = 5


@dataclass(frozen=True)
class Step:
    text: str
    url: str
    is_done: bool


def home(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    steps = _set_up_steps(request)
    context |= {
        "title": _("Home"),
        "steps": [] if all(step.is_done for step in steps) else steps,
        "has_no_access": not context["app_list"],
        "has_no_inbox": allowed_inbox_ids(request.user) == frozenset(),
    }
    if context["app_list"]:
        context["chats"] = [(inbox, chat_path(inbox)) for inbox in reachable(request, Inbox).filter(channel="webchat")]
    if may_see(request, Conversation):
        waiting = conversations_of(request.user).filter(WAITING).select_related("contact").order_by("waiting_since")
        context["queue"] = {
            "url": queue_url(),
            "count": waiting_count(request),
            "overdue": conversations_of(request.user).filter(overdue(now=timezone.now())).count(),
            "longest": waiting[:_LONGEST_WAITS_SHOWN],
        }
    if may_see(request, Scenario):
        scenarios = reachable(request, Scenario).filter(enabled=True).select_related("policy", "live_version__policy")
        context["drafts"] = [scenario for scenario in scenarios if scenario.has_unpublished_changes]
    return context


def _set_up_steps(request: HttpRequest) -> list[Step]:
    steps: dict[type[Model], str] = {
        Agent: _("Add an agent, which writes the replies"),
        Scenario: _("Write a scenario and publish it"),
        Inbox: _("Add an inbox, where customers write"),
        Article: _("Add an article with something that customers ask"),
    }
    return [
        Step(text, list_url(model, "add"), reachable(request, model).exists())
        for model, text in steps.items()
        if admin.site.get_model_admin(model).has_add_permission(request)
    ]

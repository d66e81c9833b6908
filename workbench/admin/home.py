"""The home page: who is waiting, how the bot is doing, and what to do next."""

from typing import Any

from django.db.models import prefetch_related_objects
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.checking.checkers import why_meaning_is_unchecked
from conversations.models import Conversation, Inbox
from plumbing.access import allowed_inbox_ids
from plumbing.admin.accessible_choices import accessible_rows
from scenarios.models import Scenario
from workbench.access import accessible_inboxes, may_see
from workbench.admin.menu import waiting_count
from workbench.dashboard.checklist import set_up_steps
from workbench.dashboard.overview import overview_context
from workbench.desk.queue import WAITING, conversations_of, overdue, queue_url

_LONGEST_WAITS_SHOWN = 5


def home(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    now = timezone.now()
    inboxes = list(accessible_inboxes(request.user)) if context["app_list"] else []
    has_chatted = bool(inboxes) and conversations_of(request.user).exists()
    steps = set_up_steps(request, inboxes, has_chatted=has_chatted)
    context |= {
        "title": _("Home"),
        "steps": steps,
        "steps_done": sum(step.is_done for step in steps),
        "is_new": bool(steps) and not has_chatted,
        "has_no_access": not context["app_list"],
        "has_no_inbox": allowed_inbox_ids(request.user) == frozenset(),
        "unchecked": _where_only_values_are_checked(inboxes),
        "chats": [(inbox, path) for inbox in inboxes if (path := inbox.channel_type.chat_path(inbox))],
    }
    if may_see(request, Conversation) and not context["is_new"]:
        waiting = conversations_of(request.user).filter(WAITING).select_related("contact").order_by("waiting_since")
        context["queue"] = {
            "url": queue_url(),
            "count": waiting_count(request),
            "overdue": conversations_of(request.user).filter(overdue(now=now)).count(),
            "longest": waiting[:_LONGEST_WAITS_SHOWN],
        }
        context["overview"] = has_chatted and overview_context(request, inboxes, now=now)
    if may_see(request, Scenario):
        scenarios = (
            accessible_rows(request, Scenario).filter(enabled=True).select_related("policy", "live_version__policy")
        )
        context["drafts"] = [scenario for scenario in scenarios if scenario.has_unpublished_changes]
    return context


def _where_only_values_are_checked(inboxes: list[Inbox]) -> dict[str, list[Inbox]]:
    """By reason. Inboxes that share an agent, a policy and a language are asked about once."""
    prefetch_related_objects(inboxes, "policy", "agent__provider", "agent__checker", "agent__fallback_provider")
    reasons: dict[tuple[int, int | None, str], str] = {}
    found: dict[str, list[Inbox]] = {}
    for inbox in inboxes:
        if (key := (inbox.agent_id, inbox.policy_id, inbox.language)) not in reasons:
            reasons[key] = why_meaning_is_unchecked(inbox)
        if reasons[key]:
            found.setdefault(reasons[key], []).append(inbox)
    return found

"""The home page: who is waiting, how the bot is doing, and what to do next."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Exists, OuterRef, prefetch_related_objects
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.channels.unconnected import UNCONNECTED
from conversations.checking.checkers import why_meaning_is_unchecked
from conversations.hours.article import hours_question
from conversations.models import Conversation, Inbox
from plumbing.access import allowed_inbox_ids
from plumbing.admin.accessible_choices import accessible_rows
from scenarios.models import Article, Scenario, Table
from workbench.access import accessible_inboxes, may_see
from workbench.admin.menu import waiting_count
from workbench.dashboard.overview import overview_context
from workbench.desk.queue import WAITING, conversations_of, overdue, queue_url
from workbench.reports.summary import Summary
from workbench.setup.pages import may_set_up, resume_url

_LONGEST_WAITS_SHOWN = 5


def home(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    now = timezone.now()
    inboxes = list(accessible_inboxes(request.user).select_related("agent", "policy")) if context["app_list"] else []
    has_chatted = bool(inboxes) and conversations_of(request.user).exists()
    unfinished = [inbox for inbox in inboxes if inbox.channel == UNCONNECTED]
    context |= {
        "title": _("Home"),
        "is_new": unfinished == inboxes and may_set_up(request),
        "has_no_access": not context["app_list"],
        "has_no_inbox": allowed_inbox_ids(request.user) == frozenset(),
        "unchecked": _where_only_values_are_checked(inboxes),
        "chats": [(inbox, path) for inbox in inboxes if (path := inbox.channel_type.chat_path(inbox))],
    }
    if may_set_up(request):
        context["setup"] = {
            "unfinished": [(inbox, resume_url(inbox)) for inbox in unfinished],
            "live": _one_for_each_business(inbox for inbox in inboxes if inbox not in unfinished),
        }
        context["setup"]["without_knowledge"] = _without_knowledge(context["setup"]["live"])
    if may_see(request, Conversation) and not context["is_new"]:
        waiting = (
            conversations_of(request.user).filter(WAITING).select_related("inbox", "contact").order_by("waiting_since")
        )
        context["queue"] = {
            "url": queue_url(),
            "count": waiting_count(request),
            "overdue": conversations_of(request.user).filter(overdue(now=now)).count(),
            "longest": waiting[:_LONGEST_WAITS_SHOWN],
        }
        if has_chatted:
            overview = context["overview"] = overview_context(request, inboxes, now=now)
            context["summary"] = Summary(overview["scope"], now, overview["figures"])
    if may_see(request, Scenario):
        scenarios = (
            accessible_rows(request, Scenario).filter(enabled=True).select_related("policy", "live_version__policy")
        )
        context["drafts"] = [scenario for scenario in scenarios if scenario.has_unpublished_changes]
    return context


def _one_for_each_business(inboxes: Iterable[Inbox]) -> list[Inbox]:
    oldest_last = sorted(inboxes, key=lambda inbox: -inbox.pk)
    return list({(inbox.agent_id, inbox.default_scenario_id): inbox for inbox in oldest_last}.values())[::-1]


def _without_knowledge(inboxes: list[Inbox]) -> list[Inbox]:
    """The article made from the hours does not count. An agent that is a program may have knowledge of its own."""
    own = {"knowledge_base__inboxes": OuterRef("pk")}
    articles = Article.objects.filter(**own).exclude(source=None, question__in=set(map(hours_question, inboxes)))
    quoting = Inbox.objects.filter(pk__in=[inbox.pk for inbox in inboxes], agent__kind__in=("faq", "llm"))
    return list(quoting.filter(~Exists(articles), ~Exists(Table.objects.filter(**own))))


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

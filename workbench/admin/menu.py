"""The sidebar: daily work first, and only what this person may open."""

from typing import Any

from django.contrib.auth.models import Group, User
from django.http import HttpRequest
from django.urls import reverse
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from conversations import models
from conversations.admin.modes import may_hold_back
from guardrails.models import Policy
from plumbing.admin.display import list_url
from plumbing.models import ApiKey
from scenarios.models import Article, CustomTool, KnowledgeBase, McpServer, Provider, Scenario, ScenarioVersion, Table
from workbench.access import may_see
from workbench.desk.queue import WAITING, conversations_of, queue_url
from workbench.experiments.status import stopped_count
from workbench.models.alert import AlertRecipient
from workbench.models.rehearsal import Rehearsal

_DAILY = {models.Conversation: "forum", models.Contact: "person", models.Label: "sell"}
_TEACHING = {
    Scenario: "signpost",
    Rehearsal: "theater_comedy",
    Article: "article",
    Table: "table",
    KnowledgeBase: "menu_book",
    Policy: "verified_user",
}
_SET_UP = {
    models.Inbox: "inbox",
    models.Agent: "smart_toy",
    Provider: "cloud",
    CustomTool: "build",
    McpServer: "hub",
    AlertRecipient: "campaign",
    ApiKey: "key",
    User: "badge",
    Group: "group",
}
_RECORDS = {
    models.Alarm: "notifications",
    models.Message: "chat",
    models.Turn: "sync_alt",
    models.Attempt: "replay",
    models.ToolCall: "build",
    models.Delivery: "send",
    ScenarioVersion: "history",
}


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    daily = _items(request, _DAILY)
    if may_see(request, models.Conversation):
        conversations = daily[0]
        in_queue = conversations["active"] and bool(request.GET.get("waiting"))
        conversations["active"] = conversations["active"] and not in_queue
        queue = {"title": _("Waiting for a person"), "icon": "support_agent", "link": queue_url(), "active": in_queue}
        daily.insert(0, {**queue, "count": waiting_count(request), "count_url": list_url(models.Conversation, "count")})
    if may_hold_back(request.user):
        url = reverse("workbench:modes")
        switch = {"title": _("Switch the bot on or off"), "icon": "pause_circle", "link": url}
        daily.append({**switch, "active": request.path == url})
    teaching = _items(request, _TEACHING)
    if request.user.has_perm("scenarios.view_scenario"):
        url = reverse("workbench:where")
        where = {"title": _("Where would this message go?"), "icon": "alt_route", "link": url}
        teaching.insert(1, {**where, "active": request.path == url})
    if request.user.has_perm("scenarios.view_article") and may_see(request, models.Conversation):
        url = reverse("workbench:gaps")
        gaps = {"title": _("Unanswered questions"), "icon": "live_help", "link": url}
        teaching.insert(0, {**gaps, "active": request.path.startswith(url)})
    for experiments in _items(request, {models.Experiment: "science"}):
        teaching.append({**experiments, "badge": _stopped_experiments(request)})
    url = reverse("workbench:guide")
    daily.append({"title": _("Help"), "icon": "help", "link": url, "active": request.path == url})
    return [
        {"items": [{"title": _("Home"), "icon": "home", "link": reverse("admin:index")}, *daily]},
        {"title": _("What the bot knows"), "items": teaching},
        {"title": _("Set-up"), "collapsible": True, "items": _items(request, _SET_UP)},
        {"title": _("Records"), "collapsible": True, "items": _items(request, _RECORDS)},
    ]


def waiting_count(request: HttpRequest) -> int:
    """Counted once a request, though the theme builds the menu several times."""
    if "waiting_count" not in vars(request):
        vars(request)["waiting_count"] = conversations_of(request.user).filter(WAITING).count()
    return vars(request)["waiting_count"]


def _stopped_experiments(request: HttpRequest) -> int:
    if "stopped_experiments" not in vars(request):
        vars(request)["stopped_experiments"] = stopped_count(request.user)
    return vars(request)["stopped_experiments"]


def _items(request: HttpRequest, icons: dict[Any, str]) -> list[dict[str, Any]]:
    return [
        {
            "title": capfirst(model._meta.verbose_name_plural),
            "icon": icon,
            "link": list_url(model),
            "active": request.path.startswith(list_url(model)),
        }
        for model, icon in icons.items()
        if may_see(request, model)
    ]

"""The one table from which both the menu and the tabs are made. One line adds a tab."""

from collections.abc import Callable
from dataclasses import dataclass

from django.contrib.auth.models import Group, User
from django.db.models import Model
from django.http import HttpRequest
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from conversations import models
from conversations.admin.modes import may_hold_back
from guardrails.models import Policy
from plumbing.access import is_administrator
from plumbing.models import ApiKey
from scenarios import models as content
from workbench.access import may_see
from workbench.accounts.account_pages import may_set_policy
from workbench.experiments.status import stopped_count
from workbench.improvements.suggested_answers import answers_to_review
from workbench.models.alert import AlertRecipient
from workbench.models.rehearsal import Rehearsal
from workbench.models.saved_reply import SavedReply


@dataclass(frozen=True)
class Tab:
    title: StrOrPromise
    url_name: str
    may_open: Callable[[HttpRequest], bool] = lambda request: True
    pages: tuple[str, ...] = ()  # How the URL names of its other pages start. The longest match of any tab wins.
    query: str = ""
    badge: Callable[[HttpRequest], int] | None = None  # Shown on the tab, and on its entry in the menu.


@dataclass(frozen=True)
class Section:
    """An entry of the menu. It leads to the first tab that the person may open, and is left out if there is none."""

    title: StrOrPromise
    icon: str
    tabs: tuple[Tab, ...]


def list_tab(
    model: type[Model],
    title: StrOrPromise = "",
    *,
    pages: tuple[str, ...] = (),
    query: str = "",
    badge: Callable[[HttpRequest], int] | None = None,
) -> Tab:
    """A model's list, with every other page of its admin."""
    prefix = f"admin:{model._meta.app_label}_{model._meta.model_name}_"
    title = title or capfirst(model._meta.verbose_name_plural or "")
    return Tab(title, f"{prefix}changelist", _sees(model), (prefix, *pages), query, badge)


def _sees(*needed: type[Model]) -> Callable[[HttpRequest], bool]:
    return lambda request: all(may_see(request, model) for model in needed)


def _stopped_experiments(request: HttpRequest) -> int:
    """Counted once a request, though the theme builds the menu several times."""
    if "stopped_experiments" not in vars(request):
        vars(request)["stopped_experiments"] = stopped_count(request.user)
    return vars(request)["stopped_experiments"]


def _suggested_answers(request: HttpRequest) -> int:
    if "suggested_answers" not in vars(request):
        vars(request)["suggested_answers"] = answers_to_review(request.user).count()
    return vars(request)["suggested_answers"]


_CHAT_PAGES = ("workbench:contact-details", "workbench:schedule", "workbench:send-template", "workbench:teach-")
_IMPORTS = ("admin:scenarios_knowledgebase_import", "admin:scenarios_knowledgebase_change_source")
_EDITOR_PAGES = ("workbench:playground", "workbench:publish", "workbench:suggest", "workbench:draft-")


CONVERSATIONS = Section(
    _("Conversations"), "forum", (list_tab(models.Conversation, pages=_CHAT_PAGES, query="?waiting=yes"),)
)
_CONTACTS = (
    list_tab(models.Contact, pages=("workbench:export-contact",)),
    list_tab(models.Label),
    list_tab(SavedReply),
)
_SWITCH = (Tab(_("Switch the bot on or off"), "workbench:modes", lambda request: may_hold_back(request.user)),)
_KNOWLEDGE = (
    list_tab(content.Article),
    list_tab(content.Table),
    Tab(_("Files and sites"), "admin:scenarios_knowledgebase_sources", _sees(content.Article, content.Table), _IMPORTS),
    list_tab(content.KnowledgeFile, _("Photos and files")),
    list_tab(content.Place),
    list_tab(content.KnowledgeBase, _("Bases")),
    Tab(_("Recent changes"), "admin:scenarios_knowledgebase_changes", _sees(content.KnowledgeBase)),
)
_SCENARIOS = (
    list_tab(content.Scenario, pages=_EDITOR_PAGES),
    Tab(_("Try a message"), "workbench:where", _sees(content.Scenario)),
    list_tab(Rehearsal, pages=("workbench:rehearsal-", "workbench:save-rehearsal")),
    list_tab(models.Experiment, pages=("workbench:start-experiment",), badge=_stopped_experiments),
    list_tab(Policy, pages=("try-a-reply",)),
)
_TO_IMPROVE = (
    Tab(
        _("What to improve"),
        "workbench:improvements",
        _sees(content.Article, models.Conversation),
        ("workbench:cause", "workbench:gap", "workbench:review-answer", "workbench:proposal"),
        badge=_suggested_answers,
    ),
)
_SET_UP = (
    list_tab(models.Inbox, pages=("workbench:test-inbox", "evolution-")),
    list_tab(models.Agent, pages=("workbench:test-agent",)),
    list_tab(content.Provider, pages=("workbench:test-provider", "workbench:provider-")),
    list_tab(content.CustomTool),
    list_tab(content.McpServer),
    list_tab(ApiKey),
)
_TEAM = (
    list_tab(User, pages=("workbench:help-to-sign-in",)),
    list_tab(Group),
    Tab(_("Signing in"), "workbench:sign-in-policy", may_set_policy),
    list_tab(AlertRecipient, _("Who is alerted")),
)
_RECORDS = (
    list_tab(models.Alarm),
    list_tab(models.Message),
    list_tab(models.Turn),
    list_tab(models.Attempt),
    list_tab(models.ToolCall),
    list_tab(models.Delivery),
    list_tab(content.ScenarioVersion),
    Tab(_("Erasures"), "workbench:erasures", lambda request: is_administrator(request.user)),
)

# In groups, which the menu parts with a line. An attendant has room for 5 entries, and an administrator for 12.
MENU = (
    (
        Section(
            _("Home"), "home", (Tab(_("Home"), "admin:index", pages=("workbench:home", "workbench:largest-causes")),)
        ),
        CONVERSATIONS,
        Section(_("Contacts"), "person", _CONTACTS),
        Section(_("Switch the bot on or off"), "pause_circle", _SWITCH),
    ),
    (
        Section(_("What the bot knows"), "menu_book", _KNOWLEDGE),
        Section(_("Scenarios"), "signpost", _SCENARIOS),
        Section(_("What to improve"), "live_help", _TO_IMPROVE),
    ),
    (
        Section(_("Set-up"), "settings", _SET_UP),
        Section(_("Team"), "group", _TEAM),
        Section(_("Records"), "history", _RECORDS),
    ),
    (Section(_("Help"), "help", (Tab(_("Help"), "workbench:guide"),)),),
)

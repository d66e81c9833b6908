from collections import defaultdict
from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.contrib.admin.utils import flatten_fieldsets
from django.db import models
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.loader import render_to_string
from django.urls import URLPattern, path
from django.utils import timezone, translation
from django.utils.dates import WEEKDAYS
from django.utils.formats import date_format
from django.utils.html import format_html_join
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.admin.inbox_form import InboxForm
from conversations.admin.modes import HOLD_BACK, MODE_ACTIONS, may_hold_back, switch_of
from conversations.admin.reminder_template import template_chooser
from conversations.budget import update_budget_alarm
from conversations.channels import CHANNELS
from conversations.checking.checkers import why_meaning_is_unchecked
from conversations.contact_details.fields import describe_fields
from conversations.hours.article import update_hours_article
from conversations.hours.notation import DAYS, Closure
from conversations.models import Agent, Inbox
from plumbing.access import is_administrator, is_limited
from plumbing.admin.base import folded, without_fields
from plumbing.admin.deletion import PlainDeletionAdmin
from plumbing.admin.display import page_url, readable, readable_field
from plumbing.admin.secrets import SecretsAdmin
from plumbing.admin.widgets import TickBoxes
from plumbing.fields import secret_fields
from scenarios.models import CustomTool, McpServer, Scenario
from scenarios.tools.catalogue import missing_tools_warning

_KNOWLEDGE_FIELDS = ["default_scenario", "scenarios", "knowledge", "policy"]
_GROUP_FIELDS = ["group_replies", "bot_names"]
_TIMING_FIELDS = [
    "debounce_seconds",
    "max_wait_seconds",
    "human_pacing",
    "emoji_reactions",
    "overdue_minutes",
    "resolve_after_minutes",
    "sticky_minutes",
    "max_age_minutes",
    "evidence_minutes",
]
_ADVANCED_FIELDS = ["max_turns_per_hour", "triage_label", "captain_inbox_id", "slug", "confirm_slug"]
_HOURS = _(
    "The bot answers at any time. Outside these hours, a customer who needs a person is told when someone will be "
    "back, and the wait does not count towards being overdue."
)
_AS_TEXT = {
    "variables": "variable_list",
    "business_hours": "week_list",
    "closed_dates": "closed_date_list",
    "contact_fields": "contact_field_list",
}


@admin.display(description=_("business hours"))
def week_list(inbox: Inbox) -> str:
    if not inbox.business_hours:
        return gettext("Open all day")
    hours = (inbox.business_hours.get(day) or gettext("Closed") for day in DAYS)
    return readable(dict(zip(map(str, WEEKDAYS.values()), hours, strict=True)))


@admin.display(description=_("closed dates"))
def closed_date_list(inbox: Inbox) -> str:
    return readable([_in_words(closure) for closure in inbox.hours.closures])


@admin.display(description=_("details to ask for"))
def contact_field_list(inbox: Inbox) -> str:
    return readable(describe_fields(inbox.contact_fields))


def _in_words(closure: Closure) -> str:
    style = "MONTH_DAY_FORMAT" if closure.is_yearly else "DATE_FORMAT"
    return " – ".join(date_format(day, style) for day in dict.fromkeys([closure.first, closure.last]))


def site_address(request: HttpRequest) -> str:
    """The start of every address that staff are given to paste elsewhere."""
    return settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")


def _administrator_fieldsets() -> list[Any]:
    offered = [setting for setting in CHANNELS.all_settings() if setting.name not in _GROUP_FIELDS]
    basic = [setting.name for setting in offered if not setting.is_advanced]
    advanced = [setting.name for setting in offered if setting.is_advanced]
    return [
        (None, {"fields": ["name", "language", "channel", *basic]}),
        (_("Who answers"), {"fields": ["mode", "agent"]}),
        (_("What the bot knows"), {"fields": ["default_scenario", "knowledge"]}),
        folded(_("Scenarios, tools and checks"), ["scenarios", "tools", "mcp_servers", "policy"]),
        folded(_("Business hours"), ["time_zone", "business_hours", "closed_dates"], _HOURS),
        folded(_("House rules and variables"), ["house_rules", "variables"]),
        folded(_("Contact details"), ["contact_fields"]),
        folded(_("Group chats"), _GROUP_FIELDS),
        folded(_("Reminders and follow-ups"), ["sending_hours", "reminder_template"]),
        folded(_("Privacy"), ["retention_days", "confirm_retention"]),
        folded(_("Spending"), ["daily_token_budget"]),
        folded(_("Timing"), _TIMING_FIELDS),
        folded(_("Advanced"), [*advanced, *_ADVANCED_FIELDS]),
    ]


def _content_fieldsets(inbox: Inbox) -> list[Any]:
    """All that anyone but an administrator is shown, so a field that is added later starts out hidden from them."""
    content = [setting.name for setting in inbox.channel_type.settings if setting.is_content]
    return [
        (None, {"fields": [*content, "house_rules", "variables"]}),
        (_("What the bot knows"), {"fields": _KNOWLEDGE_FIELDS}),
        folded(_("Business hours"), ["business_hours", "closed_dates"], _HOURS),
        folded(_("Contact details"), ["contact_fields"]),
    ]


def _channel_help_texts() -> dict[str, str]:
    """Channels may share a column, so the browser shows only the chosen channel's note on it."""
    notes = defaultdict(list)
    for name, channel in CHANNELS.items():
        for setting in channel.settings:
            if setting.help_text:
                notes[setting.name].append((name, setting.help_text))
    note = '<span data-switch="channel" data-note-for="{}">{}</span>'
    return {name: format_html_join(" ", note, texts) for name, texts in notes.items()}


def _tool_fields_to_hide(request: HttpRequest) -> list[str]:
    """Only someone who sees every inbox gives one a tool, and an empty list of boxes would only puzzle."""
    on_offer = {"tools": CustomTool.objects.filter(kind=CustomTool.Kind.HTTP), "mcp_servers": McpServer.objects.all()}
    return [name for name, rows in on_offer.items() if is_limited(request.user) or not rows.exists()]


@admin.register(Inbox)
class InboxAdmin(SecretsAdmin, PlainDeletionAdmin):
    introduction = _("An inbox is one place where customers write: a chat on your site, or a messaging app.")
    deletion_effect = _("Its address will stop working. Its agent, scenarios and knowledge are kept.")
    when_empty = _("Add one to get a chat for your site, or an address for a messaging app.")
    inbox_paths = ("pk",)
    form = InboxForm
    warn_unsaved_form = True
    post_actions = MODE_ACTIONS
    list_select_related = ["agent", "default_scenario"]
    radio_fields = {"channel": admin.VERTICAL, "group_replies": admin.VERTICAL}
    change_form_outer_before_template = "admin/conversations/inbox/addresses.html"

    variable_list = readable_field(Inbox, "variables")
    contact_field_list = staticmethod(contact_field_list)
    week_list = staticmethod(week_list)
    closed_date_list = staticmethod(closed_date_list)

    def may(self, request: HttpRequest, permission: str) -> bool:
        return may_hold_back(request.user) if permission == HOLD_BACK else super().may(request, permission)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(template_chooser)
        return [path("<int:pk>/templates/", view, name="conversations_inbox_templates"), *super().get_urls()]

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        @admin.display(description=_("mode"))
        def switch(inbox: Inbox) -> str:
            context = {"switch": switch_of(inbox, request.user), "next": request.get_full_path()}
            return render_to_string("admin/conversations/inbox/mode_buttons.html", context)

        return ["name", switch, "channel", "language", "agent", "default_scenario"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        """A new inbox would lie outside any limit, and it cannot do without an address."""
        return super().has_add_permission(request) and is_administrator(request.user) and not is_limited(request.user)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request, obj) and not is_limited(request.user)

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        """A filter in the list's address would spell out a channel's settings to staff who are not shown them."""
        hidden = ["channel_settings", *(setting.name for setting in CHANNELS.all_settings() if not setting.is_content)]
        return lookup.partition("__")[0] not in hidden and super().lookup_allowed(lookup, value, request)

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if obj is None or is_administrator(request.user):
            switched = ["mode"] if obj else []  # Only the switch changes it.
            unused = [] if obj and obj.channel_type.list_templates else ["reminder_template"]
            fieldsets = without_fields(_administrator_fieldsets(), [*switched, *unused, *_tool_fields_to_hide(request)])
        else:
            fieldsets = _content_fieldsets(obj)
        if obj is None or self.has_change_permission(request, obj):
            return fieldsets
        # Someone who may only look is shown each field's value, which Django reads from a column.
        unshown = [*secret_fields(Inbox), *(setting.name for setting in CHANNELS.settings_without_column())]
        return [
            (title, {**options, "fields": [_AS_TEXT.get(name, name) for name in options["fields"]]})
            for title, options in without_fields(fieldsets, [*unshown, "confirm_retention", "confirm_slug"])
        ]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        shown = flatten_fieldsets(self.get_fieldsets(request, obj))
        fields = {
            setting.name: self.formfield_for_dbfield(setting.field, request)
            for setting in CHANNELS.settings_without_column()
            if setting.field and setting.name in shown
        }
        form = type(self.form.__name__, (self.form,), fields)
        help_texts = InboxForm.Meta.help_texts | (_channel_help_texts() if "channel" in shown else {})
        return super().get_form(request, obj, change, form=form, help_texts=help_texts, **kwargs)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if change and "business_hours" in form.changed_data:
            update_hours_article(obj, form.initial["business_hours"], author=request.user, now=timezone.now())
        if "daily_token_budget" in form.changed_data:
            update_budget_alarm(obj, now=timezone.now())
        if form.generated and (present := obj.channel_type.present_new_secret):
            self.show_once(request, obj, present(obj, site_address(request)))

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if {"default_scenario", "scenarios", "tools", "mcp_servers"} & set(form.changed_data):
            inbox = form.instance
            if warning := missing_tools_warning(inbox, inbox.tools_in_scenarios()):
                messages.warning(request, warning)

    def formfield_for_manytomany(self, db_field: models.ManyToManyField, request: HttpRequest, **kwargs: Any) -> Any:
        return db_field.formfield(widget=TickBoxes)

    def formfield_for_dbfield(self, db_field: models.Field, request: HttpRequest, **kwargs: Any) -> Any:
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if "rows" in field.widget.attrs:
            field.widget.attrs["rows"] = 5 if db_field.name in ("welcome_text", "house_rules", "variables") else 3
        return field

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        language = (translation.get_language() or "en")[:2]
        channel = next((name for name, channel in CHANNELS.items() if channel.is_preselected), None)
        return {"channel": channel, "language": language} | super().get_changeform_initial_data(request)

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if context["original"]:
            # A form with errors has written what was typed onto its instance.
            saved = Inbox.objects.select_related("default_scenario").get(pk=context["original"].pk)
            context |= {
                "saved": saved,
                "unchecked": why_meaning_is_unchecked(saved),
                "switch": switch_of(saved, request.user),
                "setup_template": saved.channel_type.setup_template,
                **saved.channel_type.setup_context(saved, site_address(request)),
            }
        else:
            context |= {"lacks_agent": not Agent.objects.exists(), "lacks_scenario": not Scenario.objects.exists()}
        return super().render_change_form(request, context, *args, **kwargs)

    def response_post_save_add(self, request: HttpRequest, obj: Inbox) -> HttpResponse:
        """The new inbox's page has the address that is needed next."""
        if self.has_view_or_change_permission(request, obj):
            return HttpResponseRedirect(page_url(obj))
        return super().response_post_save_add(request, obj)

    def why_not_delete(self, row: Inbox) -> str:
        if row.conversations.exists():
            return gettext("It holds conversations with customers. Only an inbox with none can be deleted.")
        return ""

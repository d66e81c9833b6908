from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminRadioSelectWidget

from conversations.models import Inbox
from guardrails.guards import GUARDS
from guardrails.models import Policy
from guardrails.rules import Mode
from plumbing.admin.accessible_choices import accessible_rows
from plumbing.admin.base import SharedAdmin, folded
from plumbing.admin.deletion import PlainDeletionAdmin, join_names
from plumbing.admin.display import badge, readable, readable_field
from plumbing.admin.inbox_choice import InboxChoiceAdmin, InboxChoiceForm
from scenarios.models import Scenario

MODE_TITLES = {
    Mode.ENFORCE: pgettext_lazy("a check's mode", "On"),
    Mode.WATCH: pgettext_lazy("a check's mode", "Only record"),
    Mode.OFF: pgettext_lazy("a check's mode", "Off"),
}
MODE_FIELDS = {f"mode_{name}": guard for name, guard in GUARDS.items()}

# Declared, not added when a form is made, because the admin lays out only declared fields.
_ModesForm: Any = type(
    "_ModesForm",
    (InboxChoiceForm,),
    {
        name: forms.ChoiceField(
            label=guard.title,
            help_text=guard.summary,
            choices=[(mode.value, title) for mode, title in MODE_TITLES.items()],
            widget=UnfoldAdminRadioSelectWidget(radio_style=1),
        )
        for name, guard in MODE_FIELDS.items()
    },
)
_HELD = ["retries", "after_last_retry", "handoff_notice", "failure_notice"]
_REPEATS = ["first_repeat", "loop_count", "loop_similarity_percent"]


class PolicyForm(_ModesForm):
    is_private = False  # One that is meant for a single scenario must not have to replace an inbox's.

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, guard in MODE_FIELDS.items():
            self.initial[name] = self.instance.rules.mode_of(guard.name).value
        for field in self.fields.values():
            if "rows" in field.widget.attrs:
                field.widget.attrs["rows"] = 3
        if "inboxes" in self.fields:
            self.fields["inboxes"].help_text = _("An inbox has one policy, so this replaces any other that it has.")

    def clean(self) -> dict[str, Any]:
        cleaned = super().clean()
        self.instance.modes = {guard.name: cleaned[name] for name, guard in MODE_FIELDS.items() if name in cleaned}
        return cleaned


def users_of(policy: Any) -> list[Any]:
    return [*policy.inboxes.all(), *policy.scenarios.all()]


@admin.register(Policy)
class PolicyAdmin(InboxChoiceAdmin, SharedAdmin, PlainDeletionAdmin):
    introduction = _(
        "Every reply of the bot is checked before it is sent. With no policy, every check is on. "
        "Add one to change that, to forbid phrases or to word the notices yourself."
    )
    deletion_effect = _("Nothing uses this policy, so no reply will be checked differently.")
    when_empty = _("Every check is on, which suits most businesses.")
    inbox_paths = (
        "inboxes",
        "scenarios__inboxes",
        "scenarios__default_in",
        "scenarioversions__scenario__inboxes",  # A draft may have moved on from the policy that is still live.
        "scenarioversions__scenario__default_in",
    )
    when_unused = ""  # It may be meant for a scenario.
    form = PolicyForm
    warn_unsaved_form = True
    list_display = ["name", "relaxed", "used_in"]
    list_before_template = "admin/policies/try_link.html"
    change_form_after_template = "admin/policies/try_box.html"
    readonly_fields = ["mode_list", "phrase_list", "pattern_list"]
    fieldsets = [
        (None, {"fields": ["name", "inboxes", "forbidden_phrases"]}),
        folded(
            _("Checks"),
            list(MODE_FIELDS),
            _("“Only record” sends every reply, and notes in the conversation what was found."),
        ),
        folded(_("When a reply is held"), _HELD),
        folded(_("Repeats"), _REPEATS),
        folded(_("Advanced"), ["strict", "factual_patterns", "slug"]),
    ]

    phrase_list = readable_field(Policy, "forbidden_phrases")
    pattern_list = readable_field(Policy, "factual_patterns")

    @admin.display(description=_("checks"))
    def mode_list(self, policy: Policy) -> str:
        return readable(
            {str(guard.title): str(MODE_TITLES[policy.rules.mode_of(name)]) for name, guard in GUARDS.items()}
        )

    @admin.display(description=_("checks that are not on"))
    def relaxed(self, policy: Policy) -> str:
        modes = ((guard, policy.rules.mode_of(name)) for name, guard in GUARDS.items())
        titles = [f"{guard.title} ({MODE_TITLES[mode].lower()})" for guard, mode in modes if mode != Mode.ENFORCE]
        return join_names(titles) or badge(_("All are on"), "good")

    @admin.display(description=_("Used in"))
    def used_in(self, policy: Policy) -> str:
        return join_names(users_of(policy)) or badge(_("No inbox"), "warning")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Policy]:
        users = (
            Prefetch("inboxes", accessible_rows(request, Inbox)),
            Prefetch("scenarios", accessible_rows(request, Scenario)),
        )
        return super().get_queryset(request).prefetch_related(*users)

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if obj is None or self.has_change_permission(request, obj):
            return super().get_fieldsets(request, obj)
        return [(None, {"fields": ["name", "mode_list", "strict", "phrase_list", "pattern_list", *_HELD, *_REPEATS]})]

    def why_not_delete(self, row: Any) -> str:
        if users := join_names(users_of(row)):
            return gettext("It is used in %(names)s. Choose another there first.") % {"names": users}
        if row.scenarioversions.exists():
            return gettext("A published version of a scenario refers to it.")
        return ""

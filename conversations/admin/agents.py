from itertools import chain
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html_join
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldBooleanWidget

from conversations.admin.inboxes import site_address
from conversations.agents import AGENT_KINDS, AGENT_PANELS
from conversations.agents.base import MEMORY_FIELDS, AgentKind
from conversations.agents.keys import new_key
from conversations.models import Agent, Inbox
from plumbing.access import is_limited
from plumbing.admin.accessible_choices import accessible_rows
from plumbing.admin.base import SharedAdmin, folded, without_fields
from plumbing.admin.deletion import PlainDeletionAdmin, join_names
from plumbing.admin.secrets import SecretsAdmin, SecretsForm
from plumbing.admin.widgets import FoldedRadios, show_only_for
from scenarios.llm.providers import default_provider
from scenarios.models import Provider

_SECRETS = ("secret", "callback_secret", "mcp_key")
_RENEWALS = tuple(f"renew_{name}" for name in _SECRETS)
_CONNECTION = ("transport", "url", *chain.from_iterable(zip(_SECRETS, _RENEWALS, strict=True)))
_LIMITS = ("timeout_seconds", "max_tool_calls", *MEMORY_FIELDS, "knowledge_tokens")
_CHECKER: Any = Agent._meta.get_field("checker")
_MADE_IF_EMPTY = _("Leave it empty to have one made. It is shown once, after you save.")


def _needs_a_checker(kind: AgentKind) -> bool:
    return "checker" in kind.fields and not kind.checks_with_own_provider


def _renewal(label: StrOrPromise) -> forms.BooleanField:
    help_text = _("It is shown once, after you save. Any earlier one stops working.")
    return forms.BooleanField(label=label, help_text=help_text, required=False, widget=UnfoldBooleanWidget)


class AgentForm(SecretsForm):
    renew_secret = _renewal(_("Make a new signing secret"))
    renew_callback_secret = _renewal(_("Make a new callback secret"))
    renew_mcp_key = _renewal(_("Make a new MCP key"))
    outside_checker = forms.ModelChoiceField(
        Provider.objects.exclude(model=""),
        label=capfirst(_CHECKER.verbose_name),
        help_text=_CHECKER.help_text,
        required=False,
        widget=UnfoldAdminSelectWidget,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.fields.pop("outside_checker", None)
        shown = {
            name: (*kind.fields, *(f"renew_{field}" for field in kind.fields)) for name, kind in AGENT_KINDS.items()
        }
        if "outside_checker" in self.fields:
            self._preselect_checker(shown)
        show_only_for(self, "kind", shown)
        if "kind" in self.fields:
            for name in self.fields:
                self._explain_by_kind(name)

    def _preselect_checker(self, shown: dict[str, tuple[str, ...]]) -> None:
        """A new outside agent gets a field of its own, since for ours the same choice could mean a new provider."""
        field: Any = self.fields["outside_checker"]
        field.initial = field.queryset.first()
        for name, kind in AGENT_KINDS.items():
            if _needs_a_checker(kind):
                shown[name] = tuple("outside_checker" if one == "checker" else one for one in shown[name])

    def _explain_by_kind(self, name: str) -> None:
        """Gives the field one help text for each kind, of which the browser shows the chosen kind's."""
        field = self.fields[name]
        is_stored = name in _SECRETS and getattr(self.instance, name)
        notes = {}
        for choice, kind in AGENT_KINDS.items():
            parts = [kind.help_texts.get(name, "" if is_stored else field.help_text)]
            if is_stored:
                parts.append(field.help_text)
            elif name in _SECRETS and name in kind.required_fields:
                parts.append(_MADE_IF_EMPTY)
            notes[choice] = " ".join(map(str, parts)).strip()
        if len(set(notes.values())) > 1:
            field.help_text = format_html_join(
                "",
                '<span data-switch="kind" data-note-for="{}"{}>{}</span>',
                ((choice, "" if choice == self["kind"].value() else " hidden", note) for choice, note in notes.items()),
            )

    def clean(self) -> dict[str, Any]:
        cleaned = super().clean()
        if not (kind := AGENT_KINDS.get(cleaned.get("kind", ""))):
            return cleaned
        if "outside_checker" in cleaned and _needs_a_checker(kind):
            cleaned["checker"] = cleaned["outside_checker"]
        for name in _SECRETS:
            if name in kind.required_fields or cleaned.get(f"renew_{name}"):
                self.generate_if_blank(name, new_key if name == "mcp_key" else kind.new_secret)
        if "provider" in kind.fields and not cleaned.get("provider") and not default_provider():
            self.add_error("provider", gettext("Add a model provider first."))
        return cleaned


@admin.register(Agent)
class AgentAdmin(SecretsAdmin, SharedAdmin, PlainDeletionAdmin):
    introduction = _("An agent writes the bot's replies: a language model, a program of yours, or the articles alone.")
    deletion_effect = _("The conversations that it answered are kept.")
    when_empty = _("Every inbox needs one. The kind that answers from the articles needs no set-up.")
    for_administrators = True
    administrator_fields = ("url", "provider", "checker", "outside_checker", "fallback_provider")
    inbox_paths = ("inboxes",)
    shows_unused_to_all = False  # An idle one may hold the address of another branch's system.
    form = AgentForm
    list_display = ["name", "kind", "used_in"]
    radio_fields = {"kind": admin.VERTICAL, "transport": admin.VERTICAL}
    fieldsets = [
        (None, {"fields": ["name", "kind", "provider", *_CONNECTION, "outside_checker"]}),
        folded(_("Checking and fallback"), ["checker", "fallback_provider"]),
        folded(_("Advanced"), [*_LIMITS, "slug"]),
    ]
    change_form_outer_before_template = "admin/conversations/agent/panels.html"

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        return without_fields(super().get_fieldsets(request, obj), ["outside_checker"] if obj else _RENEWALS)

    def formfield_for_choice_field(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "kind":
            specialists = [name for name, kind in AGENT_KINDS.items() if kind.is_for_specialists]
            kwargs["widget"] = FoldedRadios(_("Connect an agent of your own"), specialists)
        return super().formfield_for_choice_field(db_field, request, **kwargs)

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if context["original"] and (kind := AGENT_KINDS.get(context["original"].kind)):
            context["panels"] = [AGENT_PANELS[name] for name in kind.fields if name in AGENT_PANELS]
            context["site_address"] = site_address(request)
        return super().render_change_form(request, context, *args, **kwargs)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return super().has_add_permission(request) and not is_limited(request.user)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Agent]:
        return super().get_queryset(request).prefetch_related(Prefetch("inboxes", accessible_rows(request, Inbox)))

    @admin.display(description=_("Used in"))
    def used_in(self, agent: Agent) -> str:
        return join_names(agent.inboxes.all()) or "-"

    def why_not_delete(self, row: Agent) -> str:
        if inboxes := join_names(row.inboxes.all()):
            return gettext("It is used by %(names)s. Choose another there first.") % {"names": inboxes}
        return ""

from typing import Any

from django.contrib import admin
from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.agents import AGENT_KINDS
from conversations.models import Agent, Inbox
from plumbing.access import is_limited
from plumbing.admin.base import SharedAdmin
from plumbing.admin.deleting import PlainDeletionAdmin, names
from plumbing.admin.reach import reachable
from plumbing.admin.secrets import SecretsAdmin, SecretsForm
from plumbing.admin.widgets import show_only_for
from scenarios.models import Provider

_MEMORY = ("history_messages", "history_characters")
_OPTIONAL_FIELDS = {"llm": ("provider", "fallback_provider", *_MEMORY), "webhook": _MEMORY}


class AgentForm(SecretsForm):
    class Meta:
        help_texts = {"secret": _("Leave it empty to have one made. It is shown once, after you save.")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields = {name: (*kind.required_fields, *_OPTIONAL_FIELDS.get(name, ())) for name, kind in AGENT_KINDS.items()}
        show_only_for(self, "kind", fields)

    def clean(self) -> dict[str, Any]:
        cleaned = super().clean()
        kind = cleaned.get("kind")
        if kind and "secret" in AGENT_KINDS[kind].required_fields:
            self.generate_if_blank("secret")
        if kind == "llm" and not Provider.objects.exists():
            self.add_error("provider", gettext("Add a model provider first."))
        return cleaned


@admin.register(Agent)
class AgentAdmin(SecretsAdmin, SharedAdmin, PlainDeletionAdmin):
    introduction = _("An agent writes the bot's replies: a language model, a program of yours, or the articles alone.")
    deletion_effect = _("The conversations that it answered are kept.")
    when_empty = _("Every inbox needs one. The kind that answers from the articles needs no set-up.")
    for_administrators = True
    administrator_fields = ("url", "provider", "fallback_provider")
    inbox_paths = ("inboxes",)
    shows_unused_to_all = False  # An idle one may hold the address of another branch's system.
    form = AgentForm
    list_display = ["name", "kind", "used_in"]
    radio_fields = {"kind": admin.VERTICAL}
    fieldsets = [
        (None, {"fields": ["name", "kind", "provider", "fallback_provider", "url", "secret"]}),
        (_("Advanced"), {"classes": ["collapse"], "fields": ["timeout_seconds", "max_tool_calls", *_MEMORY, "slug"]}),
    ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return super().has_add_permission(request) and not is_limited(request.user)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Agent]:
        return super().get_queryset(request).prefetch_related(Prefetch("inboxes", reachable(request, Inbox)))

    @admin.display(description=_("Used in"))
    def used_in(self, agent: Agent) -> str:
        return names(agent.inboxes.all()) or "-"

    def why_not_delete(self, row: Agent) -> str:
        if inboxes := names(row.inboxes.all()):
            return gettext("It is used by %(names)s. Choose another there first.") % {"names": inboxes}
        return ""

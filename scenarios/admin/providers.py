from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet, Subquery
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextareaWidget

from plumbing.admin.base import PostAction
from plumbing.admin.deleting import PlainDeletionAdmin, names
from plumbing.admin.display import badge, row_button
from plumbing.admin.secrets import SecretsAdmin
from scenarios.admin.key_form import KeyForm, SecretHeadersForm
from scenarios.models import Provider
from scenarios.providers import make_default


class ProviderForm(KeyForm, SecretHeadersForm):
    address_field = "base_url"

    class Meta:
        widgets = {"extra_parameters": UnfoldAdminTextareaWidget(attrs={"rows": 2, "spellcheck": "false"})}


def choose_default(request: HttpRequest, provider: Provider) -> None:
    make_default(provider)
    messages.success(request, gettext("“%(name)s” is now the default provider.") % {"name": provider.name})


@admin.register(Provider)
class ProviderAdmin(SecretsAdmin, PlainDeletionAdmin):
    introduction = _("The services that run language models. An agent with no provider of its own uses the default.")
    deletion_effect = _("Its stored key will be deleted too.")
    when_empty = _("Add one to have a language model write the replies. Have its address, model and key at hand.")
    for_administrators = serves_every_inbox = True
    form = ProviderForm
    post_actions = (PostAction("make_default", choose_default),)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Provider]:
        return super().get_queryset(request).annotate(default_id=Subquery(Provider.objects.values("pk")[:1]))

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        @admin.display(description=_("default provider"))
        def default(provider: Any) -> str:
            if provider.pk == provider.default_id:
                return badge(_("Default"), "good")
            return row_button(provider, "make_default", _("Make default")) if self.may(request, "change") else "-"

        return ["name", "model", "base_url", default]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        key_fields, header_fields = [], []
        if obj is None or self.has_change_permission(request, obj):
            key_fields = ["api_key", "forget_key"] if obj and obj.api_key else ["api_key"]
            header_fields = ["secret_headers", *(["forget_secret_headers"] if obj and obj.secret_headers else [])]
        advanced = ["temperature", "timeout_seconds", "extra_parameters", *header_fields, "slug"]
        return [
            (None, {"fields": ["name", "base_url", "model", *key_fields]}),
            (_("Voice notes and images"), {"fields": ["transcription_model", "accepts_images"]}),
            (_("Search by meaning"), {"fields": ["embedding_model"]}),
            (_("Advanced"), {"classes": ["collapse"], "fields": advanced}),
        ]

    def why_not_delete(self, row: Any) -> str:
        if agents := names({*row.agents.all(), *row.fallback_agents.all(), *row.checked_agents.all()}):
            return gettext("It is used by %(names)s. Choose another there first.") % {"names": agents}
        return ""

import re
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.formats import number_format
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextareaWidget, UnfoldAdminTextInputWidget

from plumbing.admin.base import PostAction, folded
from plumbing.admin.deletion import PlainDeletionAdmin, join_names
from plumbing.admin.display import badge, row_button
from plumbing.admin.secrets import SecretsAdmin
from scenarios.admin.key_form import SecretHeadersForm
from scenarios.llm.providers import default_provider, make_default
from scenarios.models import Provider
from workbench.connection_tests.views import connection_test_url
from workbench.providers.picker import ProviderPickerForm

_PRICES = ("input_price", "cached_input_price", "output_price")
_WITH_THOUSANDS = re.compile(r"\d{1,3}([.,])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+")


class PriceField(forms.FloatField):
    """Takes a decimal comma or point in any language, since prices are copied from pages in another."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs | {"widget": UnfoldAdminTextInputWidget(attrs={"inputmode": "decimal"})})

    def prepare_value(self, value: Any) -> Any:
        return number_format(value) if isinstance(value, float) else value

    def to_python(self, value: Any) -> Any:
        text = "" if value is None else str(value).strip()
        if grouped := _WITH_THOUSANDS.fullmatch(text):
            text = text.replace(grouped[1], "")
        return super().to_python(text.replace(",", "."))


class ProviderForm(ProviderPickerForm, SecretHeadersForm):
    def clean_currency(self) -> str:
        return self.cleaned_data["currency"].upper()

    class Meta:
        field_classes = dict.fromkeys(_PRICES, PriceField)
        widgets = {"extra_parameters": UnfoldAdminTextareaWidget(attrs={"rows": 2, "spellcheck": "false"})}


def choose_default(request: HttpRequest, provider: Provider) -> None:
    try:
        make_default(provider)
    except ValidationError as error:
        messages.error(request, error.messages[0])
    else:
        messages.success(request, gettext("“%(name)s” is now the default provider.") % {"name": provider.name})


@admin.register(Provider)
class ProviderAdmin(SecretsAdmin, PlainDeletionAdmin):
    introduction = _("The services that run language models. An agent with no provider of its own uses the default.")
    deletion_effect = _("Its stored key will be deleted too.")
    when_empty = _("Add one to have a language model write the replies. You will need a key from the service.")
    for_administrators = serves_every_inbox = True
    form = ProviderForm
    change_form_template = "admin/providers/change_form.html"
    post_actions = (PostAction("make_default", choose_default),)

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        current = default_provider()

        @admin.display(description=_("default provider"))
        def default(provider: Any) -> str:
            if provider == current:
                return badge(_("Default"), "good")
            may_choose = provider.model and self.may(request, "change")
            return row_button(provider, "make_default", _("Make default")) if may_choose else "-"

        return ["name", "model", "base_url", default]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        picked, header_fields = ["base_url", "model"], []
        if obj is None or self.has_change_permission(request, obj):
            picked += ["service", "api_key", "forget_key"]
            header_fields = ["secret_headers", *(["forget_secret_headers"] if obj and obj.secret_headers else [])]
        advanced = ["name", "temperature", "timeout_seconds", "extra_parameters", *header_fields, "slug"]
        return [
            (None, {"fields": picked}),
            (
                _("Voice notes and images"),
                {"classes": ["collapse"], "fields": ["transcription_model", "accepts_images"]},
            ),
            (_("Search by meaning"), {"classes": ["collapse"], "fields": ["embedding_model"]}),
            folded(
                _("Prices"),
                ["currency", *_PRICES],
                _("Copy them from the service's price list, and the home page will show what the bot costs."),
            ),
            (_("Advanced"), {"classes": ["collapse"], "fields": advanced}),
        ]

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> HttpResponse:
        return _redirect_to_test(request, obj) or super().response_add(request, obj, post_url_continue)

    def response_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        return _redirect_to_test(request, obj) or super().response_change(request, obj)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        before = default_provider()
        super().save_model(request, obj, form, change)
        if before and before != obj and default_provider() != before:  # Gaining a model is not being chosen.
            make_default(before)

    def why_not_delete(self, row: Any) -> str:
        if agents := join_names({*row.agents.all(), *row.fallback_agents.all(), *row.checked_agents.all()}):
            return gettext("It is used by %(names)s. Choose another there first.") % {"names": agents}
        if agents := join_names(row.agents_needing_its_model()):
            message = gettext("It is the default provider, which writes for %(names)s. Make another the default first.")
            return message % {"names": agents}
        return ""


def _redirect_to_test(request: HttpRequest, provider: Provider) -> HttpResponse | None:
    url = "_test" in request.POST and connection_test_url(request, provider)
    return HttpResponseRedirect(url) if url else None

"""The form for picking a service, pasting its key and choosing a model. `admin/providers/picker.html` draws it."""

import json
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.core import signing
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from plumbing.encryption import decrypt, encrypt
from scenarios.admin.key_form import KeyForm
from scenarios.llm.known_providers import KNOWN_PROVIDERS, KnownProvider, find_key_issuer, find_known_provider
from scenarios.models import Provider

OTHER = "other"
_CARRIED_KEY_SALT = "roteiro.carried-key"
_CARRIED_KEY_SECONDS = 3600


class ProviderPickerForm(KeyForm):
    address_field = "base_url"
    carried_secrets = ("api_key",)
    known_providers = KNOWN_PROVIDERS

    service = forms.ChoiceField(
        label=_("Service"),
        required=False,
        choices=[("", _("Choose…")), *((one.key, one.title) for one in KNOWN_PROVIDERS), (OTHER, _("Another address"))],
        widget=UnfoldAdminSelectWidget,
    )

    class Meta:
        model = Provider
        fields = ["base_url", "api_key", "model"]
        widgets = {"base_url": UnfoldAdminTextInputWidget, "model": UnfoldAdminTextInputWidget}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.carried_key = ""  # Encrypted, for a form that comes back with an error, and good for one address only.
        if "api_key" not in self.fields:  # Someone who may only look.
            return
        for name in {"name", "base_url"} & self.fields.keys():
            self.fields[name].required = False
        self.fields["model"].help_text = ""
        self.fields["base_url"].help_text = _("The address of an OpenAI-compatible service. It usually ends in /v1.")
        if self.instance.pk:
            known = find_known_provider(self.instance.base_url)
            self.fields["service"].initial = known.key if known else OTHER

    def clean_base_url(self) -> str:
        known, typed = self._picked(), self.cleaned_data["base_url"]
        if known and (known.keys_url or not typed):
            return typed if find_known_provider(typed) == known else known.base_url
        if not typed and self.data.get("service") == OTHER:
            raise forms.ValidationError(self.fields["base_url"].error_messages["required"])
        return typed

    def clean(self) -> dict[str, Any]:
        typed, known = self.cleaned_data, self._picked()
        address = typed.get("base_url", "")
        if typed.get("base_url") == "":
            del typed["base_url"]
            self.add_error("service", gettext("Choose the service that runs the model."))
        if typed.get("api_key") == "" and not typed.get("forget_key"):
            typed["api_key"] = self._read_carried_key(address)
        issuer = find_key_issuer(typed.get("api_key", ""))
        if known and issuer and issuer != known:
            text = gettext("This is a key for %(issuer)s, so it was not sent to %(service)s.")
            self.add_error("api_key", text % {"issuer": issuer.title, "service": known.title})
        elif address and typed.get("api_key"):
            self.carried_key = signing.dumps(encrypt(json.dumps([address, typed["api_key"]])), salt=_CARRIED_KEY_SALT)
        super().clean()
        if known and known.keys_url and typed.get("api_key") == "" and not typed.get("forget_key"):
            self.add_error("api_key", gettext("Paste your %(service)s key.") % {"service": known.title})
        if address:
            self._follow_address(address)
        return typed

    def _picked(self) -> KnownProvider | None:
        return next((known for known in KNOWN_PROVIDERS if known.key == self.data.get("service")), None)

    def _read_carried_key(self, address: str) -> str:
        with suppress(signing.BadSignature):
            sealed = signing.loads(
                self.data.get("carried_key", ""), salt=_CARRIED_KEY_SALT, max_age=_CARRIED_KEY_SECONDS
            )
            meant_for, key = json.loads(decrypt(sealed))
            return key if meant_for == address else ""
        return ""

    def _follow_address(self, address: str) -> None:
        """Names the row after its service, unless staff have named it, and keeps another service's headers from it."""
        stored = self.instance
        if "secret_headers" not in self.fields and address.rstrip("/") != stored.base_url.rstrip("/"):
            stored.secret_headers = ""
        name = self.cleaned_data.get("name", stored.name)
        if not name or name == service_name(stored.base_url):
            stored.name = self.cleaned_data["name"] = service_name(address)


def service_name(base_url: str) -> str:
    if known := find_known_provider(base_url):
        return known.title
    with suppress(ValueError):
        return (urlsplit(base_url).hostname or "")[:200]
    return ""

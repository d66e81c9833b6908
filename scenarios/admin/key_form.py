"""Forms for services whose stored secrets must not follow a change of address."""

from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextareaWidget, UnfoldBooleanWidget

from plumbing.admin.secrets import SecretsForm
from scenarios.http_calls.headers import parse_headers


class KeyForm(SecretsForm):
    """For a service with an address and an `api_key`."""

    address_field: str
    forget_key = forms.BooleanField(label=_("Remove the stored key"), required=False, widget=UnfoldBooleanWidget)

    def clean(self) -> dict[str, Any]:
        keeps_key = self.cleaned_data.get("api_key") == "" and bool(self.instance.api_key)
        cleaned = super().clean()
        stored_url = getattr(self.instance, self.address_field)
        if keeps_key and cleaned.get("forget_key"):
            cleaned["api_key"] = ""
        elif keeps_key and cleaned.get(self.address_field, stored_url).rstrip("/") != stored_url.rstrip("/"):
            # Otherwise anyone who may edit the service could have its key sent to a server of their own.
            self.add_error("api_key", gettext("The address changed. Enter the key again, or remove the stored key."))
        return cleaned


class UnshownTextarea(UnfoldAdminTextareaWidget):
    """Stays empty, even when the form comes back with an error."""

    def format_value(self, value: Any) -> None:
        return None


class SecretHeadersForm(SecretsForm):
    """For a service with an address and `secret_headers`."""

    address_field: str
    forget_secret_headers = forms.BooleanField(
        label=_("Remove the stored secret headers"), required=False, widget=UnfoldBooleanWidget
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if field := self.fields.get("secret_headers"):
            field.widget = UnshownTextarea(attrs={"rows": 2, "autocomplete": "off", "spellcheck": "false"})
            if stored := parse_headers(self.instance.secret_headers):
                text = gettext("Stored, and never shown: %(names)s. Leave this empty to keep them, or retype them all.")
                field.help_text = text % {"names": ", ".join(name.title() for name in stored)}

    def clean(self) -> dict[str, Any]:
        keeps_secrets = self.cleaned_data.get("secret_headers") == "" and bool(self.instance.secret_headers)
        cleaned = super().clean()
        stored_url = getattr(self.instance, self.address_field)
        if keeps_secrets and cleaned.get("forget_secret_headers"):
            cleaned["secret_headers"] = ""
        elif keeps_secrets and _origin(cleaned.get(self.address_field, stored_url)) != _origin(stored_url):
            self.add_error("secret_headers", gettext("The host changed. Retype the secret headers, or remove them."))
        return cleaned


def _origin(url: str) -> tuple[str, ...]:
    try:
        return urlsplit(url)[:2]
    except ValueError:
        return ()

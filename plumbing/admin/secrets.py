"""Forms and admins for secrets. A stored one is never shown; a generated one is shown once."""

from collections.abc import Callable, Mapping
from typing import Any

from django import forms
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.decorators import method_decorator
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from unfold.widgets import UnfoldAdminPasswordWidget

from plumbing.access import is_administrator
from plumbing.admin.base import BaseAdmin, without_fields
from plumbing.admin.display import page_url
from plumbing.fields import secret_fields
from plumbing.signatures import new_secret


class SecretsForm(forms.ModelForm):
    """A blank secret keeps the stored one, unless the form has a tick box `renew_<name>` and it is ticked."""

    carried_secrets: tuple[str, ...] = ()  # Those that the form itself keeps when it comes back with an error.

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.generated: dict[str, str] = {}  # By field.
        self._stored_secrets = self.read_secrets()
        self._secrets = [name for name in self._stored_secrets if name in self.fields]
        for name in self._stored_secrets:
            self.initial.pop(name, None)
        for name in self._secrets:
            field = self.fields[name]
            field.widget = UnfoldAdminPasswordWidget(attrs={"autocomplete": "new-password"})
            if self._stored_secrets[name]:
                field.widget.attrs["placeholder"] = "••••••••"
                field.help_text = _("One is stored, and is never shown. Leave this empty to keep it.")

    def read_secrets(self) -> dict[str, str]:
        """What the row has stored, by the form's field."""
        return {name: getattr(self.instance, name) for name in secret_fields(type(self.instance))}

    def clean(self) -> dict[str, Any]:
        super().clean()
        for name in self._secrets:
            is_renewed = self.cleaned_data.get(f"renew_{name}")
            if is_renewed and self.cleaned_data.get(name):
                self.add_error(name, _("Type one or have one made, but not both."))
            elif not is_renewed and self.cleaned_data.get(name) == "":
                self.cleaned_data[name] = self._stored_secrets[name]
        return self.cleaned_data

    def add_error(self, field: str | None, error: Any) -> None:
        """Django raises if the model finds fault with a field that this person's form lacks."""
        if field is None and hasattr(error, "error_dict"):
            shown = {
                name: errors for name, errors in error.error_dict.items() if name in (*self.fields, NON_FIELD_ERRORS)
            }
            if len(shown) < len(error.error_dict):
                super().add_error(
                    None, _("A setting that you are not shown is missing or wrong. Ask an administrator to correct it.")
                )
            error = ValidationError(shown)
        super().add_error(field, error)

    def full_clean(self) -> None:
        super().full_clean()
        for name in self._secrets if self.errors else ():
            if self[name].data and name not in (*self.errors, *self.carried_secrets):
                self.add_error(name, _("Type it again: for safety, it was cleared when the form came back."))

    def generate_if_blank(self, name: str, make: Callable[[], str] = new_secret) -> None:
        if self.cleaned_data.get(name) == "":
            self.cleaned_data[name] = self.generated[name] = make()


class SecretsAdmin(BaseAdmin):
    def show_once(self, request: HttpRequest, row: models.Model, secrets: str | Mapping[str, str]) -> None:
        """One secret, or several by title. Kept on the request alone: a cookie or the session would keep a copy."""
        titled = {"": secrets} if isinstance(secrets, str) else secrets
        vars(request)["shown_once"] = {"original": row, "secrets": list(titled.items()), "next": page_url(row)}

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        fieldsets = super().get_fieldsets(request, obj)
        if is_administrator(request.user) and (obj is None or self.has_change_permission(request, obj)):
            return fieldsets
        # Someone who may only look is shown each field's value.
        secrets = secret_fields(self.model)
        return without_fields(fieldsets, [*secrets, *(f"renew_{name}" for name in secrets)])

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if form.generated:
            self.show_once(request, obj, {form[name].label: secret for name, secret in form.generated.items()})

    @method_decorator(sensitive_post_parameters())
    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        response = super().changeform_view(request, *args, **kwargs)
        if not (shown := vars(request).get("shown_once")):
            return response
        context = {**self.admin_site.each_context(request), "title": _("Copy it now"), "opts": self.opts, **shown}
        return TemplateResponse(request, "admin/shown_once.html", context)

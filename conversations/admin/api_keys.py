from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.api_keys import check_limit, create_api_key, find_api_key, inboxes_of_key, revoke_api_key
from conversations.models import Inbox
from plumbing.admin.base import PostAction, folded
from plumbing.admin.display import badge
from plumbing.admin.secrets import SecretsAdmin
from plumbing.admin.widgets import TickBoxes
from plumbing.models import ApiKey
from plumbing.scopes import Scope


def revoke(request: HttpRequest, api_key: ApiKey) -> None:
    revoke_api_key(api_key, now=timezone.now())
    messages.success(request, gettext("The key “%(name)s” no longer works.") % {"name": api_key.name})


class ApiKeyForm(forms.ModelForm):
    scopes = forms.MultipleChoiceField(
        label=_("What it may do"),
        choices=Scope.choices,
        widget=TickBoxes,
        help_text=_("Tick only what the program needs. To change this later, make a new key."),
    )
    inboxes = forms.ModelMultipleChoiceField(
        Inbox.objects.all(),
        label=_("Only in these inboxes"),
        required=False,
        widget=TickBoxes,
        help_text=_("Tick none to allow them all."),
    )

    def clean(self) -> dict[str, Any]:
        super().clean()
        check_limit(self.cleaned_data.get("scopes", ()), self.cleaned_data.get("inboxes", ()))
        return self.cleaned_data


@admin.register(ApiKey)
class ApiKeyAdmin(SecretsAdmin):
    introduction = _("A program sends one of these keys to use Roteiro's API. Give each program its own.")
    when_empty = _("You need one only if another program will read conversations or change scenarios.")
    for_administrators = serves_every_inbox = True
    list_display = ["name", "prefix", "scope_list", "inbox_list", "status"]
    form = ApiKeyForm
    ordering = ["-pk"]
    fields = ["name", "prefix", "scope_list", "inbox_list", "created_at", "revoked_at"]
    add_fieldsets = [(None, {"fields": ["name", "scopes"]}), folded(_("Limit it to some inboxes"), ["inboxes"])]
    post_actions = (PostAction("revoke", revoke),)
    change_form_outer_after_template = "admin/plumbing/apikey/revoke.html"

    @admin.display(description=_("status"))
    def status(self, api_key: ApiKey) -> str:
        return badge(_("Revoked")) if api_key.revoked_at else badge(_("Working"), "good")

    @admin.display(description=_("what it may do"))
    def scope_list(self, api_key: ApiKey) -> str:
        return "; ".join(str(scope.label) for scope in Scope if scope in api_key.scopes)

    @admin.display(description=_("inboxes"))
    def inbox_list(self, api_key: ApiKey) -> str:
        if (inboxes := inboxes_of_key(api_key)) is None:
            return gettext("All inboxes")
        return ", ".join(inbox.name for inbox in inboxes) or badge(_("No inbox"), "warning")

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).prefetch_related("inbox_limit__inboxes")

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"scopes": []}  # Or “Everything” would stay ticked beside a narrower choice.

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: ApiKey, form: Any, change: bool) -> None:
        key = create_api_key(name=obj.name, scopes=obj.scopes, inboxes=form.cleaned_data["inboxes"])
        stored = find_api_key(key)
        assert stored is not None
        obj.pk = stored.pk  # The admin goes on to log and link the form's own instance.
        self.show_once(request, stored, key)
